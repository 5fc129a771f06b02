/* Butterflies for the primes that have no straight-line code. */
#ifndef BRIM_CPU_KERNELS_PRIMES_H
#define BRIM_CPU_KERNELS_PRIMES_H

#include "cpu/kernels/legs.h"

/* The plain sum, but with inputs j and -j and outputs k and -k taken together, which saves three quarters of it. */
INLINE void odd_prime_butterfly(const legs *l)
{
    const ptrdiff_t half = l->radix / 2;
    const real *weights = (const real *)l->move->stage->weights;
    vector *evens = l->scratch;
    vector *odds = l->scratch + half;
    const vector first = get_leg(l, 0);
    vector total = first;

    for (ptrdiff_t j = 0; j < half; j++) {
        const vector a = get_leg(l, j + 1);
        const vector b = get_leg(l, l->radix - 1 - j);

        evens[j] = a + b;
        odds[j] = a - b;
        total += evens[j];
    }
    put_leg(l, 0, total);
    for (ptrdiff_t block = 1; block <= half; block += ODD_BLOCK) {
        vector cosines[ODD_BLOCK] = {first, first, first, first};
        vector sines[ODD_BLOCK] = {splat(0)};

        for (ptrdiff_t j = 0; j < half; j++) {
            UNROLLED
            for (int k = 0; k < ODD_BLOCK; k++, weights += 2) {
                cosines[k] = multiply_add(evens[j], splat(weights[0]), cosines[k]);
                sines[k] = multiply_add(odds[j], splat(weights[1]), sines[k]);
            }
        }
        UNROLLED
        for (int k = 0; k < ODD_BLOCK; k++)
            if (block + k <= half)
                put_mirrored(l, block + k, cosines[k], sines[k], 1);
    }
}

/* Transforms the vectors at `from` into those at `to`. */
INLINE void transform_terms(const legs *l, vector *from, vector *to)
{
    const stage *s = l->move->stage;
    const frame f = {
        .slot = {(char *)from, (char *)to, [SLOT_PRIMES] = (char *)(l->scratch + 2 * s->convolution_length)}};

    run_moves(s->convolution, s->convolution_end, &f);
}

/* Convolves the first half of the scratch with the stage's operand and adds `bias`. Returns the sum of what was there.
 * The way back is a second forward transform, which is the inverse one read backwards. */
INLINE vector convolve(const legs *l, vector bias)
{
    const ptrdiff_t length = l->move->stage->convolution_length;
    const char *weights = l->move->stage->weights;
    vector *bins = l->scratch + length;

    transform_terms(l, l->scratch, bins);

    const vector total = bins[0];

    for (ptrdiff_t k = 0; k < length; k++)
        bins[k] = product(bins[k], load_factor(weights + k * COMPLEX_BYTES));
    bins[0] += bias;
    transform_terms(l, bins, l->scratch);
    return total;
}

/* In the order of a generator's powers, the butterfly is a cyclic convolution. */
INLINE void rader_butterfly(const legs *l)
{
    const ptrdiff_t length = l->move->stage->convolution_length;
    const int32_t *powers = l->move->stage->powers;
    const vector first = get_leg(l, 0);

    for (ptrdiff_t j = 0; j < length; j++)
        l->scratch[j] = get_leg(l, powers[j]);
    put_leg(l, 0, first + convolve(l, first));
    for (ptrdiff_t k = 0; k < length; k++)
        put_leg(l, powers[k], l->scratch[k]);
}

/* Between two chirps, the butterfly is a convolution that may be padded to any length. */
INLINE void bluestein_butterfly(const legs *l)
{
    const ptrdiff_t radix = l->radix;
    const ptrdiff_t length = l->move->stage->convolution_length;
    const char *chirp = l->move->stage->chirp;
    const vector zero = splat(0);

    for (ptrdiff_t j = 0; j < radix; j++)
        l->scratch[j] = product(get_leg(l, j), load_factor(chirp + j * COMPLEX_BYTES));
    for (ptrdiff_t j = radix; j < length; j++)
        l->scratch[j] = zero;
    convolve(l, zero);
    put_leg(l, 0, l->scratch[0]);
    for (ptrdiff_t k = 1; k < radix; k++)
        put_leg(l, k, product(l->scratch[length - k], load_factor(chirp + k * COMPLEX_BYTES)));
}

INLINE void prime_butterfly(const legs *l)
{
    for (int stop = 0; stop < butterfly_stops(l->radix, VECTOR_BYTES); stop++)
        keep_prefetching(l->ahead);
    if (l->move->stage->method == BY_RADER)
        rader_butterfly(l);
    else if (l->move->stage->method == BY_BLUESTEIN)
        bluestein_butterfly(l);
    else
        odd_prime_butterfly(l);
}

static void prime_butterflies(const move *m, const char *from, char *to, const frame *f)
{
    vector *scratch = (vector *)f->slot[SLOT_PRIMES];

    if (m->table)
        each_butterfly(m, from, to, f, prime_butterfly, m->stage->radix, TWIDDLED, scratch);
    else
        each_butterfly(m, from, to, f, prime_butterfly, m->stage->radix, PLAIN, scratch);
}

#endif
