#include "cpu/plan/multipliers.h"

#include <string.h>

enum {
    /* Idle or repeated lanes may swell the table to twice the spectrum, and by this much more. */
    SURPLUS_BYTES = 16 << 10,
    /* A butterfly reads its multipliers out of order, so the hardware does not prefetch them. Beyond this size that is
     * worth the instructions, */
    NEAR_TABLE_BYTES = 512 << 10,
    /* and this far ahead they come in time from main memory. */
    AHEAD_BYTES = 8 << 10,
};

/* The outputs of a pass's last stage. Strides are those of the spectrum. */
typedef struct last_stage {
    int64_t radix;
    int64_t groups;
    ptrdiff_t stride; /* from one group to the next */
    int64_t lanes;    /* 0 if they are separate items, and one vector serves them all */
} last_stage;

/* Items are packed, so a loop that goes further is over the batch. */
static bool is_inside_item(const loop *l, ptrdiff_t item_bytes)
{
    return l->count > 1 && abs64(l->stride[TO]) < item_bytes;
}

static last_stage last_stage_of(const pass *p, ptrdiff_t item_bytes)
{
    const int64_t radix = p->radices.stage[p->radices.count - 1].radix;

    if (p->whole_line)
        return (last_stage){p->vector_lanes, 1, radix * p->unit, radix};
    return (last_stage){radix, p->elements.count / radix, p->elements.stride[TO],
                        is_inside_item(&p->lanes, item_bytes) ? p->lanes.count : 0};
}

static ptrdiff_t run_bytes(const pass *p, const last_stage *last, int64_t lanes)
{
    return last->radix * last->groups * max64(1, vectors_for(p->kernels, lanes)) * vector_bytes(p->kernels);
}

/* Says where each tile has its part of the table, and returns the size of that. */
static ptrdiff_t lay_out_table(pass *p, ptrdiff_t item_bytes)
{
    const last_stage last = last_stage_of(p, item_bytes);
    ptrdiff_t bytes = run_bytes(p, &last, last.lanes);

    for (int i = p->loop_count - 1; i >= 0; i--) {
        loop *l = &p->loops[i];

        if (!is_inside_item(l, item_bytes))
            continue;
        l->multipliers_stride = i == p->tile_loop ? run_bytes(p, &last, tile_lanes(p)) : bytes;
        bytes *= i == p->tile_loop ? 1 : l->count;
    }
    return bytes;
}

bool multiply_in_butterflies(const problem *p, schedule *s)
{
    const ptrdiff_t item_bytes = (ptrdiff_t)problem_item_bytes(p);
    pass *last = &s->passes[s->pass_count - 1];
    const endpoint *at = &last->endpoint[TO];

    if (last->kind != PASS_BUTTERFLIES || !ends_with_codelet(last) || (last->period && !last->whole_line) ||
        last->real_processing != REAL_NONE || at->symmetry != SYMMETRY_NONE || at->steps)
        return false;
    last->multiplier_bytes = lay_out_table(last, item_bytes);
    last->shares_multipliers = last_stage_of(last, item_bytes).lanes == 0;
    return last->multiplier_bytes <= 2 * item_bytes + SURPLUS_BYTES;
}

static void put_tile(const pass *p, const last_stage *last, const char *spectrum, int64_t first_lane, int64_t lanes,
                     char *table)
{
    const ptrdiff_t lane_stride = lanes == 0 ? 0 : p->whole_line ? p->unit : p->lanes.stride[TO];
    const int64_t n = last->radix * last->groups;
    const int64_t first_negative = p->whole_line ? first_negative_output(p) : p->first_negative_lane;

    for (int64_t group = 0; group < last->groups; group++) {
        for (int64_t v = 0; v < max64(1, vectors_for(p->kernels, lanes)); v++) {
            const int64_t first = vector_start(v, lanes, p->vector_lanes);
            const bool rotated = last->groups == 1 && first_negative && first_lane + first >= first_negative;

            for (int64_t k = group; k < n; k += last->groups) {
                const char *row = spectrum + (!rotated ? k : k > 0 ? k - 1 : n - 1) * last->stride;

                for (int64_t lane = first; lane < first + p->vector_lanes; lane++, table += p->unit)
                    memcpy(table, row + min64(lane, lanes - 1) * lane_stride, (size_t)p->unit);
            }
        }
    }
}

/* The tiles of the loops from `first` on, which have those lanes unless one of the loops says otherwise. */
static void put_tiles(const pass *p, const last_stage *last, int first, const char *spectrum, int64_t first_lane,
                      int64_t lanes, char *table)
{
    while (first < p->loop_count && p->loops[first].multipliers_stride == 0)
        first++;
    if (first == p->loop_count) {
        put_tile(p, last, spectrum, first_lane, lanes, table);
        return;
    }

    const loop *l = &p->loops[first];

    for (int64_t i = 0; i < l->count; i++) {
        const int64_t own = i + 1 < l->count ? tile_lanes(p) : last_tile_lanes(p, p->lanes.count);

        put_tiles(p, last, first + 1, spectrum + i * l->stride[TO],
                  first == p->tile_loop ? i * tile_lanes(p) : first_lane, first == p->tile_loop ? own : lanes,
                  table + i * l->multipliers_stride);
    }
}

brim_status make_multipliers(table_store *store, const problem *p, schedule *s)
{
    if (!multiplies_spectrum(s))
        return BRIM_OK;

    pass *own = &s->passes[s->pass_count - 1];
    const last_stage last = last_stage_of(own, (ptrdiff_t)problem_item_bytes(p));
    char *table = table_new(store, 1, own->multiplier_bytes);

    if (!table)
        return BRIM_ERROR_MEMORY;
    put_tiles(own, &last, 0, p->store.after.factor->table, 0, last.lanes, table);
    own->multipliers = table;
    return BRIM_OK;
}

void read_multipliers(const pass *p, tile_op *last)
{
    const ptrdiff_t butterfly_bytes = last->stage->radix * vector_bytes(p->kernels);
    const ptrdiff_t step = p->shares_multipliers ? 0 : butterfly_bytes;
    const ptrdiff_t group_bytes = step ? last->run_bytes * last->stage->radix : butterfly_bytes;

    /* A lone stage has one group, unless it is given a line for each. */
    if (!p->whole_line)
        multiply_outputs(last, (span){.pitch = p->radices.count > 1 ? group_bytes : 0}, step);
    last->by_stride = vector_bytes(p->kernels);
    last->by_ahead = step && p->multiplier_bytes > NEAR_TABLE_BYTES ? AHEAD_BYTES : 0;
    last->by_soon = AHEAD_BYTES <= costs_of(p->kernels)->soon_line_bytes;
}
