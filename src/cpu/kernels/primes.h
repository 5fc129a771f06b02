/* Butterflies for the primes that have no straight-line code. */
#ifndef BRIM_CPU_KERNELS_PRIMES_H
#define BRIM_CPU_KERNELS_PRIMES_H

#include "cpu/kernels/butterfly.h"

/* One of `shares` parts of the butterfly's prefetching, which would stall it if it came all at once. */
INLINE void prefetch_share(const butterfly_io *io, ptrdiff_t shares)
{
    if (io->ahead->runs_left == 0)
        return;
    for (ptrdiff_t left = prefetch_points(io->radix, VECTOR_BYTES); left > 0; left -= shares)
        keep_prefetching(io->ahead);
}

INLINE void run_convolution_stages(const butterfly_io *io, const convolution *c, const tile_state *areas)
{
    for (const tile_op *op = c->forward; op < c->forward + c->stage_count; op++) {
        prefetch_share(io, (ptrdiff_t)2 * c->stage_count);
        run_ops(op, op + 1, areas);
    }
}

/* The plain sum, but with inputs j and -j and outputs k and -k taken together, which saves three quarters of it. */
INLINE vector load_input(const butterfly_io *io, ptrdiff_t index)
{
    return io->variant == TWIDDLED ? load_twiddled(io, index) : load_plain(io, index);
}

INLINE void store_output_pair(const butterfly_io *io, ptrdiff_t index, vector cosines, vector sines)
{
    store_plain(io, index, paired_output(io, cosines, sines, 1, 1));
    store_plain(io, io->radix - index, paired_output(io, cosines, sines, 1, -1));
}

INLINE void odd_prime_butterfly(const butterfly_io *io)
{
    const ptrdiff_t half = io->radix / 2;
    const real *weights = (const real *)io->op->stage->weights;
    vector *evens = io->scratch;
    vector *odds = io->scratch + half;
    const vector first = load_input(io, 0);
    vector total = first;

    for (ptrdiff_t j = 0; j < half; j++) {
        const vector a = load_input(io, j + 1);
        const vector b = load_input(io, io->radix - 1 - j);

        evens[j] = a + b;
        odds[j] = a - b;
        total += evens[j];
    }
    store_plain(io, 0, total);
    for (ptrdiff_t block = 1; block <= half; block += ODD_BLOCK) {
        vector cosines[ODD_BLOCK] = {first, first, first, first};
        vector sines[ODD_BLOCK] = {splat(0)};

        prefetch_share(io, (half + ODD_BLOCK - 1) / ODD_BLOCK);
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
                store_output_pair(io, block + k, cosines[k], sines[k]);
    }
}

/* Convolves the first `length` vectors of scratch, using those after them too, and adds `bias` to each result.
 * Returns their former sum. The inverse transform is a second forward one, so result k lands at index -k. */
INLINE vector convolve(const butterfly_io *io, vector bias)
{
    const convolution *c = &io->op->stage->convolution;
    vector *x = io->scratch;
    vector *bins = x + c->length;
    const tile_state there = {.area = {(char *)x, (char *)bins, [AREA_PRIMES] = (char *)(bins + c->length)}};
    const tile_state back = {.area = {(char *)bins, (char *)x, [AREA_PRIMES] = (char *)(bins + c->length)}};

    run_convolution_stages(io, c, &there);

    const vector total = bins[0];
    const char *spectrum = c->spectrum;

    for (vector *bin = bins, *end = bins + c->length; bin < end; bin++, spectrum += COMPLEX_BYTES)
        *bin = product(*bin, load_multiplier(spectrum));
    bins[0] += bias;
    run_convolution_stages(io, c, &back);
    return total;
}

/* In the order of a generator's powers, the butterfly is a cyclic convolution. */
INLINE void rader_butterfly(const butterfly_io *io)
{
    const ptrdiff_t length = io->op->stage->convolution.length;
    const int32_t *powers = io->op->stage->powers;
    const vector first = load_input(io, 0);

    for (ptrdiff_t j = 0; j < length; j++)
        io->scratch[j] = load_input(io, powers[j]);
    store_plain(io, 0, first + convolve(io, first));
    for (ptrdiff_t k = 0; k < length; k++)
        store_plain(io, powers[k], io->scratch[k]);
}

/* Between two chirps, the butterfly is a convolution that may be padded to any length. */
INLINE void bluestein_butterfly(const butterfly_io *io)
{
    const ptrdiff_t radix = io->radix;
    const ptrdiff_t length = io->op->stage->convolution.length;
    const char *chirp = io->op->stage->chirp;
    const vector zero = splat(0);

    for (ptrdiff_t j = 0; j < radix; j++)
        io->scratch[j] = product(load_input(io, j), load_multiplier(chirp + j * COMPLEX_BYTES));
    for (ptrdiff_t j = radix; j < length; j++)
        io->scratch[j] = zero;
    convolve(io, zero);
    store_plain(io, 0, io->scratch[0]);
    for (ptrdiff_t k = 1; k < radix; k++)
        store_plain(io, k, product(io->scratch[length - k], load_multiplier(chirp + k * COMPLEX_BYTES)));
}

INLINE void prime_butterfly(const butterfly_io *io)
{
    if (io->op->stage->method == BY_RADER)
        rader_butterfly(io);
    else if (io->op->stage->method == BY_BLUESTEIN)
        bluestein_butterfly(io);
    else
        odd_prime_butterfly(io);
}

static void prime_butterflies(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    vector *scratch = (vector *)tile->area[AREA_PRIMES];

    if (op->table)
        each_butterfly(op, from, to, tile, prime_butterfly, op->stage->radix, TWIDDLED, scratch);
    else
        each_butterfly(op, from, to, tile, prime_butterfly, op->stage->radix, PLAIN, scratch);
}

#endif
