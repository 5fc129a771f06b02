/* Cache-oblivious: the box is halved until a part is a tile that stays in the cache, however it is transposed. */
#include "host_copy.h"

#include <stdlib.h>
#include <string.h>

/* Larger tiles need less bookkeeping, and smaller ones suffer less from strides that map to few cache sets. */
enum { TILE_BYTES = 4096 };

typedef struct loop {
    int64_t count, to, from; /* the steps are in bytes */
} loop;

typedef struct nest {
    int64_t run_bytes; /* contiguous on both sides */
    int depth;
    loop loops[DIMENSIONS]; /* innermost first */
} nest;

static inline void copy_runs(char *to, const char *from, loop l, size_t bytes)
{
    for (int64_t i = 0; i < l.count; i++)
        memcpy(to + i * l.to, from + i * l.from, bytes);
}

static void copy_tile(char *to, const char *from, const nest *n, int level)
{
    const loop l = n->loops[level];

    if (level > 0)
        for (int64_t i = 0; i < l.count; i++)
            copy_tile(to + i * l.to, from + i * l.from, n, level - 1);
    else if (n->run_bytes == 4) /* a constant size makes a move of the call */
        copy_runs(to, from, l, 4);
    else if (n->run_bytes == 8)
        copy_runs(to, from, l, 8);
    else if (n->run_bytes == 16)
        copy_runs(to, from, l, 16);
    else
        copy_runs(to, from, l, (size_t)n->run_bytes);
}

/* How far a loop spreads on the side where it is the more compact. Halving the widest keeps lines whole on both. */
static int64_t spread(loop l)
{
    return l.count > 1 ? l.count * larger(1, smaller(llabs(l.to), llabs(l.from))) : 0;
}

static void copy_halves(char *to, const char *from, nest *n, int64_t bytes)
{
    loop *widest = n->loops;

    for (int i = 1; i < n->depth; i++)
        if (spread(n->loops[i]) > spread(*widest))
            widest = &n->loops[i];

    const loop whole = *widest;

    if (bytes <= TILE_BYTES || whole.count == 1) {
        copy_tile(to, from, n, n->depth - 1);
        return;
    }
    for (int64_t first = 0; first < whole.count; first += widest->count) {
        widest->count = first ? whole.count - first : whole.count / 2;
        copy_halves(to + first * whole.to, from + first * whole.from, n, bytes / whole.count * widest->count);
    }
    *widest = whole;
}

static int by_step_in_target(const void *a, const void *b)
{
    const int64_t left = llabs(((const loop *)a)->to), right = llabs(((const loop *)b)->to);

    return (left > right) - (left < right);
}

void host_copy(char *to, const view *to_view, const char *from, const view *from_view, const box *b)
{
    const int64_t bytes = to_view->element_bytes;
    loop sorted[DIMENSIONS];
    size_t count = 0;
    nest n = {.run_bytes = bytes, .loops = {{.count = 1}}};

    for (int d = 0; d < DIMENSIONS; d++)
        if (b->count[d] > 1)
            sorted[count++] = (loop){b->count[d], to_view->stride[d] * bytes, from_view->stride[d] * bytes};
    qsort(sorted, count, sizeof *sorted, by_step_in_target);
    for (size_t i = 0; i < count; i++) {
        if (sorted[i].to == n.run_bytes && sorted[i].from == n.run_bytes)
            n.run_bytes *= sorted[i].count;
        else
            n.loops[n.depth++] = sorted[i];
    }
    n.depth += n.depth == 0;
    copy_halves(to, from, &n, box_volume(b) * bytes);
}
