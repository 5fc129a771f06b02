#include "cpu/run/peeling.h"

#include "cpu/run/list_writer.h"

#include <string.h>

static void run_list(const kernel_list *list, tile_state *tile, char *address)
{
    tile->area[AREA_FROM] = tile->area[AREA_TO] = address;
    run_ops(list->ops, list->ops + list->count, tile);
}

void run_peeled_tile(cursor *at)
{
    const pass *p = at->pass;
    char *usual = at->tile.area[AREA_TO];
    const int64_t index = at->index[p->tile_loop];
    const bool is_last = index == p->loops[p->tile_loop].count - 1;
    const kernel_list *list = p->list[is_last ? SHORTENED_TILE : ORDINARY_TILE];

    if (list)
        run_list(list, &at->tile, usual + peeled_bytes(p, usual));
    if (is_last)
        run_list(p->list[EDGE_TILE], &at->tile, usual - index * p->loops[p->tile_loop].stride[TO]);
}

/* Each piece of the vector comes from the run's first vector or its last, where it has that same place. */
static inline void copy_edge(const pass *p, char *runs, char *edge, ptrdiff_t bytes, bool loads)
{
    const ptrdiff_t head = peeled_bytes(p, runs);
    const ptrdiff_t last = p->lanes.count * p->unit - bytes;
    const ptrdiff_t stride = p->elements.stride[TO];

    for (int64_t left = p->elements.count; left > 0; left--, runs += stride, edge += bytes) {
        for (ptrdiff_t at = 0; at < bytes; at += EDGE_PIECE_BYTES) {
            char *piece = runs + at + (at < head ? 0 : last);

            memcpy(loads ? edge + at : piece, loads ? piece : edge + at, EDGE_PIECE_BYTES);
        }
    }
}

void load_edge(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const pass *p = ((const cursor *)tile)->pass;

    if (op->run_bytes == CACHE_LINE_BYTES)
        copy_edge(p, (char *)from, to, CACHE_LINE_BYTES, true);
    else
        copy_edge(p, (char *)from, to, CACHE_LINE_BYTES / 2, true);
}

void store_edge(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const pass *p = ((const cursor *)tile)->pass;

    if (op->run_bytes == CACHE_LINE_BYTES)
        copy_edge(p, to, (char *)from, CACHE_LINE_BYTES, false);
    else
        copy_edge(p, to, (char *)from, CACHE_LINE_BYTES / 2, false);
}
