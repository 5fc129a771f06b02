/* The step between a real transform and a complex one of half its length. */
#ifndef BRIM_CPU_KERNELS_TANGLE_H
#define BRIM_CPU_KERNELS_TANGLE_H

#include "cpu/kernels/vector.h"

/* Elements k and half - k. */
typedef struct mirrored {
    pair low;
    pair high;
} mirrored;

INLINE mirrored tangled(mirrored x, vector weight, pair twiddle)
{
    const pair s = {x.low.re + x.high.re, x.low.im - x.high.im};
    const pair t = product((pair){x.low.re - x.high.re, x.low.im + x.high.im}, twiddle);

    return (mirrored){{multiply_add(s.re, weight, t.re), multiply_add(s.im, weight, t.im)},
                      {multiply_add(s.re, weight, -t.re), multiply_add(-s.im, weight, t.im)}};
}

static void tangle_tile(const move *m, const char *from, char *to, const frame *f)
{
    const vector weight = splat((real)m->weight);
    const ptrdiff_t half = m->elements;
    const ptrdiff_t pairs = m->run_bytes / PAIR_BYTES;
    const char *twiddles = m->table;
    pair *low = (pair *)to;
    pair *high = low + half * pairs;

    (void)from, (void)f;
    for (ptrdiff_t index = 0; index < pairs; index++) {
        const pair x = low[index];

        if (m->from_real) {
            low[index] = (pair){(x.re + x.im) * (weight + weight), splat(0)};
            high[index] = (pair){(x.re - x.im) * (weight + weight), splat(0)};
        } else {
            low[index] = (pair){(x.re + high[index].re) * weight, (x.re - high[index].re) * weight};
        }
    }
    for (low += pairs, high -= pairs; low <= high; low += pairs, high -= pairs, twiddles += COMPLEX_BYTES) {
        const pair twiddle = load_splat(twiddles);
        ptrdiff_t index = 0;

        do {
            const mirrored x = tangled((mirrored){low[index], high[index]}, weight, twiddle);

            low[index] = x.low;
            high[index] = x.high;
        } while (++index < pairs);
    }
}

typedef struct line_tangle {
    ptrdiff_t mirror; /* the offsets of a pair and of its mirror image add up to this */
    vector weight;
    const pair *factor;
} line_tangle;

INLINE mirrored tangle_pair(const line_tangle *t, const char *from, ptrdiff_t offset, const char *twiddles)
{
    const pair twiddle = load_pair(twiddles, false);
    const mirrored x = {load_pair(from + offset, true), reversed(load_pair(from + t->mirror - offset, true))};

    return tangled(x, t->weight, t->factor ? product(twiddle, *t->factor) : twiddle);
}

INLINE void store_mirrored(const line_tangle *t, char *to, ptrdiff_t offset, mirrored x)
{
    store_pair(to + offset, x.low, true);
    store_pair(to + t->mirror - offset, reversed(x.high), true);
}

/* The last pair may overlap the one before it, so it is read before anything is written. */
INLINE void tangle_pairs(const move *m, const char *from, char *to, ptrdiff_t first, const pair *factor)
{
    const line_tangle t = {(m->elements - LANES + 1) * COMPLEX_BYTES, splat((real)m->weight), factor};
    const ptrdiff_t last_offset = (first + m->lanes - LANES) * COMPLEX_BYTES;
    const char *twiddles = m->table;
    const mirrored last = tangle_pair(&t, from, last_offset, twiddles + m->run_bytes - PAIR_BYTES);

    for (ptrdiff_t offset = first * COMPLEX_BYTES; offset < last_offset; offset += PAIR_BYTES, twiddles += PAIR_BYTES)
        store_mirrored(&t, to, offset, tangle_pair(&t, from, offset, twiddles));
    store_mirrored(&t, to, last_offset, last);
}

/* The first bin and the last are real, and share element 0. */
INLINE void tangle_line_ends(const move *m, const real *in, real *out)
{
    const real weight = (real)(m->from_real ? 2 * m->weight : m->weight);
    const real a = in[0];
    const real b = in[m->from_real ? 1 : 2 * m->elements];

    out[0] = (a + b) * weight;
    out[m->from_real ? 2 * m->elements : 1] = (a - b) * weight;
    if (m->from_real)
        out[1] = out[2 * m->elements + 1] = 0;
}

static void tangle_line(const move *m, const char *from, char *to, const frame *f)
{
    if (f->first_lane == 0) {
        tangle_line_ends(m, (const real *)from, (real *)to);
        tangle_pairs(m, from, to, 1, NULL);
    } else {
        const pair factor = load_splat(f->slot[SLOT_FACTORS]);

        tangle_pairs(m, from, to, f->first_lane + 1, &factor);
    }
}

#endif
