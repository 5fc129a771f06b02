/* Finds where a staged tile lies in the problem, and takes it through the steps a patch at a time. */
#include "cpu/run/steps.h"

/* Field by field, because a small tile would spend longer clearing and copying a region than converting it. */
static inline void locate_region(const staged_tile *t, int64_t row, int64_t column, region *r)
{
    r->tile = t;
    r->inner = t->inner;
    r->outer = t->outer;
    r->patch.stride = t->whole.stride;
    r->patch.pitch = t->whole.pitch;
    r->patch.data = t->whole.data + row * t->whole.pitch + column * t->whole.stride;
    r->patch.imaginary = t->whole.imaginary;
    r->patch.staging = t->whole.staging + row * t->whole.staging_pitch + column * t->unit;
    r->patch.staging_pitch = t->whole.staging_pitch;
    r->second = t->indexed && t->indexed->factors.paired_axis != NO_AXIS;
    for (int d = 0; t->endpoint->needs_index && d < t->steps->dimension_count; d++)
        r->index[d] = t->index[d] + row * step_on(t->outer, d) + column * step_on(t->inner, d);
}

/* A corner, then what lies beside it, then the rows below both. */
static void convert_rows(const staged_tile *t, int64_t row, int64_t end_row, int64_t column, int64_t end_column)
{
    for (region r; row < end_row; row += r.patch.rows) {
        locate_region(t, row, column, &r);
        r.patch.count = end_column - column;
        r.patch.rows = end_row - row;
        if (t->side == FROM)
            load_corner(&r);
        else
            store_corner(&r);
        if (column + r.patch.count < end_column)
            convert_rows(t, row, row + r.patch.rows, column + r.patch.count, end_column);
    }
}

static inline direction direction_of(const staged_tile *t, const loop *l)
{
    return (direction){l->axis, t->indexed ? index_step(&t->indexed->factors, l, t->side) : l->index_stride[t->side]};
}

static inline void move_index(staged_tile *t, const loop *l, int64_t places)
{
    if (l->axis != NO_AXIS)
        t->index[l->axis] += direction_of(t, l).step * places;
}

/* All but the staging. */
static inline void locate_tile(const cursor *at, side s, const loop *inner, const loop *outer, staged_tile *t)
{
    const pass *p = at->pass;

    t->at = at;
    t->side = s;
    t->endpoint = &p->endpoint[s];
    t->steps = &at->plan->steps;
    t->indexed = t->endpoint->steps && t->steps->indexed[s].maps ? &t->steps->indexed[s] : NULL;
    t->kernels = p->kernels->tile;
    t->inner = direction_of(t, inner);
    t->outer = direction_of(t, outer);
    t->whole.data = at->tile.area[s == FROM ? AREA_FROM : AREA_TO];
    t->whole.stride = inner->stride[s];
    t->whole.pitch = outer->stride[s];
    t->whole.imaginary = at->imaginary[t->endpoint->buffer];
    if (!t->endpoint->needs_index)
        return;
    for (volatile int64_t *index = t->index; index < t->index + t->steps->dimension_count; index++)
        *index = 0; /* one at a time: a call of memset(), and reading what it wrote, would take longer */
    for (int i = 0; i < p->loop_count; i++)
        move_index(t, &p->loops[i], at->index[i]);
}

static inline bool is_indexed_along(const staged_tile *t, const loop *l)
{
    if (!t->endpoint->needs_index || l->axis == NO_AXIS)
        return false;
    return t->endpoint->symmetry != SYMMETRY_NONE || !t->indexed || t->indexed->dimensions >> l->axis & 1;
}

/* Whether `outer` goes on where `count` numbers of `inner` end, in every respect. */
static inline bool continues(const staged_tile *t, const loop *outer, const loop *inner, int64_t count)
{
    const side s = t->side;

    if (outer->stride[s] != count * inner->stride[s])
        return false;
    return (outer->axis == inner->axis && outer->index_stride[s] == count * inner->index_stride[s]) ||
           (!is_indexed_along(t, outer) && !is_indexed_along(t, inner));
}

void convert_tile(const tile_op *op, const cursor *at, side s)
{
    const pass *p = at->pass;
    const bool by_lanes = p->endpoint[s].layout == LAYOUT_ROWS;
    const loop *inner = staged_columns(p, s);
    const loop *outer = staged_rows(p, s);
    const ptrdiff_t pitch = s == FROM ? op->out.pitch : op->in.pitch;
    staged_tile t;

    locate_tile(at, s, inner, outer, &t);
    t.unit = unit_at(p, s);
    t.real = ends_in_reals(p, s);
    t.whole.staging = at->tile.area[s == FROM ? op->to : op->from];
    t.whole.staging_pitch = pitch;
    t.bin_bytes = by_lanes || p->kind == PASS_COPY ? t.unit : pitch;

    const bool by_layers = p->layers.count > 1 && !continues(&t, &p->layers, &p->elements, p->elements.count);
    const int64_t elements = by_layers ? p->elements.count : op->elements;
    const int64_t count = by_lanes ? elements : op->lanes;
    const int64_t rows = by_lanes ? op->lanes : elements;
    const bool is_one_row = pitch == count * t.unit && continues(&t, outer, inner, count);

    for (int64_t layer = 1;; layer++) {
        convert_rows(&t, 0, is_one_row ? 1 : rows, 0, is_one_row ? count * rows : count);
        if (!by_layers || layer == p->layers.count)
            return;
        t.whole.staging += elements * t.bin_bytes;
        t.whole.data += p->layers.stride[s];
        if (t.endpoint->needs_index)
            move_index(&t, &p->layers, 1);
    }
}

void convert_reals(const cursor *at, side s, int64_t first, int64_t count, char *staging)
{
    const pass *p = at->pass;
    const ptrdiff_t stride = p->endpoint[s].bin_stride;
    const loop line = {.stride = {stride, stride}, p->elements.axis, .index_stride = {1, 1}};
    staged_tile t;

    locate_tile(at, s, &line, &p->layers, &t);
    t.unit = p->kernels->real_bytes;
    t.real = true;
    t.whole.staging = staging - first * t.unit;
    t.whole.staging_pitch = 0;
    t.index[line.axis] = 0;
    convert_rows(&t, 0, 1, first, first + count);
}
