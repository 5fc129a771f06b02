/* Advice to the system about large allocations. */
#ifndef BRIM_CPU_PLAN_PAGES_H
#define BRIM_CPU_PLAN_PAGES_H

#include <stdint.h>
#include <sys/mman.h>

/* Small pages take longer to touch for the first time, and strided passes over them miss the address cache. */
static inline void prefer_huge_pages(void *memory, size_t bytes)
{
    const size_t page_bytes = (size_t)2 << 20;
    const size_t head = -(uintptr_t)memory % page_bytes;

    if (bytes >= head + page_bytes)
        madvise((char *)memory + head, (bytes - head) / page_bytes * page_bytes, MADV_HUGEPAGE);
}

#endif
