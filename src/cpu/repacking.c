#include "cpu/repacking.h"

#include "core/normalize.h"
#include "core/status.h"
#include "cpu/moves.h"
#include "cpu/outer_steps.h"
#include "cpu/plan/steps.h"
#include "cpu/wrapper.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

/* What each way takes beyond the arithmetic, in nanoseconds, fitted to the times of 1,700 layouts on a Zen 5. */
#define OFFSET_COST 0.4
#define LOST_LANES_COST 0.65 /* in its place, where all axes could take their lanes from the batch */
#define SHARED_LINE_COST 1.0 /* and where several slices store to each cache line */
#define SLICE_COST 3.6
#define NEST_COST 11.0
#define TILE_COST 6.2
#define DIRECT_TILE_COST 2.5
#define REAL_TILE_COST 16.0
#define STAGING_COST 58.0       /* at either end of a tile */
#define STAGED_NUMBER_COST 0.62 /* that takes a move of its own */
#define NARROW_ELEMENT_COST 8.6 /* of a tile that fills no vector */

typedef struct repacking {
    wrapper base;
    moves moves[SIDE_COUNT]; /* with no kernel where the array stays as it is */
    int64_t batch;
    int64_t inner_batch;
} repacking;

static void pack(const problem *p, problem_array *array)
{
    array->form = array->form == ELEMENT_REAL ? ELEMENT_REAL : ELEMENT_INTERLEAVED;
    pack_strides(p, array);
}

/* Other transforms take padded rows as they lie, but matrices do not. */
static bool is_repacked(const problem *p, side s)
{
    const problem_array *array = array_on(p, s);
    problem_array packed = *array;

    pack(p, &packed);
    if (problem_kind(p) != BRIM_R2R)
        return array_is_split(array) || array->stride[p->rank - 1] != packed.stride[p->rank - 1];
    return memcmp(array->stride, packed.stride, (size_t)p->rank * sizeof(int64_t)) != 0 ||
           memcmp(array->batch_stride, packed.batch_stride, (size_t)p->batch_rank * sizeof(int64_t)) != 0;
}

static problem packed_problem(const problem *p)
{
    problem inner = *p;

    if (is_repacked(p, FROM))
        pack(p, &inner.in);
    if (is_repacked(p, TO))
        pack(p, &inner.out);
    inner.aliasing = ALIASING_NONE;
    problem_normalize_batch(&inner);
    return inner;
}

static double overhead_of(const pass *p, int64_t numbers)
{
    double tiles = 1;
    double cost = 0;

    for (int i = 0; i < p->loop_count; i++)
        tiles *= (double)p->loops[i].count;
    for (side s = FROM; s < SIDE_COUNT; s++) {
        const bool is_adjacent = (is_by_lanes(p, s) ? &p->elements : &p->lanes)->stride[s] == p->kernels->real_bytes;

        if (p->endpoint[s].staged)
            cost += STAGING_COST * tiles + (is_adjacent ? 0 : STAGED_NUMBER_COST * (double)numbers);
    }
    if (p->kind != PASS_ROWS && p->lanes.count < p->vector_lanes)
        cost += NARROW_ELEMENT_COST * tiles * (double)p->elements.count;
    return cost + tiles * (works_on_reals(p) ? REAL_TILE_COST : is_direct(p) ? DIRECT_TILE_COST : TILE_COST);
}

static bool has_batch_as_lanes(const problem *p, side s)
{
    enum { LEAST_LANES = 8 };

    return abs64(array_on(p, s)->batch_stride[0]) == array_scalars(array_on(p, s)) && p->batch[0] >= LEAST_LANES;
}

static double cost_of_offset(const problem *p, side s, double slices)
{
    const double run_bytes = (double)(p->batch[0] * number_bytes(p, s));

    if (s == TO && has_batch_as_lanes(p, s) && slices * LONGEST_BYTES > FIRST_CACHE_BYTES &&
        run_bytes / slices < CACHE_LINE_BYTES)
        return SHARED_LINE_COST;
    return p->rank > 1 && has_batch_as_lanes(p, FROM) && has_batch_as_lanes(p, TO) ? LOST_LANES_COST : OFFSET_COST;
}

