/* Transposes a few packed rows into registers, and back.
 *
 * A complex row is a lane. A real row is one part of a lane, so that real transforms do twice as many at once. A vector
 * then holds a real, or a part of a bin, of each row. */
#ifndef BRIM_CPU_KERNELS_ROW_MOVES_H
#define BRIM_CPU_KERNELS_ROW_MOVES_H

#include "cpu/kernels/transpose.h"

#include <string.h>

/* Of a row's reals. It starts with a chunk, or with a vector to be stored, and is no shorter than a chunk. */
typedef struct stretch {
    ptrdiff_t first;
    ptrdiff_t end;
} stretch;

/* A real row of floats that fills no chunk moves two at a time. */
typedef double float_pairs __attribute__((vector_size(VECTOR_BYTES)));

enum { FLOAT_PAIRS = VECTOR_BYTES / sizeof(double) };

/* Among the two vectors that zipping gives. */
INLINE int row_of_pair(int zipped, int index)
{
    return index / 2 * 4 + 2 * zipped + index % 2;
}

INLINE double float_pair_at(const char *row, ptrdiff_t first)
{
    double both;

    memcpy(&both, row + first * REAL_BYTES, sizeof both);
    return both;
}

INLINE vector gather_float_pairs(const char *const *row, int zipped, ptrdiff_t first)
{
#define PAIR(index) float_pair_at(row[row_of_pair(zipped, index)], first)
#if VECTOR_BYTES == 16
    return (vector)(float_pairs){PAIR(0), PAIR(1)};
#else
    return (vector)(float_pairs){PAIR(0), PAIR(1), PAIR(2), PAIR(3)};
#endif
#undef PAIR
}

INLINE void load_float_pairs(vector *x, const char *const *row, ptrdiff_t reals)
{
    UNROLLED_LATE
    for (ptrdiff_t next = 0; next < reals; next += 2) {
        const ptrdiff_t first = run_start(next, 2, reals);
        const vector a = gather_float_pairs(row, 0, first);
        const vector b = gather_float_pairs(row, 1, first);

        x[first] = SHUFFLE(a, b, UNZIP_EVEN);
        x[first + 1] = SHUFFLE(a, b, UNZIP_ODD);
    }
}

INLINE void store_float_pairs(char *const *row, const vector *x, ptrdiff_t reals)
{
    UNROLLED_LATE
    for (ptrdiff_t next = 0; next < reals; next += 2) {
        const ptrdiff_t first = run_start(next, 2, reals);
        const float_pairs zipped[] = {(float_pairs)SHUFFLE(x[first], x[first + 1], ZIP_LOW),
                                      (float_pairs)SHUFFLE(x[first], x[first + 1], ZIP_HIGH)};

        UNROLLED_LATE
        for (int i = 0; i < 2 * FLOAT_PAIRS; i++) {
            const double both = zipped[i % 2][i / 2];

            memcpy(row[row_of_pair(i % 2, i / 2)] + first * REAL_BYTES, &both, sizeof both);
        }
    }
}

/* The rows in a chunk, and the vectors that a chunk of each row fills. */
INLINE int square_side(bool by_parts)
{
    return by_parts ? CHUNK_REALS : CHUNK_LANES;
}

INLINE void transpose_chunks(vector *square, bool by_parts)
{
    if (by_parts)
        transpose_reals(square);
    else
        transpose(square, CHUNK_LANES, CHUNK_LANES);
}

INLINE void load_rows(vector *x, const char *const *row, stretch reals, bool by_parts)
{
    UNROLLED_LATE
    for (ptrdiff_t next = reals.first; next < reals.end; next += CHUNK_REALS) {
        const ptrdiff_t first = chunk_start(next, reals.end);
        vector *square = x + (by_parts ? first : first / 2);

        UNROLLED_LATE
        for (int i = 0; i < square_side(by_parts); i++) {
            const char *chunk[CHUNKS];

            UNROLLED_LATE
            for (int c = 0; c < CHUNKS; c++)
                chunk[c] = row[c * square_side(by_parts) + i] + first * REAL_BYTES;
            square[i] = load_chunks(chunk);
        }
        transpose_chunks(square, by_parts);
    }
}

INLINE void chunks_of_rows(vector *square, const vector *x, ptrdiff_t first, bool by_parts)
{
    UNROLLED_LATE
    for (int i = 0; i < square_side(by_parts); i++)
        square[i] = x[(by_parts ? first : first / 2) + i];
    transpose_chunks(square, by_parts);
}

#define FIRST_CHUNKS(i) EVEN_BLOCKS(i, CHUNK_REALS)
#define SECOND_CHUNKS(i) ODD_BLOCKS(i, CHUNK_REALS)

_Static_assert(CHUNKS <= 2, "a whole vector is put together from two squares");

/* In whole vectors as far as they go, and then in chunks. */
INLINE void store_rows(char *const *row, const vector *x, stretch reals, bool by_parts)
{
    const int side = square_side(by_parts);
    ptrdiff_t next = reals.first;
    vector low[CHUNK_REALS], high[CHUNK_REALS];

    UNROLLED_LATE
    for (; CHUNKS == 2 && next + PARTS <= reals.end; next += PARTS) {
        chunks_of_rows(low, x, next, by_parts);
        chunks_of_rows(high, x, next + CHUNK_REALS, by_parts);
        UNROLLED_LATE
        for (int i = 0; i < side; i++) {
            store_vector(row[i] + next * REAL_BYTES, SHUFFLE(low[i], high[i], FIRST_CHUNKS));
            store_vector(row[side + i] + next * REAL_BYTES, SHUFFLE(low[i], high[i], SECOND_CHUNKS));
        }
    }
    UNROLLED_LATE
    for (; next < reals.end; next += CHUNK_REALS) {
        const ptrdiff_t first = chunk_start(next, reals.end);

        chunks_of_rows(low, x, first, by_parts);
        UNROLLED_LATE
        for (int i = 0; i < CHUNKS * side; i++)
            store_chunk(row[i] + first * REAL_BYTES, low[i % side], i / side);
    }
}

/* Where there are too few rows, the spare lanes repeat the last: stepping back would transform rows twice in place. */
INLINE void find_rows(char **row, const char *first, ptrdiff_t stride, ptrdiff_t left, int rows)
{
    UNROLLED_LATE
    for (int i = 0; i < rows; i++)
        row[i] = __builtin_constant_p(stride) ? (char *)first + i * stride : opaque(i ? row[i - 1] + stride : first);
    if (__builtin_expect(left >= rows, 1))
        return;
    UNROLLED_LATE
    for (int i = 1; i < rows; i++)
        row[i] = opaque(i < left ? row[i] : row[i - 1]);
}

#endif
