/* Butterflies for the primes that have no straight-line code. */
#ifndef BRIM_CPU_KERNELS_PRIMES_H
#define BRIM_CPU_KERNELS_PRIMES_H

#include "cpu/kernels/butterfly_loops.h"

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

INLINE vector load_first(const butterfly_io *io)
{
    return io->variant == TWIDDLED ? load_twiddled(io, 0) : load_plain(io, 0);
}

/* These two take any other index, and so need not look for a wrap. */
INLINE vector load_input(const butterfly_io *io, ptrdiff_t index)
{
    if (io->variant == TWIDDLED)
        return load_twiddled(io, 2 * index < io->radix ? index : index - io->radix);
    return loaded_once(load_vector(io->in + index * io->in_stride));
}

INLINE void store_output(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_vector(io->out + index * io->out_stride, x);
}

/* The sum of inputs j and -j, and their difference, which is over i if they have twiddles. */
INLINE vector_pair load_input_pair(const butterfly_io *io, ptrdiff_t j)
{
    if (io->variant == TWIDDLED)
        return load_twiddled_pair(io, j);

    const vector a = load_input(io, j);
    const vector b = load_input(io, io->radix - j);

    return (vector_pair){a + b, a - b};
}

INLINE void store_output_pair(const butterfly_io *io, ptrdiff_t index, vector cosines, vector sines)
{
    const vector_pair outputs = io->variant == TWIDDLED ? (vector_pair){cosines - sines, cosines + sines}
                                                        : paired_outputs(io, cosines, sines, 1);

    store_output(io, index, outputs.first);
    store_output(io, io->radix - index, outputs.second);
}

/* The plain sum, but with inputs j and -j and outputs k and -k taken together, which saves three quarters of it. */
INLINE void odd_prime_butterfly(const butterfly_io *io)
{
    const ptrdiff_t half = io->radix / 2;
    const real *weights = (const real *)io->op->stage->weights;
    vector *evens = io->scratch;
    vector *odds = io->scratch + half;
    const vector first = load_first(io);
    vector total = first;

    for (ptrdiff_t j = 0; j < half; j++) {
        const vector_pair inputs = load_input_pair(io, j + 1);

        evens[j] = inputs.first;
        odds[j] = inputs.second;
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
    const tile_state areas = {
        .area = {(char *)x, (char *)(x + c->length), [AREA_PRIMES] = (char *)(x + 2 * c->length)}};

    run_convolution_stages(io, c, &areas);

    const vector total = x[0];
    const char *spectrum = c->spectrum;

    for (vector *bin = x, *end = x + c->length; bin < end; bin++, spectrum += COMPLEX_BYTES)
        *bin = product(*bin, load_multiplier(spectrum));
    x[0] += bias;
    run_convolution_stages(io, c, &areas);
    return total;
}

/* In the order of a generator's powers, the butterfly is a cyclic convolution. */
INLINE void rader_butterfly(const butterfly_io *io)
{
    const ptrdiff_t length = io->op->stage->convolution.length;
    const int32_t *powers = io->op->stage->powers;
    const vector first = load_first(io);

    for (ptrdiff_t j = 0; j < length; j++)
        io->scratch[j] = load_input(io, powers[j]);
    store_plain(io, 0, first + convolve(io, first));
    for (ptrdiff_t k = 0; k < length; k++)
        store_output(io, powers[k], io->scratch[k]);
}

/* Between two chirps, the butterfly is a convolution that may be padded to any length. */
INLINE void bluestein_butterfly(const butterfly_io *io)
{
    const ptrdiff_t radix = io->radix;
    const ptrdiff_t length = io->op->stage->convolution.length;
    const char *chirp = io->op->stage->chirp;
    const vector zero = splat(0);

    io->scratch[0] = load_first(io);
    for (ptrdiff_t j = 1; j < radix; j++)
        io->scratch[j] = product(load_input(io, j), load_multiplier(chirp + j * COMPLEX_BYTES));
    for (ptrdiff_t j = radix; j < length; j++)
        io->scratch[j] = zero;
    convolve(io, zero);
    store_plain(io, 0, io->scratch[0]);
    for (ptrdiff_t k = 1; k < radix; k++)
        store_output(io, k, product(io->scratch[length - k], load_multiplier(chirp + k * COMPLEX_BYTES)));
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
