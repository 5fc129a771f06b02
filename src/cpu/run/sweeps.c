/* The kernels that load and store a staged tile. They do the products that plan/sweeps.h has worked out, and leave any
 * other steps to convert_tile(). */
#include "cpu/run/tile.h"

#include <string.h>

static inline const char *swept_data(const cursor *at, side s, const swept_factor *f)
{
    const char *data = f->table ? f->table : at->factors[s][f->slot];

    for (int i = 0; i < at->pass->loop_count; i++)
        data += at->index[i] * f->stride[i];
    return data;
}

/* Only the last sweep of a store writes the array. False if the steps are not such, or the rows are too short. */
static inline bool sweep_tile(const tile_op *op, const char *from, char *to, const cursor *at, side s)
{
    const pass *p = at->pass;
    const tile_sweeps *all = at->plan->steps.indexed[s].sweeps;
    const bool by_lanes = p->endpoint[s].layout == LAYOUT_ROWS;
    const ptrdiff_t pitch = s == FROM ? op->out.pitch : op->in.pitch;
    const int64_t count = by_lanes ? op->elements : op->lanes;
    const int64_t rows = by_lanes ? op->lanes : op->elements;

    if (!all || !p->endpoint[s].steps)
        return false;

    const bool joined = count == all->joined_row && pitch == all->pitch;
    product_rows r;

    r.bytes = count * all->unit * (joined ? rows : 1);
    r.rows = joined ? 1 : rows;
    r.ahead = all->ahead;
    r.along_ahead = all->along_ahead;
    if (r.bytes < all->least_bytes)
        return false;
    for (int i = 0; i < all->count; i++) {
        const sweep *next = &all->sweep[i];
        const bool reads_array = s == FROM && i == 0;
        const bool writes_array = s == TO && i == all->count - 1;
        char *staging = s == FROM ? to : (char *)from;

        r.from = reads_array ? from : staging;
        r.from_pitch = reads_array ? all->pitch : pitch;
        r.to = writes_array ? to : staging;
        r.to_pitch = writes_array ? all->pitch : pitch;
        r.along = swept_data(at, s, &next->along);
        r.along_pitch = next->along.pitch;
        r.across = swept_data(at, s, &next->across);
        r.across_pitch = next->across.pitch;
        r.second = next->second;
        next->kernel(&r);
    }
    return true;
}

void load_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const pass *p = at->pass;
    const bool fills_scratch = p->kind != PASS_COPY || p->endpoint[TO].buffer == BUFFER_LINE;

    /* Leftovers in idle lanes could be slow to compute with. */
    if (fills_scratch && p->endpoint[FROM].layout == LAYOUT_RUNS && op->lanes < p->vector_lanes)
        memset(to, 0, (size_t)(op->elements * op->out.pitch));
    if (!sweep_tile(op, from, to, at, FROM))
        convert_tile(op, at, FROM);
}

void store_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    if (!sweep_tile(op, from, to, (const cursor *)tile, TO))
        convert_tile(op, (const cursor *)tile, TO);
}

void multiply_real_line(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const side s = op->from_real ? TO : FROM;
    const swept_factor *f = &at->plan->steps.indexed[s].sweeps->sweep->along;

    at->pass->kernels->tile->process_real_products(
        op, from, to, tile, &(patch_factor){swept_data(at, s, f), .pitch = f->pitch, .complex = f->complex});
}
