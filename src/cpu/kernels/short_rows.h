/* Whole transforms of packed rows that are too short to repay a trip through scratch. A kernel transposes a few rows
 * into registers, runs the straight-line code of a tiny transform on them, and transposes them back.
 *
 * A complex row is a lane. A real row is one part of a lane, so that real transforms do twice as many at once. */
#ifndef BRIM_CPU_KERNELS_SHORT_ROWS_H
#define BRIM_CPU_KERNELS_SHORT_ROWS_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/real_io.h"
#include "cpu/kernels/tiny.h"
#include "cpu/kernels/transpose.h"

/* A vector for each complex number of a complex transform, and for each real or part of a bin otherwise. */
typedef struct rows_io {
    const vector *in;
    vector *out;
    vector scale;
    vector signed_scale; /* only the sign in a complex transform, which spares an instruction without a scale */
} rows_io;

typedef void rows_transform(rows_io io);

INLINE vector c2c_rows_input(const rows_io *io, ptrdiff_t j)
{
    return io->in[j];
}

INLINE void c2c_rows_output(const rows_io *io, ptrdiff_t k, vector x)
{
    io->out[k] = x;
}

INLINE void c2c_rows_pair(const rows_io *io, ptrdiff_t n, ptrdiff_t k, vector cosines, vector sines)
{
    const vector times_i = io->signed_scale * minus_plus(1);

    io->out[k] = signed_multiply_add(swapped(sines), times_i, cosines, 1, 1);
    io->out[n - k] = signed_multiply_add(swapped(sines), times_i, cosines, -1, 1);
}

INLINE void scale_outputs(const rows_io *io, ptrdiff_t n)
{
    UNROLLED
    for (ptrdiff_t k = 0; k < n; k++)
        io->out[k] *= io->scale;
}

DEFINE_REAL_IO(r2c_rows, c2r_rows, rows_io, vector)

/* Where a real row is one part of a lane. */
INLINE int row_of_part(int part)
{
    return part / 2 + part % 2 * LANES;
}

/* A real row that fills no chunk moves a number at a time. */
INLINE void load_reals(vector *x, const char *const *row, ptrdiff_t reals)
{
    UNROLLED
    for (ptrdiff_t j = 0; j < reals; j++) {
        vector column = {0};

        UNROLLED
        for (int part = 0; part < PARTS; part++)
            column[part] = ((const real *)row[row_of_part(part)])[j];
        x[j] = column;
    }
}

INLINE void store_reals(char *const *row, const vector *x, ptrdiff_t reals)
{
    UNROLLED
    for (int part = 0; part < PARTS; part++) {
        UNROLLED
        for (ptrdiff_t j = 0; j < reals; j++)
            ((real *)row[row_of_part(part)])[j] = x[j][part];
    }
}

INLINE void load_rows(vector *x, const char *const *row, ptrdiff_t reals, bool by_parts)
{
    UNROLLED
    for (ptrdiff_t next = 0; next < reals; next += CHUNK_REALS) {
        const ptrdiff_t first = chunk_start(next, reals);
        vector a[CHUNK_LANES], b[CHUNK_LANES];

        load_columns(a, row, first * REAL_BYTES);
        if (by_parts)
            load_columns(b, row + LANES, first * REAL_BYTES);
        UNROLLED
        for (ptrdiff_t j = 0; j < CHUNK_LANES; j++) {
            if (by_parts) {
                x[first + 2 * j] = SHUFFLE(a[j], b[j], FIRST_PARTS);
                x[first + 2 * j + 1] = SHUFFLE(a[j], b[j], SECOND_PARTS);
            } else {
                x[first / 2 + j] = a[j];
            }
        }
    }
}

/* Reals `first` and `first` + 1 of each row in the first vector's count of rows, or in the `second`. */
INLINE vector column_of(const vector *x, ptrdiff_t first, bool by_parts, bool second)
{
    if (!by_parts)
        return x[first / 2];
    return second ? SHUFFLE(x[first], x[first + 1], SECOND_PARTS) : SHUFFLE(x[first], x[first + 1], FIRST_PARTS);
}

/* In whole vectors as far as they go, and then in chunks. */
INLINE void store_rows(char *const *row, const vector *x, ptrdiff_t reals, bool by_parts)
{
    UNROLLED
    for (ptrdiff_t next = 0; next < reals; next += CHUNK_REALS) {
        const bool is_whole = next < reals / PARTS * PARTS;
        const ptrdiff_t first = chunk_start(next, reals);

        if (is_whole && next % PARTS != 0)
            continue;
        UNROLLED
        for (int rows = 0; rows <= by_parts * LANES; rows += LANES) {
            vector column[LANES];

            UNROLLED
            for (ptrdiff_t j = 0; j < LANES; j++)
                column[j] = column_of(x, first + 2 * (is_whole ? j : j % CHUNK_LANES), by_parts, rows > 0);
            transpose(column, LANES, is_whole ? LANES : CHUNK_LANES);
            UNROLLED
            for (int lane = 0; lane < LANES; lane++) {
                if (is_whole)
                    store_vector(row[rows + lane] + first * REAL_BYTES, column[lane]);
                else
                    store_chunk(row[rows + lane] + first * REAL_BYTES, column[lane % CHUNK_LANES], lane / CHUNK_LANES);
            }
        }
    }
}

