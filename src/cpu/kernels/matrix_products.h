/* The kernels of a matrix_product, which tiny.h describes. Most keep several sums for each result, which hides the
 * latency of each, and rounds less. */
#ifndef BRIM_CPU_KERNELS_MATRIX_PRODUCTS_H
#define BRIM_CPU_KERNELS_MATRIX_PRODUCTS_H

#include "cpu/kernels/power.h"
#include "cpu/kernels/tiny.h"

#include <string.h>

/* Results that share their loads, where columns are too long for the registers. */
enum { PRODUCT_BLOCK = 4 };

/* Up to this length, a branch for each store would take as long as its sum. */
enum { LONGEST_UNBRANCHED = 6 };

/* Only AVX2's floats have rows that need quarters, which are then two floats each. */
#define STORES_QUARTERS (VECTOR_BYTES == 32 && REAL_BYTES == 4)

INLINE bool needs_quarters(ptrdiff_t row_bytes)
{
    return STORES_QUARTERS && row_bytes < VECTOR_BYTES / 2;
}

INLINE void store_product(char *to, vector x, ptrdiff_t row_bytes)
{
    typedef double float_pairs __attribute__((vector_size(VECTOR_BYTES)));

    if (__builtin_expect(row_bytes >= VECTOR_BYTES, 1)) {
        store_vector(to, x);
    } else if (needs_quarters(row_bytes)) {
        memcpy(to, &(double){((float_pairs)x)[0]}, sizeof(double));
        memcpy(to + row_bytes - sizeof(double), &(double){((float_pairs)x)[1]}, sizeof(double));
    } else {
        store_half(to, x, 0);
        store_half(to + row_bytes - VECTOR_BYTES / 2, x, 1);
    }
}

INLINE vector row_times(const real *row, const vector *column, int n)
{
    const int chains = n > 4 ? 2 : 1;
    vector sums[2];

    UNROLLED
    for (int j = 0; j < n; j++)
        sums[j % chains] =
            j < chains ? splat(row[j]) * column[j] : multiply_add(splat(row[j]), column[j], sums[j % chains]);
    return chains > 1 ? sums[0] + sums[1] : sums[0];
}

INLINE void multiply_held(const matrix_product *p, const real *row, const vector *x, char *to, ptrdiff_t row_bytes,
                          int n)
{
    const real *end = row + p->rows * n;
    const ptrdiff_t pitch = p->out_pitch;

    do {
        store_product(to, row_times(row, x, n), row_bytes);
        to += pitch;
    } while ((row += n) < end);
}

/* Each column stays in registers. The branches differ only in what the compiler knows there. */
INLINE brim_status multiply_short(const matrix_product *p, const char *in, char *out, int n)
{
    const real *left = (const real *)(p->is_along_rows ? in : p->matrix);
    const char *right = p->is_along_rows ? p->matrix : in;
    const ptrdiff_t row_bytes = p->row_bytes;
    const product_column *column = p->columns;

    do {
        const vector *from = (const vector *)(right + column->from);
        char *to = out + column->to;
        vector x[LONGEST_HELD_COLUMN];

        UNROLLED
        for (int j = 0; j < n; j++)
            x[j] = from[j];
        // NOLINTBEGIN(bugprone-branch-clone)
        if (n > LONGEST_UNBRANCHED || row_bytes >= VECTOR_BYTES)
            multiply_held(p, left, x, to, row_bytes, n);
        else if (needs_quarters(row_bytes))
            multiply_held(p, left, x, to, row_bytes, n);
        else
            multiply_held(p, left, x, to, row_bytes, n);
        // NOLINTEND(bugprone-branch-clone)
    } while (++column < p->columns_end);
    return BRIM_OK;
}

/* Both products of each square, whose rows are a vector each and stay in registers between them. */
INLINE brim_status multiply_squares(const matrix_product *p, const real *in, char *out, int n)
{
    const ptrdiff_t row_bytes = n * REAL_BYTES;
    const real *end = in + p->rows * n;
    const real *weights = (const real *)p[1].matrix;
    vector column[LARGEST_SQUARE];

    UNROLLED
    for (int j = 0; j < n; j++)
        column[j] = ((const vector *)p->matrix)[j];
    do {
        vector rows[LARGEST_SQUARE];

        UNROLLED
        for (int k = 0; k < n; k++, in += n)
            rows[k] = row_times(in, column, n);
        UNROLLED
        for (int k = 0; k < n; k++, out += row_bytes)
            store_product(out, row_times(weights + k * n, rows, n), row_bytes);
    } while (in < end);
    return BRIM_OK;
}

