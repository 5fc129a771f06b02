#include "cpu/run/list_writer.h"

#include "cpu/run/tile.h"

area take_spare(list_writer *w)
{
    const area taken = w->spare;

    w->spare = taken == AREA_FIRST ? AREA_SECOND : AREA_FIRST;
    return taken;
}

place spare_tile(list_writer *w)
{
    return (place){take_spare(w), {.pitch = w->run_bytes}};
}

/* Adjacent numbers that do not fill a vector cannot be used where they lie either. */
static bool is_staged(const list_writer *w, side s)
{
    const endpoint *at = &w->pass->endpoint[s];

    return at->staged || w->kind == EDGE_TILE || (at->layout == LAYOUT_RUNS && w->list->lanes < w->pass->vector_lanes);
}

place endpoint_place(list_writer *w, side s)
{
    const pass *p = w->pass;
    const endpoint *at = &p->endpoint[s];
    const int64_t lanes = max64(w->list->lanes, p->vector_lanes);
    const bool by_lanes = is_by_lanes(p, s);
    const int64_t run = by_lanes ? p->stored : lanes;
    span where = {.pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                  .back = at->layout == LAYOUT_PADDED ? 0 : (round_up(run, p->vector_lanes) - run) * w->unit};

    if (!is_staged(w, s))
        return (place){s == FROM ? AREA_FROM : AREA_TO, where};
    where.pitch = unit_at(p, s) * (by_lanes ? numbers_at(p, s) : lanes);
    return (place){take_spare(w), where};
}

tile_op *add_op(list_writer *w, tile_kernel *kernel, place to, int64_t elements)
{
    tile_op *op = &w->list->ops[w->list->count++];

    *op = (tile_op){.run = kernel,
                    .from = w->now.area,
                    .to = to.area,
                    .in = w->now.span,
                    .out = to.span,
                    .elements = elements,
                    .lanes = w->list->lanes,
                    .run_bytes = w->run_bytes,
                    .table = w->table};
    w->now = to;
    return op;
}

static tile_kernel *staging_kernel(const list_writer *w, side s)
{
    const endpoint *at = &w->pass->endpoint[s];

    if (w->kind == EDGE_TILE)
        return s == FROM ? load_edge : store_edge;
    if (at->halfcomplex)
        return convert_halfcomplex;
    return s == TO ? store_tile : at->packs ? load_packed : load_tile;
}

void reach_source(list_writer *w)
{
    if (is_staged(w, FROM))
        add_op(w, staging_kernel(w, FROM), endpoint_place(w, FROM), numbers_at(w->pass, FROM));
    else
        w->now = endpoint_place(w, FROM);
}

void reach_destination(list_writer *w)
{
    if (is_staged(w, TO))
        add_op(w, staging_kernel(w, TO), (place){.area = AREA_TO}, numbers_at(w->pass, TO));
}
