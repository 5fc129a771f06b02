#include "transpose.h"

#include <stdlib.h>
#include <string.h>

/* Larger tiles evict their own cache lines at power-of-two strides, and smaller ones cost more calls. */
enum { TILE_BYTES = 4096 };

/* What is left to copy: cells of contiguous bytes, along dimensions whose strides count bytes. */
typedef struct tile {
    size_t cell_bytes;
    int count;
    dimension dimensions[MOST_DIMENSIONS];
} tile;

static inline void copy_line(dimension d, size_t cell_bytes, const char *in, char *out)
{
    for (int64_t i = 0; i < d.n; i++)
        memcpy(out + i * d.out_stride, in + i * d.in_stride, cell_bytes);
}

static void copy_tile(const tile *t, int level, const char *in, char *out)
{
    const dimension d = t->dimensions[level];

    if (level > 0)
        for (int64_t i = 0; i < d.n; i++)
            copy_tile(t, level - 1, in + i * d.in_stride, out + i * d.out_stride);
    else if (t->cell_bytes == sizeof(real))
        copy_line(d, sizeof(real), in, out);
    else if (t->cell_bytes == sizeof(pair))
        copy_line(d, sizeof(pair), in, out);
    else
        copy_line(d, t->cell_bytes, in, out);
}

/* Halves the longest dimension until the rest is small, which suits every level of cache. */
static void copy_by_halves(tile *t, const char *in, char *out)
{
    dimension *longest = t->dimensions;
    size_t bytes = t->cell_bytes;

    for (dimension *d = t->dimensions; d < t->dimensions + t->count; d++) {
        bytes *= (size_t)d->n;
        longest = d->n > longest->n ? d : longest;
    }

    const int64_t n = longest->n;

    if (bytes <= TILE_BYTES || n == 1) {
        copy_tile(t, t->count - 1, in, out);
        return;
    }
    longest->n = n / 2;
    copy_by_halves(t, in, out);
    longest->n = n - n / 2;
    copy_by_halves(t, in + n / 2 * longest->in_stride, out + n / 2 * longest->out_stride);
    longest->n = n;
}

/* Dimension 0, the innermost loop, gets the shortest output stride. */
static void begin_tile(tile *t, const problem *p)
{
    const int64_t element_bytes = p->kind == BRIM_C2C ? sizeof(pair) : sizeof(real);

    t->cell_bytes = (size_t)element_bytes;
    t->count = 0;
    for (int i = p->rank; i < p->count; i++) {
        const dimension d = {p->dimensions[i].n, p->dimensions[i].in_stride * element_bytes,
                             p->dimensions[i].out_stride * element_bytes, 0};

        if (d.in_stride == element_bytes && d.out_stride == element_bytes) {
            t->cell_bytes *= (size_t)d.n;
            continue;
        }

        int at = t->count++;

        for (; at > 0 && llabs(t->dimensions[at - 1].out_stride) > llabs(d.out_stride); at--)
            t->dimensions[at] = t->dimensions[at - 1];
        t->dimensions[at] = d;
    }
    if (t->count == 0)
        t->dimensions[t->count++] = (dimension){.n = 1};
}

bool transpose(const problem *p, const real *in, real *out, void *room, size_t room_bytes)
{
    const span from = problem_span(p, false);
    const span to = problem_span(p, true);
    tile t;

    if (from.end == from.first)
        return true;
    if ((uintptr_t)(in + from.first) < (uintptr_t)(out + to.end) &&
        (uintptr_t)(out + to.first) < (uintptr_t)(in + from.end)) {
        if (span_bytes(from) > room_bytes)
            return false;
        in = copy_span(room, in, from);
    }
    begin_tile(&t, p);
    copy_by_halves(&t, (const char *)in, (char *)out);
    return true;
}