static double cost_of_repacking(const problem *p, const isa *widest)
{
    const double slices = ceil((double)problem_item_bytes(p) * (double)problem_items(p) / LONGEST_BYTES);
    double cost = SLICE_COST * slices;

    for (side s = FROM; s < SIDE_COUNT; s++)
        cost += is_repacked(p, s) ? cost_of_offset(p, s, slices) * (double)count_offsets(p, s, widest) : 0;
    return cost;
}

brim_status repacking_outruns_passes(const problem *p, const isa *widest, bool *outruns)
{
    *outruns = false;
    if (!(is_repacked(p, FROM) || is_repacked(p, TO)) || has_load_steps(p) || has_store_steps(p))
        return BRIM_OK;

    cpu_plan draft = {0};
    const brim_status status = draft_uncapped(&draft, p, widest);
    double cost = NEST_COST;

    for (int i = 0; status == BRIM_OK && i < draft.schedule.pass_count; i++)
        cost += overhead_of(&draft.schedule.passes[i], problem_items(p) * item_numbers(p, i == 0 ? FROM : TO));
    *outruns = cost_of_repacking(p, widest) < cost;
    cpu_plan_release(&draft);
    return status;
}

static bool fits_stack(const problem *p, side s)
{
    return !is_repacked(p, s) || (array_item_bytes(p, array_on(p, s)) <= LONGEST_BYTES / (size_t)problem_items(p) &&
                                  moves_can_reach(p, array_on(p, s)));
}

brim_status repacking_suits(const problem *p, const isa *widest, bool *suit)
{
    *suit = false;
    if (fits_stack(p, FROM) && fits_stack(p, TO))
        TRY(repacking_outruns_passes(p, widest, suit));
    if (!*suit)
        return BRIM_OK;

    const problem inner = packed_problem(p);

    return examine_inner(&inner, widest, suit, &(kept_steps){0});
}

static inline __attribute__((always_inline)) brim_status run_repacked(const repacking *plan, const char *in, char *out,
                                                                      const char *in_imaginary, char *out_imaginary,
                                                                      const device_call *part)
{
    alignas(CACHE_LINE_BYTES) char packed[SIDE_COUNT][LONGEST_BYTES];
    const moves *m = plan->moves;
    const int64_t items = part ? part->batch : plan->batch;
    const char *from = m[FROM].kernel ? packed[FROM] : in;
    char *to = m[TO].kernel ? packed[TO] : out;

    if (m[FROM].kernel)
        m[FROM].kernel(&m[FROM].list, (char *)in, (char *)in_imaginary, packed[FROM], items);
    if (part)
        execute_wrapped(&plan->base, &(device_call){{from}, {to}, .batch = plan->inner_batch / plan->batch * items});
    else
        plan->base.inner->direct(plan->base.inner, from, to);
    if (m[TO].kernel)
        m[TO].kernel(&m[TO].list, out, out_imaginary, packed[TO], items);
    return BRIM_OK;
}

static brim_status run_split(const device_plan *plan, const void *in, void *out, const void *in_imaginary,
                             void *out_imaginary)
{
    return run_repacked((const repacking *)plan, in, out, in_imaginary, out_imaginary, NULL);
}

static brim_status run_unsplit(const device_plan *plan, const void *in, void *out)
{
    return run_split(plan, in, out, NULL, NULL);
}

void repacking_execute(const device_plan *plan, const device_call *call)
{
    const repacking *own = (const repacking *)plan;

    run_repacked(own, call->in[0], call->out[0], call->in[1], call->out[1], call->batch < own->batch ? call : NULL);
}

static brim_status fill_plan(brim_device *device, const problem *p, const isa *widest, wrapper *base)
{
    repacking *made = (repacking *)base;
    const problem inner = packed_problem(p);

    made->batch = p->batch[0];
    made->inner_batch = inner.batch[0];
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (is_repacked(p, s))
            TRY(list_moves(&base->tables, p, s, widest, &made->moves[s]));
    base->base.direct = run_unsplit;
    base->base.direct_split = run_split;
    return device->ops->plan_create(device, &inner, &base->inner);
}

brim_status repacking_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    return wrapper_create(device, p, widest, sizeof(repacking), fill_plan, plan);
}

void repacking_look_ahead(device_plan *plan, ptrdiff_t in_bytes, ptrdiff_t out_bytes)
{
    ((repacking *)plan)->moves[FROM].list.ahead = in_bytes;
    ((repacking *)plan)->moves[TO].list.ahead = out_bytes;
}
