/* Small arithmetic on sizes. */
#ifndef BRIM_CORE_INTEGERS_H
#define BRIM_CORE_INTEGERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline int64_t abs64(int64_t a)
{
    return a < 0 ? -a : a;
}

static inline int64_t divide_up(int64_t a, int64_t divisor)
{
    return (a + divisor - 1) / divisor;
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return divide_up(a, multiple) * multiple;
}

/* For a >= 1. */
static inline int floor_log2(int64_t a)
{
    return 63 - __builtin_clzll((unsigned long long)a);
}

static inline int64_t gcd64(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;

        a = b;
        b = rest;
    }
    return a;
}

/* a * b mod n for non-negative a and b, with no overflow. */
static inline int64_t multiply_mod(int64_t a, int64_t b, int64_t n)
{
    __extension__ typedef unsigned __int128 wide;

    return (int64_t)((wide)a * (wide)b % (wide)n);
}

#endif
