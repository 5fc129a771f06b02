/* 10 log10(x) without a call or a branch, so that a loop around it can use vectors. */
#ifndef BRIM_CPU_KERNELS_DECIBELS_H
#define BRIM_CPU_KERNELS_DECIBELS_H

#include ISA_HEADER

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

/* Compilers will not turn a choice between floating-point results into a blend, since either might raise a flag. */
INLINE real choose_real(int condition, real yes, real no)
{
    const real_bits mask = -(real_bits)(condition != 0);

    return real_of((bits_of(yes) & mask) | (bits_of(no) & ~mask));
}

/* For x >= 0 or NaN. With x = m * 2^e and m within a factor of sqrt(2) of 1, ln m = 2 atanh((m - 1) / (m + 1)). */
INLINE real decibels(real x)
{
    const real_bits one = (real_bits)1 << FRACTION_BITS;
    const real_bits least = bits_of((real)M_SQRT1_2);
    const int subnormal = bits_of(x) < one;
    const real_bits bits = bits_of(x * choose_real(subnormal, (real)one, 1)) + (bits_of(1) - least);
    const real m = real_of(bits % one + least);
    const real e = (real)((int32_t)(bits / one) - EXPONENT_BIAS - subnormal * FRACTION_BITS);
    const real t = (m - 1) / (m + 1);
    real series = 0;

    UNROLLED
    for (int k = LOGARITHM_TERMS - 1; k >= 0; k--)
        series = series * (t * t) + (real)(20 * M_LOG10E / (2 * k + 1));

    const real finite = choose_real(bits_of(x) == 0, -INFINITY, e * (real)(10 * M_LN2 * M_LOG10E) + t * series);

    return choose_real(bits_of(x) >= bits_of(INFINITY), x, finite);
}

#endif
