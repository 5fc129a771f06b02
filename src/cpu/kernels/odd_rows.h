/* Copies between a tile and the packed rows of real transforms of odd length. Each row has at least a chunk of reals,
 * and the tile holds a real as a complex number. */
#ifndef BRIM_CPU_KERNELS_ODD_ROWS_H
#define BRIM_CPU_KERNELS_ODD_ROWS_H

#include "cpu/kernels/copies.h"

/* Two reals of each lane become elements of their own. */
INLINE void store_as_reals(char *first, char *second, vector pair)
{
    store_vector(first, SHUFFLE(pair, splat(0), FIRST_PARTS));
    store_vector(second, SHUFFLE(pair, splat(0), SECOND_PARTS));
}

/* With `hartley`, the rows have bins, and bin k gives the reals re - im at k and re + im at n - k. */
INLINE void gather_odd_rows(const tile_op *op, const char *from, char *to, const tile_state *tile, bool hartley)
{
    const ptrdiff_t pitch = op->out.pitch;
    const ptrdiff_t n = op->elements;
    const ptrdiff_t reals = hartley ? n + 1 : n;
    prefetcher ahead = start_prefetching(&op->hint, tile);

    for (ptrdiff_t index = 0; index * LANES < op->lanes; index++, to += VECTOR_BYTES) {
        char *row[LANES];

        locate_rows(row, from, op->in.pitch, op->lanes, index);
        for (ptrdiff_t next = 0; next < reals; next += CHUNK_REALS) {
            const ptrdiff_t first = chunk_start(next, reals);
            vector x[CHUNK_LANES];

            keep_prefetching(&ahead);
            keep_prefetching(&ahead);
            load_columns(x, (const char *const *)row, first * REAL_BYTES);
            UNROLLED
            for (ptrdiff_t j = 0; j < CHUNK_LANES; j++) {
                const ptrdiff_t k = hartley ? first / 2 + j : first + 2 * j;

                if (!hartley)
                    store_as_reals(to + k * pitch, to + (k + 1) * pitch, x[j]);
                else if (j > 0 || k > 0)
                    store_as_reals(to + k * pitch, to + (n - k) * pitch,
                                   multiply_add(swapped(x[j]), minus_plus(1), x[j]));
                else
                    store_vector(to, SHUFFLE(x[j], splat(0), FIRST_PARTS));
            }
        }
    }
}

static void gather_odd_reals(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    gather_odd_rows(op, from, to, tile, false);
}

static void gather_hartley(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    gather_odd_rows(op, from, to, tile, true);
}

/* Reals j and j + 1 of each lane, from elements up to n/2: element k gives re + im at k, and re - im at n - k. */
INLINE vector hartley_pair(const char *elements, ptrdiff_t pitch, ptrdiff_t n, ptrdiff_t j)
{
    static const real signs[] = {1, 1, -1, -1};
    const int beyond_first = 2 * j > n;
    const int beyond_second = 2 * j + 2 > n;
    const vector a = load_vector(elements + (beyond_first ? n - j : j) * pitch);
    const vector b = load_vector(elements + (beyond_second ? n - j - 1 : j + 1) * pitch);

    return multiply_add(SHUFFLE(a, b, SECOND_PARTS), load_number((const char *)&signs[beyond_first + beyond_second]),
                        SHUFFLE(a, b, FIRST_PARTS));
}

static void scatter_hartley(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t pitch = op->in.pitch;
    const ptrdiff_t n = 2 * op->elements - 1;

    (void)tile;
    for (ptrdiff_t index = 0; index * LANES < op->lanes; index++, from += VECTOR_BYTES) {
        char *row[LANES];

        locate_rows(row, to, op->out.pitch, op->lanes, index);
        for (ptrdiff_t next = 0; next < n; next += CHUNK_REALS) {
            const ptrdiff_t first = chunk_start(next, n);
            vector x[CHUNK_LANES];

            UNROLLED
            for (ptrdiff_t j = 0; j < CHUNK_LANES; j++)
                x[j] = hartley_pair(from, pitch, n, first + 2 * j);
            transpose(x, CHUNK_LANES, CHUNK_LANES);
            /* Backwards, so that a row that spare lanes repeat gets its own numbers last. */
            UNROLLED
            for (int lane = LANES - 1; lane >= 0; lane--)
                store_chunk(row[lane] + first * REAL_BYTES, x[lane % CHUNK_LANES], lane / CHUNK_LANES);
        }
    }
}

#endif
