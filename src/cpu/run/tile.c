#include "cpu/run/tile.h"

#include <string.h>

/* A tile on its way through a pass of butterflies. Each step that cannot work in place moves it to the other half of
 * the scratch. */
typedef struct journey {
    const tile *tile;
    const pass *pass;
    const step_kernels *steps;
    ptrdiff_t pairs;
    ptrdiff_t unit;
    char *spare[2];
    int moves;
    span now;
    bool in_scratch; /* and unzipped */
} journey;

static inline char *take_spare(journey *j)
{
    return j->spare[j->moves++ & 1];
}

static inline span spare_tile(journey *j)
{
    return (span){.data = take_spare(j), .pitch = j->pairs * pair_bytes(j->pass->kernels)};
}

static inline span zipped_span(const journey *j, char *data, ptrdiff_t pitch, ptrdiff_t ahead)
{
    const ptrdiff_t last = max64(0, j->tile->lanes - j->pass->kernels->lanes) * j->unit;

    return (span){.data = data, .pitch = pitch, .last = last, .ahead = ahead, .zipped = true};
}

static inline span staging_span(journey *j)
{
    return zipped_span(j, take_spare(j), max64(j->tile->lanes, j->pass->kernels->lanes) * j->unit, 0);
}

/* The numbers where they lie, for a port whose lanes are adjacent. */
static inline span port_span(const journey *j, side s)
{
    const port *at = &j->pass->port[s];

    if (at->layout == LAYOUT_UNZIPPED)
        return (span){.data = j->tile->data[s], .pitch = j->pass->elements.stride[s]};
    return zipped_span(j, j->tile->data[s], j->pass->elements.stride[s], at->ahead);
}

/* Adjacent numbers that do not fill a pair cannot be used where they lie either. */
static inline bool is_staged(const journey *j, side s)
{
    const port *at = &j->pass->port[s];

    return at->staged || (at->layout == LAYOUT_ZIPPED && j->tile->lanes < j->pass->kernels->lanes);
}

static inline rows port_rows(journey *j, side s, int64_t elements)
{
    if (j->pass->port[s].staged)
        return (rows){take_spare(j), elements * j->unit, j->tile->lanes};
    return (rows){j->tile->data[s], j->pass->lanes.stride[s], j->tile->lanes};
}

static inline void load(journey *j)
{
    const pass *p = j->pass;

    if (p->port[FROM].layout == LAYOUT_ROWS) {
        const rows source = port_rows(j, FROM, p->loaded);

        if (p->port[FROM].staged)
            import_tile(j->tile, source.data, source.pitch);
        j->now = spare_tile(j);
        j->in_scratch = true;
        j->steps->gather(&source, &j->now, p->loaded);
    } else if (is_staged(j, FROM)) {
        j->now = staging_span(j);
        if (j->tile->lanes < p->kernels->lanes) /* leftovers in idle lanes could be slow to compute with */
            memset(j->now.data, 0, (size_t)(p->loaded * j->now.pitch));
        import_tile(j->tile, j->now.data, j->now.pitch);
    } else {
        j->now = port_span(j, FROM);
    }
}

static inline void bring_to_scratch(journey *j, int64_t elements)
{
    if (!j->in_scratch) {
        const span from = j->now;

        j->now = spare_tile(j);
        j->in_scratch = true;
        j->steps->copy(&from, &j->now, elements, j->pairs, NULL);
    }
}

static tangle tangle_of(const pass *p, const char *in, char *out, int64_t half, const char *twiddles)
{
    const bool from_real = p->tangling == TANGLE_FROM_REAL;

    return (tangle){in, out, half, from_real, from_real ? p->scale / 2 : p->scale, twiddles};
}

static void tangle_in_scratch(journey *j)
{
    bring_to_scratch(j, j->pass->loaded);

    const tangle t = tangle_of(j->pass, j->now.data, j->now.data, j->pass->elements.count, j->pass->table);

    j->steps->tangle_tile(&t, j->pairs);
}

/* The twiddle of each element, for the tile's first lane. */
static const char *compute_factors(const journey *j)
{
    const pass *p = j->pass;
    const cursor *c = j->tile->cursor;
    char *factors = c->scratch + c->plan->nest.scratch.factors;
    int64_t exponent = 0;

    for (int i = 0; i < p->loop_count; i++)
        exponent += c->index[i] * p->loops[i].exponent;
    for (int64_t k = 0; k < p->stored; k++)
        put_complex(p->kernels, factors, k, complex_scaled(root_at(p->roots, k * exponent), p->scale));
    return factors;
}

static inline span destination(journey *j)
{
    return is_staged(j, TO) ? staging_span(j) : port_span(j, TO);
}

/* Whether the last stage can write the destination, or the staging for it. */
static inline bool stores_from_butterflies(const journey *j)
{
    const pass *p = j->pass;
    const bool overlaps = j->tile->lanes % p->kernels->lanes != 0;

    if (p->period || p->tangling == TANGLE_FROM_REAL || p->port[TO].layout == LAYOUT_ROWS)
        return false;
    return p->stored == p->elements.count && p->recipe.count > (p->in_place && overlaps ? 1 : 0);
}

