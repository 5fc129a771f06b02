/* The scalar and vector types of one build of the kernels. The build defines REAL_BYTES, and a header of isa/ defines
 * VECTOR_BYTES and CHUNK_BYTES. */
#ifndef BRIM_CPU_KERNELS_TYPES_H
#define BRIM_CPU_KERNELS_TYPES_H

#define INLINE static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("GCC unroll 16")

#if REAL_BYTES == 4
#define BY_PRECISION(for_float, for_double) for_float
#else
#define BY_PRECISION(for_float, for_double) for_double
#endif

typedef BY_PRECISION(float, double) real;
typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(REAL_BYTES), may_alias));

#endif
