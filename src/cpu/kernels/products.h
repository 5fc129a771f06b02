/* Scales a vector, in plain IEEE arithmetic: no fused operations, so every lane and every tail rounds alike. */
#ifndef BRIM_CPU_KERNELS_PRODUCTS_H
#define BRIM_CPU_KERNELS_PRODUCTS_H

#include "cpu/kernels/factors.h"

enum {
    /* Beyond each of these sizes a vector is scaled as twice as many streams, which the hardware prefetches at once. */
    TWO_STREAM_BYTES = 512 << 10,
    FOUR_STREAM_BYTES = 4 << 20,
    MAX_STREAMS = 4,
    /* Vectors in each iteration of the loop for a single stream: enough to hide its overhead. */
    NEAR_RUN = VECTOR_BYTES == CACHE_LINE_BYTES ? 4 : 8,
};

INLINE void multiply_number(const real *x, const real *by, real *out)
{
    const real re = x[0] * by[0] - x[1] * by[1];

    out[1] = x[0] * by[1] + x[1] * by[0];
    out[0] = re;
}

/* Any layout. Out of line, so that a short vector without a ragged end does not pay for its set-up. */
__attribute__((noinline)) static void scale_slowly(const brim_scaling *scaling, real *x, ptrdiff_t count)
{
    const real alpha[2] = {(real)scaling->alpha[0], (real)scaling->alpha[1]};
    const int parts = scaling->kind == BRIM_REAL_BY_REAL ? 1 : 2;
    const ptrdiff_t stride = (scaling->increment > 1 ? scaling->increment : 1) * parts;

    for (ptrdiff_t j = 0; j < count; j++) {
        if (scaling->kind == BRIM_COMPLEX_BY_COMPLEX)
            multiply_number(x + j * stride, alpha, x + j * stride);
        else
            for (int part = 0; part < parts; part++)
                x[j * stride + part] *= alpha[0];
    }
}

typedef struct splat_alpha {
    vector re;
    vector signed_im;
    bool is_complex;
} splat_alpha;

/* Both complex forms round alike. The second trades a shuffle for a load, which pays for the widest vectors while they
 * are `near` the core. */
INLINE vector scaled(const char *from, splat_alpha by, bool near)
{
    const vector x = load_vector(from);

    if (!by.is_complex)
        return x * by.re;
    if (VECTOR_BYTES < CACHE_LINE_BYTES || !near)
        return x * by.re + swapped(x) * by.signed_im;

    const multiplier parts = load_multipliers(from);
    const vector alpha = SHUFFLE(by.re, by.signed_im, PARTS_OF_EACH);

    return parts.re * alpha + parts.im * (swapped(alpha) * minus_plus(1));
}

/* Scales as much of `bytes` as makes that many equal streams, `run` vectors of each at a time. Returns the end. */
INLINE char *scale_streams(char *x, ptrdiff_t bytes, splat_alpha by, int streams, int run)
{
    const ptrdiff_t step = (ptrdiff_t)run * VECTOR_BYTES;
    const ptrdiff_t length = (ptrdiff_t)((size_t)bytes / (size_t)(streams * step)) * step;

    for (char *at = x; at < x + length; at += step) {
        vector v[2 * MAX_STREAMS];

        UNROLLED
        for (ptrdiff_t k = 0; k < (ptrdiff_t)streams * run; k++) {
            v[k] = scaled(at + k / run * length + k % run * VECTOR_BYTES, by, streams == 1);
        }
        UNROLLED
        for (ptrdiff_t k = 0; k < (ptrdiff_t)streams * run; k++)
            store_vector(at + k / run * length + k % run * VECTOR_BYTES, v[k]);
    }
    return x + streams * length;
}

/* Vectors start on their own alignment where whole elements can reach it. */
INLINE void scale_packed(const brim_scaling *scaling, char *x, ptrdiff_t count, ptrdiff_t element_bytes,
                         bool by_complex)
{
    const splat_alpha by = {splat((real)scaling->alpha[0]), minus_plus((real)scaling->alpha[1]), by_complex};
    const ptrdiff_t unaligned = (ptrdiff_t)(-(uintptr_t)x % VECTOR_BYTES) / element_bytes;
    const ptrdiff_t head = unaligned < count ? unaligned : count;
    const char *end = x + count * element_bytes;
    char *at = x + head * element_bytes;

    if (scaling->count * element_bytes <= TWO_STREAM_BYTES)
        at = scale_streams(at, end - at, by, 1, NEAR_RUN);
    else if (scaling->count * element_bytes <= FOUR_STREAM_BYTES)
        at = scale_streams(at, end - at, by, 2, 2);
    else
        at = scale_streams(at, end - at, by, MAX_STREAMS, 2);
    at = scale_streams(at, end - at, by, 1, 1);
    if (head > 0)
        scale_slowly(scaling, (real *)x, head);
    if (at < end)
        scale_slowly(scaling, (real *)at, (end - at) / element_bytes);
}

static void scale_numbers(const brim_scaling *scaling, char *x, ptrdiff_t count)
{
    if (scaling->increment > 1)
        scale_slowly(scaling, (real *)x, count);
    else if (scaling->kind == BRIM_COMPLEX_BY_COMPLEX)
        scale_packed(scaling, x, count, COMPLEX_BYTES, true);
    else if (scaling->kind == BRIM_COMPLEX_BY_REAL)
        scale_packed(scaling, x, count, COMPLEX_BYTES, false);
    else
        scale_packed(scaling, x, count, REAL_BYTES, false);
}

#endif
