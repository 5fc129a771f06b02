/* Moves between the layouts of a tile. */
#ifndef BRIM_CPU_KERNELS_MOVES_H
#define BRIM_CPU_KERNELS_MOVES_H

#include "cpu/kernels/prefetch.h"

INLINE void copy_runs(const move *m, const char *from, char *to, const char *factors, bool zipped_in, bool zipped_out)
{
    const span in = m->in;
    const span out = m->out;
    const ptrdiff_t run_bytes = m->run_bytes;

    for (ptrdiff_t e = 0; e < m->elements; e++, from += in.pitch, to += out.pitch) {
        const pair factor = factors ? load_splat(factors + e * COMPLEX_BYTES) : (pair){splat(1), splat(0)};

        for (ptrdiff_t offset = 0; offset < run_bytes; offset += PAIR_BYTES) {
            const pair x = load_pair(from + pair_offset(&in, offset, zipped_in), zipped_in);

            store_pair(to + pair_offset(&out, offset, zipped_out), factors ? product(x, factor) : x, zipped_out);
        }
    }
}

static void copy_tile(const move *m, const char *from, char *to, const frame *f)
{
    if (m->factored && !m->in.zipped && m->out.zipped)
        copy_runs(m, from, to, f->slot[SLOT_FACTORS], false, true);
    else
        copy_runs(m, from, to, m->factored ? f->slot[SLOT_FACTORS] : NULL, m->in.zipped, m->out.zipped);
}

/* Where the row of each lane of pair `index` starts. Where there are too few, the spare lanes repeat the last. */
INLINE void locate_rows(char *row[LANES], const char *rows, ptrdiff_t pitch, ptrdiff_t count, ptrdiff_t index)
{
    char *first = (char *)rows + pair_start(index, count, LANES) * pitch;

    if (count >= LANES) {
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            row[lane] = first + lane_number(lane) * pitch;
    } else {
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            row[lane] = first + (lane_number(lane) < count ? lane_number(lane) : count - 1) * pitch;
    }
}

/* Where scalar `part` of a row lies in a tile: real and imaginary vectors alternate as the row's scalars do. */
INLINE ptrdiff_t part_offset(ptrdiff_t part, ptrdiff_t pitch)
{
    return part / 2 * pitch + part % 2 * VECTOR_BYTES;
}

static void gather_rows(const move *m, const char *from, char *to, const frame *f)
{
    const ptrdiff_t pitch = m->out.pitch;
    const ptrdiff_t elements = m->elements;
    const ptrdiff_t step = CHUNK_LANES / 2;
    prefetcher ahead = start_prefetching(&m->hint, f);

    for (ptrdiff_t index = 0; index * LANES < m->lanes; index++) {
        char *tile = to + index * PAIR_BYTES;
        char *row[LANES];

        locate_rows(row, from, m->in.pitch, m->lanes, index);
        for (ptrdiff_t part = 0; elements < step && part < 2 * elements; part++)
            for (int lane = 0; lane < LANES; lane++)
                ((real *)(tile + part_offset(part, pitch)))[lane] = ((const real *)row[lane])[part];
        for (ptrdiff_t next = 0; elements >= step && next < elements; next += step) {
            const ptrdiff_t e = next + step > elements ? elements - step : next;
            vector column[CHUNK_LANES];

            prefetch_lines(&m->hint, &ahead);
            load_columns(column, (const char *const *)row, e * COMPLEX_BYTES);
            UNROLLED
            for (int j = 0; j < CHUNK_LANES; j++)
                store_vector(tile + e * pitch + part_offset(j, pitch), column[j]);
        }
    }
}

/* Half a vector's count of elements, from `tile` to `offset` in each of `count` rows. */
INLINE void scatter_square(const char *tile, ptrdiff_t pitch, char *const row[LANES], ptrdiff_t offset, ptrdiff_t count)
{
    const char *parts[LANES];

    UNROLLED
    for (int part = 0; part < LANES; part++)
        parts[part] = tile + part_offset(part, pitch);
    UNROLLED
    for (int c = 0; c < CHUNKS; c++) {
        vector column[CHUNK_LANES];

        load_columns(column, parts, (ptrdiff_t)c * CHUNK_BYTES);
        UNROLLED
        for (int j = 0; j < CHUNK_LANES; j++)
            if (lane_number(c * CHUNK_LANES + j) < count)
                store_vector(row[c * CHUNK_LANES + j] + offset, column[j]);
    }
}

