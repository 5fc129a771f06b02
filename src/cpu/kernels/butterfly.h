/* How a butterfly reaches its inputs and outputs. `variant` and `radix` are constants in the straight-line ones. */
#ifndef BRIM_CPU_KERNELS_BUTTERFLY_H
#define BRIM_CPU_KERNELS_BUTTERFLY_H

#include "cpu/kernels/power.h"
#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/stages.h"
#include "cpu/kernels/transpose.h"

typedef struct butterfly_io {
    butterfly_variant variant;
    ptrdiff_t radix;
    const tile_op *op;
    const char *in;
    ptrdiff_t in_stride;
    char *out;
    ptrdiff_t out_stride;
    const vector *held; /* the inputs, where they are in registers */
    const char *twiddles;
    const char *by; /* the outputs' multipliers */
    ptrdiff_t by_stride;
    vector times_i;  /* what makes a swapped number i times the number, or -i in a forward transform */
    vector *scratch; /* a prime's terms, or the outputs that are yet to be transposed */
    prefetcher *ahead;
    const char *window;
} butterfly_io;

typedef void butterfly(const butterfly_io *io);

INLINE bool converts(butterfly_variant variant)
{
    return variant == CONVERTING || variant == CONVERTING_LINE;
}

INLINE bool windows(butterfly_variant variant)
{
    return variant == WINDOWING || variant == WINDOWING_LINE || converts(variant);
}

INLINE bool has_spread_twiddles(butterfly_variant variant)
{
    return variant == TRANSPOSING_SPREAD || variant == WHOLE_LINE || variant == WINDOWING_LINE ||
           variant == CONVERTING_LINE;
}

INLINE bool transposes(butterfly_variant variant)
{
    return variant == TRANSPOSING || has_spread_twiddles(variant) || windows(variant);
}

INLINE bool squares(butterfly_variant variant)
{
    return variant == SQUARING || variant == TWIDDLED_SQUARING;
}

/* Of what a vector is loaded from, and of what it is stored as. */
INLINE ptrdiff_t input_bytes(butterfly_variant variant)
{
    return converts(variant) ? PARTS * sizeof(int16_t) : VECTOR_BYTES;
}

INLINE ptrdiff_t output_bytes(butterfly_variant variant)
{
    return squares(variant) ? VECTOR_BYTES / 2 : VECTOR_BYTES;
}

INLINE bool starts_with_twiddles(butterfly_variant variant)
{
    return variant == TWIDDLED || variant == TWIDDLED_MULTIPLYING || variant == TWIDDLED_SQUARING;
}

INLINE bool multiplies(butterfly_variant variant)
{
    return variant == MULTIPLYING || variant == TWIDDLED_MULTIPLYING;
}

/* Inputs a quarter of the radix apart are used together. They share a base, and addressing modes do the rest. */
INLINE char *strided_address(const char *first, ptrdiff_t stride, ptrdiff_t index, ptrdiff_t radix)
{
    const ptrdiff_t quarter = (radix + 3) / 4;

    if (!__builtin_constant_p(index) || __builtin_constant_p(stride) || quarter == 1)
        return (char *)first + index * stride;
    return (index % quarter ? opaque(first + index % quarter * stride) : (char *)first) +
           index / quarter * (ptrdiff_t)opaque((char *)(quarter * stride));
}

INLINE const char *input_address(const butterfly_io *io, ptrdiff_t index)
{
    return strided_address(io->in, io->in_stride, index, io->radix);
}

INLINE char *output_address(const butterfly_io *io, ptrdiff_t index)
{
    return strided_address(io->out, io->out_stride, index, io->radix);
}

/* ---- A codelet is printed for each way to load and to store, since branches in these would slow the build
 * ---- */

INLINE vector load_plain(const butterfly_io *io, ptrdiff_t index)
{
    return loaded_once(load_vector(input_address(io, index)));
}

/* Input 0's twiddle is real: it is the transform's scale, which the others have been multiplied by. */
INLINE vector load_twiddled(const butterfly_io *io, ptrdiff_t index)
{
    const vector x = load_plain(io, index);

    if (index == 0)
        return x * splat(*(const real *)io->twiddles);
    return product(x, load_multiplier(io->twiddles + index * COMPLEX_BYTES));
}

INLINE vector load_held(const butterfly_io *io, ptrdiff_t index)
{
    return io->held[index];
}

INLINE vector load_windowed(const butterfly_io *io, ptrdiff_t index)
{
    return load_vector(input_address(io, index)) * load_vector(io->window + index * VECTOR_BYTES);
}

