/* The scalar and vector types of one build of the kernels. The build defines REAL_BYTES, and a header of isa/ defines
 * VECTOR_BYTES and CHUNK_BYTES. */
#ifndef BRIM_CPU_ISA_TYPES_H
#define BRIM_CPU_ISA_TYPES_H

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("GCC unroll 34") /* the reals in the bins of the longest short row */

/* For loops whose counts are constants only once they are inlined. Clang would unroll them before that, which takes it
 * minutes with sanitizers, and it unrolls them afterwards unasked. */
#ifdef __clang__
#define UNROLLED_LATE
#else
#define UNROLLED_LATE UNROLLED
#endif

#if REAL_BYTES == 4
#define BY_PRECISION(for_float, for_double) for_float
#else
#define BY_PRECISION(for_float, for_double) for_double
#endif

typedef BY_PRECISION(float, double) real;
typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(REAL_BYTES), may_alias));
typedef BY_PRECISION(int32_t, int64_t) integer_vector __attribute__((vector_size(VECTOR_BYTES)));

/* A lane has two parts, real and imaginary. */
#define PARTS (VECTOR_BYTES / REAL_BYTES)

typedef int32_t int32_vector __attribute__((vector_size(4 * PARTS)));

#if PARTS == 2
#define EACH_PART(f) f(0), f(1)
#elif PARTS == 4
#define EACH_PART(f) f(0), f(1), f(2), f(3)
#elif PARTS == 8
#define EACH_PART(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_PART(f) \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#endif

/* The parts with those indices in a followed by b. `indices` is the type of a vector of integers of their size. */
#ifdef __clang__
#define PICK(indices, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(indices, a, b, ...) __builtin_shuffle(a, b, (indices){__VA_ARGS__})
#endif

/* Part i of the result is part `source(i)` of a followed by b. */
#define SHUFFLE(a, b, source) PICK(integer_vector, a, b, EACH_PART(source))

#define MINUS_PLUS(i) ((i) % 2 ? 1 : -1)

/* A number in each lane, ready to multiply by: its real part twice, and its imaginary part twice. */
typedef struct multiplier {
    vector re;
    vector im;
} multiplier;

#endif
