#include "transpose.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Larger tiles evict their own cache lines at power-of-two strides, and smaller ones cost more calls. */
    TILE_BYTES = 16 << 10,
    /* Every processor has vectors of this size. */
    VECTOR_BYTES = 16,
    /* Of the blocks that trade places in a square. */
    BLOCK_SIDE = 32,
    /* Halves end at multiples of this where they can, which keeps whole squares and cache lines. */
    GRAIN = 8,
};

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(uint32_t)), may_alias));

/* What is left to copy: cells of contiguous bytes, along dimensions whose strides count bytes. The first has the
 * shortest stride in the output, and of the others the second has the shortest in the input. */
typedef struct tile {
    size_t cell_bytes;
    int count;
    dimension dimensions[MOST_DIMENSIONS];
} tile;

static inline void copy_cells(dimension columns, dimension rows, size_t cell_bytes, const char *in, char *out)
{
    for (int64_t row = 0; row < rows.n; row++, in += rows.in_stride, out += rows.out_stride) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < columns.n; i++)
            memcpy(out + i * columns.out_stride, in + i * columns.in_stride, cell_bytes);
    }
}

/* Of 4 by 4 cells of one word, or 2 by 2 cells of two. */
static inline __attribute__((always_inline)) void transpose_square(const char *in, ptrdiff_t in_pitch, char *out,
                                                                   ptrdiff_t out_pitch, int side)
{
    words x[4];

#pragma GCC unroll 4
    for (int i = 0; i < side; i++)
        x[i] = *(const words *)(in + i * in_pitch);
    if (side == 4) {
        const words zipped[] = {{x[0][0], x[1][0], x[0][1], x[1][1]},
                                {x[2][0], x[3][0], x[2][1], x[3][1]},
                                {x[0][2], x[1][2], x[0][3], x[1][3]},
                                {x[2][2], x[3][2], x[2][3], x[3][3]}};

        memcpy(x, zipped, sizeof x);
    }
#pragma GCC unroll 2
    for (int i = 0; i < side; i += 2) {
        *(words *)(out + i * out_pitch) = (words){x[i][0], x[i][1], x[i + 1][0], x[i + 1][1]};
        *(words *)(out + (i + 1) * out_pitch) = (words){x[i][2], x[i][3], x[i + 1][2], x[i + 1][3]};
    }
}

/* In squares whose rows are a vector each. The last ones step back. */
static inline __attribute__((always_inline)) void copy_squares(dimension columns, dimension rows, ptrdiff_t cell_bytes,
                                                               const char *in, char *out)
{
    const int side = (int)(VECTOR_BYTES / cell_bytes);

    if (columns.out_stride != cell_bytes || rows.in_stride != cell_bytes || columns.n < side || rows.n < side) {
        copy_cells(columns, rows, (size_t)cell_bytes, in, out);
        return;
    }
    for (int64_t next = 0; next < rows.n; next += side) {
        const int64_t row = next + side > rows.n ? rows.n - side : next;
        const char *from = in + row * cell_bytes;
        char *to = out + row * rows.out_stride;
        const int64_t last = columns.n - side;

#pragma GCC unroll 2
        for (int64_t i = 0; i < last; i += side)
            transpose_square(from + i * columns.in_stride, columns.in_stride, to + i * cell_bytes, rows.out_stride,
                             side);
        transpose_square(from + last * columns.in_stride, columns.in_stride, to + last * cell_bytes, rows.out_stride,
                         side);
    }
}

static void copy_plane(dimension columns, dimension rows, ptrdiff_t cell_bytes, const char *in, char *out)
{
    if (cell_bytes == sizeof(float))
        copy_squares(columns, rows, sizeof(float), in, out);
    else if (cell_bytes == sizeof(double))
        copy_squares(columns, rows, sizeof(double), in, out);
    else if (cell_bytes == VECTOR_BYTES)
        copy_cells(columns, rows, VECTOR_BYTES, in, out);
    else
        copy_cells(columns, rows, (size_t)cell_bytes, in, out);
}

static void copy_tile(const tile *t, int level, const char *in, char *out)
{
    const dimension *d = t->dimensions;

    if (level == 1)
        copy_plane(d[0], d[1], (ptrdiff_t)t->cell_bytes, in, out);
    for (int64_t i = 0; level > 1 && i < d[level].n; i++)
        copy_tile(t, level - 1, in + i * d[level].in_stride, out + i * d[level].out_stride);
}

/* In the array where that is less. */
static int64_t reach_of(const dimension *d)
{
    return (d->n - 1) * (llabs(d->in_stride) < llabs(d->out_stride) ? llabs(d->in_stride) : llabs(d->out_stride));
}