INLINE vector load_converted(const butterfly_io *io, ptrdiff_t index)
{
    return load_int16(input_address(io, index)) * load_vector(io->window + index * VECTOR_BYTES);
}

INLINE void store_plain(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_vector(output_address(io, index), x);
}

INLINE void store_multiplied(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_plain(io, index, product(x, load_multipliers(strided_address(io->by, io->by_stride, index, io->radix))));
}

INLINE void store_held(const butterfly_io *io, ptrdiff_t index, vector x)
{
    io->scratch[index] = x;
}

INLINE void store_squared(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_half(output_address(io, index), powers(x, x), 0);
}

INLINE void store_two_squared(const butterfly_io *io, ptrdiff_t index, vector x, ptrdiff_t other_index, vector other)
{
    store_powers(output_address(io, index), x, output_address(io, other_index), other);
}

/* Output k for a `sign` of 1, or output -k for -1: from the sum of the inputs times cosines, and their sum times sines
 * over `weight`. */
INLINE vector paired_output(const butterfly_io *io, vector cosines, vector sines, real weight, int sign)
{
    return signed_multiply_add(swapped(sines), io->times_i * splat(weight), cosines, sign, 1);
}

/* ---- The loops around a butterfly ---- */

INLINE vector twiddled_output(const butterfly_io *io, ptrdiff_t index)
{
    const multiplier twiddles = has_spread_twiddles(io->variant)
                                    ? ((const multiplier *)io->twiddles)[index]
                                    : load_multipliers(io->twiddles + index * VECTOR_BYTES);

    return index == 0 ? io->scratch[0] * twiddles.re : product(io->scratch[index], twiddles);
}

/* A long line's outputs take the tile's own twiddles too, and prefetch where the next tile's will go. */
INLINE void finish_far_outputs(const butterfly_io *io, vector x[LANES], ptrdiff_t first, ptrdiff_t offset)
{
    uintptr_t ahead = (uintptr_t)io->out + (uintptr_t)(io->op->next_out + offset);

    UNROLLED
    for (int j = 0; j < LANES; j++, ahead += (uintptr_t)io->op->out_stride) {
        x[j] = product(x[j], load_multiplier(io->by + (first + j) * COMPLEX_BYTES));
        if (offset % CACHE_LINE_BYTES == 0)
            prefetch_line(ahead);
    }
}

/* A vector's count of outputs at a time become a vector in the run of each lane. */
INLINE void transpose_outputs(const butterfly_io *io)
{
    UNROLLED
    for (ptrdiff_t next = 0; next < io->radix; next += LANES) {
        const bool overlaps = next + LANES > io->radix;
        const ptrdiff_t first = overlaps ? io->radix - LANES : next;
        vector x[LANES];

        if (next > 0 && next * VECTOR_BYTES % PREFETCH_INTERVAL_BYTES == 0)
            keep_prefetching(io->ahead);
        UNROLLED
        for (int j = 0; j < LANES; j++)
            x[j] = twiddled_output(io, first + j);
        if (io->variant == TRANSPOSING && __builtin_expect(io->by != NULL, 0))
            finish_far_outputs(io, x, first, next * COMPLEX_BYTES);

        char *run = io->out - (overlaps ? io->op->out.back : 0);

        if (HAS_WIDEST_VECTORS && io->op->spares_shuffles)
            store_square(run, io->op->out_stride, next * COMPLEX_BYTES, x, true);
        else
            store_square(run, io->op->out_stride, next * COMPLEX_BYTES, x, false);
    }
}

