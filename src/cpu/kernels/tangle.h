/* The step between a real transform and a complex one of half its length. */
#ifndef BRIM_CPU_KERNELS_TANGLE_H
#define BRIM_CPU_KERNELS_TANGLE_H

#include "cpu/kernels/vector.h"

/* Elements k and half - k. */
typedef struct mirrored {
    vector low;
    vector high;
} mirrored;

INLINE mirrored tangled(mirrored x, real weight, factor twiddle, const factor *more)
{
    const vector s = multiply_add(x.high, minus_plus(-1), x.low);
    const vector turned = product(multiply_add(x.high, minus_plus(1), x.low), twiddle);
    const vector t = more ? product(turned, *more) : turned;

    return (mirrored){multiply_add(s, splat(weight), t), multiply_subtract_add(s, minus_plus(-weight), t)};
}

/* The first bin and the last are real, and share element 0. */
INLINE void tangle_ends(const move *m, const real *in, real *out, ptrdiff_t last)
{
    const real weight = (real)(m->from_real ? 2 * m->weight : m->weight);
    const real a = in[0];
    const real b = in[m->from_real ? 1 : last];

    out[0] = (a + b) * weight;
    out[m->from_real ? last : 1] = (a - b) * weight;
    if (m->from_real)
        out[1] = out[last + 1] = 0;
}

#define REALS_OF_BOTH(i) ((i) % 2 ? (i)-1 + PARTS : (i))

static void tangle_tile(const move *m, const char *from, char *to, const frame *f)
{
    const real weight = (real)m->weight;
    const ptrdiff_t vectors = m->run_bytes / VECTOR_BYTES;
    const char *twiddles = m->table;
    vector *low = (vector *)to;
    vector *high = low + m->half * vectors;

    (void)from, (void)f;
    for (ptrdiff_t index = 0; index < vectors; index++) {
        const vector x = m->from_real ? low[index] : SHUFFLE(low[index], high[index], REALS_OF_BOTH);
        const vector ends = multiply_add(x, minus_plus(-1), swapped(x)) * splat(m->from_real ? 2 * weight : weight);

        low[index] = m->from_real ? SHUFFLE(ends, splat(0), REALS_OF_BOTH) : ends;
        if (m->from_real)
            high[index] = SHUFFLE(swapped(ends), splat(0), REALS_OF_BOTH);
    }
    for (low += vectors, high -= vectors; low <= high; low += vectors, high -= vectors, twiddles += COMPLEX_BYTES) {
        const factor twiddle = load_factor(twiddles);
        ptrdiff_t index = 0;

        do {
            const mirrored x = tangled((mirrored){low[index], high[index]}, weight, twiddle, NULL);

            low[index] = x.low;
            high[index] = x.high;
        } while (++index < vectors);
    }
}

typedef struct line_tangle {
    ptrdiff_t mirror; /* the offsets of a vector and of its mirror image add up to this */
    real weight;
    const factor *more;
} line_tangle;

INLINE mirrored tangle_vector(const line_tangle *t, const char *from, ptrdiff_t offset, const char *twiddles)
{
    const mirrored x = {load_vector(from + offset), reversed(load_vector(from + t->mirror - offset))};

    return tangled(x, t->weight, load_factors(twiddles), t->more);
}

INLINE void store_mirrored(const line_tangle *t, char *to, ptrdiff_t offset, mirrored x)
{
    store_vector(to + offset, x.low);
    store_vector(to + t->mirror - offset, reversed(x.high));
}

/* The last vector may overlap the one before it, so it is read before anything is written. */
INLINE void tangle_vectors(const move *m, const char *from, char *to, ptrdiff_t first, const factor *more)
{
    const line_tangle t = {(m->half - LANES + 1) * COMPLEX_BYTES, (real)m->weight, more};
    const ptrdiff_t last_offset = (first + m->lanes - LANES) * COMPLEX_BYTES;
    const char *twiddles = m->table;
    const mirrored last = tangle_vector(&t, from, last_offset, twiddles + m->run_bytes - VECTOR_BYTES);

    for (ptrdiff_t at = first * COMPLEX_BYTES; at < last_offset; at += VECTOR_BYTES, twiddles += VECTOR_BYTES)
        store_mirrored(&t, to, at, tangle_vector(&t, from, at, twiddles));
    store_mirrored(&t, to, last_offset, last);
}

static void tangle_line(const move *m, const char *from, char *to, const frame *f)
{
    if (f->first_lane > 0) {
        const factor more = load_factor(f->slot[SLOT_FACTORS]);

        tangle_vectors(m, from, to, f->first_lane + 1, &more);
        return;
    }
    for (ptrdiff_t line = 0; line < m->elements; line++, from += m->in.pitch, to += m->out.pitch) {
        tangle_ends(m, (const real *)from, (real *)to, 2 * m->half);
        tangle_vectors(m, from, to, 1, NULL);
    }
}

#endif
