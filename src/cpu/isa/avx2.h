/* AVX2 with FMA. */
#ifndef BRIM_CPU_ISA_AVX2_H
#define BRIM_CPU_ISA_AVX2_H

#define VECTOR_BYTES 32
#define CHUNK_BYTES 16
#include "cpu/kernels/types.h"

#include <immintrin.h>

enum { VECTOR_REGISTERS = 16 };

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return BY_PRECISION(_mm256_fmadd_ps, _mm256_fmadd_pd)(a, b, c);
}

INLINE vector load_chunks(const char *const *chunk)
{
    const __m256 low = _mm256_castps128_ps256(_mm_loadu_ps((const float *)chunk[0]));

    return (vector)_mm256_insertf128_ps(low, _mm_loadu_ps((const float *)chunk[1]), 1);
}

#endif
