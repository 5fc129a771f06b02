/* How a butterfly reaches its inputs and outputs. `variant` is a constant in the straight-line butterflies. */
#ifndef BRIM_CPU_KERNELS_LEGS_H
#define BRIM_CPU_KERNELS_LEGS_H

#include "cpu/kernels/prefetch.h"
#include "cpu/stages.h"

typedef struct legs {
    int variant;
    const char *in;
    ptrdiff_t in_leg;
    char *out;
    char *out_first;
    ptrdiff_t out_leg;
    const char *twiddles;
    const stage *stage;
    pair *scratch;
} legs;

typedef void butterfly(const legs *l);

/* The move's fields are read anew for each butterfly. Held in registers, their multiples would only spill. */
INLINE void each_butterfly(const move *m, const char *from, char *to, const frame *f, butterfly *compute,
                           ptrdiff_t radix, int variant)
{
    const char *twiddles = m->table;
    prefetcher ahead = start_prefetching(&m->hint, f);
    ptrdiff_t group = 0;

    do {
        const char *in = variant & TWIDDLED ? from + m->order[group] * m->in.pitch : from;
        ptrdiff_t offset = 0;

        do {
            char *out = to + pair_offset(&m->out, offset, variant & ZIPPED_OUT);

            prefetch_lines(&m->hint, &ahead);
            compute(&(legs){variant, in + pair_offset(&m->in, offset, variant & ZIPPED_IN), m->in_leg, out,
                            out + m->out_first, m->out_leg, twiddles, m->stage, (pair *)f->slot[SLOT_PRIMES]});
        } while ((offset += PAIR_BYTES) < m->run_bytes);
        if (variant & TWIDDLED)
            twiddles += radix * COMPLEX_BYTES;
        else
            from += m->in.pitch;
        to += m->out.pitch;
    } while (++group < m->elements);
}

/* Leg 0's twiddle is real: it is the transform's scale, which the others have been multiplied by. */
INLINE pair get_leg(const legs *l, ptrdiff_t leg)
{
    const char *from = l->in + leg * l->in_leg;
    const pair x = load_pair(from, l->variant & ZIPPED_IN);

    if (!(l->variant & TWIDDLED))
        return x;

    const pair twiddle = load_splat(l->twiddles + leg * COMPLEX_BYTES);

    return leg == 0 ? (pair){x.re * twiddle.re, x.im * twiddle.re} : product(x, twiddle);
}

INLINE void put_leg(const legs *l, ptrdiff_t leg, pair x)
{
    char *to = leg == 0 ? l->out : l->out_first + (leg - 1) * l->out_leg;

    store_pair(to, x, l->variant & ZIPPED_OUT);
}

#endif
