#include "cpu/run/kernel_list.h"

#include "cpu/run/tile.h"

/* Follows a tile through its pass. Each kernel that cannot work in place takes it to the other area of scratch. */
typedef struct list_writer {
    const pass *pass;
    const tile_kernels *kernels;
    const char *table;
    kernel_list *list;
    ptrdiff_t unit;
    ptrdiff_t run_bytes;
    area spare;
    place now;
    bool in_scratch; /* in adjacent, padded runs */
} list_writer;

static area take_spare(list_writer *w)
{
    const area taken = w->spare;

    w->spare = taken == AREA_FIRST ? AREA_SECOND : AREA_FIRST;
    return taken;
}

static place spare_tile(list_writer *w)
{
    return (place){take_spare(w), {.pitch = w->run_bytes}};
}

/* Adjacent numbers that do not fill a vector cannot be used where they lie either. */
static bool is_staged(const list_writer *w, side s)
{
    const endpoint *at = &w->pass->endpoint[s];

    return at->staged || (at->layout == LAYOUT_RUNS && w->list->lanes < w->pass->vector_lanes);
}

/* Whether each lane's elements are adjacent there, rather than each element's lanes. */
static bool is_by_lanes(const pass *p, side s)
{
    return p->endpoint[s].layout == LAYOUT_ROWS || (s == TO && p->transposed);
}

/* Where kernels find an endpoint's numbers, or their staging. */
static place endpoint_place(list_writer *w, side s)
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
    where.pitch = w->unit * (!by_lanes ? lanes : s == FROM ? p->loaded : p->stored);
    return (place){take_spare(w), where};
}

static tile_op *add_op(list_writer *w, tile_kernel *kernel, place to, int64_t elements)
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

static void bring_to_scratch(list_writer *w)
{
    const bool from_rows = w->pass->endpoint[FROM].layout == LAYOUT_ROWS;

    if (!w->in_scratch)
        add_op(w, from_rows ? w->kernels->gather : w->kernels->copy, spare_tile(w), w->pass->loaded);
    w->in_scratch = true;
}

static void add_real_processing(list_writer *w, tile_kernel *kernel, place to, int64_t half)
{
    tile_op *op = add_op(w, kernel, to, 1);

    op->half = half;
    op->from_real = w->pass->real_processing == REAL_POSTPROCESS;
    op->weight = op->from_real ? w->pass->scale / 2 : w->pass->scale;
}

static void load(list_writer *w)
{
    const pass *p = w->pass;

    if (is_staged(w, FROM))
        add_op(w, p->endpoint[FROM].halfcomplex ? convert_halfcomplex : load_tile, endpoint_place(w, FROM), p->loaded);
    else
        w->now = endpoint_place(w, FROM);
    if (p->endpoint[FROM].layout == LAYOUT_ROWS || p->real_processing == REAL_PREPROCESS || p->radices.count == 0 ||
        p->radices.copies_in)
        bring_to_scratch(w);
    if (p->real_processing == REAL_PREPROCESS)
        add_real_processing(w, w->kernels->process_real_tile, w->now, p->elements.count);
}

/* Whether the last stage can write the destination, or its staging. A lone one must not overwrite numbers that an
 * overlapping vector has yet to read. */
static bool stores_from_butterflies(const list_writer *w)
{
    const pass *p = w->pass;
    const bool overlaps = p->in_place && w->list->lanes % p->kernels->lanes != 0;

    if (p->period || p->real_processing == REAL_POSTPROCESS || p->endpoint[TO].layout == LAYOUT_ROWS ||
        p->radices.copies_out)
        return false;
    return p->stored == p->elements.count && (p->radices.count > 1 || !overlaps);
}

static int64_t prefetch_points_of(const list_writer *w, const tile_op *op)
{
    const int64_t vectors = op->elements * op->run_bytes / vector_bytes(w->pass->kernels);

    if (!op->stage)
        return divide_up(vectors, w->pass->kernels->chunk_lanes);

    const int points = prefetch_points(op->stage->radix, vector_bytes(w->pass->kernels));

    return vectors * (transposes_in_butterflies(w->pass) ? 2 * points - 1 : points);
}