/* Where there are too few rows, the spare lanes repeat the last: stepping back would transform rows twice in place. */
INLINE void find_rows(char **row, const char *first, ptrdiff_t stride, ptrdiff_t left, int rows)
{
    UNROLLED
    for (int i = 0; i < rows; i++)
        row[i] = i == 0 ? opaque(first) : opaque(row[i - 1] + stride);
    if (__builtin_expect(left >= rows, 1))
        return;
    UNROLLED
    for (int i = 1; i < rows; i++)
        row[i] = opaque(i < left ? row[i] : row[i - 1]);
}

/* Half at a time where they are many, since a long burst would stall the kernel. */
INLINE void prefetch_rows(const char *first, ptrdiff_t ahead, ptrdiff_t bytes, bool second_half)
{
    const ptrdiff_t half = bytes > PREFETCH_INTERVAL_BYTES ? bytes / LINE_PAIR_BYTES * CACHE_LINE_BYTES : 0;
    const ptrdiff_t start = second_half ? half : 0;

    if (ahead)
        prefetch_run((uintptr_t)first + (uintptr_t)(ahead + start), (int)(second_half ? bytes - half : half));
}

/* Each of the op's elements is a group of `lanes` rows, which lie `in_stride` and `out_stride` apart. */
INLINE void each_row(const tile_op *op, const char *from, char *to, rows_transform *transform, brim_kind kind,
                     ptrdiff_t n)
{
    const bool by_parts = kind != BRIM_C2C;
    const int rows = by_parts ? PARTS : LANES;
    const ptrdiff_t bin_reals = by_parts ? n / 2 * 2 + 2 : 2 * n;
    const ptrdiff_t in_reals = kind == BRIM_R2C ? n : bin_reals;
    const ptrdiff_t out_reals = kind == BRIM_C2R ? n : bin_reals;
    vector in[LONGEST_SHORT_ROW + 2], out[LONGEST_SHORT_ROW + 2];
    const rows_io io = {in, out, splat((real)op->weight), splat((real)(by_parts ? op->weight * op->sign : op->sign))};
    const bool scaled = !by_parts && op->weight != 1;
    const ptrdiff_t in_stride = op->in_stride;
    const ptrdiff_t out_stride = op->out_stride;
    const ptrdiff_t in_ahead = op->next_in;
    const ptrdiff_t out_ahead = op->next_out;

    for (ptrdiff_t group = 0; group < op->elements; group++) {
        const char *source = from + group * op->in.pitch;
        char *target = to + group * op->out.pitch;

        for (ptrdiff_t left = op->lanes; left > 0; left -= rows) {
            char *row[PARTS];

            find_rows(row, source, in_stride, left, rows);
            prefetch_rows(source, in_ahead, rows * in_reals * REAL_BYTES, false);
            if (in_reals < CHUNK_REALS)
                load_reals(in, (const char *const *)row, in_reals);
            else
                load_rows(in, (const char *const *)row, in_reals, by_parts);
            prefetch_rows(target, out_ahead, rows * out_reals * REAL_BYTES, false);
            transform(io);
            if (__builtin_expect(scaled, 0))
                scale_outputs(&io, n);
            find_rows(row, target, out_stride, left, rows);
            prefetch_rows(target, out_ahead, rows * out_reals * REAL_BYTES, true);
            if (out_reals < CHUNK_REALS)
                store_reals(row, out, out_reals);
            else
                store_rows(row, out, out_reals, by_parts);
            prefetch_rows(source, in_ahead, rows * in_reals * REAL_BYTES, true);
            source += rows * in_stride;
            target += rows * out_stride;
        }
    }
}

_Static_assert(!WITH_ROWS || LANES <= 4, "transpose() takes squares of up to 4");

/* A row's bins must fill a chunk, and a long complex row of whole vectors is quicker with a whole line's kernel. The
 * compiler drops the kernels that this rules out. */
#define SUITS_WHOLE_LINE(n) ((n) > LONGEST_ROW_OF_ANY_FACTORS && (n) > 6 * LANES && (n) % LANES == 0)
#define HAS_ROWS_KERNEL(kind, n) \
    (WITH_ROWS &&                \
     ((kind) == BRIM_C2C ? 2 * (n) >= CHUNK_REALS && !SUITS_WHOLE_LINE(n) : (n) / 2 * 2 + 2 >= CHUNK_REALS))

#define ROWS_KERNEL(name, transform, kind, n)                                                                       \
    __attribute__((unused)) static void name(const tile_op *op, const char *from, char *to, const tile_state *tile) \
    {                                                                                                               \
        (void)tile;                                                                                                 \
        if (HAS_ROWS_KERNEL(kind, n))                                                                               \
            each_row(op, from, to, transform, kind, n);                                                             \
    }

#endif
