/* Moves between the layouts of a tile. */
#ifndef BRIM_CPU_KERNELS_MOVES_H
#define BRIM_CPU_KERNELS_MOVES_H

#include "cpu/kernels/vector.h"

static void copy_tile(const span *source, const span *target, ptrdiff_t elements, ptrdiff_t pairs, const char *factors)
{
    const span from = *source;
    const span to = *target;

    for (ptrdiff_t e = 0; e < elements; e++) {
        for (ptrdiff_t index = 0; index < pairs; index++) {
            char *out = to.data + e * to.pitch + pair_offset(&to, index, to.zipped);
            pair x = load_pair(from.data + e * from.pitch + pair_offset(&from, index, from.zipped), from.zipped);

            if (factors)
                x = product(x, load_splat(factors + e * COMPLEX_BYTES));
            store_pair(out, x, to.zipped);
        }
    }
}

/* The row in each lane of pair `index`. Where there are too few, the spare lanes repeat the last. */
INLINE void locate_rows(char *row[LANES], const rows *r, ptrdiff_t index)
{
    const ptrdiff_t first = pair_start(index, r->count, LANES);

    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        const ptrdiff_t number = first + lane_number(lane);

        row[lane] = r->data + (number < r->count ? number : r->count - 1) * r->pitch;
    }
}

/* Where scalar `part` of a row lies in a tile: real and imaginary vectors alternate as the row's scalars do. */
INLINE ptrdiff_t part_offset(ptrdiff_t part, ptrdiff_t pitch)
{
    return part / 2 * pitch + part % 2 * VECTOR_BYTES;
}

static void gather_rows(const rows *from, const span *to, ptrdiff_t elements)
{
    const ptrdiff_t pitch = to->pitch;
    const ptrdiff_t step = CHUNK_LANES / 2;

    for (ptrdiff_t index = 0; index * LANES < from->count; index++) {
        char *tile = to->data + index * PAIR_BYTES;
        char *row[LANES];
        ptrdiff_t e = 0;

        locate_rows(row, from, index);
        for (; e + step <= elements; e += step) {
            vector column[CHUNK_LANES];

            load_columns(column, (const char *const *)row, e * COMPLEX_BYTES);
            UNROLLED
            for (int j = 0; j < CHUNK_LANES; j++)
                store_vector(tile + e * pitch + part_offset(j, pitch), column[j]);
        }
        for (ptrdiff_t part = 2 * e; part < 2 * elements; part++)
            for (int lane = 0; lane < LANES; lane++)
                ((real *)(tile + part_offset(part, pitch)))[lane] = ((const real *)row[lane])[part];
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

static void scatter_rows(const span *from, const rows *to, ptrdiff_t elements)
{
    for (ptrdiff_t index = 0; index * LANES < to->count; index++) {
        char *row[LANES];

        locate_rows(row, to, index);
        if (to->count < LANES)
            scatter_pair(from->data, from->pitch, row, elements, to->count);
        else
            scatter_pair(from->data + index * PAIR_BYTES, from->pitch, row, elements, LANES);
    }
}

/* One pair from each of a vector's count of elements. */
INLINE void turn_square(const turn *t, const char *in, char *out, const char *table, ptrdiff_t table_pitch,
                        const char *factors, bool zipped)
{
    const ptrdiff_t out_pitch = t->to.pitch;
    const char *element[LANES];

    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        element[lane] = in + lane_number(lane) * t->from.pitch;
    UNROLLED
    for (int c = 0; c < CHUNKS; c++) {
        vector re[CHUNK_LANES];
        vector im[CHUNK_LANES];

        load_columns(re, element, (ptrdiff_t)c * CHUNK_BYTES);
        load_columns(im, element, (ptrdiff_t)c * CHUNK_BYTES + VECTOR_BYTES);
        UNROLLED
        for (int i = 0; i < CHUNK_LANES; i++) {
            const int j = lane_number(c * CHUNK_LANES + i);
            pair x = product((pair){re[i], im[i]}, load_pair(table + j * table_pitch, false));

            if (factors)
                x = product(x, load_pair(factors, true));
            store_pair(out + j * out_pitch, x, zipped);
        }
    }
}

INLINE void turn_squares(const turn *t, bool factored, bool zipped)
{
    const ptrdiff_t out_pairs = (t->elements + LANES - 1) / LANES;

    for (ptrdiff_t in_pair = 0; in_pair * LANES < t->lanes; in_pair++) {
        const ptrdiff_t j = pair_start(in_pair, t->lanes, LANES);

        for (ptrdiff_t out_pair = 0; out_pair < out_pairs; out_pair++) {
            const ptrdiff_t k = pair_start(out_pair, t->elements, LANES);

            turn_square(t, t->from.data + k * t->from.pitch + in_pair * PAIR_BYTES,
                        t->to.data + j * t->to.pitch + (zipped ? k * COMPLEX_BYTES : out_pair * PAIR_BYTES),
                        t->table + (j * out_pairs + out_pair) * PAIR_BYTES, out_pairs * PAIR_BYTES,
                        factored ? t->factors + k * COMPLEX_BYTES : NULL, zipped);
        }
    }
}

static void turn_tile(const turn *t)
{
    if (t->to.zipped)
        turn_squares(t, t->factors != NULL, true);
    else if (t->factors)
        turn_squares(t, true, false);
    else
        turn_squares(t, false, false);
}

#endif
