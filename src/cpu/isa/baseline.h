/* 16-byte vectors, which every 64-bit processor has: SSE2 on x86, NEON on ARM. */
#ifndef BRIM_CPU_ISA_BASELINE_H
#define BRIM_CPU_ISA_BASELINE_H

#define VECTOR_BYTES 16
#define CHUNK_BYTES 16
#include "cpu/isa/types.h"

#ifdef __aarch64__
#include <arm_neon.h>

enum { VECTOR_REGISTERS = 32 };

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return BY_PRECISION(vfmaq_f32, vfmaq_f64)(c, a, b);
}
#else
enum { VECTOR_REGISTERS = 16 };

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return a * b + c;
}
#endif

/* product_sign * a * b + sign * c, for constant signs. */
INLINE vector signed_multiply_add(vector a, vector b, vector c, int product_sign, int sign)
{
    return multiply_add(product_sign > 0 ? a : -a, b, sign > 0 ? c : -c);
}

#define REAL_PARTS(i) ((i) & ~1)
#define IMAGINARY_PARTS(i) ((i) | 1)
#define PART_OF_NUMBER(i) number[(i) % 2]

/* These subtract in the real parts and add in the imaginary ones, or the other way round. */
INLINE vector subtract_add(vector a, vector b)
{
    return multiply_add(b, (vector){EACH_PART(MINUS_PLUS)}, a);
}

INLINE vector multiply_subtract_add(vector a, vector b, vector c)
{
    return multiply_add(a, b, c * (vector){EACH_PART(MINUS_PLUS)});
}

INLINE vector multiply_add_subtract(vector a, vector b, vector c)
{
    return multiply_add(a, b, c * -(vector){EACH_PART(MINUS_PLUS)});
}

INLINE vector reals_of(int32_vector x)
{
    return __builtin_convertvector(x, vector);
}

INLINE multiplier load_multipliers(const char *from)
{
    const vector x = *(const unaligned_vector *)from;

    return (multiplier){SHUFFLE(x, x, REAL_PARTS), SHUFFLE(x, x, IMAGINARY_PARTS)};
}

INLINE vector load_number(const char *from)
{
    const real *number = (const real *)from;

    return (vector){EACH_PART(PART_OF_NUMBER)};
}

INLINE vector load_chunks(const char *const *chunk)
{
    return *(const unaligned_vector *)chunk[0];
}

#endif
