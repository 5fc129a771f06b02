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
INLINE void odd_prime_butterfly(const legs *l)
{
    const ptrdiff_t radix = l->stage->radix;
    const ptrdiff_t half = radix / 2;
    const real *weights = (const real *)l->stage->weights;
    pair *evens = l->scratch;
    pair *odds = l->scratch + half;
    const pair first = get_leg(l, 0);
    pair total = first;

    for (ptrdiff_t j = 0; j < half; j++) {
        const pair a = get_leg(l, j + 1);
        const pair b = get_leg(l, radix - 1 - j);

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
            put_leg(l, radix - block - k, (pair){cosines[k].re - sines[k].im, cosines[k].im + sines[k].re});
        }
    }
}

/* Transforms the pairs at `from` into those at `to`. */
INLINE void transform_terms(const legs *l, pair *from, pair *to)
{
    const stage *s = l->stage;
    const frame f = {
        .slot = {(char *)from, (char *)to, [SLOT_PRIMES] = (char *)(l->scratch + 2 * s->convolution_length)}};

    run_moves(s->convolution, s->convolution_end, &f);
}

/* Convolves the first half of the scratch with the stage's operand and adds `bias`. Returns the sum of what was there.
 * The way back is a second forward transform, which is the inverse one read backwards. */
INLINE pair convolve(const legs *l, pair bias)
{
    const ptrdiff_t length = l->stage->convolution_length;
    const char *weights = l->stage->weights;
    pair *bins = l->scratch + length;

    transform_terms(l, l->scratch, bins);

    const pair total = bins[0];

    for (ptrdiff_t k = 0; k < length; k++)
        bins[k] = product(bins[k], load_splat(weights + k * COMPLEX_BYTES));
    bins[0] = sum(bins[0], bias);
    transform_terms(l, bins, l->scratch);
    return total;
}

/* In the order of a generator's powers, the butterfly is a cyclic convolution. */
INLINE void rader_butterfly(const legs *l)
{
    const ptrdiff_t length = l->stage->convolution_length;
    const int32_t *powers = l->stage->powers;
    const pair first = get_leg(l, 0);

    for (ptrdiff_t j = 0; j < length; j++)
        l->scratch[j] = get_leg(l, powers[j]);
    put_leg(l, 0, sum(first, convolve(l, first)));
    for (ptrdiff_t k = 0; k < length; k++)
        put_leg(l, powers[k], l->scratch[k]);
}

/* Between two chirps, the butterfly is a convolution that may be padded to any length. */
INLINE void bluestein_butterfly(const legs *l)
{
    const ptrdiff_t radix = l->stage->radix;
    const ptrdiff_t length = l->stage->convolution_length;
    const char *chirp = l->stage->chirp;
    const pair zero = {splat(0), splat(0)};

    for (ptrdiff_t j = 0; j < radix; j++)
        l->scratch[j] = product(get_leg(l, j), load_splat(chirp + j * COMPLEX_BYTES));
    for (ptrdiff_t j = radix; j < length; j++)
        l->scratch[j] = zero;
    convolve(l, zero);
    put_leg(l, 0, l->scratch[0]);
    for (ptrdiff_t k = 1; k < radix; k++)
        put_leg(l, k, product(l->scratch[length - k], load_splat(chirp + k * COMPLEX_BYTES)));
}

INLINE void prime_butterfly(const legs *l)
{
    if (l->stage->method == BY_RADER)
        rader_butterfly(l);
    else if (l->stage->method == BY_BLUESTEIN)
        bluestein_butterfly(l);
    else
        odd_prime_butterfly(l);
}

/* A first stage that keeps to unzipped pairs is the commonest by far. */
static void prime_butterflies(const move *m, const char *from, char *to, const frame *f)
{
    if (butterfly_variant(m) == 0)
        each_butterfly(m, from, to, f, prime_butterfly, m->stage->radix, 0);
    else
        each_butterfly(m, from, to, f, prime_butterfly, m->stage->radix, butterfly_variant(m));
}

#endif