INLINE void scatter_pair(const char *tile, ptrdiff_t pitch, char *const row[LANES], ptrdiff_t elements, ptrdiff_t count)
{
    const int step = LANES / 2;

    for (ptrdiff_t part = 0; elements < step && part < 2 * elements; part++)
        for (int lane = 0; lane < LANES; lane++)
            if (lane_number(lane) < count)
                ((real *)row[lane])[part] = ((const real *)(tile + part_offset(part, pitch)))[lane];
    for (ptrdiff_t square = 0; elements >= step && square * step < elements; square++) {
        const ptrdiff_t e = pair_start(square, elements, step);

        scatter_square(tile + e * pitch, pitch, row, e * COMPLEX_BYTES, count);
    }
}

static void scatter_rows(const move *m, const char *from, char *to, const frame *f)
{
    (void)f;
    for (ptrdiff_t index = 0; index * LANES < m->lanes; index++) {
        char *row[LANES];

        locate_rows(row, to, m->out.pitch, m->lanes, index);
        if (m->lanes < LANES)
            scatter_pair(from, m->in.pitch, row, m->elements, m->lanes);
        else
            scatter_pair(from + index * PAIR_BYTES, m->in.pitch, row, m->elements, LANES);
    }
}

/* One pair from each of a vector's count of elements. The table has their twiddles in the order that they are used. */
INLINE void turn_square(const char *in, ptrdiff_t in_pitch, char *out, ptrdiff_t out_pitch, const char *table,
                        const pair *factor, bool zipped)
{
    const char *element[LANES];

    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        element[lane] = in + lane_number(lane) * in_pitch;
    UNROLLED
    for (int c = 0; c < CHUNKS; c++) {
        vector re[CHUNK_LANES];
        vector im[CHUNK_LANES];

        load_columns(re, element, (ptrdiff_t)c * CHUNK_BYTES);
        load_columns(im, element, (ptrdiff_t)c * CHUNK_BYTES + VECTOR_BYTES);
        UNROLLED
        for (int i = 0; i < CHUNK_LANES; i++) {
            const int j = lane_number(c * CHUNK_LANES + i);
            const pair x = product((pair){re[i], im[i]}, load_pair(table + j * PAIR_BYTES, false));

            store_pair(out + j * out_pitch, factor ? product(x, *factor) : x, zipped);
        }
    }
}

INLINE void turn_squares(const move *m, const char *from, char *to, const frame *f, bool factored, bool zipped)
{
    const ptrdiff_t out_pairs = (m->elements + LANES - 1) / LANES;
    const char *table = m->table + (factored ? 0 : f->first_lane * out_pairs * PAIR_BYTES);

    for (ptrdiff_t lane = 0; lane < m->lanes; lane += LANES, from += PAIR_BYTES) {
        char *run = to + (lane + LANES > m->lanes ? m->lanes - LANES : lane) * m->out.pitch;

        for (ptrdiff_t element = 0; element < m->elements; element += LANES, table += LANES * PAIR_BYTES) {
            const ptrdiff_t k = element + LANES > m->elements ? m->elements - LANES : element;
            const pair factor = load_pair(factored ? f->slot[SLOT_FACTORS] + k * COMPLEX_BYTES : table, true);

            turn_square(from + k * m->in.pitch, m->in.pitch, run + (zipped ? k : element) * COMPLEX_BYTES, m->out.pitch,
                        table, factored ? &factor : NULL, zipped);
        }
    }
}

/* Two vectors' count of elements by two pairs, between packed tiles: the smallest turn that has a loop, and one that
 * constant addresses make measurably faster. */
enum { SMALL_TURN = 2 * LANES, SMALL_TURN_PITCH = 2 * PAIR_BYTES };

INLINE bool is_small_turn(const move *m)
{
    return m->lanes == SMALL_TURN && m->elements == SMALL_TURN && m->in.pitch == SMALL_TURN_PITCH &&
           m->out.pitch == SMALL_TURN_PITCH && !m->out.zipped && !m->factored;
}

INLINE void turn_small_tile(const char *from, char *to, const char *table)
{
    for (ptrdiff_t i = 0; i < 2; i++)
        for (ptrdiff_t j = 0; j < 2; j++, table += LANES * PAIR_BYTES)
            turn_square(from + (j * SMALL_TURN + i) * PAIR_BYTES, SMALL_TURN_PITCH,
                        to + (i * SMALL_TURN + j) * PAIR_BYTES, SMALL_TURN_PITCH, table, NULL, false);
}

static void turn_tile(const move *m, const char *from, char *to, const frame *f)
{
    if (is_small_turn(m))
        turn_small_tile(from, to, m->table + f->first_lane * SMALL_TURN_PITCH);
    else if (m->out.zipped && m->factored)
        turn_squares(m, from, to, f, true, true);
    else if (m->out.zipped)
        turn_squares(m, from, to, f, false, true);
    else if (m->factored)
        turn_squares(m, from, to, f, true, false);
    else
        turn_squares(m, from, to, f, false, false);
}

#endif
