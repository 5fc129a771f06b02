/* Copies between the packed arrays of a real transform of odd length and a complex line. Each element of the op is a
 * line, and its lanes are more than a vector of reals. */
#ifndef BRIM_CPU_KERNELS_ODD_LINES_H
#define BRIM_CPU_KERNELS_ODD_LINES_H

#include "cpu/kernels/bundles.h"

static void widen_line(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t count = op->lanes;

    (void)tile;
    for (ptrdiff_t line = 0; line < op->elements; line++, from += op->in.pitch, to += op->out.pitch) {
        for (ptrdiff_t next = 0; next < count; next += PARTS) {
            const ptrdiff_t j = run_start(next, PARTS, count);
            const vector x = load_vector(from + j * REAL_BYTES);

            store_vector(to + j * COMPLEX_BYTES, SHUFFLE(x, splat(0), WOVEN_LOW));
            store_vector(to + (j + LANES) * COMPLEX_BYTES, SHUFFLE(x, splat(0), WOVEN_HIGH));
        }
    }
}

static void copy_line(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t bytes = op->lanes * COMPLEX_BYTES;

    (void)tile;
    for (ptrdiff_t line = 0; line < op->elements; line++, from += op->in.pitch, to += op->out.pitch) {
        for (ptrdiff_t next = 0; next < bytes; next += VECTOR_BYTES) {
            const ptrdiff_t at = run_start(next, VECTOR_BYTES, bytes);

            store_vector(to + at, load_vector(from + at));
        }
    }
}

/* The distance from the tile's first lane k to n - k. */
INLINE ptrdiff_t mirror_of(const tile_op *op, const tile_state *tile)
{
    return 2 * (op->half - tile->first_lane) + 1;
}

/* Bin k gives the numbers re - im at k, and re + im at n - k. */
static void spread_hartley(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t count = op->lanes;
    const ptrdiff_t mirror = mirror_of(op, tile) - (LANES - 1);
    const bool has_bin_0 = tile->first_lane == 0;

    for (ptrdiff_t line = 0; line < op->elements; line++, from += op->in.pitch, to += op->out.pitch) {
        if (has_bin_0) {
            ((real *)to)[0] = *(const real *)from;
            ((real *)to)[1] = 0;
        }
        for (ptrdiff_t next = has_bin_0; next < count; next += LANES) {
            const ptrdiff_t k = run_start(next, LANES, count);
            const vector bins = loaded_once(load_vector(from + k * COMPLEX_BYTES));
            const vector x = multiply_add(swapped(bins), minus_plus(1), bins);

            store_vector(to + k * COMPLEX_BYTES, SHUFFLE(x, splat(0), FIRST_PARTS));
            store_vector(to + (mirror - k) * COMPLEX_BYTES, SHUFFLE(reversed(x), splat(0), SECOND_PARTS));
        }
    }
}

/* Number k gives the reals re + im at k, and re - im at n - k. */
static void merge_hartley(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t count = op->lanes;
    const ptrdiff_t mirror = mirror_of(op, tile) - (PARTS - 1);
    const bool has_bin_0 = tile->first_lane == 0;

    for (ptrdiff_t line = 0; line < op->elements; line++, from += op->in.pitch, to += op->out.pitch) {
        if (has_bin_0)
            *(real *)to = ((const real *)from)[0] + ((const real *)from)[1];
        for (ptrdiff_t next = has_bin_0; next < count; next += PARTS) {
            const ptrdiff_t k = run_start(next, PARTS, count);
            const vector a = load_vector(from + k * COMPLEX_BYTES);
            const vector b = load_vector(from + (k + LANES) * COMPLEX_BYTES);
            const vector re = SHUFFLE(a, b, EVENS);
            const vector im = SHUFFLE(a, b, ODDS);

            store_vector(to + k * REAL_BYTES, re + im);
            store_vector(to + (mirror - k) * REAL_BYTES, SHUFFLE(re - im, re - im, BACKWARDS));
        }
    }
}

#endif
