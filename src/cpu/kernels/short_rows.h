/* Whole transforms of packed rows that are too short to repay a trip through scratch. A kernel transposes a few rows
 * into registers, runs the straight-line code of a tiny transform on them, and transposes them back. */
#ifndef BRIM_CPU_KERNELS_SHORT_ROWS_H
#define BRIM_CPU_KERNELS_SHORT_ROWS_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/row_moves.h"
#include "cpu/kernels/tiny_io.h"

typedef struct rows_end {
    const char *first;
    ptrdiff_t stride;
    ptrdiff_t ahead;
    char **row;
    vector *values;
} rows_end;

typedef struct rows_io {
    rows_end in;
    rows_end out;
    const tiny_scale *scale;
    const hint *hint;
    ptrdiff_t left; /* rows */
    vector times_i;
} rows_io;

/* The printed code passes the length with each input and output, and a bit for each real of those that came before it.
 * A compiler then drops most of a move as it inlines it, where finding that out later takes it minutes. */
typedef void rows_transform(rows_io io);

INLINE int rows_at_once(brim_kind kind)
{
    return kind == BRIM_C2C ? LANES : PARTS;
}

INLINE int reals_per_value(brim_kind kind)
{
    return kind == BRIM_C2C ? 2 : 1;
}

/* The reals that move together with that one. A row that would spill goes `length` at a time, when they are needed. */
INLINE stretch stretch_around(brim_kind kind, ptrdiff_t reals, ptrdiff_t index, ptrdiff_t length)
{
    const ptrdiff_t last = (reals / length - 1) * length;
    const ptrdiff_t first = index / length * length;

    if (reals <= VECTOR_REGISTERS * reals_per_value(kind))
        return (stretch){0, reals};
    return first < last ? (stretch){first, first + length} : (stretch){last, reals};
}

INLINE uint64_t bits_of(stretch reals)
{
    return ((uint64_t)1 << reals.end) - ((uint64_t)1 << reals.first);
}

INLINE void scale_bins_in(const rows_io *io, brim_kind kind, ptrdiff_t n, vector *values, stretch reals)
{
    if (__builtin_expect(!io->scale->is_needed, 1))
        return;

    const vector scale = splat(scale_factor(io->scale, 0));
    const vector of_sines = splat(scale_factor(io->scale, 1));

    UNROLLED_LATE
    for (ptrdiff_t j = reals.first; j < reals.end; j += reals_per_value(kind))
        if (kind == BRIM_C2C || !is_zero_part(j, n))
            values[j / reals_per_value(kind)] *= j % 2 ? of_sines : scale;
}

/* Half at a time where they are many, since a long burst would stall the kernel. */
INLINE void prefetch_rows(const rows_io *io, brim_kind kind, ptrdiff_t n, bool is_output, bool second_half)
{
    const rows_end *end = is_output ? &io->out : &io->in;
    const ptrdiff_t bytes = rows_at_once(kind) * reals_in_row(kind, n, is_output) * REAL_BYTES;
    const ptrdiff_t half = bytes > PREFETCH_INTERVAL_BYTES ? bytes / LINE_PAIR_BYTES * CACHE_LINE_BYTES : 0;
    const ptrdiff_t start = second_half ? half : 0;
    const uintptr_t later_rows = (uintptr_t)end->first + (uintptr_t)end->ahead;

    if (!end->ahead)
        return;
    if (io->hint->soon)
        prefetch_run(later_rows + (uintptr_t)start, (int)(second_half ? bytes - half : half));
    else if (second_half)
        prefetch_lines(later_rows, bytes, false);
}

INLINE stretch loaded_stretch(brim_kind kind, ptrdiff_t n, ptrdiff_t index)
{
    return stretch_around(kind, reals_in_row(kind, n, false), index, kind == BRIM_C2R ? PARTS : CHUNK_REALS);
}

INLINE void load_stretch(rows_io *io, brim_kind kind, ptrdiff_t n, stretch reals)
{
    const rows_end *in = &io->in;

    if (reals_in_row(kind, n, false) < CHUNK_REALS)
        load_float_pairs(in->values, (const char *const *)in->row, reals.end);
    else
        load_rows(in->values, (const char *const *)in->row, reals, kind != BRIM_C2C);
    if (kind == BRIM_C2R)
        scale_bins_in(io, kind, n, in->values, reals);
}

