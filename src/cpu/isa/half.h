/* A vector of floats to and from IEEE halves, rounding to nearest even, where the instruction set can. */
#ifndef BRIM_CPU_ISA_HALF_H
#define BRIM_CPU_ISA_HALF_H

#include ISA_HEADER

#if REAL_BYTES == 4 && VECTOR_BYTES == 64
#define CONVERTS_HALVES

INLINE vector load_halves(const uint16_t *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)from));
}

INLINE void store_halves(uint16_t *to, vector x)
{
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}
#elif REAL_BYTES == 4 && VECTOR_BYTES == 32
#define CONVERTS_HALVES

INLINE vector load_halves(const uint16_t *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from));
}

INLINE void store_halves(uint16_t *to, vector x)
{
    _mm_storeu_si128((__m128i *)to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}
#elif REAL_BYTES == 4 && defined(__aarch64__)
#define CONVERTS_HALVES

INLINE vector load_halves(const uint16_t *from)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

INLINE void store_halves(uint16_t *to, vector x)
{
    vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(x)));
}
#endif

#endif