/* `count` results: one row times that many columns, or that many rows times one column. Columns beyond the product's
 * last are the first again. */
INLINE void multiply_block(const matrix_product *p, const real *row, const char *right, const product_column *column,
                           char *out, int count, bool of_rows)
{
    const ptrdiff_t n = p->n;
    const product_column *own[PRODUCT_BLOCK];
    vector sums[2][PRODUCT_BLOCK] = {{{0}}};

    UNROLLED
    for (int i = 0; i < count; i++)
        own[i] = of_rows ? column : column + i < p->columns_end ? column + i : column;
    for (ptrdiff_t next = 0; next < n; next += 2) {
        UNROLLED
        for (ptrdiff_t chain = 0, j = next; chain < 2 && j < n; chain++, j++) {
            UNROLLED
            for (int i = 0; i < count; i++)
                sums[chain][i] = multiply_add(splat(row[of_rows ? i * n + j : j]),
                                              ((const vector *)(right + own[i]->from))[j], sums[chain][i]);
        }
    }
    UNROLLED
    for (int i = 0; i < count; i++)
        store_product(out + own[i]->to + (of_rows ? i * p->out_pitch : 0), sums[0][i] + sums[1][i],
                      of_rows ? p->row_bytes : VECTOR_BYTES);
}

INLINE void multiply_long_rows(const matrix_product *p, const real *row, char *out)
{
    for (const real *end = row + p->rows * p->n; row < end; row += p->n, out += p->out_pitch) {
        const product_column *column = p->columns;

        for (; column + PRODUCT_BLOCK / 2 < p->columns_end; column += PRODUCT_BLOCK)
            multiply_block(p, row, p->matrix, column, out, PRODUCT_BLOCK, false);
        if (column < p->columns_end)
            multiply_block(p, row, p->matrix, column, out, PRODUCT_BLOCK / 2, false);
    }
}

/* The last block of rows steps back. */
static brim_status multiply_long(const device_plan *plan, const void *in, void *out)
{
    const matrix_product *p = (const matrix_product *)plan;

    if (p->is_along_rows) {
        multiply_long_rows(p, in, out);
        return BRIM_OK;
    }
    for (const product_column *column = p->columns; column < p->columns_end; column++) {
        for (ptrdiff_t next = 0; next < p->rows; next += PRODUCT_BLOCK) {
            const ptrdiff_t k = run_start(next, PRODUCT_BLOCK, p->rows);

            multiply_block(p, (const real *)p->matrix + k * p->n, in, column, (char *)out + k * p->out_pitch,
                           PRODUCT_BLOCK, true);
        }
    }
    return BRIM_OK;
}

#define EACH_HELD_LENGTH(f) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16)

#define PRODUCT_KERNEL(n)                                                               \
    static brim_status multiply_##n(const device_plan *plan, const void *in, void *out) \
    {                                                                                   \
        return multiply_short((const matrix_product *)plan, in, out, n);                \
    }

#define PRODUCT_ENTRY(n) [n] = multiply_##n,

EACH_HELD_LENGTH(PRODUCT_KERNEL)

static brim_status multiply_4x4(const device_plan *plan, const void *in, void *out)
{
    return multiply_squares((const matrix_product *)plan, in, out, 4);
}

static brim_status multiply_8x8(const device_plan *plan, const void *in, void *out)
{
    return multiply_squares((const matrix_product *)plan, in, out, 8);
}

/* Where no narrower set takes such a row. */
#define HAS_SQUARE(n) ((n) <= PARTS && (VECTOR_BYTES <= 32 || 2 * (n) > PARTS))

static const matrix_kernels product_kernels = {
    STORES_QUARTERS ? PARTS / 4 : PARTS / 2,
    {EACH_HELD_LENGTH(PRODUCT_ENTRY)},
    multiply_long,
    {[4] = HAS_SQUARE(4) ? multiply_4x4 : NULL, [8] = HAS_SQUARE(8) ? multiply_8x8 : NULL}};

#endif