INLINE vector rows_input(rows_io *io, brim_kind kind, ptrdiff_t n, uint64_t earlier, ptrdiff_t index)
{
    const stretch reals = loaded_stretch(kind, n, index * reals_per_value(kind));

    if (!(earlier & bits_of(reals)))
        load_stretch(io, kind, n, reals);
    return io->in.values[index];
}

/* Before the first of them. */
INLINE void start_outputs(rows_io *io, brim_kind kind, ptrdiff_t n)
{
    prefetch_rows(io, kind, n, true, false);
}

INLINE bool has_whole_stretch(brim_kind kind, ptrdiff_t reals, uint64_t computed)
{
    bool any = false;

    UNROLLED
    for (ptrdiff_t first = 0; first < 2 * LONGEST_SHORT_ROW; first += PARTS)
        any |= first < reals && !(~computed & bits_of(stretch_around(kind, reals, first, PARTS)));
    return any;
}

/* Stores the stretch around those reals, if they complete it. */
INLINE void give_outputs(rows_io *io, brim_kind kind, ptrdiff_t n, uint64_t earlier, stretch computed)
{
    rows_end *out = &io->out;
    const ptrdiff_t row_reals = reals_in_row(kind, n, true);
    const stretch reals = stretch_around(kind, row_reals, computed.first, PARTS);

    if (~(earlier | bits_of(computed)) & bits_of(reals))
        return;
    if (kind != BRIM_C2R)
        scale_bins_in(io, kind, n, out->values, reals);
    if (!has_whole_stretch(kind, row_reals, earlier)) {
        find_rows(out->row, out->first, out->stride, io->left, rows_at_once(kind));
        prefetch_rows(io, kind, n, true, true);
    }
    if (row_reals < CHUNK_REALS)
        store_float_pairs(out->row, out->values, row_reals);
    else
        store_rows(out->row, out->values, reals, kind != BRIM_C2C);
}

/* A real of a C2R, and otherwise a bin. */
INLINE stretch output_reals(brim_kind kind, ptrdiff_t k)
{
    return kind == BRIM_C2R ? (stretch){k, k + 1} : (stretch){2 * k, 2 * k + 2};
}

INLINE void rows_output(rows_io *io, brim_kind kind, ptrdiff_t n, uint64_t earlier, ptrdiff_t k, vector x)
{
    io->out.values[kind == BRIM_R2C ? 2 * k : k] = x;
    if (kind == BRIM_R2C)
        io->out.values[2 * k + 1] = (vector){0};
    give_outputs(io, kind, n, earlier, output_reals(kind, k));
}

INLINE void rows_pair(rows_io *io, brim_kind kind, ptrdiff_t n, uint64_t earlier, ptrdiff_t k, vector cosines,
                      vector sines)
{
    if (kind == BRIM_R2C) {
        io->out.values[2 * k] = cosines;
        io->out.values[2 * k + 1] = sines;
        give_outputs(io, kind, n, earlier, output_reals(kind, k));
        return;
    }
    rows_output(io, BRIM_C2C, n, earlier, k, signed_multiply_add(swapped(sines), io->times_i, cosines, 1, 1));
    rows_output(io, BRIM_C2C, n, earlier | bits_of(output_reals(BRIM_C2C, k)), n - k,
                signed_multiply_add(swapped(sines), io->times_i, cosines, -1, 1));
}

/* Each of the op's elements is a group of `count` rows, which lie `in_stride` and `out_stride` apart. */
INLINE void each_row(const tile_op *op, const char *from, char *to, ptrdiff_t count, rows_transform *transform,
                     brim_kind kind, ptrdiff_t n)
{
    const int rows = rows_at_once(kind);
    vector in[LONGEST_SHORT_ROW + 2], out[LONGEST_SHORT_ROW + 2];
    char *in_row[PARTS], *out_row[PARTS];
    rows_io io = {{from, op->in_stride, op->next_in, in_row, in},
                  {to, op->out_stride, op->next_out, out_row, out},
                  &op->scale,
                  &op->hint,
                  .times_i = minus_plus(scale_factor(&op->scale, 1))};
    ptrdiff_t groups = op->elements;

    do {
        io.in.first = from;
        io.out.first = to;
        io.left = count;
        do {
            find_rows(in_row, io.in.first, io.in.stride, io.left, rows);
            prefetch_rows(&io, kind, n, false, false);
            transform(io);
            prefetch_rows(&io, kind, n, false, true);
            io.in.first += rows * io.in.stride;
            io.out.first += rows * io.out.stride;
        } while ((io.left -= rows) > 0);
        from += op->in.pitch;
        to += op->out.pitch;
    } while (--groups > 0);
}