/* Shares a hint's runs out among `count` kernels, or the parts of its only one. */
static void spread_hint(const list_writer *w, tile_op *ops, int count, hint whole)
{
    /* Where a run is not aligned, its first line came with the run before. */
    whole.offset += CACHE_LINE_BYTES - 1;
    for (int i = 0; i < count; i++) {
        hint *own = &ops[i].hint;

        *own = whole;
        if (whole.runs == 1) {
            own->run_bytes = divide_up(whole.run_bytes, count);
            own->offset += i * own->run_bytes;
        } else {
            own->runs = whole.runs * (i + 1) / count - whole.runs * i / count;
            own->offset += whole.runs * i / count * whole.pitch;
        }
        own->line_pairs =
            (int)divide_up(divide_up(own->run_bytes, LINE_PAIR_BYTES) * own->runs, prefetch_points_of(w, &ops[i]));
    }
}

static void hint_next_tile(const list_writer *w, tile_op *ops, int count, side s)
{
    const pass *p = w->pass;
    const bool by_lanes = is_by_lanes(p, s);
    const int64_t elements = s == FROM ? p->loaded : p->stored;
    int next = p->loop_count - 1;

    while (next > 0 && p->loops[next].count == 1)
        next--;
    spread_hint(w, ops, count,
                (hint){.area = s == FROM ? AREA_FROM : AREA_TO,
                       .offset = p->loops[next].stride[s],
                       .run_bytes = w->unit * (by_lanes ? elements : w->list->lanes),
                       .pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                       .runs = by_lanes ? w->list->lanes : elements});
}

static void add_hints(const list_writer *w, tile_op *ops, int count)
{
    const pass *p = w->pass;
    const int for_stores = !p->endpoint[TO].far || p->in_place ? 0 : p->endpoint[FROM].far ? count / 2 : count;
    const ptrdiff_t share = p->lookahead.lane_bytes * w->list->lanes;
    const bool soon = p->lookahead.lane_bytes * p->lanes.count <= SOON_LINE_BYTES;

    if (share > 0)
        spread_hint(w, ops, count, (hint){.area = AREA_AHEAD, .run_bytes = share, .runs = 1, .soon = soon});
    if (for_stores > 0)
        hint_next_tile(w, ops, for_stores, TO);
    if (p->endpoint[FROM].far)
        hint_next_tile(w, ops + for_stores, count - for_stores, FROM);
}

static void transform(list_writer *w)
{
    const int count = w->pass->radices.count;
    const place from = w->now;
    const area between = w->in_scratch || count == 1 ? from.area : take_spare(w);

    w->in_scratch = !stores_from_butterflies(w) && !transposes_in_butterflies(w->pass);
    w->now = w->in_scratch ? spare_tile(w) : endpoint_place(w, TO);
    stage_ops(w->pass->stages, from, between, w->now, w->run_bytes, &w->list->ops[w->list->count]);

    if (transposes_in_butterflies(w->pass)) {
        tile_op *op = &w->list->ops[w->list->count];

        op->run = op->stage->variants[has_spread_table(w->pass) ? TRANSPOSING_SPREAD : TRANSPOSING];
        op->table = w->table;
        op->in_overlap = round_up(w->list->lanes, w->pass->kernels->lanes) - w->list->lanes;
        op->ragged_bytes = op->in_overlap ? vector_bytes(w->pass->kernels) : 0;
    }

    const int gathers = w->list->count > 0 && w->list->ops[w->list->count - 1].run == w->kernels->gather;

    add_hints(w, &w->list->ops[w->list->count - gathers], count + gathers);
    w->list->count += count;
}

