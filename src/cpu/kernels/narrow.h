/* A vector of reals to and from halves or bfloat16s, rounding to nearest even. Only plans in float have those. */
#ifndef BRIM_CPU_KERNELS_NARROW_H
#define BRIM_CPU_KERNELS_NARROW_H

#include "core/problem.h"
#include "cpu/isa/half.h"
#include "cpu/kernels/vector.h"

typedef float float_vector __attribute__((vector_size(4 * PARTS)));
typedef uint32_t bits_vector __attribute__((vector_size(4 * PARTS)));

enum {
    NARROW_BYTES = sizeof(uint16_t),
    FLOAT_INFINITY = 0x7f800000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_LEAST_NORMAL = 0x400,
    HALF_SIGN = 0x8000,
    HALF_SHIFT = 13,                /* a float has this many more bits of mantissa */
    HALF_REBIAS = (127 - 15) << 23, /* and its exponent has this much more bias */
    BFLOAT16_QUIET = 0x40,
    UPPER_HALF = 16,
};

#define PART_OF_X(i) x[i] /* GCC widens parts in one instruction, but a whole vector in three */
#define EITHER(condition, if_true, if_false) \
    (((if_true) & (bits_vector)(condition)) | ((if_false) & ~(bits_vector)(condition)))
#define ROUNDED_SHIFT(bits, shift) (((bits) + ((1U << ((shift)-1)) - 1) + ((bits) >> (shift)&1)) >> (shift))

INLINE bool is_narrow(scalar_type type)
{
    return REAL_BYTES == sizeof(float) && (type == SCALAR_HALF || type == SCALAR_BFLOAT16);
}

INLINE vector widened(scalar_type type, narrow_vector x)
{
    const bits_vector bits = {EACH_PART(PART_OF_X)};

    if (type == SCALAR_BFLOAT16)
        return __builtin_convertvector((float_vector)(bits << UPPER_HALF), vector);
#ifdef FROM_HALVES
    return FROM_HALVES(x);
#else
    const int32_vector size = (int32_vector)(bits & (HALF_SIGN - 1));
    const bits_vector subnormal = (bits_vector)(__builtin_convertvector(size, float_vector) * 0x1p-24F);
    const bits_vector normal =
        (bits_vector)(((size << HALF_SHIFT) + HALF_REBIAS) | ((size >= HALF_INFINITY) & FLOAT_INFINITY));

    return __builtin_convertvector(
        (float_vector)(EITHER(size < HALF_LEAST_NORMAL, subnormal, normal) | (bits & HALF_SIGN) << UPPER_HALF), vector);
#endif
}

INLINE narrow_vector narrowed(scalar_type type, vector x)
{
    const bits_vector bits = (bits_vector) __builtin_convertvector(x, float_vector);
    const int32_vector size = (int32_vector)bits & INT32_MAX;

    /* Rounding could turn a NaN into another number, so it is cut short and made quiet. */
    if (type == SCALAR_BFLOAT16)
        return __builtin_convertvector(
            EITHER(size > FLOAT_INFINITY, bits >> UPPER_HALF | BFLOAT16_QUIET, ROUNDED_SHIFT(bits, UPPER_HALF)),
            narrow_vector);
#ifdef TO_HALVES
    return TO_HALVES(x);
#else
    /* Adding 1/2 rounds to the spacing of subnormal halves. */
    const bits_vector subnormal = (bits_vector)((float_vector)size + 0.5F) & (2 * HALF_LEAST_NORMAL - 1);
    const bits_vector normal = ROUNDED_SHIFT((bits_vector)size - HALF_REBIAS, HALF_SHIFT);
    const bits_vector finite = EITHER(size < HALF_REBIAS + (HALF_LEAST_NORMAL << HALF_SHIFT), subnormal, normal);
    const bits_vector beyond = EITHER(size > FLOAT_INFINITY, HALF_NAN, HALF_INFINITY);

    return __builtin_convertvector(EITHER(size < HALF_REBIAS + (HALF_INFINITY << HALF_SHIFT), finite, beyond) |
                                       (bits >> UPPER_HALF & HALF_SIGN),
                                   narrow_vector);
#endif
}

#endif
