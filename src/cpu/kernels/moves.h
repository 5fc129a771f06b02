/* Moves between the layouts of a tile. */
#ifndef BRIM_CPU_KERNELS_MOVES_H
#define BRIM_CPU_KERNELS_MOVES_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/square.h"

#include <string.h>

INLINE void copy_runs(const move m, const char *from, char *to, const char *factors)
{
    const ptrdiff_t last = m.run_bytes - VECTOR_BYTES;

    for (ptrdiff_t e = 0; e < m.elements; e++, from += m.in.pitch, to += m.out.pitch) {
        const factor by = factors ? load_factor(factors + e * COMPLEX_BYTES) : (factor){splat(1), splat(0)};
        const vector end = load_vector(from + last - m.in.back);

        for (ptrdiff_t offset = 0; offset < last; offset += VECTOR_BYTES) {
            const vector x = load_vector(from + offset);

            store_vector(to + offset, factors ? product(x, by) : x);
        }
        store_vector(to + last - m.out.back, factors ? product(end, by) : end);
    }
}

static void copy_tile(const move *m, const char *from, char *to, const frame *f)
{
    if (m->factored)
        copy_runs(*m, from, to, f->slot[SLOT_FACTORS]);
    else
        copy_runs(*m, from, to, NULL);
}

/* Where the row of each lane of vector `index` starts. Where there are too few, the spare lanes repeat the last. */
INLINE void locate_rows(char *row[LANES], const char *rows, ptrdiff_t pitch, ptrdiff_t count, ptrdiff_t index)
{
    char *first = (char *)rows + vector_start(index, count, LANES) * pitch;

    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        row[lane] = first + (lane < count ? lane : count - 1) * pitch;
}

static void gather_rows(const move *m, const char *from, char *to, const frame *f)
{
    const ptrdiff_t pitch = m->out.pitch;
    const ptrdiff_t elements = m->elements;
    prefetcher ahead = start_prefetching(&m->hint, f);

    for (ptrdiff_t index = 0; index * LANES < m->lanes; index++, to += VECTOR_BYTES) {
        char *row[LANES];

        locate_rows(row, from, m->in.pitch, m->lanes, index);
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

static void scatter_rows(const move *m, const char *from, char *to, const frame *f)
{
    const ptrdiff_t pitch = m->in.pitch;
    const ptrdiff_t elements = m->elements;

    (void)f;
    for (ptrdiff_t index = 0; index * LANES < m->lanes; index++, from += VECTOR_BYTES) {
        char *row[LANES];

        /* Backwards, so that a row that spare lanes repeat gets its own numbers last. */
        locate_rows(row, to, m->out.pitch, m->lanes, index);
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

INLINE void turn_squares(const move m, const char *from, char *to, const char *table, const char *factors)
{
    for (ptrdiff_t index = 0; index * LANES < m.lanes; index++) {
        char *run[LANES];

        locate_rows(run, to, m.out.pitch, m.lanes, index);
        for (ptrdiff_t next = 0; next < m.elements; next += LANES) {
            const bool overlaps = next + LANES > m.elements;
            const ptrdiff_t k = overlaps ? m.elements - LANES : next;
            const char *in = from + k * m.in.pitch;
            vector x[LANES];

            UNROLLED
            for (int j = 0; j < LANES; j++) {
                x[j] = product(load_vector(in + j * m.in.pitch), load_factors(table + (k + j) * VECTOR_BYTES));
                if (factors)
                    x[j] = product(x[j], load_factor(factors + (k + j) * COMPLEX_BYTES));
            }
            store_columns(run, next * COMPLEX_BYTES - (overlaps ? m.out.back : 0), x);
        }
        from += VECTOR_BYTES;
        table += m.elements * VECTOR_BYTES;
    }
}

static void turn_tile(const move *m, const char *from, char *to, const frame *f)
{
    if (m->factored)
        turn_squares(*m, from, to, m->table, f->slot[SLOT_FACTORS]);
    else
        turn_squares(*m, from, to, m->table + f->first_lane * m->elements * COMPLEX_BYTES, NULL);
}

#endif
