/* The step between a real transform and a complex one of half its length. */
#ifndef BRIM_CPU_KERNELS_REAL_PROCESSING_H
#define BRIM_CPU_KERNELS_REAL_PROCESSING_H

#include "cpu/kernels/vector.h"

/* Elements k and half - k. */
typedef struct bin_pair {
    vector low;
    vector high;
} bin_pair;

INLINE bin_pair combined(bin_pair x, real weight, multiplier twiddle, const multiplier *more)
{
    const vector s = multiply_add(x.high, minus_plus(-1), x.low);
    const vector rotated = product(multiply_add(x.high, minus_plus(1), x.low), twiddle);
    const vector t = more ? product(rotated, *more) : rotated;

    return (bin_pair){multiply_add(s, splat(weight), t), multiply_subtract_add(s, minus_plus(-weight), t)};
}

/* The first bin and the last are real, and share element 0. */
INLINE void combine_dc_and_nyquist(const real *in, real *out, ptrdiff_t last, real weight, bool from_real)
{
    const real a = in[0];
    const real b = in[from_real ? 1 : last];

    out[0] = (a + b) * weight;
    out[from_real ? last : 1] = (a - b) * weight;
    if (from_real)
        out[1] = out[last + 1] = 0;
}

#define REALS_OF_BOTH(i) ((i) % 2 ? (i)-1 + PARTS : (i))

static void process_real_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const real weight = (real)op->weight;
    const ptrdiff_t vectors = op->run_bytes / VECTOR_BYTES;
    const char *twiddles = op->table;
    vector *low = (vector *)to;
    vector *high = low + op->half * vectors;

    (void)from, (void)tile;
    for (ptrdiff_t index = 0; index < vectors; index++) {
        const vector x = op->from_real ? low[index] : SHUFFLE(low[index], high[index], REALS_OF_BOTH);
        const vector ends = multiply_add(x, minus_plus(-1), swapped(x)) * splat(op->from_real ? 2 * weight : weight);

        low[index] = op->from_real ? SHUFFLE(ends, splat(0), REALS_OF_BOTH) : ends;
        if (op->from_real)
            high[index] = SHUFFLE(swapped(ends), splat(0), REALS_OF_BOTH);
    }
    for (low += vectors, high -= vectors; low <= high; low += vectors, high -= vectors, twiddles += COMPLEX_BYTES) {
        const multiplier twiddle = load_multiplier(twiddles);
        ptrdiff_t index = 0;

        do {
            const bin_pair x = combined((bin_pair){low[index], high[index]}, weight, twiddle, NULL);

            low[index] = x.low;
            high[index] = x.high;
        } while (++index < vectors);
    }
}

typedef struct line_pairing {
    ptrdiff_t offset_sum; /* the offsets of the vectors of k and of half - k add up to this */
    real weight;
    const multiplier *more;
} line_pairing;

INLINE bin_pair combine_vector(const line_pairing *t, const char *from, ptrdiff_t offset, const char *twiddles)
{
    const bin_pair x = {loaded_once(load_vector(from + offset)), reversed(load_vector(from + t->offset_sum - offset))};

    return combined(x, t->weight, load_multipliers(twiddles), t->more);
}

INLINE void store_pair(const line_pairing *t, char *to, ptrdiff_t offset, bin_pair x)
{
    store_vector(to + offset, x.low);
    store_vector(to + t->offset_sum - offset, reversed(x.high));
}

/* The last vector may overlap the one before it, so it is read before anything is written. */
INLINE void combine_vectors(const tile_op *op, const char *from, char *to, ptrdiff_t first, const multiplier *more)
{
    const line_pairing t = {(op->half - LANES + 1) * COMPLEX_BYTES, (real)op->weight, more};
    const ptrdiff_t last_offset = (first + op->lanes - LANES) * COMPLEX_BYTES;
    const char *twiddles = op->table;
    const bin_pair last = combine_vector(&t, from, last_offset, twiddles + op->run_bytes - VECTOR_BYTES);

    for (ptrdiff_t at = first * COMPLEX_BYTES; at < last_offset; at += VECTOR_BYTES, twiddles += VECTOR_BYTES)
        store_pair(&t, to, at, combine_vector(&t, from, at, twiddles));
    store_pair(&t, to, last_offset, last);
}

/* The op is a copy, which the stores cannot change, so that a short line need not read it again. */
INLINE void combine_lines(const tile_op op, const char *from, char *to, bool from_real)
{
    const real weight = (real)(from_real ? 2 * op.weight : op.weight);

    for (ptrdiff_t line = 0; line < op.elements; line++, from += op.in.pitch, to += op.out.pitch) {
        combine_dc_and_nyquist((const real *)from, (real *)to, 2 * op.half, weight, from_real);
        combine_vectors(&op, from, to, 1, NULL);
    }
}

static void process_real_line(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    if (tile->first_lane > 0) {
        const multiplier more = load_multiplier(tile->area[AREA_TWIDDLES]);

        combine_vectors(op, from, to, tile->first_lane + 1, &more);
    } else if (op->from_real) {
        combine_lines(*op, from, to, true);
    } else {
        combine_lines(*op, from, to, false);
    }
}

#endif