/* Halves the dimension that reaches furthest until the rest is small, which suits every level of cache. */
static void copy_by_halves(tile *t, const char *in, char *out)
{
    dimension *longest = t->dimensions;
    size_t bytes = t->cell_bytes;

    for (dimension *d = t->dimensions; d < t->dimensions + t->count; d++) {
        bytes *= (size_t)d->n;
        longest = reach_of(d) > reach_of(longest) ? d : longest;
    }

    const int64_t n = longest->n;
    const int64_t half = n < 2 * GRAIN ? n / 2 : (n / 2 + GRAIN / 2) / GRAIN * GRAIN;

    if (bytes <= TILE_BYTES || n == 1) {
        copy_tile(t, t->count - 1, in, out);
        return;
    }
    longest->n = half;
    copy_by_halves(t, in, out);
    longest->n = n - half;
    copy_by_halves(t, in + half * longest->in_stride, out + half * longest->out_stride);
    longest->n = n;
}

/* Whether each plane of the first two dimensions is a square with adjacent rows, and goes to its own place. */
static bool has_squares(const tile *t)
{
    const dimension *d = t->dimensions;
    const ptrdiff_t cell_bytes = (ptrdiff_t)t->cell_bytes;
    bool all = cell_bytes <= VECTOR_BYTES && d[0].n == d[1].n && d[0].out_stride == cell_bytes &&
               d[1].in_stride == cell_bytes && d[0].in_stride == d[1].out_stride;

    for (int i = 2; i < t->count; i++)
        all &= d[i].in_stride == d[i].out_stride;
    return all;
}

/* Exchanges the block at `first`, of that many rows and columns, with its mirror image at `second`. */
static void exchange_blocks(const tile *t, char *first, char *second, int64_t rows, int64_t columns)
{
    const ptrdiff_t cell = (ptrdiff_t)t->cell_bytes;
    const ptrdiff_t pitch = t->dimensions[0].in_stride;
    char kept[BLOCK_SIDE * BLOCK_SIDE * VECTOR_BYTES];

    copy_plane((dimension){columns, pitch, cell, 0}, (dimension){rows, cell, columns * cell, 0}, cell, second, kept);
    if (first != second)
        copy_plane((dimension){rows, pitch, cell, 0}, (dimension){columns, cell, pitch, 0}, cell, first, second);
    for (int64_t row = 0; row < rows; row++)
        memcpy(first + row * pitch, kept + row * columns * cell, (size_t)(columns * cell));
}

static void transpose_in_place(const tile *t, int level, char *array)
{
    const dimension d = t->dimensions[level];
    const ptrdiff_t cell = (ptrdiff_t)t->cell_bytes;

    for (int64_t i = 0; level > 1 && i < d.n; i++)
        transpose_in_place(t, level - 1, array + i * d.in_stride);
    for (int64_t row = 0; level == 1 && row < d.n; row += BLOCK_SIDE)
        for (int64_t column = row; column < d.n; column += BLOCK_SIDE)
            exchange_blocks(t, array + row * d.out_stride + column * cell, array + column * d.out_stride + row * cell,
                            d.n - row < BLOCK_SIDE ? d.n - row : BLOCK_SIDE,
                            d.n - column < BLOCK_SIDE ? d.n - column : BLOCK_SIDE);
}

static void bring_nearest_to(tile *t, int place, bool in_output)
{
    for (dimension *first = t->dimensions + place, *d = first + 1; d < t->dimensions + t->count; d++) {
        const dimension other = *first;

        if (in_output ? llabs(d->out_stride) < llabs(other.out_stride) : llabs(d->in_stride) < llabs(other.in_stride)) {
            *first = *d;
            *d = other;
        }
    }
}

static void begin_tile(tile *t, const problem *p)
{
    const int64_t element_bytes = p->kind == BRIM_C2C ? sizeof(pair) : sizeof(real);

    t->cell_bytes = (size_t)element_bytes;
    t->count = 0;
    for (int i = p->rank; i < p->count; i++) {
        const dimension d = {p->dimensions[i].n, p->dimensions[i].in_stride * element_bytes,
                             p->dimensions[i].out_stride * element_bytes, 0};

        if (d.in_stride == element_bytes && d.out_stride == element_bytes)
            t->cell_bytes *= (size_t)d.n;
        else
            t->dimensions[t->count++] = d;
    }
    for (int place = 0; place < t->count - 1; place++)
        bring_nearest_to(t, place, place != 1);
    while (t->count < 2)
        t->dimensions[t->count++] = (dimension){.n = 1};
}

bool transpose(const problem *p, const real *in, real *out, void *room, size_t room_bytes)
{
    const span from = problem_span(p, false);
    const span to = problem_span(p, true);
    tile t;

    if (from.end == from.first)
        return true;
    begin_tile(&t, p);
    if (in == out && has_squares(&t)) {
        transpose_in_place(&t, t.count - 1, (char *)out);
        return true;
    }
    if ((uintptr_t)(in + from.first) < (uintptr_t)(out + to.end) &&
        (uintptr_t)(out + to.first) < (uintptr_t)(in + from.end)) {
        if (span_bytes(from) > room_bytes)
            return false;
        in = copy_span(room, in, from);
    }
    copy_by_halves(&t, (const char *)in, (char *)out);
    return true;
}
