/* Where the parts of a workspace lie: every thread's scratch, then the buffers.
 *
 * A load waits for an earlier store to the same place in another page, and the two compete for one set of the cache. A
 * kernel whose output is just ahead of its input in that way can take half as long again. So each part starts at its
 * own place in a page, and none near where the caller's arrays do. */
#ifndef BRIM_CPU_PLAN_WORKSPACE_H
#define BRIM_CPU_PLAN_WORKSPACE_H

#include "cpu/plan/pass.h"

enum { PAGE_BYTES = 4096 };

/* Each thread's scratch has two tiles, then the twiddles of one, then room for the butterflies of primes. */
typedef struct scratch_layout {
    size_t second_tile;
    size_t twiddles;
    size_t primes;
    size_t bytes;
} scratch_layout;

/* The distance between two threads' copies of a part. */
static inline size_t whole_pages(size_t bytes)
{
    return (size_t)round_up((int64_t)bytes, PAGE_BYTES);
}

scratch_layout lay_out_scratch(const schedule *s);

/* Gives the offset of each buffer that has `bytes`, and returns the size of the whole. */
size_t lay_out_buffers(const scratch_layout *scratch, int threads, const size_t bytes[BUFFER_COUNT],
                       size_t offset[BUFFER_COUNT]);

/* The cache line within a page of `memory` whose place in a page is furthest from those of both arrays. */
static inline char *workspace_start(char *memory, const void *in, const void *out)
{
    const uintptr_t gap = ((uintptr_t)out - (uintptr_t)in) % PAGE_BYTES;
    const uintptr_t furthest = (uintptr_t)in + gap / 2 + (gap < PAGE_BYTES / 2 ? PAGE_BYTES / 2 : 0);

    return memory + (furthest - (uintptr_t)memory) % PAGE_BYTES / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
}

#endif
