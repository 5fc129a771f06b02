/* Follows a move's hint. */
#ifndef BRIM_CPU_KERNELS_PREFETCH_H
#define BRIM_CPU_KERNELS_PREFETCH_H

#include "cpu/kernels/vector.h"

/* The runs may lie outside any array, so their addresses are plain numbers. */
typedef struct prefetcher {
    uintptr_t run;
    ptrdiff_t at;
} prefetcher;

INLINE prefetcher start_prefetching(const hint *h, const frame *f)
{
    return (prefetcher){(uintptr_t)f->slot[h->slot] + (uintptr_t)h->offset, 0};
}

INLINE void prefetch_lines(const hint *h, prefetcher *p)
{
    enum { INTO_SECOND_LEVEL = 2 };

    for (int left = h->lines; left > 0; left--) {
        const char *line = (const char *)(p->run + (uintptr_t)p->at);

        if (h->soon)
            __builtin_prefetch(line);
        else
            __builtin_prefetch(line, 0, INTO_SECOND_LEVEL);
        p->at += CACHE_LINE_BYTES;
        if (p->at >= h->run_bytes) {
            p->at = 0;
            p->run += (uintptr_t)h->pitch;
        }
    }
}

#endif
