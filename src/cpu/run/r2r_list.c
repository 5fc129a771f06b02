#include "cpu/run/r2r_list.h"

/* Between the layers of a tile of reals. Scratch has each one after the one before. */
static ptrdiff_t layer_stride(const list_writer *w, place at, bool by_lanes)
{
    const pass *p = w->pass;

    if (at.area == AREA_FROM || at.area == AREA_TO)
        return p->layers.stride[at.area == AREA_FROM ? FROM : TO];
    return p->elements.count * (by_lanes ? w->unit : at.span.pitch);
}

/* Layers that continue the rows are taken as longer rows. */
static void add_real_copy(list_writer *w, side rows, place to)
{
    const pass *p = w->pass;
    const ptrdiff_t strides[] = {layer_stride(w, w->now, rows == FROM), layer_stride(w, to, rows == TO)};
    const bool joined = strides[rows] == p->elements.count * w->unit;
    tile_op *op = add_op(w, rows == FROM ? w->kernels->gather_reals : w->kernels->scatter_reals, to,
                         joined ? p->loaded : p->elements.count);

    op->layers = joined ? 1 : p->layers.count;
    op->in_stride = strides[FROM];
    op->out_stride = strides[TO];
}

/* The side of a packing or an unpacking where the reals are. Along the second axis, layers and elements trade places.
 */
static void aim_at_reals(const list_writer *w, int axis, place at, span *elements, ptrdiff_t *layers)
{
    *elements = (span){axis == 0 ? at.span.pitch : layer_stride(w, at, false), at.span.back};
    *layers = axis == 0 ? layer_stride(w, at, false) : at.span.pitch;
}

static void transform_real_axis(list_writer *w, int axis, bool to_endpoint)
{
    const r2r_axis *a = &w->pass->r2r[axis];
    const int64_t layers = w->pass->loaded / a->axis.n;
    const span numbers = {.pitch = 2 * layers * w->run_bytes};
    const place source = w->now;
    tile_op *pack = add_op(w, w->kernels->pack_tile, (place){take_spare(w), numbers}, a->packing[FROM]->groups);

    if (a->stages->count > 0) {
        const area between = a->stages->count > 1 ? take_spare(w) : w->now.area;
        const place transformed = {take_spare(w), numbers};

        stage_ops(a->stages, w->now, between, transformed, numbers.pitch, &w->list->ops[w->list->count]);
        w->list->count += a->stages->count;
        w->now = transformed;
    }

    tile_op *unpack =
        add_op(w, w->kernels->unpack_tile, to_endpoint ? endpoint_place(w, TO) : spare_tile(w), a->packing[TO]->groups);

    pack->table = (const char *)a->packing[FROM];
    unpack->table = (const char *)a->packing[TO];
    pack->layers = unpack->layers = layers;
    aim_at_reals(w, axis, source, &pack->in, &pack->in_stride);
    aim_at_reals(w, axis, w->now, &unpack->out, &unpack->out_stride);
}

void list_r2r_kernels(list_writer *w)
{
    const pass *p = w->pass;
    const bool to_rows = p->endpoint[TO].layout == LAYOUT_ROWS;

    reach_source(w);
    if (p->endpoint[FROM].layout == LAYOUT_ROWS)
        add_real_copy(w, FROM, spare_tile(w));
    else if (p->r2r_count == 0)
        add_op(w, w->kernels->copy, spare_tile(w), p->loaded);
    for (int axis = 0; axis < p->r2r_count; axis++)
        transform_real_axis(w, axis, axis == p->r2r_count - 1 && !to_rows);
    if (to_rows)
        add_real_copy(w, TO, endpoint_place(w, TO));
    else if (p->r2r_count == 0)
        add_op(w, w->kernels->copy, endpoint_place(w, TO), p->stored);
    reach_destination(w);
}
