/* Pairs of vectors: their arithmetic, and how they move to and from memory. */
#ifndef BRIM_CPU_KERNELS_VECTOR_H
#define BRIM_CPU_KERNELS_VECTOR_H

#include ISA_HEADER
#include "cpu/kernels.h"

#define LANES (VECTOR_BYTES / REAL_BYTES)
#define CHUNK_LANES (CHUNK_BYTES / REAL_BYTES)
#define CHUNKS (VECTOR_BYTES / CHUNK_BYTES)
#define COMPLEX_BYTES ((ptrdiff_t)2 * REAL_BYTES)
#define PAIR_BYTES ((ptrdiff_t)2 * VECTOR_BYTES)

#if LANES == 2
#define EACH_LANE(f) f(0), f(1)
#elif LANES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f) \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#endif

typedef BY_PRECISION(int32_t, int64_t) integer_vector __attribute__((vector_size(VECTOR_BYTES)));

/* Lane i of the result is lane `source(i)` of a followed by b. */
#ifdef __clang__
#define SHUFFLE(a, b, source) __builtin_shufflevector(a, b, EACH_LANE(source))
#else
#define SHUFFLE(a, b, source) __builtin_shuffle(a, b, (integer_vector){EACH_LANE(source)})
#endif

#define CHUNK_START(i) ((i) / CHUNK_LANES * CHUNK_LANES)
#define EVENS(i) (2 * ((i) % CHUNK_LANES) / CHUNK_LANES * LANES + CHUNK_START(i) + 2 * (i) % CHUNK_LANES)
#define ODDS(i) (EVENS(i) + 1)
#define LOW_HALVES(i) ((i) % 2 * LANES + CHUNK_START(i) + (i) % CHUNK_LANES / 2)
#define HIGH_HALVES(i) (LOW_HALVES(i) + CHUNK_LANES / 2)
#define BACKWARDS(i) (LANES - 1 - (i))

typedef struct pair {
    vector re;
    vector im;
} pair;

INLINE vector splat(real x)
{
    return x - (vector){0}; /* unlike a sum, this keeps -0, so it folds away */
}

INLINE vector load_vector(const char *from)
{
    return *(const unaligned_vector *)from;
}

INLINE void store_vector(char *to, vector x)
{
    *(unaligned_vector *)to = x;
}

INLINE pair load_pair(const char *from, bool zipped)
{
    const vector a = load_vector(from);
    const vector b = load_vector(from + VECTOR_BYTES);

    return zipped ? (pair){SHUFFLE(a, b, EVENS), SHUFFLE(a, b, ODDS)} : (pair){a, b};
}

INLINE void store_pair(char *to, pair x, bool zipped)
{
    store_vector(to, zipped ? SHUFFLE(x.re, x.im, LOW_HALVES) : x.re);
    store_vector(to + VECTOR_BYTES, zipped ? SHUFFLE(x.re, x.im, HIGH_HALVES) : x.im);
}

/* The same complex number in every lane. */
INLINE pair load_splat(const char *from)
{
    return (pair){splat(((const real *)from)[0]), splat(((const real *)from)[1])};
}

/* Where the pair that would start at `offset` in a run of `s` really does. */
INLINE ptrdiff_t pair_offset(const span *s, ptrdiff_t offset, bool zipped)
{
    return zipped && offset > s->last ? s->last : offset;
}

INLINE pair sum(pair a, pair b)
{
    return (pair){a.re + b.re, a.im + b.im};
}

INLINE pair difference(pair a, pair b)
{
    return (pair){a.re - b.re, a.im - b.im};
}

INLINE pair product(pair a, pair b)
{
    return (pair){multiply_add(-a.im, b.im, a.re * b.re), multiply_add(a.re, b.im, a.im * b.re)};
}

/* Unzipped lanes lie in an order that is its own mirror image, so this reverses the numbers as well. */
INLINE pair reversed(pair x)
{
    return (pair){SHUFFLE(x.re, x.re, BACKWARDS), SHUFFLE(x.im, x.im, BACKWARDS)};
}

/* Lane i of column[j] is scalar j at row[i] + offset. The loads do the part of a transposition that crosses chunks. */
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
    UNROLLED
    for (int round = 1; round < CHUNK_LANES; round *= 2) {
        vector before[CHUNK_LANES];

        UNROLLED
        for (int i = 0; i < CHUNK_LANES; i++)
            before[i] = column[i];
        UNROLLED
        for (int i = 0; i < CHUNK_LANES; i += 2) {
            column[i] = SHUFFLE(before[i / 2], before[(i + CHUNK_LANES) / 2], LOW_HALVES);
            column[i + 1] = SHUFFLE(before[i / 2], before[(i + CHUNK_LANES) / 2], HIGH_HALVES);
        }
    }
}

INLINE int lane_number(int lane)
{
    return number_in_lane(lane, LANES, CHUNK_LANES);
}

#endif