/* The fields of `op` are read anew for each butterfly. Held in registers, their multiples would only spill. */
INLINE void each_butterfly(const tile_op *op, const char *from, char *to, const tile_state *tile, butterfly *compute,
                           ptrdiff_t radix, butterfly_variant variant, vector *scratch)
{
    const ptrdiff_t table_bytes = radix * VECTOR_BYTES * (has_spread_twiddles(variant) ? 2 : 1);
    prefetcher ahead = start_prefetching(&op->hint, tile);
    butterfly_io io = {.variant = variant,
                       .radix = radix,
                       .op = op,
                       .twiddles = op->table,
                       .times_i = minus_plus((real)op->sign),
                       .scratch = scratch,
                       .ahead = &ahead};
    ptrdiff_t group = 0;

    do {
        ptrdiff_t left = op->run_bytes;

        if (transposes(variant)) {
            io.twiddles = op->table + (op->twiddled ? 0 : tile->first_lane * (table_bytes / LANES));
            io.by = op->twiddled ? tile->multipliers : NULL;
        }
        if (windows(variant))
            io.window = op->window + tile->first_lane / LANES * op->window_step;
        if (multiplies(variant))
            io.by = tile->multipliers + group * op->by.pitch;
        io.in = starts_with_twiddles(variant) ? from + op->order[group] * op->in.pitch : from;
        io.out = to;
        do {
            if (__builtin_expect(left == op->ragged_bytes, 0)) {
                io.in -= op->in.back / (VECTOR_BYTES / input_bytes(variant));
                io.out -= transposes(variant) ? op->in_overlap * op->out_stride
                                              : op->out.back / (VECTOR_BYTES / output_bytes(variant));
                if (multiplies(variant))
                    io.by -= op->by.back;
            }

            io.twiddles = opaque(io.twiddles); /* or each twiddle's address would be kept, and spill */
            io.in_stride = op->in_stride;
            io.out_stride = op->out_stride;
            io.by = multiplies(variant) || variant == TRANSPOSING ? opaque(io.by) : NULL;
            io.by_stride = op->by_stride;
            if (multiplies(variant) && __builtin_expect(op->by_ahead != 0, 0))
                for (ptrdiff_t at = 0; at < radix * VECTOR_BYTES; at += CACHE_LINE_BYTES)
                    prefetch_line((uintptr_t)io.by + (uintptr_t)(op->by_ahead + at));
            compute(&io);
            if (multiplies(variant))
                io.by += op->by_step;
            if (windows(variant))
                io.window += op->window_step;
            if (transposes(variant)) {
                transpose_outputs(&io);
                io.twiddles += table_bytes;
            }
            io.in += input_bytes(variant);
            io.out += transposes(variant) ? LANES * io.out_stride : output_bytes(variant);
        } while ((left -= VECTOR_BYTES) > 0);
        if (starts_with_twiddles(variant))
            io.twiddles += radix * COMPLEX_BYTES;
        else
            from += op->in.pitch;
        to += op->out.pitch;
    } while (++group < op->elements);
}

/* Each of the op's elements is a packed line of `radix` vectors, which is read whole before any of it is written.
 * Its second factor is one of three butterflies, of which `squaring` may be NULL.
 * If the op has a `by_stride`, the tile has a vector of multipliers for each of the outputs, in their order here. */
INLINE void each_line(const tile_op *op, const char *from, char *to, const tile_state *tile, butterfly *first_factor,
                      butterfly *plain, butterfly *multiplying, butterfly *squaring, ptrdiff_t radix,
                      butterfly_variant variant, vector *scratch)
{
    const vector times_i = minus_plus((real)op->sign);
    prefetcher ahead = start_prefetching(&op->hint, tile);
    prefetcher idle = {0};
    const bool loads_ahead = op->hint.end == AREA_FROM;
    const ptrdiff_t distance = op->hint.runs ? op->elements * (loads_ahead ? op->in.pitch : op->out.pitch) : 0;
    ptrdiff_t line = 0;

    do {
        const butterfly_io io = {.variant = variant,
                                 .radix = radix,
                                 .op = op,
                                 .in = from,
                                 .in_stride = input_bytes(variant),
                                 .twiddles = op->table,
                                 .times_i = times_i,
                                 .scratch = scratch,
                                 .ahead = &ahead,
                                 .window = op->window};

        first_factor(&io);
        UNROLLED
        for (ptrdiff_t next = 0; next < radix; next += LANES) {
            const ptrdiff_t k = next + LANES > radix ? radix - LANES : next;
            vector x[LANES];

            if (__builtin_expect(distance != 0, 0))
                prefetch_run((uintptr_t)(loads_ahead ? from : to) + (uintptr_t)(distance + k * VECTOR_BYTES),
                             LANES * VECTOR_BYTES);
            UNROLLED
            for (int j = 0; j < LANES; j++)
                x[j] = twiddled_output(&io, k + j);
            transpose_square(x);

            butterfly_io second = {.radix = LANES,
                                   .out = to + k * COMPLEX_BYTES,
                                   .out_stride = radix * COMPLEX_BYTES,
                                   .held = x,
                                   .times_i = times_i,
                                   .ahead = &idle};

            if (squaring && __builtin_expect(op->squares, 0)) {
                second.out = to + k * REAL_BYTES;
                second.out_stride = radix * REAL_BYTES;
                squaring(&second);
            } else if (__builtin_expect(op->by_stride == 0, 1)) {
                plain(&second);
            } else {
                second.by = tile->multipliers + next * VECTOR_BYTES;
                second.by_stride = VECTOR_BYTES;
                multiplying(&second);
            }
        }
        from += op->in.pitch;
        to += op->out.pitch;
    } while (++line < op->elements);
}

#endif
