/* 16-byte vectors, which every 64-bit processor has: SSE2 on x86, NEON on ARM. */
#ifndef BRIM_CPU_ISA_BASELINE_H
#define BRIM_CPU_ISA_BASELINE_H

#define VECTOR_BYTES 16
#define CHUNK_BYTES 16
#include "cpu/kernels/types.h"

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

INLINE vector load_chunks(const char *const *chunk)
{
    return *(const unaligned_vector *)chunk[0];
}

#endif
