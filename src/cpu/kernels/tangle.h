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

static void tangle_tile(const tangle *t, ptrdiff_t pairs)
{
    const vector weight = splat((real)t->weight);
    const ptrdiff_t half = t->half;
    pair *tile = (pair *)t->out;

    for (ptrdiff_t index = 0; index < pairs; index++) {
        pair *first = &tile[index];
        pair *last = &tile[half * pairs + index];
        const vector a = first->re;

        if (t->from_real) {
            *last = (pair){(a - first->im) * (weight + weight), splat(0)};
            *first = (pair){(a + first->im) * (weight + weight), splat(0)};
        } else {
            *first = (pair){(a + last->re) * weight, (a - last->re) * weight};
        }
    }
    for (ptrdiff_t k = 1; 2 * k <= half; k++) {
        const pair twiddle = load_splat(t->twiddles + (k - 1) * COMPLEX_BYTES);
        pair *low = tile + k * pairs;
        pair *high = tile + (half - k) * pairs;

        for (ptrdiff_t index = 0; index < pairs; index++) {
            const mirrored x = tangled((mirrored){low[index], high[index]}, weight, twiddle);

            low[index] = x.low;
            high[index] = x.high;
        }
    }
}

INLINE ptrdiff_t mirror_offset(const tangle *t, ptrdiff_t k)
{
    return (t->half - k - (LANES - 1)) * COMPLEX_BYTES;
}

INLINE mirrored tangle_pair(const tangle *t, ptrdiff_t k, ptrdiff_t index, const pair *factor)
{
    const pair twiddle = load_pair(t->twiddles + index * PAIR_BYTES, false);
    const mirrored x = {load_pair(t->in + k * COMPLEX_BYTES, true),
                        reversed(load_pair(t->in + mirror_offset(t, k), true))};

    return tangled(x, splat((real)t->weight), factor ? product(twiddle, *factor) : twiddle);
}

INLINE void store_mirrored(const tangle *t, ptrdiff_t k, mirrored x)
{
    store_pair(t->out + k * COMPLEX_BYTES, x.low, true);
    store_pair(t->out + mirror_offset(t, k), reversed(x.high), true);
}

/* The last pair may overlap the one before it, so it is read before anything is written. */
INLINE void tangle_pairs(const tangle *t, ptrdiff_t first, ptrdiff_t count, const pair *factor)
{
    const ptrdiff_t whole = (count - 1) / LANES;
    const mirrored last = tangle_pair(t, first + count - LANES, whole, factor);

    for (ptrdiff_t index = 0; index < whole; index++)
        store_mirrored(t, first + index * LANES, tangle_pair(t, first + index * LANES, index, factor));
    store_mirrored(t, first + count - LANES, last);
}

/* Bins 0 and `half` are real, and share element 0. */
INLINE void tangle_line_ends(const tangle *t)
{
    const real *in = (const real *)t->in;
    real *out = (real *)t->out;
    const real weight = (real)(t->from_real ? 2 * t->weight : t->weight);
    const real a = in[0];
    const real b = in[t->from_real ? 1 : 2 * t->half];

    out[0] = (a + b) * weight;
    out[t->from_real ? 2 * t->half : 1] = (a - b) * weight;
    if (t->from_real)
        out[1] = out[2 * t->half + 1] = 0;
}

static void tangle_line(const tangle *request, ptrdiff_t first, ptrdiff_t count, complex_double factor)
{
    const tangle t = *request;

    if (first == 1) {
        tangle_line_ends(&t);
        tangle_pairs(&t, first, count, NULL);
    } else {
        tangle_pairs(&t, first, count, &(pair){splat((real)factor.re), splat((real)factor.im)});
    }
}

#endif
