/* AVX-512. */
#ifndef BRIM_CPU_ISA_AVX512_H
#define BRIM_CPU_ISA_AVX512_H

#define VECTOR_BYTES 64
#include "cpu/kernels/types.h"

#include <immintrin.h>

enum { VECTOR_REGISTERS = 32 };

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return BY_PRECISION(_mm512_fmadd_ps, _mm512_fmadd_pd)(a, b, c);
}

INLINE vector load_chunks(const char *const *chunk)
{
    __m512 all = _mm512_castps128_ps512(_mm_loadu_ps((const float *)chunk[0]));

    all = _mm512_insertf32x4(all, _mm_loadu_ps((const float *)chunk[1]), 1);
    all = _mm512_insertf32x4(all, _mm_loadu_ps((const float *)chunk[2]), 2);
    return (vector)_mm512_insertf32x4(all, _mm_loadu_ps((const float *)chunk[3]), 3);
}

#endif