static void store(list_writer *w)
{
    const pass *p = w->pass;
    const bool twiddled = p->period && !p->whole_table;

    if (p->real_processing == REAL_POSTPROCESS)
        add_real_processing(w, w->kernels->process_real_tile, w->now, p->elements.count);
    if (twiddled)
        add_op(w, compute_twiddles, w->now, p->stored)->to = AREA_TWIDDLES;
    if (p->transposed && w->in_scratch) {
        add_op(w, w->kernels->transpose, endpoint_place(w, TO), p->stored)->twiddled = twiddled;
    } else if (p->endpoint[TO].layout == LAYOUT_ROWS && !p->transposed) {
        if (twiddled)
            add_op(w, w->kernels->copy, w->now, p->stored)->twiddled = true;
        add_op(w, w->kernels->scatter, endpoint_place(w, TO), p->stored);
    } else if (w->in_scratch) {
        add_op(w, w->kernels->copy, endpoint_place(w, TO), p->stored)->twiddled = twiddled;
    }
    if (is_staged(w, TO))
        add_op(w, p->endpoint[TO].halfcomplex ? convert_halfcomplex : store_tile, (place){.area = AREA_TO}, p->stored);
}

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
        const place transformed = {take_spare(w), numbers};

        stage_ops(a->stages, w->now, w->now.area, transformed, numbers.pitch, &w->list->ops[w->list->count]);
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

static void transform_reals(list_writer *w)
{
    const pass *p = w->pass;
    const bool to_rows = p->endpoint[TO].layout == LAYOUT_ROWS;

    if (is_staged(w, FROM))
        add_op(w, load_tile, endpoint_place(w, FROM), p->loaded);
    else
        w->now = endpoint_place(w, FROM);
    if (p->endpoint[FROM].layout == LAYOUT_ROWS)
        add_real_copy(w, FROM, spare_tile(w));
    else if (p->r2r_count == 0)
        bring_to_scratch(w);

    const int first = w->list->count;

    for (int axis = 0; axis < p->r2r_count; axis++)
        transform_real_axis(w, axis, axis == p->r2r_count - 1 && !to_rows);
    if (p->r2r_count > 0)
        add_hints(w, &w->list->ops[first + 1], p->r2r[0].stages->count);
    if (to_rows)
        add_real_copy(w, TO, endpoint_place(w, TO));
    else if (p->r2r_count == 0)
        add_op(w, w->kernels->copy, endpoint_place(w, TO), p->stored);
    if (is_staged(w, TO))
        add_op(w, store_tile, (place){.area = AREA_TO}, p->stored);
}

void list_kernels(const pass *p, tile_kind kind, int64_t lanes, kernel_list *result)
{
    const place end = {.area = AREA_TO};
    list_writer w = {.pass = p,
                     .kernels = p->kernels->tile,
                     .table = p->table[kind],
                     .list = result,
                     .unit = p->unit,
                     .run_bytes = divide_up(lanes, p->vector_lanes) * vector_bytes(p->kernels),
                     .spare = AREA_FIRST,
                     .now = {.area = AREA_FROM}};

    result->lanes = lanes;
    result->count = 0;
    if (p->kind == PASS_BUTTERFLIES) {
        load(&w);
        if (p->radices.count > 0)
            transform(&w);
        store(&w);
    } else if (p->kind == PASS_R2R) {
        transform_reals(&w);
    } else if (p->kind == PASS_PACK || p->kind == PASS_UNPACK) {
        add_op(&w, convert_groups, end, 1);
    } else if (p->kind == PASS_REAL) {
        if (lanes < p->lanes.count)
            add_op(&w, compute_real_twiddle, w.now, 1)->to = AREA_TWIDDLES;
        add_real_processing(&w, w.kernels->process_real_line, end, p->period / 2);
    } else if (p->kind == PASS_COPY) {
        add_op(&w, p->endpoint[FROM].staged ? load_tile : store_tile, end, 1);
    } else {
        add_op(&w, multiply_line, end, 1);
    }
    result->takes_lines = result->count == 1 && (result->ops[0].stage || p->kind == PASS_REAL);
}
