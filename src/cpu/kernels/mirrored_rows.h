/* Real processing of a whole image or volume, whose complex transform along every axis has been done or is to come.
 * Bin k of a row then pairs with bin half - k of the row with the opposite indices, its mirror. */
#ifndef BRIM_CPU_KERNELS_MIRRORED_ROWS_H
#define BRIM_CPU_KERNELS_MIRRORED_ROWS_H

#include "cpu/kernels/real_processing.h"

#include <string.h>

/* The first lane of one vector, and the others of a second: as they are, or backwards. */
#define FIRST_LANE(i) ((i) < 2 ? (i) : PARTS + (i))
#define OTHER_LANES_BACKWARDS(i) ((i) < 2 ? (i) : PARTS - (i) / 2 * 2 + (i) % 2)
#define ALL_BUT_SECOND_PART(i) ((i) == 1 ? PARTS : (i))

typedef struct row_pair {
    const char *from;
    const char *mirror_from;
    char *to;
    char *mirror_to;
    const char *twiddles;
    ptrdiff_t bytes; /* of `half` numbers */
    ptrdiff_t ahead; /* if not 0, from a row of bins to the one that it prefetches */
    real weight;
    multiplier first_twiddles;
} row_pair;

/* Numbers 0, -1, -2 and so on from the start of `after`, which follows `before`. */
INLINE vector backwards_from(vector after, vector before)
{
    const vector both = SHUFFLE(after, before, FIRST_LANE);

    return SHUFFLE(both, both, OTHER_LANES_BACKWARDS);
}

INLINE void store_conjugate(char *to, vector x)
{
    const vector conjugates = x * minus_plus(-1);

    memcpy(to, &conjugates, COMPLEX_BYTES);
}

INLINE bin_pair combined_first(const row_pair *r, vector low, vector high)
{
    return combined((bin_pair){low, high}, r->weight, r->first_twiddles, NULL);
}

INLINE bin_pair combined_at(const row_pair *r, ptrdiff_t at, vector low, vector high)
{
    return combined((bin_pair){low, high}, r->weight, load_multipliers(r->twiddles + at), NULL);
}

/* Bins 0 and `half` are the conjugates of the mirror's. */
INLINE void pair_from_real(const row_pair *r)
{
    const char *high = r->mirror_from + r->bytes - VECTOR_BYTES;
    char *high_bins = r->mirror_to + r->bytes - VECTOR_BYTES + COMPLEX_BYTES;
    vector before = load_vector(high);
    bin_pair x = combined_first(r, load_vector(r->from), backwards_from(load_vector(r->mirror_from), before));

    store_conjugate(r->to + r->bytes, x.high);
    store_conjugate(r->mirror_to, x.low);
    for (ptrdiff_t at = 0;;) {
        const vector after = before;

        if (r->ahead) {
            prefetch_run((uintptr_t)r->to + (uintptr_t)(at + r->ahead), CACHE_LINE_BYTES);
            prefetch_run((uintptr_t)high_bins - (uintptr_t)(at + r->ahead), CACHE_LINE_BYTES);
        }
        store_vector(r->to + at, x.low);
        store_vector(high_bins - at, reversed(x.high));
        if ((at += VECTOR_BYTES) == r->bytes)
            return;
        before = load_vector(high - at);
        x = combined_at(r, at, load_vector(r->from + at), backwards_from(after, before));
    }
}

/* Of bins 0 and `half`, only the part that is the conjugate of the mirror's counts. A row that is its own mirror may
 * have anything in their imaginary parts, even what would not cancel. */
INLINE vector symmetric_first(const row_pair *r, vector x, const char *mirror)
{
    if (__builtin_expect(r->from == r->mirror_from, 0))
        return SHUFFLE(x, splat(0), ALL_BUT_SECOND_PART);

    const vector mean = multiply_add(load_number(mirror), minus_plus((real)-0.5), x * splat((real)0.5));

    return SHUFFLE(mean, x, FIRST_LANE);
}

/* The numbers from 1 on, of rows that are not whole vectors. Their last vector steps back. */
INLINE void ragged_to_real(const row_pair *r, const char *high_bins)
{
    char *high = r->mirror_to + r->bytes - VECTOR_BYTES + COMPLEX_BYTES;

    for (ptrdiff_t next = COMPLEX_BYTES; next < r->bytes; next += VECTOR_BYTES) {
        const ptrdiff_t at = run_start(next, VECTOR_BYTES, r->bytes);
        const bin_pair x =
            combined_at(r, at, loaded_once(load_vector(r->from + at)), reversed(load_vector(high_bins - at)));

        store_vector(r->to + at, x.low);
        store_vector(high - at, reversed(x.high));
    }
}

