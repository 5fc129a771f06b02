#include "cpu/plan/route.h"

#include "cpu/run/tile.h"

/* Follows a tile through its pass. Each move that cannot work in place takes it to the other buffer of the scratch. */
typedef struct router {
    const pass *pass;
    const step_kernels *steps;
    const char *table;
    route *route;
    ptrdiff_t unit;
    ptrdiff_t run_bytes;
    slot spare;
    place now;
    bool in_scratch; /* in adjacent, padded runs */
} router;

static slot take_spare(router *r)
{
    const slot taken = r->spare;

    r->spare = taken == SLOT_FIRST ? SLOT_SECOND : SLOT_FIRST;
    return taken;
}

static place spare_tile(router *r)
{
    return (place){take_spare(r), {.pitch = r->run_bytes}};
}

/* Adjacent numbers that do not fill a vector cannot be used where they lie either. */
static bool is_staged(const router *r, side s)
{
    const port *at = &r->pass->port[s];

    return at->staged || (at->layout == LAYOUT_RUNS && r->route->lanes < r->pass->kernels->lanes);
}

/* Whether each lane's elements are adjacent there, rather than each element's lanes. */
static bool is_by_lanes(const pass *p, side s)
{
    return p->port[s].layout == LAYOUT_ROWS || (s == TO && p->turned);
}

/* Where kernels find a port's numbers, or their staging. */
static place port_place(router *r, side s)
{
    const pass *p = r->pass;
    const port *at = &p->port[s];
    const int64_t lanes = max64(r->route->lanes, p->kernels->lanes);
    const bool by_lanes = is_by_lanes(p, s);
    const int64_t run = by_lanes ? p->stored : lanes;
    span where = {.pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                  .back = at->layout == LAYOUT_PADDED ? 0 : (round_up(run, p->kernels->lanes) - run) * r->unit};

    if (!is_staged(r, s))
        return (place){s == FROM ? SLOT_FROM : SLOT_TO, where};
    where.pitch = r->unit * (!by_lanes ? lanes : s == FROM ? p->loaded : p->stored);
    return (place){take_spare(r), where};
}

static move *add_move(router *r, move_kernel *kernel, place to, int64_t elements)
{
    move *m = &r->route->moves[r->route->count++];

    *m = (move){.run = kernel,
                .from = r->now.slot,
                .to = to.slot,
                .in = r->now.span,
                .out = to.span,
                .elements = elements,
                .lanes = r->route->lanes,
                .run_bytes = r->run_bytes,
                .table = r->table};
    r->now = to;
    return m;
}

static void bring_to_scratch(router *r)
{
    const bool from_rows = r->pass->port[FROM].layout == LAYOUT_ROWS;

    if (!r->in_scratch)
        add_move(r, from_rows ? r->steps->gather : r->steps->copy, spare_tile(r), r->pass->loaded);
    r->in_scratch = true;
}

static void add_tangle(router *r, move_kernel *kernel, place to, int64_t half)
{
    move *m = add_move(r, kernel, to, 1);

    m->half = half;
    m->from_real = r->pass->tangling == TANGLE_FROM_REAL;
    m->weight = m->from_real ? r->pass->scale / 2 : r->pass->scale;
}

static void load(router *r)
{
    const pass *p = r->pass;

    if (is_staged(r, FROM))
        add_move(r, p->port[FROM].folded ? unfold_tile : import_tile, port_place(r, FROM), p->loaded);
    else
        r->now = port_place(r, FROM);
    if (p->port[FROM].layout == LAYOUT_ROWS || p->tangling == TANGLE_TO_REAL || p->recipe.count == 0 ||
        p->recipe.copies_in)
        bring_to_scratch(r);
    if (p->tangling == TANGLE_TO_REAL)
        add_tangle(r, r->steps->tangle_tile, r->now, p->elements.count);
}

/* Whether the last stage can write the destination, or its staging. A lone one must not overwrite numbers that an
 * overlapping vector has yet to read. */
static bool stores_from_butterflies(const router *r)
{
    const pass *p = r->pass;
    const bool overlaps = p->in_place && r->route->lanes % p->kernels->lanes != 0;

    if (p->period || p->tangling == TANGLE_FROM_REAL || p->port[TO].layout == LAYOUT_ROWS || p->recipe.copies_out)
        return false;
    return p->stored == p->elements.count && (p->recipe.count > 1 || !overlaps);
}

static int64_t stops_of(const router *r, const move *m)
{
    const int64_t vectors = m->elements * m->run_bytes / vector_bytes(r->pass->kernels);

    if (!m->stage)
        return divide_up(vectors, r->pass->kernels->chunk_lanes);

    const int stops = butterfly_stops(m->stage->radix, vector_bytes(r->pass->kernels));

    return vectors * (turns_in_butterflies(r->pass) ? 2 * stops - 1 : stops);
}

/* Shares a hint's runs out among `count` moves, or the parts of its only one. */
static void spread_hint(const router *r, move *moves, int count, hint whole)
{
    /* Where a run is not aligned, its first line came with the run before. */
    whole.offset += CACHE_LINE_BYTES - 1;
    for (int i = 0; i < count; i++) {
        hint *own = &moves[i].hint;

        *own = whole;
        if (whole.runs == 1) {
            own->run_bytes = divide_up(whole.run_bytes, count);
            own->offset += i * own->run_bytes;
        } else {
            own->runs = whole.runs * (i + 1) / count - whole.runs * i / count;
            own->offset += whole.runs * i / count * whole.pitch;
        }
        own->strokes = (int)divide_up(divide_up(own->run_bytes, STROKE_BYTES) * own->runs, stops_of(r, &moves[i]));
    }
}

