/* Copying with stores that go straight to memory, so that the lines they fill need not be read first. */
#ifndef BRIM_CPU_ISA_NONTEMPORAL_H
#define BRIM_CPU_ISA_NONTEMPORAL_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <emmintrin.h>

static inline void copy_nontemporal(char *to, const char *from, size_t bytes)
{
    /* Fetching this far ahead crosses the ends of pages, which the processor's own prefetching does not. */
    enum { LINE_BYTES = 64, AHEAD_BYTES = 2048 };
    size_t done = -(uintptr_t)to % LINE_BYTES < bytes ? -(uintptr_t)to % LINE_BYTES : bytes;

    memcpy(to, from, done);
    for (; done + LINE_BYTES <= bytes; done += LINE_BYTES) {
        if (done + AHEAD_BYTES < bytes)
            __builtin_prefetch(from + done + AHEAD_BYTES, 0, 2);
        for (size_t i = done; i < done + LINE_BYTES; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    }
    memcpy(to + done, from + done, bytes - done);
    _mm_sfence(); /* otherwise these stores are not ordered with later ones */
}
#else
/* Arm's cores notice a run of whole lines by themselves. */
static inline void copy_nontemporal(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}
#endif

#endif
