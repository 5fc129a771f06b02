/* Butterflies for the primes that have no straight-line code. */
#ifndef BRIM_CPU_KERNELS_PRIMES_H
#define BRIM_CPU_KERNELS_PRIMES_H

#include "cpu/kernels/legs.h"

/* sums[k] += the sum over j of terms[j] * weights[j][k]. */
INLINE void add_weighted(pair sums[ODD_BLOCK], const pair *terms, const real *weights, ptrdiff_t count)
{
    for (ptrdiff_t j = 0; j < count; j++) {
        UNROLLED
        for (int k = 0; k < ODD_BLOCK; k++) {
            const vector weight = splat(weights[j * ODD_BLOCK + k]);

            sums[k].re = multiply_add(terms[j].re, weight, sums[k].re);
            sums[k].im = multiply_add(terms[j].im, weight, sums[k].im);
        }
    }
}

/* The plain sum, but with inputs j and -j and outputs k and -k taken together, which saves three quarters of it. */
INLINE void odd_prime_butterfly(const legs *l, const stage *s, pair *scratch)
{
    const ptrdiff_t half = s->radix / 2;
    const real *weights = (const real *)s->weights;
    pair *evens = scratch;
    pair *odds = scratch + half;
    const pair first = get_leg(l, 0);
    pair total = first;

    for (ptrdiff_t j = 0; j < half; j++) {
        const pair a = get_leg(l, j + 1);
        const pair b = get_leg(l, s->radix - 1 - j);

        evens[j] = sum(a, b);
        odds[j] = difference(a, b);
        total = sum(total, evens[j]);
    }
    put_leg(l, 0, total);
    for (ptrdiff_t block = 1; block <= half; block += ODD_BLOCK, weights += 2 * half * ODD_BLOCK) {
        pair cosines[ODD_BLOCK] = {first, first, first, first};
        pair sines[ODD_BLOCK] = {{splat(0), splat(0)}};

        add_weighted(cosines, evens, weights, half);
        add_weighted(sines, odds, weights + half * ODD_BLOCK, half);
        UNROLLED
        for (int k = 0; k < ODD_BLOCK; k++) {
            if (block + k > half)
                break;
            put_leg(l, block + k, (pair){cosines[k].re + sines[k].im, cosines[k].im - sines[k].re});
            put_leg(l, s->radix - block - k, (pair){cosines[k].re - sines[k].im, cosines[k].im + sines[k].re});
        }
    }
}

/* Transforms `terms` into the pairs that follow them, and multiplies those by the stage's weights. Returns bin 0 as it
 * was before that. */
INLINE pair weigh_bins(const stage *s, pair *terms)
{
    const ptrdiff_t length = s->convolution->n;
    pair *bins = terms + length;

    stages_run_packed(s->convolution, (char *)terms, (char *)bins, (char *)(bins + length));

    const pair total = bins[0];

    for (ptrdiff_t k = 0; k < length; k++)
        bins[k] = product(bins[k], load_splat(s->weights + k * COMPLEX_BYTES));
    return total;
}

/* The way back is a second forward transform, which is the inverse one read backwards. */
INLINE void finish_convolution(const stage *s, pair *terms)
{
    pair *bins = terms + s->convolution->n;

    stages_run_packed(s->convolution, (char *)bins, (char *)terms, (char *)(bins + s->convolution->n));
}

/* In the order of a generator's powers, the butterfly is a cyclic convolution. */
INLINE void rader_butterfly(const legs *l, const stage *s, pair *terms)
{
    const ptrdiff_t length = s->radix - 1;
    const int32_t *powers = s->powers;
    const pair first = get_leg(l, 0);

    for (ptrdiff_t j = 0; j < length; j++)
        terms[j] = get_leg(l, powers[j]);
    put_leg(l, 0, sum(first, weigh_bins(s, terms)));
    terms[length] = sum(terms[length], first); /* bin 0 reaches every output */
    finish_convolution(s, terms);
    for (ptrdiff_t k = 0; k < length; k++)
        put_leg(l, powers[k], terms[k]);
}

/* Between two chirps, the butterfly is a convolution that may be padded to any length. */
INLINE void bluestein_butterfly(const legs *l, const stage *s, pair *terms)
{
    const ptrdiff_t length = s->convolution->n;

    for (ptrdiff_t j = 0; j < s->radix; j++)
        terms[j] = product(get_leg(l, j), load_splat(s->chirp + j * COMPLEX_BYTES));
    for (ptrdiff_t j = s->radix; j < length; j++)
        terms[j] = (pair){splat(0), splat(0)};
    weigh_bins(s, terms);
    finish_convolution(s, terms);
    put_leg(l, 0, terms[0]);
    for (ptrdiff_t k = 1; k < s->radix; k++)
        put_leg(l, k, product(terms[length - k], load_splat(s->chirp + k * COMPLEX_BYTES)));
}

static void prime_butterflies(const butterflies *b)
{
    const stage *s = b->stage;

    for (ptrdiff_t group = 0; group < b->groups; group++) {
        for (ptrdiff_t index = 0; index < b->pairs; index++) {
            const legs l = locate_legs(b, s->radix, butterfly_variant(b), group, index);

            if (s->method == BY_RADER)
                rader_butterfly(&l, s, (pair *)b->scratch);
            else if (s->method == BY_BLUESTEIN)
                bluestein_butterfly(&l, s, (pair *)b->scratch);
            else
                odd_prime_butterfly(&l, s, (pair *)b->scratch);
        }
    }
}

#endif
