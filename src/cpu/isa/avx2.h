/* AVX2 with FMA. */
#ifndef BRIM_CPU_ISA_AVX2_H
#define BRIM_CPU_ISA_AVX2_H

#define VECTOR_BYTES 32
#define CHUNK_BYTES 16
#define INTRINSIC(name) BY_PRECISION(_mm256_##name##_ps, _mm256_##name##_pd)
#include "cpu/isa/x86.h"

enum { VECTOR_REGISTERS = 16 };

INLINE vector subtract_add(vector a, vector b)
{
    return INTRINSIC(addsub)(a, b);
}

INLINE vector load_number(const char *from)
{
    return (vector)BY_PRECISION(_mm256_set1_pd(*(const two_floats *)from), _mm256_broadcast_pd((const __m128d *)from));
}

INLINE vector load_chunks(const char *const *chunk)
{
    const __m256 low = _mm256_castps128_ps256(_mm_loadu_ps((const float *)chunk[0]));

    return (vector)_mm256_insertf128_ps(low, _mm_loadu_ps((const float *)chunk[1]), 1);
}

#endif
