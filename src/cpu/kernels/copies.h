/* Copies between the layouts of a tile. */
#ifndef BRIM_CPU_KERNELS_COPIES_H
#define BRIM_CPU_KERNELS_COPIES_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/transpose.h"

#include <string.h>

/* From `upper` bytes into a run on, each element takes the next one's twiddle. */
INLINE void copy_runs(const tile_op op, const char *from, char *to, const char *twiddles, ptrdiff_t upper)
{
    const ptrdiff_t last = op.run_bytes - VECTOR_BYTES;

    for (ptrdiff_t e = 0; e < op.elements; e++, from += op.in.pitch, to += op.out.pitch) {
        multiplier by = twiddles ? load_multiplier(twiddles + e * COMPLEX_BYTES) : (multiplier){splat(1), splat(0)};
        const vector end = load_vector(from + last - op.in.back);

        for (ptrdiff_t offset = 0;; offset += VECTOR_BYTES) {
            if (twiddles && __builtin_expect(offset == upper, 0))
                by = load_multiplier(twiddles + (e + 1) * COMPLEX_BYTES);
            if (offset >= last)
                break;

            const vector x = load_vector(from + offset);

            store_vector(to + offset, twiddles ? product(x, by) : x);
        }
        store_vector(to + last - op.out.back, twiddles ? product(end, by) : end);
    }
}

static void copy_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    if (op->twiddled)
        copy_runs(*op, from, to, tile->multipliers, op->run_bytes - upper_bytes_of(op, tile));
    else
        copy_runs(*op, from, to, NULL, 0);
}

/* Backwards, so that the numbers may lie where the vectors go. */
static void repeat_numbers(const char *from, char *to, ptrdiff_t count)
{
    while (count-- > 0)
        store_vector(to + count * VECTOR_BYTES, load_number(from + count * COMPLEX_BYTES));
}

/* Where the row of each lane of vector `index` starts. Where there are too few, the spare lanes repeat the last. */
INLINE void locate_rows(char *row[LANES], const char *rows, ptrdiff_t pitch, ptrdiff_t count, ptrdiff_t index)
{
    char *first = (char *)rows + vector_start(index, count, LANES) * pitch;

    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        row[lane] = first + (lane < count ? lane : count - 1) * pitch;
}

static void gather_rows(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t pitch = op->out.pitch;
    const ptrdiff_t elements = op->elements;
    prefetcher ahead = start_prefetching(&op->hint, tile);

    for (ptrdiff_t index = 0; index * LANES < op->lanes; index++, to += VECTOR_BYTES) {
        char *row[LANES];

        locate_rows(row, from, op->in.pitch, op->lanes, index);
        for (ptrdiff_t e = 0; elements < CHUNK_LANES && e < elements; e++)
            for (int lane = 0; lane < LANES; lane++)
                memcpy(to + e * pitch + lane * COMPLEX_BYTES, row[lane] + e * COMPLEX_BYTES, COMPLEX_BYTES);
        for (ptrdiff_t next = 0; elements >= CHUNK_LANES && next < elements; next += CHUNK_LANES) {
            const ptrdiff_t e = next + CHUNK_LANES > elements ? elements - CHUNK_LANES : next;
            vector column[CHUNK_LANES];

            keep_prefetching(&ahead);
            load_columns(column, (const char *const *)row, e * COMPLEX_BYTES);
            UNROLLED
            for (int j = 0; j < CHUNK_LANES; j++)
                store_vector(to + (e + j) * pitch, column[j]);
        }
    }
}

static void scatter_rows(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const ptrdiff_t pitch = op->in.pitch;
    const ptrdiff_t elements = op->elements;

    (void)tile;
    for (ptrdiff_t index = 0; index * LANES < op->lanes; index++, from += VECTOR_BYTES) {
        char *row[LANES];

        /* Backwards, so that a row that spare lanes repeat gets its own numbers last. */
        locate_rows(row, to, op->out.pitch, op->lanes, index);
        for (ptrdiff_t e = 0; elements < LANES && e < elements; e++)
            for (int lane = LANES - 1; lane >= 0; lane--)
                memcpy(row[lane] + e * COMPLEX_BYTES, from + e * pitch + lane * COMPLEX_BYTES, COMPLEX_BYTES);
        for (ptrdiff_t next = 0; elements >= LANES && next < elements; next += LANES) {
            const ptrdiff_t e = next + LANES > elements ? elements - LANES : next;
            vector x[LANES];

            UNROLLED
            for (int j = 0; j < LANES; j++)
                x[j] = load_vector(from + (e + j) * pitch);
            store_columns(row, e * COMPLEX_BYTES, x);
        }
    }
}

INLINE void transpose_squares(const tile_op op, const char *from, char *to, const char *table, const char *twiddles)
{
    for (ptrdiff_t index = 0; index * LANES < op.lanes; index++) {
        char *run[LANES];

        locate_rows(run, to, op.out.pitch, op.lanes, index);
        for (ptrdiff_t next = 0; next < op.elements; next += LANES) {
            const bool overlaps = next + LANES > op.elements;
            const ptrdiff_t k = overlaps ? op.elements - LANES : next;
            const char *in = from + k * op.in.pitch;
            vector x[LANES];

            UNROLLED
            for (int j = 0; j < LANES; j++) {
                x[j] = product(load_vector(in + j * op.in.pitch), load_multipliers(table + (k + j) * VECTOR_BYTES));
                if (twiddles)
                    x[j] = product(x[j], load_multiplier(twiddles + (k + j) * COMPLEX_BYTES));
            }
            store_columns(run, next * COMPLEX_BYTES - (overlaps ? op.out.back : 0), x);
        }
        from += VECTOR_BYTES;
        table += op.elements * VECTOR_BYTES;
    }
}

static void transpose_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    if (op->twiddled)
        transpose_squares(*op, from, to, op->table, tile->multipliers);
    else
        transpose_squares(*op, from, to, op->table + tile->first_lane * op->elements * COMPLEX_BYTES, NULL);
}

#endif
