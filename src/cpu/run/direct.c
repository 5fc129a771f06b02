#include "cpu/run/direct.h"

#include "cpu/plan/multipliers.h"
#include "cpu/plan/tile_twiddles.h"
#include "cpu/run/execute.h"

#include <stdalign.h>

typedef enum origin { AT_IN, AT_OUT, AT_STACK, ORIGIN_COUNT } origin;

typedef struct bound_end {
    origin origin;
    ptrdiff_t offset;
} bound_end;

struct bound_call {
    const tile_op *op;
    bound_end from;
    bound_end to;
};

/* Whether the pass has one tile in its loops, whose kernels need only their two ends. */
static bool has_bare_kernels(const pass *p, const tile_state *tile)
{
    if (is_staged_anywhere(p) || p->loops->batch_step || p->lookahead.lane_bytes || p->lanes.channels ||
        tile_count(p, p->lanes.count) > 1 || (p->multipliers && p->multipliers != tile->multipliers))
        return false;
    if (p->kind == PASS_CHANNELS)
        return !p->elements.follows_batch;
    if (p->kind != PASS_BUTTERFLIES)
        return p->kind == PASS_REAL || p->kind == PASS_MIRROR || p->row_kernel;
    return p->lanes.count >= p->vector_lanes && !has_tile_twiddles(p) && !has_tile_multipliers(p) &&
           prime_scratch(&p->radices) == 0;
}

static bound_end bind_end(const nest *n, const traced_tile *t, area at)
{
    if (at >= AREA_FIRST)
        return (bound_end){AT_STACK, at == AREA_SECOND ? (ptrdiff_t)n->scratch.second_tile : 0};

    const buffer in = buffer_at(t->pass, at);

    if (in == BUFFER_IN || in == BUFFER_OUT)
        return (bound_end){in == BUFFER_IN ? AT_IN : AT_OUT, t->offset[at]};
    return (bound_end){AT_STACK, t->offset[at] + (ptrdiff_t)n->offset[in]};
}

/* Those of the plan's trace, or 0 if there is none or some need more than their ends. */
static int count_bare_kernels(const cpu_plan *plan)
{
    int count = 0;

    for (const traced_tile *t = plan->trace.tiles; t != plan->trace.end; t++) {
        if (!has_bare_kernels(t->pass, &plan->direct.tile))
            return 0;
        count += (int)(t->end - t->ops);
    }
    return plan->steps.real_bins ? 0 : count;
}

static brim_status execute_bound_calls(const device_plan *plan, const void *in, void *out)
{
    const direct_call *direct = &((const cpu_plan *)plan)->direct;
    alignas(CACHE_LINE_BYTES) char stack[STACK_WORKSPACE_BYTES + PAGE_BYTES];
    char *const base[ORIGIN_COUNT] = {
        [AT_IN] = (char *)in, [AT_OUT] = out, [AT_STACK] = workspace_start(stack, in, out)};

    for (const bound_call *c = direct->calls, *end = c + direct->call_count; c < end; c++)
        c->op->run(c->op, base[c->from.origin] + c->from.offset, base[c->to.origin] + c->to.offset, &direct->tile);
    return BRIM_OK;
}

static brim_status execute_only_op(const device_plan *plan, const void *in, void *out)
{
    const direct_call *direct = &((const cpu_plan *)plan)->direct;

    direct->only_op->run(direct->only_op, in, out, &direct->tile);
    return BRIM_OK;
}

static brim_status execute_without_factors(const device_plan *plan, const void *in, void *out)
{
    return cpu_execute_on_stack(plan, in, out, NULL, NULL);
}

brim_status allow_direct_calls(cpu_plan *plan, int64_t batch)
{
    const schedule *s = &plan->schedule;

    plan->base.direct = execute_without_factors;
    plan->base.direct_with_factors = cpu_execute_on_stack;
    plan->direct = (direct_call){.batch = batch, .tile.multipliers = s->passes[s->pass_count - 1].multipliers};

    const int count = count_bare_kernels(plan);
    const traced_tile *first = plan->trace.tiles;

    if (count == 0)
        return BRIM_OK;
    if (count == 1 && first->offset[AREA_FROM] == 0 && first->offset[AREA_TO] == 0) {
        plan->base.direct = execute_only_op;
        plan->direct.only_op = first->ops;
        return BRIM_OK;
    }

    bound_call *call = table_new(&plan->tables, count, sizeof *call);

    if (!call)
        return BRIM_ERROR_MEMORY;
    plan->base.direct = execute_bound_calls;
    plan->direct.calls = call;
    plan->direct.call_count = count;
    for (const traced_tile *t = first; t < plan->trace.end; t++)
        for (const tile_op *op = t->ops; op < t->end; op++)
            *call++ = (bound_call){op, bind_end(&plan->nest, t, op->from), bind_end(&plan->nest, t, op->to)};
    return BRIM_OK;
}