static void hint_next_tile(const router *r, move *moves, int count, side s)
{
    const pass *p = r->pass;
    const bool by_lanes = is_by_lanes(p, s);
    const int64_t elements = s == FROM ? p->loaded : p->stored;
    int next = p->loop_count - 1;

    while (next > 0 && p->loops[next].count == 1)
        next--;
    spread_hint(r, moves, count,
                (hint){.slot = s == FROM ? SLOT_FROM : SLOT_TO,
                       .offset = p->loops[next].stride[s],
                       .run_bytes = r->unit * (by_lanes ? elements : r->route->lanes),
                       .pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                       .runs = by_lanes ? r->route->lanes : elements});
}

static void add_hints(const router *r, move *moves, int count)
{
    const pass *p = r->pass;
    const int for_stores = !p->port[TO].far || p->in_place ? 0 : p->port[FROM].far ? count / 2 : count;
    const ptrdiff_t share = p->lookahead.lane_bytes * r->route->lanes;
    const bool soon = p->lookahead.lane_bytes * p->lanes.count <= SOON_LINE_BYTES;

    if (share > 0)
        spread_hint(r, moves, count, (hint){.slot = SLOT_AHEAD, .run_bytes = share, .runs = 1, .soon = soon});
    if (for_stores > 0)
        hint_next_tile(r, moves, for_stores, TO);
    if (p->port[FROM].far)
        hint_next_tile(r, moves + for_stores, count - for_stores, FROM);
}

static void transform(router *r)
{
    const int count = r->pass->recipe.count;
    const place from = r->now;
    const slot between = r->in_scratch || count == 1 ? from.slot : take_spare(r);

    r->in_scratch = !stores_from_butterflies(r) && !turns_in_butterflies(r->pass);
    r->now = r->in_scratch ? spare_tile(r) : port_place(r, TO);
    stage_moves(r->pass->stages, from, between, r->now, r->run_bytes, &r->route->moves[r->route->count]);

    if (turns_in_butterflies(r->pass)) {
        move *m = &r->route->moves[r->route->count];

        m->run = m->stage->variants[has_spread_table(r->pass) ? TURNING_SPREAD : TURNING];
        m->table = r->table;
        m->in_overlap = round_up(r->route->lanes, r->pass->kernels->lanes) - r->route->lanes;
        m->ragged_bytes = m->in_overlap ? vector_bytes(r->pass->kernels) : 0;
    }

    const int gathers = r->route->count > 0 && r->route->moves[r->route->count - 1].run == r->steps->gather;

    add_hints(r, &r->route->moves[r->route->count - gathers], count + gathers);
    r->route->count += count;
}

static void store(router *r)
{
    const pass *p = r->pass;
    const bool factored = p->period && !p->whole_table;

    if (p->tangling == TANGLE_FROM_REAL)
        add_tangle(r, r->steps->tangle_tile, r->now, p->elements.count);
    if (factored)
        add_move(r, compute_twiddles, r->now, p->stored)->to = SLOT_FACTORS;
    if (p->turned && r->in_scratch) {
        add_move(r, r->steps->turn, port_place(r, TO), p->stored)->factored = factored;
    } else if (p->port[TO].layout == LAYOUT_ROWS && !p->turned) {
        if (factored)
            add_move(r, r->steps->copy, r->now, p->stored)->factored = true;
        add_move(r, r->steps->scatter, port_place(r, TO), p->stored);
    } else if (r->in_scratch) {
        add_move(r, r->steps->copy, port_place(r, TO), p->stored)->factored = factored;
    }
    if (is_staged(r, TO))
        add_move(r, p->port[TO].folded ? fold_tile : export_tile, (place){.slot = SLOT_TO}, p->stored);
}

void route_tile(const pass *p, tile_kind kind, int64_t lanes, route *result)
{
    const place end = {.slot = SLOT_TO};
    router r = {.pass = p,
                .steps = p->kernels->steps,
                .table = p->table[kind],
                .route = result,
                .unit = complex_bytes(p->kernels),
                .run_bytes = vectors_for(p->kernels, lanes) * vector_bytes(p->kernels),
                .spare = SLOT_FIRST,
                .now = {.slot = SLOT_FROM}};

    result->lanes = lanes;
    result->count = 0;
    if (p->kind == PASS_BUTTERFLIES) {
        load(&r);
        if (p->recipe.count > 0)
            transform(&r);
        store(&r);
    } else if (p->kind == PASS_TANGLE) {
        if (lanes < p->lanes.count)
            add_move(&r, compute_tangle_factor, r.now, 1)->to = SLOT_FACTORS;
        add_tangle(&r, r.steps->tangle_line, end, p->period / 2);
    } else if (p->kind == PASS_COPY) {
        add_move(&r, p->port[FROM].staged ? import_tile : export_tile, end, 1);
    } else {
        add_move(&r, multiply_line, end, 1);
    }
    result->takes_lines = result->count == 1 && (result->moves[0].stage || p->kind == PASS_TANGLE);
}
