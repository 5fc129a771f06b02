/* Element-wise products, in plain IEEE arithmetic: no fused operations, so every lane and every tail rounds alike. */
#ifndef BRIM_CPU_KERNELS_PRODUCTS_H
#define BRIM_CPU_KERNELS_PRODUCTS_H

#include "cpu/kernels/vector.h"

/* Vectors scaled in one turn of the loop: enough to hide its overhead. */
enum { SCALE_UNROLL = 4 };

INLINE void multiply_number(const real *x, const real *by, real *out)
{
    const real re = x[0] * by[0] - x[1] * by[1];

    out[1] = x[0] * by[1] + x[1] * by[0];
    out[0] = re;
}

static void multiply_numbers(const char *in, const char *factors, ptrdiff_t factor_stride, char *out, ptrdiff_t count)
{
    ptrdiff_t j = 0;

    for (; factor_stride == COMPLEX_BYTES && j + LANES <= count; j += LANES) {
        const vector x = load_vector(in + j * COMPLEX_BYTES);
        const factor f = load_factors(factors + j * COMPLEX_BYTES);

        store_vector(out + j * COMPLEX_BYTES, multiply_add(swapped(x) * f.im, minus_plus(1), x * f.re));
    }
    for (; j < count; j++)
        multiply_number((const real *)in + 2 * j, (const real *)(factors + j * factor_stride), (real *)out + 2 * j);
}

/* Any layout. Out of line, so that a short vector without a ragged end does not pay for its set-up. */
__attribute__((noinline)) static void scale_slowly(const brim_scaling *scaling, real *x, ptrdiff_t count)
{
    const real alpha[2] = {(real)scaling->alpha[0], (real)scaling->alpha[1]};
    const int parts = scaling->kind == BRIM_REAL_BY_REAL ? 1 : 2;
    const ptrdiff_t stride = scaling->increment * parts;

    for (ptrdiff_t j = 0; j < count; j++) {
        if (scaling->kind == BRIM_COMPLEX_BY_COMPLEX)
            multiply_number(x + j * stride, alpha, x + j * stride);
        else
            for (int part = 0; part < parts; part++)
                x[j * stride + part] *= alpha[0];
    }
}

INLINE void scale_vectors(char *x, int count, vector re, vector signed_im, bool by_complex)
{
    vector v[SCALE_UNROLL];

    UNROLLED
    for (ptrdiff_t k = 0; k < count; k++) {
        const vector old = load_vector(x + k * VECTOR_BYTES);

        v[k] = by_complex ? old * re + swapped(old) * signed_im : old * re;
    }
    UNROLLED
    for (ptrdiff_t k = 0; k < count; k++)
        store_vector(x + k * VECTOR_BYTES, v[k]);
}

/* Vectors start on their own alignment where whole elements can reach it. */
INLINE void scale_packed(const brim_scaling *scaling, char *x, ptrdiff_t count, ptrdiff_t element_bytes,
                         bool by_complex)
{
    const vector re = splat((real)scaling->alpha[0]);
    const vector signed_im = minus_plus((real)scaling->alpha[1]);
    const ptrdiff_t unaligned = (ptrdiff_t)(-(uintptr_t)x % VECTOR_BYTES) / element_bytes;
    const ptrdiff_t head = unaligned < count ? unaligned : count;
    const char *end = x + count * element_bytes;
    char *at = x + head * element_bytes;

    for (; end - at >= (ptrdiff_t)SCALE_UNROLL * VECTOR_BYTES; at += (ptrdiff_t)SCALE_UNROLL * VECTOR_BYTES)
        scale_vectors(at, SCALE_UNROLL, re, signed_im, by_complex);
    for (; end - at >= VECTOR_BYTES; at += VECTOR_BYTES)
        scale_vectors(at, 1, re, signed_im, by_complex);
    if (head > 0)
        scale_slowly(scaling, (real *)x, head);
    if (at < end)
        scale_slowly(scaling, (real *)at, (end - at) / element_bytes);
}

static void scale_numbers(const brim_scaling *scaling, char *x, ptrdiff_t count)
{
    if (scaling->increment != 1)
        scale_slowly(scaling, (real *)x, count);
    else if (scaling->kind == BRIM_COMPLEX_BY_COMPLEX)
        scale_packed(scaling, x, count, COMPLEX_BYTES, true);
    else if (scaling->kind == BRIM_COMPLEX_BY_REAL)
        scale_packed(scaling, x, count, COMPLEX_BYTES, false);
    else
        scale_packed(scaling, x, count, REAL_BYTES, false);
}

#endif
