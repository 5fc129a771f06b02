/* Element-wise products, in plain IEEE arithmetic: no fused operations, so every lane and every tail rounds alike. */
#ifndef BRIM_CPU_KERNELS_PRODUCTS_H
#define BRIM_CPU_KERNELS_PRODUCTS_H

#include "cpu/kernels/vector.h"

#define SWAPPED_PARTS(i) ((i) ^ 1)
#define MINUS_PLUS(i) ((i) % 2 ? 1 : -1)

/* Vectors scaled in one turn of the loop: enough to hide its overhead. */
enum { SCALE_UNROLL = 4 };

INLINE void multiply_number(const real *x, const real *factor, real *out)
{
    const real re = x[0] * factor[0] - x[1] * factor[1];

    out[1] = x[0] * factor[1] + x[1] * factor[0];
    out[0] = re;
}

static void multiply_numbers(const char *in, const char *factors, ptrdiff_t factor_stride, char *out, ptrdiff_t count)
{
    ptrdiff_t j = 0;

    for (; factor_stride == COMPLEX_BYTES && j + LANES <= count; j += LANES) {
        const pair x = load_pair(in + j * COMPLEX_BYTES, true);
        const pair f = load_pair(factors + j * COMPLEX_BYTES, true);

        store_pair(out + j * COMPLEX_BYTES, (pair){x.re * f.re - x.im * f.im, x.re * f.im + x.im * f.re}, true);
    }
    for (; j < count; j++)
        multiply_number((const real *)in + 2 * j, (const real *)(factors + j * factor_stride), (real *)out + 2 * j);
}

/* `count` elements of `parts` scalars each, `stride` scalars apart. */
INLINE void scale_one_by_one(real *x, ptrdiff_t count, ptrdiff_t stride, int parts, const real *alpha, bool by_complex)
{
    for (ptrdiff_t j = 0; j < count; j++) {
        if (by_complex)
            multiply_number(x + j * stride, alpha, x + j * stride);
        else
            for (int part = 0; part < parts; part++)
                x[j * stride + part] *= alpha[0];
    }
}

INLINE void scale_vector(real *x, vector re, vector signed_im, bool by_complex)
{
    const vector v = load_vector((const char *)x);

    store_vector((char *)x, by_complex ? v * re + SHUFFLE(v, v, SWAPPED_PARTS) * signed_im : v * re);
}

/* `count` adjacent scalars. Vectors start on their own alignment where whole elements can reach it. */
INLINE void scale_packed(real *x, ptrdiff_t count, const real *alpha, bool by_complex)
{
    const int parts = by_complex ? 2 : 1;
    const vector re = splat(alpha[0]);
    const vector signed_im = splat(alpha[1]) * (vector){EACH_LANE(MINUS_PLUS)};
    const ptrdiff_t head = (ptrdiff_t)(-(uintptr_t)x % VECTOR_BYTES / REAL_BYTES) / parts * parts;
    ptrdiff_t j = head < count ? head : count;

    scale_one_by_one(x, j / parts, parts, parts, alpha, by_complex);
    for (; j + (ptrdiff_t)SCALE_UNROLL * LANES <= count; j += (ptrdiff_t)SCALE_UNROLL * LANES) {
        UNROLLED
        for (ptrdiff_t k = 0; k < SCALE_UNROLL; k++)
            scale_vector(x + j + k * LANES, re, signed_im, by_complex);
    }
    for (; j + LANES <= count; j += LANES)
        scale_vector(x + j, re, signed_im, by_complex);
    scale_one_by_one(x + j, (count - j) / parts, parts, parts, alpha, by_complex);
}

static void scale_numbers(const brim_scaling *scaling, char *x, ptrdiff_t count)
{
    const real alpha[2] = {(real)scaling->alpha[0], (real)scaling->alpha[1]};
    const int parts = scaling->kind == BRIM_REAL_BY_REAL ? 1 : 2;
    const bool by_complex = scaling->kind == BRIM_COMPLEX_BY_COMPLEX;

    if (scaling->increment != 1)
        scale_one_by_one((real *)x, count, scaling->increment * parts, parts, alpha, by_complex);
    else if (by_complex)
        scale_packed((real *)x, count * parts, alpha, true);
    else
        scale_packed((real *)x, count * parts, alpha, false);
}

#endif