static inline void transform(journey *j, bool to_destination)
{
    const cursor *c = j->tile->cursor;
    const span from = j->now;
    char *between = j->in_scratch || j->pass->recipe.count == 1 ? from.data : take_spare(j);

    j->now = to_destination ? destination(j) : spare_tile(j);
    j->in_scratch = !to_destination;
    stages_run(j->pass->stages, &from, between, &j->now, j->pairs, c->scratch + c->plan->nest.scratch.primes);
}

static inline void turn_to(const journey *j, const rows *to)
{
    const pass *p = j->pass;
    const int64_t table_row = pairs_for(p->kernels, p->stored) * pair_bytes(p->kernels);
    const turn t = {.from = j->now,
                    .to = {.data = to->data, .pitch = to->pitch, .zipped = p->port[TO].layout == LAYOUT_ROWS},
                    .lanes = to->count,
                    .elements = p->stored,
                    .table = p->table + (p->whole_table ? j->tile->first_lane * table_row : 0),
                    .factors = p->whole_table ? NULL : compute_factors(j)};

    j->steps->turn(&t);
}

static inline void store_rows(journey *j)
{
    const pass *p = j->pass;
    const rows target = port_rows(j, TO, p->stored);

    if (p->turned) {
        turn_to(j, &target);
    } else {
        if (p->period)
            j->steps->copy(&j->now, &j->now, p->stored, j->pairs, compute_factors(j));
        j->steps->scatter(&j->now, &target, p->stored);
    }
    if (p->port[TO].staged)
        export_tile(j->tile, target.data, target.pitch);
}

static inline void store_lanes(journey *j)
{
    if (j->in_scratch) {
        const span from = j->now;

        j->now = destination(j);
        j->steps->copy(&from, &j->now, j->pass->stored, j->pairs, j->pass->period ? compute_factors(j) : NULL);
    }
    if (is_staged(j, TO))
        export_tile(j->tile, j->now.data, j->now.pitch);
}

static inline void run_butterflies(const tile *t)
{
    const pass *p = t->pass;
    char *scratch = t->cursor->scratch;
    journey j = {.tile = t,
                 .pass = p,
                 .steps = p->kernels->steps,
                 .pairs = pairs_for(p->kernels, t->lanes),
                 .unit = complex_bytes(p->kernels),
                 .spare = {scratch, scratch + t->cursor->plan->nest.scratch.second_tile}};

    load(&j);
    if (p->tangling == TANGLE_TO_REAL)
        tangle_in_scratch(&j);
    if (p->recipe.count > 0)
        transform(&j, stores_from_butterflies(&j));
    else
        bring_to_scratch(&j, 1);
    if (p->tangling == TANGLE_FROM_REAL)
        tangle_in_scratch(&j);
    if (p->turned || p->port[TO].layout == LAYOUT_ROWS)
        store_rows(&j);
    else
        store_lanes(&j);
}

static void run_tangle(const tile *t)
{
    const pass *p = t->pass;
    const tangle request =
        tangle_of(p, t->data[FROM], t->data[TO], p->period / 2, t->is_last ? p->last_table : p->table);

    p->kernels->steps->tangle_line(&request, t->first_lane + 1, t->lanes, root_at(p->roots, t->first_lane));
}

static void run_product(const tile *t)
{
    const pass *p = t->pass;
    const ptrdiff_t unit = complex_bytes(p->kernels);
    const int64_t valid = max64(0, min64(t->lanes, p->valid - t->first_lane));

    if (valid > 0)
        p->kernels->steps->multiply(t->data[FROM], p->table + t->first_lane * unit, unit, t->data[TO], valid);
    memset(t->data[TO] + valid * unit, 0, (size_t)((t->lanes - valid) * unit));
}

static inline tile locate_tile(const pass *p, const cursor *c)
{
    const int64_t first_lane = c->index[p->tile_loop] * tile_lanes(p);
    const int64_t left = (p->lanes.follows_batch ? c->batch : p->lanes.count) - first_lane;
    const bool is_last = left < tile_lanes(p) + p->kernels->lanes;
    ptrdiff_t from = p->port[FROM].offset;
    ptrdiff_t to = p->port[TO].offset;

    for (int i = 0; i < p->loop_count; i++) {
        from += c->index[i] * p->loops[i].stride[FROM];
        to += c->index[i] * p->loops[i].stride[TO];
    }
    return (tile){.pass = p,
                  .cursor = c,
                  .data = {c->base[p->port[FROM].buffer] + from, c->base[p->port[TO].buffer] + to},
                  .first_lane = first_lane,
                  .lanes = is_last ? left : tile_lanes(p),
                  .is_last = is_last};
}

void run_tile(const pass *p, const cursor *c)
{
    const tile t = locate_tile(p, c);

    if (p->kind == PASS_BUTTERFLIES)
        run_butterflies(&t);
    else if (p->kind == PASS_TANGLE)
        run_tangle(&t);
    else if (p->kind != PASS_COPY)
        run_product(&t);
    else if (p->port[FROM].staged)
        import_tile(&t, t.data[TO], 0);
    else
        export_tile(&t, t.data[FROM], 0);
}
