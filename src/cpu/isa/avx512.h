/* AVX-512. */
#ifndef BRIM_CPU_ISA_AVX512_H
#define BRIM_CPU_ISA_AVX512_H

#define VECTOR_BYTES 64
#define CHUNK_BYTES 32
#define INTRINSIC(name) BY_PRECISION(_mm512_##name##_ps, _mm512_##name##_pd)
#include "cpu/isa/x86.h"

enum { VECTOR_REGISTERS = 32 };

INLINE vector subtract_add(vector a, vector b)
{
    return multiply_add(b, (vector){EACH_PART(MINUS_PLUS)}, a);
}

INLINE vector load_number(const char *from)
{
    return (vector)BY_PRECISION(_mm512_set1_pd(*(const two_floats *)from),
                                _mm512_broadcast_f64x2(_mm_loadu_pd((const double *)from)));
}

INLINE vector load_chunks(const char *const *chunk)
{
    const __m512 low = _mm512_castps256_ps512(_mm256_loadu_ps((const float *)chunk[0]));

    return (vector)_mm512_insertf32x8(low, _mm256_loadu_ps((const float *)chunk[1]), 1);
}

#endif
