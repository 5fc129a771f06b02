/* Copies between the layouts of a tile of reals, where each part of a vector belongs to a line of its own. */
#ifndef BRIM_CPU_KERNELS_REAL_COPIES_H
#define BRIM_CPU_KERNELS_REAL_COPIES_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/transpose.h"

/* `count` rows, of `elements` each, and the vectors that hold them. Spare parts repeat the last row. */
typedef struct real_rows {
    char *rows;
    ptrdiff_t row_pitch;
    ptrdiff_t count;
    ptrdiff_t elements;
    char *vectors;
    ptrdiff_t vector_pitch;
} real_rows;

INLINE char *real_at(const real_rows *r, ptrdiff_t row, ptrdiff_t element)
{
    return r->rows + (row < r->count ? row : r->count - 1) * r->row_pitch + element * REAL_BYTES;
}

INLINE void gather_squares(const real_rows *r, ptrdiff_t element)
{
    vector x[CHUNK_REALS];

    UNROLLED
    for (int i = 0; i < CHUNK_REALS; i++) {
        const char *chunk[CHUNKS];

        UNROLLED
        for (int c = 0; c < CHUNKS; c++)
            chunk[c] = real_at(r, c * CHUNK_REALS + i, element);
        x[i] = load_chunks(chunk);
    }
    transpose_reals(x);
    UNROLLED
    for (int i = 0; i < CHUNK_REALS; i++)
        store_vector(r->vectors + (element + i) * r->vector_pitch, x[i]);
}

INLINE void scatter_squares(const real_rows *r, ptrdiff_t element)
{
    vector x[CHUNK_REALS];

    UNROLLED
    for (int i = 0; i < CHUNK_REALS; i++)
        x[i] = load_vector(r->vectors + (element + i) * r->vector_pitch);
    transpose_reals(x);
    UNROLLED
    for (int row = 0; row < PARTS; row++)
        if (row < r->count)
            store_chunk(real_at(r, row, element), x[row % CHUNK_REALS], row / CHUNK_REALS);
}

INLINE void copy_real_rows(real_rows r, ptrdiff_t count, bool gathers, prefetcher *ahead)
{
    r.count = count;
    for (ptrdiff_t e = 0; r.elements < CHUNK_REALS && e < r.elements; e++) {
        real *parts = (real *)(r.vectors + e * r.vector_pitch);

        for (ptrdiff_t row = 0; gathers && row < PARTS; row++)
            parts[row] = *(const real *)real_at(&r, row, e);
        for (ptrdiff_t row = 0; !gathers && row < count; row++)
            *(real *)real_at(&r, row, e) = parts[row];
    }
    for (ptrdiff_t next = 0; r.elements >= CHUNK_REALS && next < r.elements; next += CHUNK_REALS) {
        const ptrdiff_t element = run_start(next, CHUNK_REALS, r.elements);

        keep_prefetching(ahead);
        if (gathers)
            gather_squares(&r, element);
        else
            scatter_squares(&r, element);
    }
}

INLINE void copy_real_tile(const tile_op *op, char *rows, char *runs, bool gathers, const tile_state *tile)
{
    prefetcher ahead = start_prefetching(&op->hint, tile);
    real_rows r = {.row_pitch = gathers ? op->in.pitch : op->out.pitch,
                   .elements = op->elements,
                   .vector_pitch = gathers ? op->out.pitch : op->in.pitch};

    for (ptrdiff_t index = 0; index * PARTS < op->lanes; index++) {
        for (ptrdiff_t layer = 0; layer < op->layers; layer++) {
            r.rows = rows + vector_start(index, op->lanes, PARTS) * r.row_pitch +
                     layer * (gathers ? op->in_stride : op->out_stride);
            r.vectors = runs + index * VECTOR_BYTES + layer * (gathers ? op->out_stride : op->in_stride);
            if (op->lanes >= PARTS)
                copy_real_rows(r, PARTS, gathers, &ahead);
            else
                copy_real_rows(r, op->lanes, gathers, &ahead);
        }
    }
}

static void gather_real_rows(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    copy_real_tile(op, (char *)from, to, true, tile);
}

static void scatter_real_rows(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    copy_real_tile(op, to, (char *)from, false, tile);
}

#endif
