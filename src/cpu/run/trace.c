#include "cpu/run/trace.h"

#include "cpu/run/execute.h"
#include "cpu/run/kernel_list.h"

#include <string.h>

/* With more of either, the loops hardly show. */
enum { MOST_TRACED_TILES = 32, MOST_TRACED_CYCLES = 60000 };

typedef struct tracer {
    table_store *tables;
    brim_status status;
    bool is_whole;
    int count;
    traced_tile tiles[MOST_TRACED_TILES];
} tracer;

/* The kernels for a group of lines, or for what is left of a batch, last only as long as the call. */
static const tile_op *kept_ops(tracer *t, const pass *p, const tile_op *ops, ptrdiff_t count)
{
    const size_t bytes = (size_t)count * sizeof *ops;

    if (ops == p->list[ORDINARY_TILE]->ops || ops == p->list[LAST_TILE]->ops)
        return ops;
    for (const traced_tile *earlier = t->tiles; earlier < t->tiles + t->count; earlier++)
        if (earlier->end - earlier->ops == count && memcmp(earlier->ops, ops, bytes) == 0)
            return earlier->ops;

    tile_op *kept = table_new(t->tables, count, sizeof *kept);

    if (kept)
        return memcpy(kept, ops, bytes);
    t->status = BRIM_ERROR_MEMORY;
    return NULL;
}

static void note_tile(void *context, const cursor *c, const tile_op *ops, const tile_op *end)
{
    tracer *t = context;
    const pass *p = c->pass;

    t->is_whole &= t->count < MOST_TRACED_TILES && p->loop_count <= TRACED_LOOPS;

    const tile_op *kept = t->is_whole ? kept_ops(t, p, ops, end - ops) : NULL;

    t->is_whole = kept != NULL;
    if (!kept)
        return;

    traced_tile *tile = &t->tiles[t->count++];

    *tile = (traced_tile){p, kept, kept + (end - ops), .first_lane = c->tile.first_lane, .batch = c->batch};
    for (area a = AREA_FROM; a < AREA_FIRST; a++)
        tile->offset[a] = c->tile.area[a] - c->base[buffer_at(p, a)];
    memcpy(tile->index, c->index, (size_t)p->loop_count * sizeof *c->index);
}

/* Its tiles then depend on the call's addresses. */
static bool peels_anywhere(const schedule *s)
{
    bool any = false;

    for (int i = 0; i < s->pass_count; i++)
        any |= s->passes[i].peels;
    return any;
}

brim_status trace_plan(cpu_plan *plan, int64_t batch)
{
    tracer t; /* its list is long, and seldom filled */

    if (peels_anywhere(&plan->schedule) || plan->nest.threads > 1 || nest_cycles(&plan->nest) > MOST_TRACED_CYCLES)
        return BRIM_OK;
    t.tables = &plan->tables;
    t.status = BRIM_OK;
    t.is_whole = true;
    t.count = 0;
    visit_tiles(plan, batch, note_tile, &t);
    if (!t.is_whole)
        return t.status;

    traced_tile *kept = table_new(&plan->tables, t.count, sizeof *kept);

    if (!kept)
        return BRIM_ERROR_MEMORY;
    plan->trace = (call_trace){memcpy(kept, t.tiles, (size_t)t.count * sizeof *kept), kept + t.count, batch};
    return BRIM_OK;
}
