/* The loops around a butterfly: over the groups and runs of a stage, or over whole lines. */
#ifndef BRIM_CPU_KERNELS_BUTTERFLY_LOOPS_H
#define BRIM_CPU_KERNELS_BUTTERFLY_LOOPS_H

#include "cpu/kernels/butterfly.h"
#include "cpu/kernels/stages.h"
#include "cpu/kernels/transpose.h"

INLINE ptrdiff_t transposing_table_bytes(const butterfly_io *io)
{
    return (io->radix - twiddled_pairs(io->variant, io->radix)) * output_twiddle_bytes(io);
}

INLINE vector twiddled_output(const butterfly_io *io, ptrdiff_t index)
{
    const ptrdiff_t pairs = twiddled_pairs(io->variant, io->radix);

    if (index > 0 && (index <= pairs || index >= io->radix - pairs))
        return io->scratch[index];

    const multiplier twiddles = output_twiddle(io, index);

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

/* A store that straddles two cache lines would wait for each in turn. */
INLINE void prefetch_unaligned_outputs(const butterfly_io *io)
{
    uintptr_t at = (uintptr_t)io->out;

    if (at % CACHE_LINE_BYTES == 0)
        return;
#pragma GCC unroll 1
    for (int k = 0; k < io->radix; k++, at += (uintptr_t)io->out_stride)
        prefetch_run(at, LINE_PAIR_BYTES);
}

/* The fields of the op are read anew for each butterfly. Held in registers, their multiples would only spill. */
INLINE void run_butterfly(butterfly_io *io, butterfly *compute)
{
    const tile_op *op = io->op;
    const butterfly_variant variant = io->variant;

    io->twiddles = opaque(io->twiddles); /* or each twiddle's address would be kept, and spill */
    io->in_stride = op->in_stride;
    io->out_stride = op->out_stride;
    io->by = multiplies(variant) || variant == TRANSPOSING ? opaque(io->by) : NULL;
    io->by_stride = op->by_stride;
    if (multiplies(variant) && __builtin_expect(op->by_ahead != 0, 0))
        prefetch_lines((uintptr_t)io->by + (uintptr_t)op->by_ahead, io->radix * VECTOR_BYTES, op->by_soon);
    if (HAS_WIDEST_VECTORS && variant == TWIDDLED && __builtin_expect(op->stores_cold, 0))
        prefetch_unaligned_outputs(io);
    compute(io);
    if (multiplies(variant))
        io->by += op->by_step;
    if (windows(variant))
        io->window += op->window_step;
    if (transposes(variant)) {
        transpose_outputs(io);
        io->twiddles += transposing_table_bytes(io);
    }
    io->in += input_bytes(variant);
    io->out += transposes(variant) ? LANES * io->out_stride : output_bytes(variant);
}

INLINE ptrdiff_t group_twiddle_bytes(ptrdiff_t radix)
{
    return (radix / 2 + 1) * COMPLEX_BYTES;
}

INLINE void start_group(butterfly_io *io, ptrdiff_t group, const tile_state *tile)
{
    const tile_op *op = io->op;

    if (transposes(io->variant)) {
        io->twiddles = op->table + (op->twiddled ? 0 : tile->first_lane * (transposing_table_bytes(io) / LANES));
        io->by = op->twiddled ? tile->multipliers : NULL;
    }
    if (windows(io->variant))
        io->window = op->window + tile->first_lane / LANES * op->window_step;
    if (multiplies(io->variant))
        io->by = tile->multipliers + group * op->by.pitch;
    if (starts_with_twiddles(io->variant)) {
        io->in += op->order[group] * op->in.pitch;
        io->twiddles = op->table + group * group_twiddle_bytes(io->radix);
    }
    if (io->variant == PLAIN && __builtin_expect(group == op->wrapping.groups, 0))
        io->in_wrap = op->wrapping.in_wrap;
    io->out_wrap = io->by_wrap = 0;
}

INLINE void start_upper_part(butterfly_io *io, ptrdiff_t group)
{
    const tile_op *op = io->op;

    if (starts_with_twiddles(io->variant)) {
        io->in += (op->order[group + 1] - op->order[group]) * op->in.pitch;
        io->twiddles += group_twiddle_bytes(io->radix);
        if (multiplies(io->variant))
            io->by += op->wrapping.by_shift;
        return;
    }
    if (io->variant == PLAIN)
        io->in_wrap = op->wrapping.in_wrap;
    io->out += op->wrapping.out_shift;
    io->out_wrap = op->wrapping.out_wrap;
    io->by_wrap = op->wrapping.by_wrap;
}

INLINE void step_back(butterfly_io *io)
{
    const tile_op *op = io->op;

    io->in -= op->in.back / (VECTOR_BYTES / input_bytes(io->variant));
    io->out -= transposes(io->variant) ? op->in_overlap * op->out_stride
                                       : op->out.back / (VECTOR_BYTES / output_bytes(io->variant));
    if (multiplies(io->variant))
        io->by -= op->by.back;
}

/* A run's upper part and its ragged end are told by the bytes that it has left, and one comparison finds either. */
INLINE void each_butterfly(const tile_op *op, const char *from, char *to, const tile_state *tile, butterfly *compute,
                           ptrdiff_t radix, butterfly_variant variant, vector *scratch)
{
    prefetcher ahead = start_prefetching(&op->hint, tile);
    butterfly_io io = {.variant = variant,
                       .radix = radix,
                       .op = op,
                       .in_wrap = starts_with_twiddles(variant) ? 0 : op->in_wrap,
                       .times_i = minus_plus(1),
                       .scratch = scratch,
                       .ahead = &ahead};
    const ptrdiff_t upper_bytes = transposes(variant) ? 0 : upper_bytes_of(op, tile);
    const ptrdiff_t first_change = upper_bytes > 0 ? upper_bytes : op->ragged_bytes;
    ptrdiff_t group = 0;

    from += op->in_start;
    do {
        ptrdiff_t left = op->run_bytes;
        ptrdiff_t change = first_change;

        io.in = from;
        io.out = to;
        start_group(&io, group, tile);
        do {
            if (__builtin_expect(left == (transposes(variant) ? op->ragged_bytes : change), 0)) {
                change = op->ragged_bytes;
                if (!transposes(variant) && left == upper_bytes)
                    start_upper_part(&io, group);
                if (left == change)
                    step_back(&io);
            }
            run_butterfly(&io, compute);
        } while ((left -= VECTOR_BYTES) > 0);
        if (!starts_with_twiddles(variant))
            from += op->in.pitch;
        to += op->out.pitch;
    } while (++group < op->elements);
}

/* A second factor's outputs, for the vector that starts with bin `k` of the first. */
INLINE void aim_at_bins(butterfly_io *second, char *line, ptrdiff_t k, ptrdiff_t radix, ptrdiff_t bin_bytes)
{
    const bool negative = k >= first_negative_bin(radix, LANES);

    second->out = line + (negative ? k - radix : k) * bin_bytes;
    second->out_stride = radix * bin_bytes;
    second->out_wrap = negative ? LANES * second->out_stride : 0;
}

enum { LARGEST_OVERLAPPED_RADIX = VECTOR_REGISTERS / 4 };

/* Each of the op's elements is a packed line of `radix` vectors, which is read whole before any of it is written.
 * Its second factor is one of three butterflies, of which `squaring` may be NULL.
 * If the op has a `by_stride`, the tile has a vector of multipliers for each of the outputs, in their order here.
 *
 * A short line is one chain of dependent instructions, which Intel's cores cannot see past. So where the registers have
 * room, each turn does the first factor of the next line, and then the second factor of its own. */
INLINE void each_line(const tile_op *op, const char *from, char *to, const tile_state *tile, butterfly *first_factor,
                      butterfly *plain, butterfly *multiplying, butterfly *squaring, ptrdiff_t radix,
                      butterfly_variant variant, vector *scratch)
{
    const vector times_i = minus_plus((real)op->sign);
    prefetcher ahead = start_prefetching(&op->hint, tile);
    prefetcher idle = {0};
    const bool loads_ahead = op->hint.end == AREA_FROM;
    const ptrdiff_t distance =
        op->hint.runs ? (op->hint.more_lines + 1) * (loads_ahead ? op->in.pitch : op->out.pitch) : 0;
    const bool overlaps = HAS_WIDEST_VECTORS && variant == WHOLE_LINE && radix <= LARGEST_OVERLAPPED_RADIX;
    vector next_line[LARGEST_OVERLAPPED_RADIX] = {0};
    ptrdiff_t line = -overlaps;

    do {
        butterfly_io io = {.variant = variant,
                           .radix = radix,
                           .op = op,
                           .in = from,
                           .in_stride = input_bytes(variant),
                           .twiddles = op->table,
                           .times_i = times_i,
                           .scratch = overlaps ? next_line : scratch,
                           .ahead = &ahead,
                           .window = op->window};

        if (overlaps) {
            UNROLLED
            for (int j = 0; j < radix; j++)
                scratch[j] = next_line[j];
        }
        if (!overlaps || line + 1 < op->elements)
            first_factor(&io);
        from += op->in.pitch;
        if (overlaps && line < 0)
            continue;
        io.scratch = scratch;
        UNROLLED
        for (ptrdiff_t next = 0; next < radix; next += LANES) {
            const ptrdiff_t k = next + LANES > radix ? radix - LANES : next;
            vector x[LANES];

            if (__builtin_expect(distance != 0, 0)) {
                const uintptr_t later_line = (uintptr_t)(loads_ahead ? io.in : to) + (uintptr_t)distance;

                if (op->hint.soon)
                    prefetch_run(later_line + (uintptr_t)(k * VECTOR_BYTES), LANES * VECTOR_BYTES);
                else if (next == 0)
                    prefetch_lines(later_line, radix * VECTOR_BYTES, false);
            }
            UNROLLED
            for (int j = 0; j < LANES; j++)
                x[j] = twiddled_output(&io, k + j);
            transpose_square(x);

            butterfly_io second = {.variant = variant, .radix = LANES, .held = x, .times_i = times_i, .ahead = &idle};

            aim_at_bins(&second, to, k, radix, COMPLEX_BYTES);
            if (squaring && __builtin_expect(op->squares, 0)) {
                aim_at_bins(&second, to, k, radix, REAL_BYTES);
                squaring(&second);
            } else if (__builtin_expect(op->by_stride == 0, 1)) {
                plain(&second);
            } else {
                second.by = tile->multipliers + next * VECTOR_BYTES;
                second.by_stride = VECTOR_BYTES;
                multiplying(&second);
            }
        }
        to += op->out.pitch;
    } while (++line < op->elements);
}

#endif
