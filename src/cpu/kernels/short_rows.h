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
    ptrdiff_t reals; /* of a row */
    char **row;
    vector *values;
    uint64_t reached; /* a bit for each of those reals, once it is loaded or computed; the compiler folds this away */
} rows_end;

typedef struct rows_io {
    rows_end in;
    rows_end out;
    brim_kind kind;
    ptrdiff_t n;
    const tiny_scale *scale;
    const hint *hint;
    ptrdiff_t left; /* rows */
    bool has_stored;
    vector times_i;
} rows_io;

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
INLINE stretch stretch_around(const rows_io *io, const rows_end *end, ptrdiff_t index, ptrdiff_t length)
{
    const ptrdiff_t last = (end->reals / length - 1) * length;
    const ptrdiff_t first = index / length * length;

    if (end->reals <= VECTOR_REGISTERS * reals_per_value(io->kind))
        return (stretch){0, end->reals};
    return first < last ? (stretch){first, first + length} : (stretch){last, end->reals};
}

INLINE uint64_t bits_of(stretch reals)
{
    return ((uint64_t)1 << reals.end) - ((uint64_t)1 << reals.first);
}

INLINE void scale_bins_in(const rows_io *io, vector *values, stretch reals)
{
    if (__builtin_expect(!io->scale->is_needed, 1))
        return;

    const vector scale = splat(scale_factor(io->scale, 0));
    const vector of_sines = splat(scale_factor(io->scale, 1));

    UNROLLED
    for (ptrdiff_t j = reals.first; j < reals.end; j += reals_per_value(io->kind))
        if (io->kind == BRIM_C2C || !is_zero_part(j, io->n))
            values[j / reals_per_value(io->kind)] *= j % 2 ? of_sines : scale;
}

