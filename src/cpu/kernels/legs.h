/* How a butterfly reaches its inputs and outputs. `variant` and `radix` are constants in the straight-line ones. */
#ifndef BRIM_CPU_KERNELS_LEGS_H
#define BRIM_CPU_KERNELS_LEGS_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/square.h"
#include "cpu/stages.h"

typedef struct legs {
    butterfly_variant variant;
    ptrdiff_t radix;
    const move *move;
    const char *in;
    ptrdiff_t in_leg;
    char *out;
    ptrdiff_t out_leg;
    const char *twiddles;
    vector times_i;  /* what makes a swapped number i times the number, or -i in a forward transform */
    vector *scratch; /* a prime's terms, or the outputs that are yet to be turned */
    prefetcher *ahead;
} legs;

typedef void butterfly(const legs *l);

INLINE bool is_turning(butterfly_variant variant)
{
    return variant == TURNING || variant == TURNING_SPREAD;
}

/* The compiler cannot see where the result came from, and so cannot rewrite sums with it. */
INLINE char *opaque(const char *address)
{
    __asm__("" : "+r"(address));
    return (char *)address;
}

/* Legs a quarter of the radix apart are used together. They share a base, and addressing modes do the rest. */
INLINE char *leg_address(const char *first, ptrdiff_t stride, ptrdiff_t leg, ptrdiff_t radix)
{
    const ptrdiff_t quarter = (radix + 3) / 4;

    if (!__builtin_constant_p(leg) || quarter == 1)
        return (char *)first + leg * stride;
    return (leg % quarter ? opaque(first + leg % quarter * stride) : (char *)first) +
           leg / quarter * (ptrdiff_t)opaque((char *)(quarter * stride));
}

/* Leg 0's twiddle is real: it is the transform's scale, which the others have been multiplied by. */
INLINE vector get_leg(const legs *l, ptrdiff_t leg)
{
    const char *from = leg_address(l->in, l->in_leg, leg, l->radix);

    if (l->variant != TWIDDLED)
        return load_vector(from);
    if (leg == 0)
        return load_vector(from) * splat(*(const real *)l->twiddles);
    return load_twiddled(from, l->twiddles + 2 * leg * COMPLEX_BYTES);
}

INLINE void put_leg(const legs *l, ptrdiff_t leg, vector x)
{
    if (is_turning(l->variant))
        l->scratch[leg] = x;
    else
        store_vector(leg_address(l->out, l->out_leg, leg, l->radix), x);
}

/* Outputs `leg` and -`leg`, from the sum of the inputs times cosines, and their sum times sines over `weight`. */
INLINE void put_mirrored(const legs *l, ptrdiff_t leg, vector cosines, vector sines, real weight)
{
    const vector times_i = l->times_i * splat(weight);

    put_leg(l, leg, multiply_add(swapped(sines), times_i, cosines));
    put_leg(l, l->radix - leg, multiply_add(-swapped(sines), times_i, cosines));
}

INLINE vector twiddled_output(const legs *l, ptrdiff_t leg)
{
    const factor twiddles = l->variant == TURNING_SPREAD ? ((const factor *)l->twiddles)[leg]
                                                         : load_factors(l->twiddles + leg * VECTOR_BYTES);

    return leg == 0 ? l->scratch[0] * twiddles.re : product(l->scratch[leg], twiddles);
}

/* A vector's count of outputs at a time become a vector in the run of each lane. */
INLINE void turn_outputs(const legs *l)
{
    UNROLLED
    for (ptrdiff_t next = 0; next < l->radix; next += LANES) {
        const bool overlaps = next + LANES > l->radix;
        vector x[LANES];
        char *run[LANES];

        if (next > 0 && next * VECTOR_BYTES % STOP_BYTES == 0)
            keep_prefetching(l->ahead);
        UNROLLED
        for (int j = 0; j < LANES; j++) {
            x[j] = twiddled_output(l, (overlaps ? l->radix - LANES : next) + j);
            run[j] = leg_address(l->out, l->out_leg, j, LANES);
        }
        store_columns(run, next * COMPLEX_BYTES - (overlaps ? l->move->out.back : 0), x);
    }
}

/* The move's fields are read anew for each butterfly. Held in registers, their multiples would only spill. */
INLINE void each_butterfly(const move *m, const char *from, char *to, const frame *f, butterfly *compute,
                           ptrdiff_t radix, butterfly_variant variant, vector *scratch)
{
    const ptrdiff_t table_bytes = radix * VECTOR_BYTES * (variant == TURNING_SPREAD ? 2 : 1);
    prefetcher ahead = start_prefetching(&m->hint, f);
    legs l = {.variant = variant,
              .radix = radix,
              .move = m,
              .twiddles = m->table,
              .times_i = minus_plus((real)m->sign),
              .scratch = scratch,
              .ahead = &ahead};
    ptrdiff_t group = 0;

    do {
        ptrdiff_t left = m->run_bytes;

        if (is_turning(variant))
            l.twiddles = m->table + f->first_lane * (table_bytes / LANES);
        l.in = variant == TWIDDLED ? from + m->order[group] * m->in.pitch : from;
        l.out = to;
        do {
            if (__builtin_expect(left == m->ragged_bytes, 0)) {
                l.in -= m->in.back;
                l.out -= is_turning(variant) ? m->in_overlap * m->out_leg : m->out.back;
            }

            l.twiddles = opaque(l.twiddles); /* or each twiddle's address would be kept, and spill */
            l.in_leg = m->in_leg;
            l.out_leg = m->out_leg;
            compute(&l);
            if (is_turning(variant)) {
                turn_outputs(&l);
                l.twiddles += table_bytes;
            }
            l.in += VECTOR_BYTES;
            l.out += is_turning(variant) ? LANES * l.out_leg : VECTOR_BYTES;
        } while ((left -= VECTOR_BYTES) > 0);
        if (variant == TWIDDLED)
            l.twiddles += 2 * radix * COMPLEX_BYTES;
        else
            from += m->in.pitch;
        to += m->out.pitch;
    } while (++group < m->elements);
}

#endif
