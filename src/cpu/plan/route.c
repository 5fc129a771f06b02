#include "cpu/plan/route.h"

#include "cpu/plan/digits.h"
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
    bool in_scratch; /* packed and unzipped */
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

/* Adjacent numbers that do not fill a pair cannot be used where they lie either. */
static bool is_staged(const router *r, side s)
{
    const port *at = &r->pass->port[s];

    return at->staged || (at->layout == LAYOUT_ZIPPED && r->route->lanes < r->pass->kernels->lanes);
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
    span where = {.pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                  .last = (lanes - p->kernels->lanes) * r->unit,
                  .zipped = at->layout != LAYOUT_UNZIPPED};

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
    move *m = add_move(r, kernel, to, half);

    m->from_real = r->pass->tangling == TANGLE_FROM_REAL;
    m->weight = m->from_real ? r->pass->scale / 2 : r->pass->scale;
}

static void load(router *r)
{
    const pass *p = r->pass;

    if (is_staged(r, FROM))
        add_move(r, import_tile, port_place(r, FROM), p->loaded);
    else
        r->now = port_place(r, FROM);
    if (p->port[FROM].layout == LAYOUT_ROWS || p->tangling == TANGLE_TO_REAL || p->recipe.count == 0)
        bring_to_scratch(r);
    if (p->tangling == TANGLE_TO_REAL)
        add_tangle(r, r->steps->tangle_tile, r->now, p->elements.count);
}

/* Whether the last stage can write the destination, or its staging. A lone one must not overwrite numbers that an
 * overlapping pair has yet to read. */
static bool stores_from_butterflies(const router *r)
{
    const pass *p = r->pass;
    const bool overlaps = p->in_place && r->route->lanes % p->kernels->lanes != 0;

    if (p->period || p->tangling == TANGLE_FROM_REAL || p->port[TO].layout == LAYOUT_ROWS)
        return false;
    return p->stored == p->elements.count && (p->recipe.count > 1 || !overlaps);
}

/* Shares `runs` runs out among `count` moves. */
static void spread_hint(const router *r, move *moves, int count, hint whole, int64_t runs)
{
    const int64_t run_lines = divide_up(whole.run_bytes, CACHE_LINE_BYTES);

    /* Where a run is not aligned, its first line came with the run before. */
    whole.offset += CACHE_LINE_BYTES - 1;
    for (int i = 0; i < count; i++) {
        const int64_t pairs = moves[i].elements * moves[i].run_bytes / pair_bytes(r->pass->kernels);
        const int64_t turns = moves[i].stage ? pairs : divide_up(2 * pairs, r->pass->kernels->chunk_lanes);

        moves[i].hint = whole;
        moves[i].hint.lines = (int)divide_up(run_lines * runs, turns * count);
        moves[i].hint.offset += runs == 1 ? whole.run_bytes * i / count : runs * i / count * whole.pitch;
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
                       .pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s]},
                by_lanes ? r->route->lanes : elements);
}

static void add_hints(const router *r, move *moves, int count)
{
    const pass *p = r->pass;
    const int for_stores = !p->port[TO].far || p->in_place ? 0 : p->port[FROM].far ? count / 2 : count;
    const ptrdiff_t share = p->lookahead.lane_bytes * r->route->lanes;
    const bool soon = p->lookahead.lane_bytes * p->lanes.count <= FIRST_CACHE_BYTES / 3;

    if (share > 0)
        spread_hint(r, moves, count, (hint){.slot = SLOT_AHEAD, .run_bytes = share, .soon = soon}, 1);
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

    r->in_scratch = !stores_from_butterflies(r);
    r->now = r->in_scratch ? spare_tile(r) : port_place(r, TO);
    stage_moves(r->pass->stages, from, between, r->now, r->run_bytes, &r->route->moves[r->route->count]);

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
    if (p->turned) {
        add_move(r, r->steps->turn, port_place(r, TO), p->stored)->factored = factored;
    } else if (p->port[TO].layout == LAYOUT_ROWS) {
        if (factored)
            add_move(r, r->steps->copy, r->now, p->stored)->factored = true;
        add_move(r, r->steps->scatter, port_place(r, TO), p->stored);
    } else if (r->in_scratch) {
        add_move(r, r->steps->copy, port_place(r, TO), p->stored)->factored = factored;
    }
    if (is_staged(r, TO))
        add_move(r, export_tile, (place){.slot = SLOT_TO}, p->stored);
}

void route_tile(const pass *p, tile_kind kind, int64_t lanes, route *result)
{
    const place end = {.slot = SLOT_TO};
    router r = {.pass = p,
                .steps = p->kernels->steps,
                .table = p->table[kind],
                .route = result,
                .unit = complex_bytes(p->kernels),
                .run_bytes = pairs_for(p->kernels, lanes) * pair_bytes(p->kernels),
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
}