typedef void rows_kernel(const tile_op *op, const char *from, char *to, ptrdiff_t count);

/* The shortest rows would spend half of their time on strides, prefetches and spare lanes. So one group of them that
 * is near and has no gaps takes a loop without those, and leaves only what it cannot do to `any_rows`. */
INLINE void each_adjacent_row(const tile_op *op, const char *from, char *to, rows_kernel *any_rows,
                              rows_transform *transform, brim_kind kind, ptrdiff_t n)
{
    const int rows = rows_at_once(kind);
    const ptrdiff_t in_stride = reals_in_row(kind, n, false) * REAL_BYTES;
    const ptrdiff_t out_stride = reals_in_row(kind, n, true) * REAL_BYTES;
    vector in[LONGEST_SHORT_ROW + 2], out[LONGEST_SHORT_ROW + 2];
    char *in_row[PARTS], *out_row[PARTS];
    rows_io io = {{from, in_stride, 0, in_row, in},
                  {to, out_stride, 0, out_row, out},
                  &op->scale,
                  .left = rows,
                  .times_i = minus_plus(scale_factor(&op->scale, 1))};
    ptrdiff_t left = op->lanes;

    if (!HAS_ADJACENT_LOOP(kind, n) || !op->has_adjacent_rows || op->elements != 1) {
        any_rows(op, from, to, left);
        return;
    }
    for (;;) {
        find_rows(in_row, io.in.first, in_stride, rows, rows);
        transform(io);
        io.in.first += rows * in_stride;
        io.out.first += rows * out_stride;
        if (__builtin_expect((left -= rows) >= rows, 1))
            continue;
        if (left == 0)
            return;
        if (from == to)
            break;
        io.in.first -= (rows - left) * in_stride;
        io.out.first -= (rows - left) * out_stride;
        left = rows;
    }
    any_rows(op, io.in.first, (char *)io.out.first, left);
}

/* A row's bins must fill a chunk. A long complex row of whole vectors is quicker with a whole line's kernel, and so is
 * a square of four lanes. The compiler drops the kernels that this rules out. */
#define SUITS_WHOLE_LINE(n) \
    ((n) > LONGEST_ROW_OF_ANY_FACTORS ? (n) > 6 * LANES && (n) % LANES == 0 : LANES == 4 && (n) == LANES * LANES)
#define SUITS_ROWS(kind, n) \
    ((kind) == BRIM_C2C ? 2 * (n) >= CHUNK_REALS && !SUITS_WHOLE_LINE(n) : (n) / 2 * 2 + 2 >= CHUNK_REALS)
/* One set has them all. The widest has room only for those that gain most: ragged rows of complex doubles. */
#define REPAYS_WIDEST_ROWS(kind, n) \
    (VECTOR_BYTES == CACHE_LINE_BYTES && REAL_BYTES == 8 && (kind) == BRIM_C2C && (n) >= 10 && (n) < 20 && (n) % LANES)
#define HAS_ROWS_KERNEL(kind, n) (WITH_ROWS ? SUITS_ROWS(kind, n) : REPAYS_WIDEST_ROWS(kind, n))

#define ROWS_KERNEL(name, transform, kind, n)                                                                        \
    __attribute__((noinline)) static void any_##name(const tile_op *op, const char *from, char *to, ptrdiff_t count) \
    {                                                                                                                \
        if (HAS_ROWS_KERNEL(kind, n))                                                                                \
            each_row(op, from, to, count, transform, kind, n);                                                       \
    }                                                                                                                \
    __attribute__((unused)) static void name(const tile_op *op, const char *from, char *to, const tile_state *tile)  \
    {                                                                                                                \
        (void)tile;                                                                                                  \
        if (HAS_ROWS_KERNEL(kind, n))                                                                                \
            each_adjacent_row(op, from, to, any_##name, transform, kind, n);                                         \
    }

#endif
