/* Vectors of complex numbers: their arithmetic, and how they move to and from memory. */
#ifndef BRIM_CPU_KERNELS_VECTOR_H
#define BRIM_CPU_KERNELS_VECTOR_H

#include ISA_HEADER
#include "cpu/kernels/kernels.h"

#define LANES (PARTS / 2)
#define COMPLEX_BYTES ((ptrdiff_t)2 * REAL_BYTES)

#define SWAPPED_PARTS(i) ((i) ^ 1)
#define FIRST_PARTS(i) ((i) % 2 ? (i)-1 + PARTS : (i)) /* of two vectors, side by side */
#define SECOND_PARTS(i) (FIRST_PARTS(i) + 1)
#define LANES_BACKWARDS(i) ((i) ^ (PARTS - 2))

/* The compiler cannot see where the result came from, and so cannot rewrite sums with it. */
INLINE char *opaque(const char *address)
{
    __asm__("" : "+r"(address));
    return (char *)address;
}

/* Likewise, or it would load the same vector for each of its uses, which is slow across two cache lines. */
INLINE vector loaded_once(vector x)
{
#ifdef __x86_64__
    __asm__("" : "+v"(x));
#endif
    return x;
}

/* The last run of that length steps back, to overlap the one before it. */
INLINE ptrdiff_t run_start(ptrdiff_t next, ptrdiff_t length, ptrdiff_t end)
{
    return next + length > end ? end - length : next;
}

INLINE vector splat(real x)
{
    return x - (vector){0}; /* unlike a sum, this keeps -0, so it compiles to nothing */
}

/* -x in the real parts and x in the imaginary ones. */
INLINE vector minus_plus(real x)
{
    return splat(x) * (vector){EACH_PART(MINUS_PLUS)};
}

INLINE vector load_vector(const char *from)
{
    return *(const unaligned_vector *)from;
}

INLINE void store_vector(char *to, vector x)
{
    *(unaligned_vector *)to = x;
}

#define INT16_AT(i) ((const int16_t *)from)[i]

INLINE vector load_int16(const char *from)
{
    return reals_of((int32_vector){EACH_PART(INT16_AT)});
}

/* The same in every lane. */
INLINE multiplier load_multiplier(const char *from)
{
    return (multiplier){splat(((const real *)from)[0]), splat(((const real *)from)[1])};
}

INLINE vector swapped(vector x)
{
    return SHUFFLE(x, x, SWAPPED_PARTS);
}

INLINE vector reversed(vector x)
{
    return SHUFFLE(x, x, LANES_BACKWARDS);
}

INLINE vector product(vector x, multiplier f)
{
    return multiply_subtract_add(x, f.re, swapped(x) * f.im);
}

#endif