INLINE void pair_to_real(const row_pair *r)
{
    const char *high_bins = r->mirror_from + r->bytes - VECTOR_BYTES + COMPLEX_BYTES;
    char *high = r->mirror_to + r->bytes;
    const bin_pair first = combined_first(r, symmetric_first(r, loaded_once(load_vector(r->from)), r->mirror_from),
                                          symmetric_first(r, reversed(load_vector(high_bins)), r->from + r->bytes));
    vector after = first.high;

    store_vector(r->to, first.low);
    if (r->bytes % VECTOR_BYTES != 0) {
        store_vector(r->mirror_to, first.high); /* for its first lane */
        ragged_to_real(r, high_bins);
        return;
    }
    for (ptrdiff_t at = VECTOR_BYTES; at < r->bytes; at += VECTOR_BYTES) {
        const bin_pair x =
            combined_at(r, at, loaded_once(load_vector(r->from + at)), reversed(load_vector(high_bins - at)));

        store_vector(r->to + at, x.low);
        store_vector(high - at, backwards_from(x.high, after));
        after = x.high;
    }
    store_vector(r->mirror_to, backwards_from(first.high, after));
}

/* Rows `first` to `end` - 1 of a plane. Their mirrors run backwards from the end of another, but for that of row 0. */
INLINE void combine_rows(row_pair r, ptrdiff_t bytes, const mirrored_axis rows, ptrdiff_t first, ptrdiff_t end,
                         bool from_real)
{
    const char *next_from = r.mirror_from + (rows.count - first) * rows.in_stride;
    char *next_to = r.mirror_to + (rows.count - first) * rows.out_stride;

    r.bytes = bytes;
    r.first_twiddles = load_multipliers(r.twiddles);
    r.from += first * rows.in_stride;
    r.to += first * rows.out_stride;
    r.mirror_from = first ? next_from : r.mirror_from;
    r.mirror_to = first ? next_to : r.mirror_to;
    for (ptrdiff_t left = end - first; left > 0; left--) {
        if (from_real)
            pair_from_real(&r);
        else
            pair_to_real(&r);
        r.from += rows.in_stride;
        r.to += rows.out_stride;
        r.mirror_from = next_from -= rows.in_stride;
        r.mirror_to = next_to -= rows.out_stride;
    }
}

/* Rows of one or two vectors take a tenth less time without a loop. */
INLINE void combine_rows_of(row_pair r, const mirrored_axis rows, ptrdiff_t first, ptrdiff_t end, bool from_real)
{
    if (LANES > 2 && r.bytes == VECTOR_BYTES)
        combine_rows(r, VECTOR_BYTES, rows, first, end, from_real);
    else if (LANES > 2 && r.bytes == 2 * (ptrdiff_t)VECTOR_BYTES)
        combine_rows(r, 2 * (ptrdiff_t)VECTOR_BYTES, rows, first, end, from_real);
    else
        combine_rows(r, r.bytes, rows, first, end, from_real);
}

/* Out of line, or the loops around it would take its registers. */
__attribute__((noinline)) static void combine_planes(const tile_op *op, const char *from, char *to, ptrdiff_t plane,
                                                     ptrdiff_t first_row, ptrdiff_t end_row)
{
    const mirrored_item *m = (const mirrored_item *)op->table;
    const ptrdiff_t mirror = plane ? m->planes.count - plane : 0;
    const row_pair r = {from + plane * m->planes.in_stride,
                        from + mirror * m->planes.in_stride,
                        to + plane * m->planes.out_stride,
                        to + mirror * m->planes.out_stride,
                        m->twiddles,
                        op->half * COMPLEX_BYTES,
                        op->next_out,
                        .weight = (real)op->weight};

    if (op->from_real)
        combine_rows_of(r, m->rows, first_row, end_row, true);
    else
        combine_rows_of(r, m->rows, first_row, end_row, false);
}

static void process_real_items(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const mirrored_item *m = (const mirrored_item *)op->table;
    const ptrdiff_t end = tile->first_lane + op->lanes;

    for (ptrdiff_t left = op->elements; left > 0; left--, from += op->in.pitch, to += op->out.pitch) {
        if (m->planes.count == 1) {
            combine_planes(op, from, to, 0, tile->first_lane, end);
            continue;
        }
        for (ptrdiff_t plane = tile->first_lane; plane < end; plane++) {
            const bool is_own_mirror = plane == 0 || 2 * plane == m->planes.count;

            combine_planes(op, from, to, plane, 0, is_own_mirror ? m->rows.count / 2 + 1 : m->rows.count);
        }
    }
}

#endif
