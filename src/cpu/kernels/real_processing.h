/* The step between a real transform and a complex one of half its length. */
#ifndef BRIM_CPU_KERNELS_REAL_PROCESSING_H
#define BRIM_CPU_KERNELS_REAL_PROCESSING_H

#include "cpu/kernels/factors.h"
#include "cpu/kernels/power.h"
#include "cpu/kernels/prefetch.h"

/* Elements k and half - k. */
typedef struct bin_pair {
    vector low;
    vector high;
} bin_pair;

INLINE bin_pair combined(bin_pair x, real weight, multiplier twiddle, const multiplier *more)
{
    const vector s = multiply_add(x.high, minus_plus(-1), x.low);
    const vector rotated = product(subtract_add(x.low, x.high), twiddle);
    const vector t = more ? product(rotated, *more) : rotated;

    return (bin_pair){multiply_add(s, splat(weight), t), multiply_subtract_add(s, minus_plus(-weight), t)};
}

/* A line's factors, for the bins that go in or for those that come out. Or else those are stored as powers. */
typedef struct bin_steps {
    const char *data;
    ptrdiff_t pitch;
    factor_layout before;
    factor_layout after;
    bool squares;
} bin_steps;

/* Of a bin times its factor. `index` counts reals. */
INLINE real real_part(const real *bins, ptrdiff_t index, bin_steps by)
{
    const real *f = (const real *)by.data;

    if (by.before == FACTOR_COMPLEX)
        return bins[index] * f[index] - bins[index + 1] * f[index + 1];
    return by.before ? bins[index] * f[index / 2] : bins[index];
}

INLINE void store_real_bin(real *bins, ptrdiff_t index, real x, bin_steps by)
{
    const real *f = (const real *)by.data;

    bins[index] = by.after ? x * f[by.after == FACTOR_COMPLEX ? index : index / 2] : x;
    bins[index + 1] = by.after == FACTOR_COMPLEX ? x * f[index + 1] : 0;
}

/* The first bin and the last are real, and share element 0. */
INLINE void combine_dc_and_nyquist(const real *in, real *out, ptrdiff_t last, real weight, bin_steps by, bool from_real)
{
    const real a = real_part(in, 0, by);
    const real b = from_real ? in[1] : real_part(in, last, by);
    const real sum = (a + b) * weight;
    const real difference = (a - b) * weight;

    if (by.squares) {
        out[0] = sum * sum;
        out[last / 2] = difference * difference;
    } else if (from_real) {
        store_real_bin(out, 0, sum, by);
        store_real_bin(out, last, difference, by);
    } else {
        out[0] = sum;
        out[1] = difference;
    }
}

static void process_real_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const real weight = (real)op->weight;
    const ptrdiff_t vectors = op->run_bytes / VECTOR_BYTES;
    const char *twiddles = op->table;
    vector *low = (vector *)to;
    vector *high = low + op->half * vectors;
    prefetcher ahead = start_prefetching(&op->hint, tile);

    (void)from;
    for (ptrdiff_t index = 0; index < vectors; index++) {
        const vector x = op->from_real ? low[index] : SHUFFLE(low[index], high[index], FIRST_PARTS);
        const vector ends = multiply_add(x, minus_plus(-1), swapped(x)) * splat(op->from_real ? 2 * weight : weight);

        low[index] = op->from_real ? SHUFFLE(ends, splat(0), FIRST_PARTS) : ends;
        if (op->from_real)
            high[index] = SHUFFLE(swapped(ends), splat(0), FIRST_PARTS);
    }
    for (low += vectors, high -= vectors; low <= high; low += vectors, high -= vectors, twiddles += COMPLEX_BYTES) {
        const multiplier twiddle = load_multiplier(twiddles);
        ptrdiff_t index = 0;

        keep_prefetching(&ahead);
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
    bin_steps by;
} line_pairing;

