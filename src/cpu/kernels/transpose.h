/* Transposes squares of complex numbers, or of reals, that have a vector for each row. */
#ifndef BRIM_CPU_KERNELS_TRANSPOSE_H
#define BRIM_CPU_KERNELS_TRANSPOSE_H

#include "cpu/kernels/vector.h"

#define CHUNKS (VECTOR_BYTES / CHUNK_BYTES)
#define CHUNK_LANES (LANES / CHUNKS)
#define HAS_WIDEST_VECTORS (VECTOR_BYTES == CACHE_LINE_BYTES)

/* Of blocks of that many parts, the even ones or the odd ones of two vectors alternately. */
#define EVEN_BLOCKS(i, parts) ((i) & (parts) ? (i) - (parts) + PARTS : (i))
#define ODD_BLOCKS(i, parts) ((EVEN_BLOCKS(i, parts) + (parts)) % (2 * PARTS))
#define EVEN_LANES(i) EVEN_BLOCKS(i, 2)
#define ODD_LANES(i) ODD_BLOCKS(i, 2)
#define EVEN_PAIRS(i) EVEN_BLOCKS(i, 4)
#define ODD_PAIRS(i) ODD_BLOCKS(i, 4)

/* Among `count` vectors, transposes each square of `side` lanes, up to 4. */
INLINE void transpose(vector *x, int count, int side)
{
    UNROLLED
    for (int distance = 1; distance <= 2; distance++) {
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            if (distance >= side || i & distance || i >= count)
                continue;

            const vector a = x[i];
            const vector b = x[i + distance];

            x[i] = distance == 1 ? SHUFFLE(a, b, EVEN_LANES) : SHUFFLE(a, b, EVEN_PAIRS);
            x[i + distance] = distance == 1 ? SHUFFLE(a, b, ODD_LANES) : SHUFFLE(a, b, ODD_PAIRS);
        }
    }
}

/* Of the quarters of two vectors, the even ones or the odd ones. */
#define EVEN_QUARTERS(i) ((i) + (i) / ((PARTS + 3) / 4) * (PARTS / 4))
#define ODD_QUARTERS(i) (EVEN_QUARTERS(i) + PARTS / 4)

/* The widest vectors move whole quarters, which takes no register for the pattern and spoils no operand. */
INLINE void transpose_square(vector x[LANES])
{
    const int quarter_lanes = HAS_WIDEST_VECTORS ? LANES / 4 : 0;

    transpose(x, LANES, quarter_lanes ? quarter_lanes : LANES);
    UNROLLED
    for (int distance = quarter_lanes; quarter_lanes && distance < LANES; distance *= 2) {
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            if (i & distance)
                continue;

            const vector a = x[i];
            const vector b = x[i + distance];

            x[i] = SHUFFLE(a, b, EVEN_QUARTERS);
            x[i + distance] = SHUFFLE(a, b, ODD_QUARTERS);
        }
    }
}

enum { CHUNK_REALS = 2 * CHUNK_LANES };

/* The cheapest shuffles stay within 16 bytes. There they interleave the halves of two vectors, or undo that. */
#define NEAR_PARTS (16 / REAL_BYTES)
#define NEAR_START(i) ((i) / NEAR_PARTS * NEAR_PARTS)
#define ZIP_LOW(i) (NEAR_START(i) + (i) % NEAR_PARTS / 2 + (i) % 2 * PARTS)
#define ZIP_HIGH(i) (ZIP_LOW(i) + NEAR_PARTS / 2)
#define UNZIP_EVEN(i) (NEAR_START(i) + 2 * (i) % NEAR_PARTS + 2 * ((i) % NEAR_PARTS) / NEAR_PARTS * PARTS)
#define UNZIP_ODD(i) (UNZIP_EVEN(i) + 1)
#define EVEN_NEAR_BLOCKS(i) (EVEN_BLOCKS(i, NEAR_PARTS) % (2 * PARTS))
#define ODD_NEAR_BLOCKS(i) ODD_BLOCKS(i, NEAR_PARTS)

/* Transposes the square of reals in each chunk. */
INLINE void transpose_reals(vector x[CHUNK_REALS])
{
    UNROLLED
    for (int distance = CHUNK_REALS / 2; distance > 0; distance /= 2) {
        UNROLLED
        for (int i = 0; i < CHUNK_REALS; i++) {
            if (i & distance)
                continue;

            const vector a = x[i];
            const vector b = x[i + distance];

            x[i] = distance < NEAR_PARTS ? SHUFFLE(a, b, ZIP_LOW) : SHUFFLE(a, b, EVEN_NEAR_BLOCKS);
            x[i + distance] = distance < NEAR_PARTS ? SHUFFLE(a, b, ZIP_HIGH) : SHUFFLE(a, b, ODD_NEAR_BLOCKS);
        }
    }
}

INLINE ptrdiff_t chunk_start(ptrdiff_t next, ptrdiff_t reals)
{
    return run_start(next, CHUNK_REALS, reals);
}

INLINE void store_chunk(char *to, vector x, int index)
{
    typedef real chunk __attribute__((vector_size(CHUNK_BYTES), aligned(REAL_BYTES), may_alias));
    const union {
        vector whole;
        chunk chunks[CHUNKS];
    } parts = {x};

    *(chunk *)to = parts.chunks[index];
}

/* Lane i of column[j] is number j at row[i] + offset. The loads do the part of a transposition that crosses chunks. */
INLINE void load_columns(vector column[CHUNK_LANES], const char *const row[LANES], ptrdiff_t offset)
{
    UNROLLED
    for (int i = 0; i < CHUNK_LANES; i++) {
        const char *chunk[CHUNKS];

        UNROLLED
        for (int c = 0; c < CHUNKS; c++)
            chunk[c] = row[c * CHUNK_LANES + i] + offset;
        column[i] = load_chunks(chunk);
    }
    transpose(column, CHUNK_LANES, CHUNK_LANES);
}

/* The widest vectors can leave the part of a transposition that crosses chunks to the stores, which spares a shuffle
 * and takes a store. This transposes them as far as the other part. */
INLINE void transpose_for_stores(vector column[LANES], bool in_chunks)
{
    if (in_chunks)
        transpose(column, LANES, CHUNK_LANES);
    else
        transpose_square(column);
}

INLINE void store_row(char *row, const vector column[LANES], int i, bool in_chunks)
{
    if (!in_chunks)
        store_vector(row, column[i]);
    UNROLLED
    for (int j = 0; in_chunks && j < LANES; j += CHUNK_LANES)
        store_chunk(row + j * COMPLEX_BYTES, column[j + i % CHUNK_LANES], i / CHUNK_LANES);
}

/* Number j at row[i] + offset becomes lane i of column[j], from the last row to the first. */
INLINE void store_columns(char *const row[LANES], ptrdiff_t offset, vector column[LANES])
{
    transpose_for_stores(column, HAS_WIDEST_VECTORS);
    UNROLLED
    for (int i = LANES - 1; i >= 0; i--)
        store_row(row[i] + offset, column, i, HAS_WIDEST_VECTORS);
}

/* The same for rows that lie a pitch apart. Each address comes from the one before, or they would all be kept. */
INLINE void store_square(char *row, ptrdiff_t pitch, ptrdiff_t offset, vector column[LANES], bool in_chunks)
{
    transpose_for_stores(column, in_chunks);
    UNROLLED
    for (int i = 0; i < LANES; i++, row = opaque(row + pitch))
        store_row(row + offset, column, i, in_chunks);
}

#endif