/* Half at a time where they are many, since a long burst would stall the kernel. */
INLINE void prefetch_rows(const rows_io *io, const rows_end *end, bool second_half)
{
    const ptrdiff_t bytes = rows_at_once(io->kind) * end->reals * REAL_BYTES;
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

INLINE vector take_input(rows_io *io, ptrdiff_t index)
{
    rows_end *in = &io->in;
    const stretch reals =
        stretch_around(io, in, index * reals_per_value(io->kind), io->kind == BRIM_C2R ? PARTS : CHUNK_REALS);

    if (in->reached & bits_of(reals))
        return in->values[index];
    if (in->reals < CHUNK_REALS)
        load_float_pairs(in->values, (const char *const *)in->row, in->reals);
    else
        load_rows(in->values, (const char *const *)in->row, reals, io->kind != BRIM_C2C);
    if (io->kind == BRIM_C2R)
        scale_bins_in(io, in->values, reals);
    in->reached |= bits_of(reals);
    if (in->reached == bits_of((stretch){0, in->reals}))
        prefetch_rows(io, &io->out, false);
    return in->values[index];
}

/* Stores the stretch around those reals, if they complete it. */
INLINE void give_outputs(rows_io *io, stretch computed)
{
    rows_end *out = &io->out;
    const stretch reals = stretch_around(io, out, computed.first, PARTS);

    out->reached |= bits_of(computed);
    if (~out->reached & bits_of(reals))
        return;
    if (io->kind != BRIM_C2R)
        scale_bins_in(io, out->values, reals);
    if (!io->has_stored) {
        find_rows(out->row, out->first, out->stride, io->left, rows_at_once(io->kind));
        prefetch_rows(io, out, true);
    }
    io->has_stored = true;
    if (out->reals < CHUNK_REALS)
        store_float_pairs(out->row, out->values, out->reals);
    else
        store_rows(out->row, out->values, reals, io->kind != BRIM_C2C);
}

INLINE vector c2c_rows_input(rows_io *io, ptrdiff_t j)
{
    return take_input(io, j);
}

INLINE void c2c_rows_output(rows_io *io, ptrdiff_t k, vector x)
{
    io->out.values[k] = x;
    give_outputs(io, (stretch){2 * k, 2 * k + 2});
}

INLINE void c2c_rows_pair(rows_io *io, ptrdiff_t n, ptrdiff_t k, vector cosines, vector sines)
{
    c2c_rows_output(io, k, signed_multiply_add(swapped(sines), io->times_i, cosines, 1, 1));
    c2c_rows_output(io, n - k, signed_multiply_add(swapped(sines), io->times_i, cosines, -1, 1));
}

INLINE vector r2c_rows_input(rows_io *io, ptrdiff_t j)
{
    return take_input(io, j);
}

INLINE void r2c_rows_pair(rows_io *io, ptrdiff_t n, ptrdiff_t k, vector cosines, vector sines)
{
    (void)n;
    io->out.values[2 * k] = cosines;
    io->out.values[2 * k + 1] = sines;
    give_outputs(io, (stretch){2 * k, 2 * k + 2});
}

INLINE void r2c_rows_output(rows_io *io, ptrdiff_t k, vector x)
{
    r2c_rows_pair(io, 0, k, x, (vector){0});
}

INLINE vector c2r_rows_input(rows_io *io, ptrdiff_t part)
{
    return take_input(io, part);
}

INLINE void c2r_rows_output(rows_io *io, ptrdiff_t j, vector x)
{
    io->out.values[j] = x;
    give_outputs(io, (stretch){j, j + 1});
}

/* Each of the op's elements is a group of `lanes` rows, which lie `in_stride` and `out_stride` apart. */
INLINE void each_row(const tile_op *op, const char *from, char *to, rows_transform *transform, brim_kind kind,
                     ptrdiff_t n)
{
    const int rows = rows_at_once(kind);
    const ptrdiff_t bin_reals = kind == BRIM_C2C ? 2 * n : n / 2 * 2 + 2;
    vector in[LONGEST_SHORT_ROW + 2], out[LONGEST_SHORT_ROW + 2];
    char *in_row[PARTS], *out_row[PARTS];
    rows_io io = {{from, op->in_stride, op->next_in, kind == BRIM_R2C ? n : bin_reals, in_row, .values = in},
                  {to, op->out_stride, op->next_out, kind == BRIM_C2R ? n : bin_reals, out_row, .values = out},
                  kind,
                  n,
                  &op->scale,
                  &op->hint,
                  .times_i = minus_plus(scale_factor(&op->scale, 1))};
    ptrdiff_t groups = op->elements;

    do {
        io.in.first = from;
        io.out.first = to;
        io.left = op->lanes;
        do {
            find_rows(in_row, io.in.first, io.in.stride, io.left, rows);
            prefetch_rows(&io, &io.in, false);
            transform(io);
            prefetch_rows(&io, &io.in, true);
            io.in.first += rows * io.in.stride;
            io.out.first += rows * io.out.stride;
        } while ((io.left -= rows) > 0);
        from += op->in.pitch;
        to += op->out.pitch;
    } while (--groups > 0);
}

/* A row's bins must fill a chunk, and a long complex row of whole vectors is quicker with a whole line's kernel. The
 * compiler drops the kernels that this rules out. */
#define SUITS_WHOLE_LINE(n) ((n) > LONGEST_ROW_OF_ANY_FACTORS && (n) > 6 * LANES && (n) % LANES == 0)
#define SUITS_ROWS(kind, n) \
    ((kind) == BRIM_C2C ? 2 * (n) >= CHUNK_REALS && !SUITS_WHOLE_LINE(n) : (n) / 2 * 2 + 2 >= CHUNK_REALS)
/* One set has them all. The widest has room only for those that gain most: ragged rows of complex doubles. */
#define REPAYS_WIDEST_ROWS(kind, n) \
    (VECTOR_BYTES == CACHE_LINE_BYTES && REAL_BYTES == 8 && (kind) == BRIM_C2C && (n) >= 10 && (n) < 20 && (n) % LANES)
#define HAS_ROWS_KERNEL(kind, n) (WITH_ROWS ? SUITS_ROWS(kind, n) : REPAYS_WIDEST_ROWS(kind, n))

#define ROWS_KERNEL(name, transform, kind, n)                                                                       \
    __attribute__((unused)) static void name(const tile_op *op, const char *from, char *to, const tile_state *tile) \
    {                                                                                                               \
        (void)tile;                                                                                                 \
        if (HAS_ROWS_KERNEL(kind, n))                                                                               \
            each_row(op, from, to, transform, kind, n);                                                             \
    }

#endif