INLINE bin_pair combine_vector(const line_pairing *t, const char *from, ptrdiff_t offset, const char *twiddles)
{
    const ptrdiff_t high = t->offset_sum - offset;
    const bin_pair x = {times_row(loaded_once(load_vector(from + offset)), t->by.data, offset, t->by.before),
                        reversed(times_row(load_vector(from + high), t->by.data, high, t->by.before))};

    return combined(x, t->weight, load_multipliers(twiddles), t->more);
}

INLINE void store_pair(const line_pairing *t, char *to, ptrdiff_t offset, bin_pair x)
{
    const ptrdiff_t high = t->offset_sum - offset;

    if (t->by.squares) {
        store_powers(to + (size_t)offset / 2, x.low, to + (size_t)high / 2, reversed(x.high));
        return;
    }
    store_vector(to + offset, times_row(x.low, t->by.data, offset, t->by.after));
    store_vector(to + high, times_row(reversed(x.high), t->by.data, high, t->by.after));
}

/* The last vector may overlap the one before it, so it is read before anything is written. */
INLINE void combine_vectors(const tile_op *op, const char *from, char *to, ptrdiff_t first, const multiplier *more,
                            bin_steps by)
{
    const line_pairing t = {(op->half - LANES + 1) * COMPLEX_BYTES, (real)op->weight, more, by};
    const ptrdiff_t last_offset = (first + op->lanes - LANES) * COMPLEX_BYTES;
    const ptrdiff_t ahead = by.squares ? 0 : op->next_out;
    const char *twiddles = op->table;
    const bin_pair last = combine_vector(&t, from, last_offset, twiddles + op->run_bytes - VECTOR_BYTES);

    for (ptrdiff_t at = first * COMPLEX_BYTES; at < last_offset; at += VECTOR_BYTES, twiddles += VECTOR_BYTES) {
        if (ahead) {
            prefetch_run((uintptr_t)to + (uintptr_t)(at + ahead), CACHE_LINE_BYTES);
            prefetch_run((uintptr_t)to + (uintptr_t)(t.offset_sum - at - ahead), CACHE_LINE_BYTES);
        }
        store_pair(&t, to, at, combine_vector(&t, from, at, twiddles));
    }
    store_pair(&t, to, last_offset, last);
}

/* The op is a copy, which the stores cannot change, so that a short line need not read it again. */
INLINE void combine_lines(const tile_op op, const char *from, char *to, const tile_state *tile, bin_steps by,
                          bool from_real)
{
    const real weight = (real)(from_real ? 2 * op.weight : op.weight);

    if (tile->first_lane > 0) {
        const multiplier more = load_multiplier(tile->area[AREA_TWIDDLES]);

        combine_vectors(&op, from, to, tile->first_lane + 1, &more, by);
        return;
    }
    for (ptrdiff_t line = 0; line < op.elements; line++, from += op.in.pitch, to += op.out.pitch) {
        combine_dc_and_nyquist((const real *)from, (real *)to, 2 * op.half, weight, by, from_real);
        combine_vectors(&op, from, to, 1, NULL, by);
        if (by.before || by.after)
            by.data += by.pitch;
    }
}

static void process_real_line(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    if (op->from_real)
        combine_lines(*op, from, to, tile, (bin_steps){0}, true);
    else
        combine_lines(*op, from, to, tile, (bin_steps){0}, false);
}

static void process_real_powers(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    combine_lines(*op, from, to, tile, (bin_steps){.squares = true}, true);
}

INLINE void combine_products(const tile_op *op, const char *from, char *to, const tile_state *tile,
                             const patch_factor *f, factor_layout layout)
{
    if (op->from_real)
        combine_lines(*op, from, to, tile, (bin_steps){f->data, f->pitch, .after = layout}, true);
    else
        combine_lines(*op, from, to, tile, (bin_steps){f->data, f->pitch, .before = layout}, false);
}

static void process_real_products(const tile_op *op, const char *from, char *to, const tile_state *tile,
                                  const patch_factor *f)
{
    if (f->complex)
        combine_products(op, from, to, tile, f, FACTOR_COMPLEX);
    else
        combine_products(op, from, to, tile, f, FACTOR_DOUBLED);
}

#endif
