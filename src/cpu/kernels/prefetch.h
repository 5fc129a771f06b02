/* Prefetches what a kernel's hint names, a little at a time. */
#ifndef BRIM_CPU_KERNELS_PREFETCH_H
#define BRIM_CPU_KERNELS_PREFETCH_H

#include "cpu/kernels/vector.h"

/* The runs may lie outside any array, so their addresses are plain numbers. */
typedef struct prefetcher {
    const hint *hint;
    uintptr_t at;
    uintptr_t run_end;
    ptrdiff_t runs_left;
} prefetcher;

INLINE prefetcher start_prefetching(const hint *h, const tile_state *tile)
{
    const uintptr_t start = (uintptr_t)tile->area[h->area] + (uintptr_t)h->offset;

    return (prefetcher){h, start, start + (uintptr_t)h->run_bytes, h->runs};
}

INLINE void prefetch_run(uintptr_t start, int bytes)
{
    UNROLLED
    for (int offset = 0; offset < bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

INLINE void prefetch_line(uintptr_t address)
{
    enum { INTO_SECOND_LEVEL = 2 };

    __builtin_prefetch((const char *)address, 0, INTO_SECOND_LEVEL);
}

/* A loop that the compiler must leave as it is, since hundreds of kernels have it. */
INLINE void prefetch_lines(uintptr_t start, ptrdiff_t bytes, bool soon)
{
    const uintptr_t end = start + (uintptr_t)bytes;

    do {
        if (soon)
            prefetch_run(start, CACHE_LINE_BYTES);
        else
            prefetch_line(start);
        start = (uintptr_t)opaque((const char *)(start + CACHE_LINE_BYTES));
    } while (start < end);
}

INLINE void keep_prefetching(prefetcher *p)
{
    const hint *h = p->hint;

    if (__builtin_expect(p->runs_left == 0, 1))
        return;

    int left = h->line_pairs;

    do {
        if (h->soon) {
            prefetch_run(p->at, LINE_PAIR_BYTES);
        } else {
            prefetch_line(p->at);
            prefetch_line(p->at + CACHE_LINE_BYTES);
        }
        p->at += LINE_PAIR_BYTES;
        if (p->at >= p->run_end) {
            p->run_end += (uintptr_t)h->pitch;
            p->at = p->run_end - (uintptr_t)h->run_bytes;
            if (--p->runs_left == 0)
                return;
        }
    } while (--left > 0);
}

#endif
