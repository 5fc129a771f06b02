/* A tiny real-to-real transform of one or two axes, as a product with the matrix of each.
 *
 * The plan's `terms` have each input's row of the last axis's matrix, in vectors of which the last steps back to
 * overlap the one before. With two axes, each output's row of the other matrix follows. */
#ifndef BRIM_CPU_KERNELS_TINY_MATRICES_H
#define BRIM_CPU_KERNELS_TINY_MATRICES_H

#include "cpu/kernels/tiny.h"
#include "cpu/kernels/vector.h"

/* Several sums hide the latency of each, and round less. */
INLINE vector weighted_sum(const real *weights, const vector *x, ptrdiff_t step, ptrdiff_t count)
{
    vector sums[4] = {{0}};
    ptrdiff_t j = 0;

#pragma GCC unroll 2
    for (; j + 4 <= count; j += 4) {
        UNROLLED
        for (int i = 0; i < 4; i++)
            sums[i] = multiply_add(splat(weights[j + i]), x[(j + i) * step], sums[i]);
    }
    for (; j < count; j++)
        sums[0] = multiply_add(splat(weights[j]), x[j * step], sums[0]);
    return sums[0] + sums[1] + (sums[2] + sums[3]);
}

INLINE void multiply_by_matrices(const tiny_plan *plan, ptrdiff_t rows, ptrdiff_t n, const void *in, void *out)
{
    const ptrdiff_t vectors = (n + PARTS - 1) / PARTS;
    const vector *matrix = (const vector *)plan->terms;
    const real *columns = (const real *)(matrix + n * vectors);
    vector between[MOST_TINY_VECTORS];

    for (ptrdiff_t row = 0; row < rows; row++)
        for (ptrdiff_t v = 0; v < vectors; v++)
            between[row * vectors + v] = weighted_sum((const real *)in + row * n, matrix + v, vectors, n);
    for (ptrdiff_t row = 0; row < rows; row++) {
        for (ptrdiff_t v = 0; v < vectors; v++) {
            const vector x = rows > 1 ? weighted_sum(columns + row * rows, between + v, vectors, rows) : between[v];
            real *to = (real *)out + row * n + vector_start(v, n, PARTS);

            if (n >= PARTS)
                store_vector((char *)to, x);
            for (ptrdiff_t k = 0; n < PARTS && k < n; k++)
                to[k] = x[k];
        }
    }
}

/* Where a row is one vector, the loops would take longer than the arithmetic unless their lengths were constants. */
static brim_status multiply_matrices(const device_plan *base, const void *in, void *out)
{
    const tiny_plan *plan = (const tiny_plan *)base;

    if (plan->n == PARTS && plan->rows == 1)
        multiply_by_matrices(plan, 1, PARTS, in, out);
    else if (plan->n == PARTS && plan->rows == PARTS)
        multiply_by_matrices(plan, PARTS, PARTS, in, out);
    else
        multiply_by_matrices(plan, plan->rows, plan->n, in, out);
    return BRIM_OK;
}

#endif
