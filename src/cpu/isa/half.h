/* A vector of floats to and from IEEE halves, rounding to nearest even, where the instruction set can. */
#ifndef BRIM_CPU_ISA_HALF_H
#define BRIM_CPU_ISA_HALF_H

#include ISA_HEADER

typedef uint16_t narrow_vector __attribute__((vector_size(2 * PARTS), aligned(2), may_alias));

#if REAL_BYTES == 4 && VECTOR_BYTES == 64
#define FROM_HALVES(x) _mm512_cvtph_ps((__m256i)(x))
#define TO_HALVES(x) (narrow_vector) _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT)
#elif REAL_BYTES == 4 && VECTOR_BYTES == 32
#define FROM_HALVES(x) _mm256_cvtph_ps((__m128i)(x))
#define TO_HALVES(x) (narrow_vector) _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT)
#elif REAL_BYTES == 4 && defined(__aarch64__)
#define FROM_HALVES(x) vcvt_f32_f16((float16x4_t)(x))
#define TO_HALVES(x) (narrow_vector) vcvt_f16_f32(x)
#endif

#endif
