#include "cpu/run/direct.h"

#include "cpu/plan/multipliers.h"
#include "cpu/plan/tile_twiddles.h"
#include "cpu/run/execute.h"
#include "cpu/run/kernel_list.h"

#include <stdalign.h>
#include <string.h>

/* With more, the loops that would make them hardly show. */
enum { MOST_BOUND_CALLS = 32 };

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

/* It goes through the nest as a call would, and writes down the kernels. */
typedef struct binder {
    cpu_plan *plan;
    brim_status status;
    int count;
    int64_t index[MAX_LOOPS];
    bound_call calls[MOST_BOUND_CALLS];
} binder;

/* Whether the pass has one tile in its loops, whose kernels need only their two ends. */
static bool has_bare_kernels(const pass *p, const tile_state *tile)
{
    if (is_staged_anywhere(p) || p->loops->batch_step || p->lookahead.lane_bytes || p->lanes.channels ||
        tile_count(p, p->lanes.count) > 1 || (p->multipliers && p->multipliers != tile->multipliers))
        return false;
    if (p->kind == PASS_CHANNELS)
        return !p->elements.follows_batch;
    if (p->kind != PASS_BUTTERFLIES)
        return p->kind == PASS_REAL || p->row_kernel;
    return p->lanes.count >= p->vector_lanes && !has_tile_twiddles(p) && !has_tile_multipliers(p) &&
           prime_scratch(&p->radices) == 0;
}

static bound_end bind_end(const binder *b, const pass *p, area at)
{
    const nest *n = &b->plan->nest;

    if (at >= AREA_FIRST)
        return (bound_end){AT_STACK, at == AREA_SECOND ? (ptrdiff_t)n->scratch.second_tile : 0};

    const side s = at == AREA_FROM ? FROM : TO;
    const buffer in = p->endpoint[s].buffer;
    ptrdiff_t offset = p->endpoint[s].offset;

    for (int i = 0; i < p->loop_count; i++)
        offset += b->index[i] * p->loops[i].stride[s];
    if (in == BUFFER_IN || in == BUFFER_OUT)
        return (bound_end){in == BUFFER_IN ? AT_IN : AT_OUT, offset};
    return (bound_end){AT_STACK, offset + (ptrdiff_t)n->offset[in]};
}

static bool bind_ops(binder *b, const pass *p, const tile_op *ops, int count)
{
    if (b->count + count > MOST_BOUND_CALLS)
        return false;
    for (const tile_op *op = ops; op < ops + count; op++)
        b->calls[b->count++] = (bound_call){op, bind_end(b, p, op->from), bind_end(b, p, op->to)};
    return true;
}

static bool bind_group(binder *b, const pass *p, int loop_index, int64_t lines)
{
    tile_op *op = table_new(&b->plan->tables, 1, sizeof *op);

    if (!op) {
        b->status = BRIM_ERROR_MEMORY;
        return false;
    }
    repeat_op(p, &p->loops[loop_index], lines, op);
    return bind_ops(b, p, op, 1);
}

static bool bind_groups(binder *b, const nest_node *node)
{
    const int innermost = node->end_loop - 1;
    const int64_t count = node->pass->loops[innermost].count;
    bool bound = true;

    for (int64_t *done = &b->index[innermost]; bound && *done < count; *done += node->line_group)
        for (const nest_node *child = node->child; bound && child; child = child->next)
            bound = bind_group(b, child->pass, innermost, min64(node->line_group, count - *done));
    b->index[innermost] = 0;
    return bound;
}

/* Its loops from `first` on, and all that is inside them. */
static bool bind_node(binder *b, const nest_node *node, int first)
{
    const pass *p = node->pass;
    bool bound = true;

    if (first == node->end_loop - 1 && lines_at_once(node) > 1)
        return bind_groups(b, node);
    if (first < node->end_loop) {
        for (; bound && b->index[first] < p->loops[first].count; b->index[first]++)
            bound = bind_node(b, node, first + 1);
        b->index[first] = 0;
        return bound;
    }
    if (!node->child)
        return bind_ops(b, p, p->list[LAST_TILE]->ops, p->list[LAST_TILE]->count);
    for (const nest_node *child = node->child; bound && child; child = child->next)
        bound = bind_node(b, child, child->first_loop);
    return bound;
}

/* Out of line, as is the next, so that the shortest transforms do not pay for its stack. */
__attribute__((noinline)) static brim_status execute_nest(const cpu_plan *plan, const void *in, void *out)
{
    cpu_execute(plan, &(device_call){.in = {in}, .out = {out}, .batch = plan->direct.batch});
    return BRIM_OK;
}

__attribute__((noinline)) static brim_status execute_bound_calls(const direct_call *direct, const void *in, void *out)
{
    alignas(CACHE_LINE_BYTES) char stack[STACK_WORKSPACE_BYTES + PAGE_BYTES];
    char *const base[ORIGIN_COUNT] = {
        [AT_IN] = (char *)in, [AT_OUT] = out, [AT_STACK] = workspace_start(stack, in, out)};

    for (const bound_call *c = direct->calls, *end = c + direct->call_count; c < end; c++)
        c->op->run(c->op, base[c->from.origin] + c->from.offset, base[c->to.origin] + c->to.offset, &direct->tile);
    return BRIM_OK;
}

brim_status cpu_execute_directly(const device_plan *base, const void *in, void *out)
{
    const cpu_plan *plan = (const cpu_plan *)base;
    const direct_call *direct = &plan->direct;

    if (!direct->only_op)
        return direct->calls ? execute_bound_calls(direct, in, out) : execute_nest(plan, in, out);
    direct->only_op->run(direct->only_op, in, out, &direct->tile);
    return BRIM_OK;
}

static brim_status execute_with_factors(const device_plan *base, const void *in, void *out, const void *const *before,
                                        const void *const *after)
{
    const cpu_plan *plan = (const cpu_plan *)base;
    device_call call = {.in = {in}, .out = {out}, .batch = plan->direct.batch};

    for (int i = 0; i < plan->direct.passed[FROM]; i++)
        call.before[i] = before[i];
    for (int i = 0; i < plan->direct.passed[TO]; i++)
        call.after[i] = after[i];
    cpu_execute(plan, &call);
    return BRIM_OK;
}

brim_status allow_direct_calls(cpu_plan *plan, const problem *solved)
{
    const schedule *s = &plan->schedule;
    binder b = {.plan = plan, .status = BRIM_OK};

    plan->base.direct = cpu_execute_directly;
    plan->base.direct_with_factors = execute_with_factors;
    plan->direct = (direct_call){.batch = solved->batch[0],
                                 .passed = {passed_factors(&solved->load.before), passed_factors(&solved->store.after)},
                                 .tile.multipliers = s->passes[s->pass_count - 1].multipliers};
    for (const pass *p = s->passes; p < s->passes + s->pass_count; p++)
        if (!has_bare_kernels(p, &plan->direct.tile))
            return BRIM_OK;
    if (plan->steps.real_bins || !bind_node(&b, plan->nest.nodes, 0))
        return b.status;
    if (b.count == 1 && b.calls->from.offset == 0 && b.calls->to.offset == 0) {
        plan->direct.only_op = b.calls->op;
        return BRIM_OK;
    }

    bound_call *kept = table_new(&plan->tables, b.count, sizeof *kept);

    if (!kept)
        return BRIM_ERROR_MEMORY;
    plan->direct.calls = memcpy(kept, b.calls, (size_t)b.count * sizeof *kept);
    plan->direct.call_count = b.count;
    return BRIM_OK;
}
