/* How a butterfly reaches its inputs and outputs. `variant` is a constant in the straight-line butterflies. */
#ifndef BRIM_CPU_KERNELS_LEGS_H
#define BRIM_CPU_KERNELS_LEGS_H

#include "cpu/kernels/vector.h"
#include "cpu/stages.h"

typedef struct legs {
    int variant;
    const char *in;
    ptrdiff_t in_leg;
    ptrdiff_t in_ahead;
    char *out;
    char *out_first;
    ptrdiff_t out_leg;
    ptrdiff_t out_ahead;
    const char *twiddles;
} legs;

INLINE legs locate_legs(const butterflies *b, ptrdiff_t radix, int variant, ptrdiff_t group, ptrdiff_t index)
{
    const ptrdiff_t in_group = variant & TWIDDLED ? b->stage->order[group] : group;
    char *out = b->out.data + group * b->out.pitch + pair_offset(&b->out, index, variant & ZIPPED_OUT);

    return (legs){
        .variant = variant,
        .in = b->in.data + in_group * b->in.pitch + pair_offset(&b->in, index, variant & ZIPPED_IN),
        .in_leg = b->in_leg,
        .in_ahead = b->in.ahead,
        .out = out,
        .out_first = out + b->out_first,
        .out_leg = b->out_leg,
        .out_ahead = b->out.ahead,
        .twiddles = variant & TWIDDLED ? b->stage->twiddles + group * radix * COMPLEX_BYTES : NULL,
    };
}

/* Leg 0's twiddle is real: it is the transform's scale, which the others have been multiplied by. */
INLINE pair get_leg(const legs *l, ptrdiff_t leg)
{
    const char *from = l->in + leg * l->in_leg;
    const pair x = load_pair(from, l->variant & ZIPPED_IN);

    if (l->variant & ZIPPED_IN)
        __builtin_prefetch(from + l->in_ahead);
    if (!(l->variant & TWIDDLED))
        return x;

    const pair twiddle = load_splat(l->twiddles + leg * COMPLEX_BYTES);

    return leg == 0 ? (pair){x.re * twiddle.re, x.im * twiddle.re} : product(x, twiddle);
}

INLINE void put_leg(const legs *l, ptrdiff_t leg, pair x)
{
    char *to = leg == 0 ? l->out : l->out_first + (leg - 1) * l->out_leg;

    if (l->variant & ZIPPED_OUT)
        __builtin_prefetch(to + l->out_ahead);
    store_pair(to, x, l->variant & ZIPPED_OUT);
}

#endif
