/* Decibels without a call or a branch, so that a loop around it can use vectors. */
#ifndef BRIM_CPU_KERNELS_DECIBELS_H
#define BRIM_CPU_KERNELS_DECIBELS_H

#include "cpu/kernels/tile_kernels.h"
#include "cpu/kernels/vector.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef BY_PRECISION(uint32_t, uint64_t) real_bits;

enum {
    FRACTION_BITS = BY_PRECISION(FLT_MANT_DIG, DBL_MANT_DIG) - 1,
    EXPONENT_BIAS = BY_PRECISION(FLT_MAX_EXP, DBL_MAX_EXP) - 1,
    /* Of the series below; the first one left out is less than a rounding error. */
    LOGARITHM_TERMS = BY_PRECISION(5, 10),
};

INLINE real_bits bits_of(real x)
{
    real_bits bits;

    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE real real_of(real_bits bits)
{
    real x;

    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Compilers will not make a blend of a choice between floating-point results, since either might raise a flag. */
INLINE real choose_real(int condition, real yes, real no)
{
    const real_bits mask = -(real_bits)(condition != 0);

    return real_of((bits_of(yes) & mask) | (bits_of(no) & ~mask));
}

INLINE int32_t exponent_field(real x)
{
    return (int32_t)(bits_of(x) >> FRACTION_BITS) & (2 * EXPONENT_BIAS + 1);
}

/* For x * 2^exponent, where x is 0, NaN or positive, and not subnormal. With that as m * 2^e, and m within a factor of
 * sqrt(2) of 1, ln m = 2 atanh((m - 1) / (m + 1)). */
INLINE real ten_log10(real x, int32_t exponent)
{
    const real_bits one = (real_bits)1 << FRACTION_BITS;
    const real_bits least = bits_of((real)M_SQRT1_2);
    const real_bits bits = bits_of(x) + (bits_of(1) - least);
    const real m = real_of(bits % one + least);
    const real e = (real)((int32_t)(bits / one) - EXPONENT_BIAS + exponent);
    const real t = (m - 1) / (m + 1);
    real series = 0;

    UNROLLED
    for (int k = LOGARITHM_TERMS - 1; k >= 0; k--)
        series = series * (t * t) + (real)(20 * M_LOG10E / (2 * k + 1));

    const real finite = choose_real(bits_of(x) == 0, -INFINITY, e * (real)(10 * M_LN2 * M_LOG10E) + t * series);

    return choose_real(bits_of(x) >= bits_of(INFINITY), x, finite);
}

/* The power need not be representable, so a power of two first brings the larger part near 1. */
INLINE real decibels(real re, real im, wide_real gain)
{
    const int32_t larger = exponent_field(re) > exponent_field(im) ? exponent_field(re) : exponent_field(im);
    const int32_t field = larger < 2 * EXPONENT_BIAS ? larger : 2 * EXPONENT_BIAS - 1;
    const real inverse = real_of((real_bits)(2 * EXPONENT_BIAS - field) << FRACTION_BITS);
    const real x = re * inverse;
    const real y = im * inverse;

    return ten_log10((x * x + y * y) * (real)gain.mantissa, 2 * (field - EXPONENT_BIAS) + gain.exponent);
}

#endif
