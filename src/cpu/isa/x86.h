/* What AVX2 and AVX-512 have in common. */
#ifndef BRIM_CPU_ISA_X86_H
#define BRIM_CPU_ISA_X86_H

#include "cpu/isa/types.h"

#include <immintrin.h>

typedef double two_floats __attribute__((may_alias, aligned(sizeof(float))));

INLINE vector signed_multiply_add(vector a, vector b, vector c, int product_sign, int sign)
{
    if (product_sign > 0)
        return sign > 0 ? INTRINSIC(fmadd)(a, b, c) : INTRINSIC(fmsub)(a, b, c);
    return sign > 0 ? INTRINSIC(fnmadd)(a, b, c) : INTRINSIC(fnmsub)(a, b, c);
}

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return signed_multiply_add(a, b, c, 1, 1);
}

INLINE vector multiply_subtract_add(vector a, vector b, vector c)
{
    return INTRINSIC(fmaddsub)(a, b, c);
}

INLINE vector multiply_add_subtract(vector a, vector b, vector c)
{
    return INTRINSIC(fmsubadd)(a, b, c);
}

/* Left to itself, gcc converts to doubles half a vector at a time. */
INLINE vector reals_of(int32_vector x)
{
    typedef long long intrinsic_integers __attribute__((vector_size(sizeof x)));

    return INTRINSIC(cvtepi32)((intrinsic_integers)x);
}

/* These loads repeat a part for nothing. Given intrinsics, compilers load once and shuffle twice. */
INLINE multiplier load_multipliers(const char *from)
{
    const unaligned_vector *numbers = (const unaligned_vector *)from;
    multiplier f;

    __asm__(BY_PRECISION("vmovsldup %2, %0; vmovshdup %2, %1", "vmovddup %2, %0; vpermilpd $255, %2, %1")
            : "=v"(f.re), "=v"(f.im)
            : "m"(*numbers));
    return f;
}

#endif
