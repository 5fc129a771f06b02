#include "cpu/run/tile.h"

#include "cpu/plan/channels.h"

/* At a time. It is a multiple of the lanes of any vector. */
enum { PREFETCHED_PIXELS = 16 };

/* The hardware does not follow runs with gaps between them. */
static void prefetch_pixels(const pass *p, const patch *all, ptrdiff_t first)
{
    for (ptrdiff_t pixel = first; pixel < first + PREFETCHED_PIXELS; pixel++) {
        const uintptr_t run = (uintptr_t)all->data + (uintptr_t)(pixel * all->stride);
        const uintptr_t end = run + (uintptr_t)(all->rows * p->unit);

        for (uintptr_t line = run - run % CACHE_LINE_BYTES; line < end; line += CACHE_LINE_BYTES)
            __builtin_prefetch((const char *)line, 0, 2);
    }
}

/* Whole vectors of the patch's pixels, from `first` on. */
static void transpose_vectors(const pass *p, const patch *all, ptrdiff_t first, ptrdiff_t count, const tile_state *tile)
{
    const tile_kernels *k = p->kernels->tile;
    char *pixels = all->data + first * all->stride;
    char *rows = all->staging + first * p->unit;
    const span of_pixels = {.pitch = all->stride};
    const span of_rows = {.pitch = all->staging_pitch};

    if (p->endpoint[TO].buffer == BUFFER_CHANNELS)
        (works_on_reals(p) ? k->gather_reals : k->gather)(
            &(tile_op){.in = of_pixels, .out = of_rows, .elements = all->rows, .lanes = count, .layers = 1}, pixels,
            rows, tile);
    else
        (works_on_reals(p) ? k->scatter_reals : k->scatter)(
            &(tile_op){.in = of_rows, .out = of_pixels, .elements = all->rows, .lanes = count, .layers = 1}, rows,
            pixels, tile);
}

void transpose_channels(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const pass *p = op->pass;
    const side array = p->endpoint[TO].buffer == BUFFER_CHANNELS ? FROM : TO;
    char *const ends[] = {(char *)from, to};
    patch all = {.data = ends[array],
                 .stride = p->lanes.stride[array],
                 .count = op->lanes,
                 .rows = count_in_call((const cursor *)tile, &p->elements),
                 .staging = ends[!array],
                 .staging_pitch = p->elements.stride[!array]};

    if (p->elements.stride[array] < 0) {
        all.data -= (all.rows - 1) * p->unit;
        all.staging += (all.rows - 1) * all.staging_pitch;
        all.staging_pitch = -all.staging_pitch;
    }
    if (can_shuffle(all.rows, all.stride, p->unit) && all.count >= channel_block_vectors(all.rows) * p->vector_lanes) {
        p->kernels->tile->shuffle_channels(&all, works_on_reals(p), array == FROM, p->endpoint[array].far);
        return;
    }

    const ptrdiff_t whole = all.count - all.count % p->vector_lanes;
    const bool prefetches = p->endpoint[array].far && abs64(all.stride) > all.rows * p->unit;
    const ptrdiff_t block = prefetches ? PREFETCHED_PIXELS : whole;

    for (ptrdiff_t first = 0; first < whole; first += block) {
        if (prefetches)
            prefetch_pixels(p, &all, first + block);
        transpose_vectors(p, &all, first, min64(block, whole - first), tile);
    }
    if (all.count % p->vector_lanes)
        transpose_vectors(p, &all, all.count - p->vector_lanes, p->vector_lanes, tile);
}
