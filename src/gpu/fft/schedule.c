/* Choosing the passes: how to split each axis, which pieces share a tile, and which passes are fused. */
#include "core/device.h"
#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "gpu/fft/edges.h"
#include "gpu/fft/geometry.h"
#include "gpu/fft/pieces.h"
#include "gpu/fft/primes.h"
#include "gpu/fft/shape.h"
#include "gpu/fft/tuning.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_TILED_PRIME = 199, /* up to here the workspace is promised to be small, so an axis is not chirped for speed */
    LEAST_RING_SLOTS = 3,  /* one being written, one waiting, one being read */
    SHORT_AXIS_SHARE = 4   /* an axis stays whole if this many of its column tiles fit in a block */
};

/* The best way through the moves from some point on. Its first kernel ends at move `end`. */
typedef struct route {
    double time;
    int fused_at; /* where that kernel's second pass starts, or 0 */
    int end;
} route;

/* Builds the one or two passes of a kernel, and gives its time; infinite if the moves cannot go together. */
static double make_kernel(const gpu_schedule *s, const piece_plan *plan, int from, route step, gpu_pass *passes)
{
    const problem *p = &s->problem;

    if (!step.fused_at) {
        if (!describe_pass(p, plan, from, step.end, true, &passes[0]))
            return INFINITY;
        shape_pass(s, &passes[0]);
        return passes[0].time;
    }
    if (!describe_pass(p, plan, from, step.fused_at, false, &passes[0]) ||
        !describe_pass(p, plan, step.fused_at, step.end, false, &passes[1]))
        return INFINITY;

    const double time = shape_fused_pair(s, passes);

    return time < IMPOSSIBLE_TIME ? time : INFINITY;
}

static double find_routes(const gpu_schedule *s, const piece_plan *plan, route *routes)
{
    gpu_pass passes[2];

    routes[plan->move_count] = (route){0};
    for (int from = plan->move_count - 1; from >= 0; from--) {
        routes[from] = (route){.time = INFINITY};
        for (int end = from + 1; end <= min64(plan->move_count, from + 2 * MAX_PASS_PIECES); end++) {
            for (int middle = from; middle < end; middle++) {
                route step = {.fused_at = middle > from ? middle : 0, .end = end};

                step.time = make_kernel(s, plan, from, step, passes) + routes[end].time;
                if (step.time < routes[from].time)
                    routes[from] = step;
            }
        }
    }
    return routes[0].time;
}

/* Counts the axes that still fit no tile, then the time, so that mending one axis of two shows as progress. */
static double judge_splits(const gpu_schedule *s, const axis_split *splits)
{
    piece_plan plan;
    route routes[MAX_MOVES + 1];
    gpu_pass passes[2];
    uint32_t impossible_axes = 0;

    if (!split_axes(&s->problem, s->low_memory, splits, &plan))
        return INFINITY;

    const double time = find_routes(s, &plan, routes);

    for (int m = 0; m < plan.move_count && time >= IMPOSSIBLE_TIME; m++)
        if (make_kernel(s, &plan, m, (route){.end = m + 1}, passes) >= IMPOSSIBLE_TIME)
            impossible_axes |= 1U << plan.pieces[plan.moves[m].piece].axis;
    return impossible_axes ? IMPOSSIBLE_TIME * __builtin_popcount(impossible_axes) : time;
}

static double try_splits(const gpu_schedule *s, int axis, bool chirped, axis_split *splits, double best)
{
    axis_split chosen = splits[axis];

    for (int pieces = 2; pieces <= MAX_AXIS_PIECES; pieces++) {
        splits[axis] = (axis_split){pieces, chirped};

        const double time = judge_splits(s, splits);

        if (time < best) {
            best = time;
            chosen = splits[axis];
        } else if (time < IMPOSSIBLE_TIME && pieces > 2) {
            break;
        }
    }
    splits[axis] = chosen;
    return best;
}

/* One axis at a time. While an axis fits no tile, the others' choices cannot be told apart, so go round again. */
static double choose_splits(const gpu_schedule *s, axis_split *splits)
{
    const problem *p = &s->problem;

    for (int axis = 0; axis < p->rank; axis++)
        splits[axis] = (axis_split){1, false};

    double best = judge_splits(s, splits);

    for (int rounds = best >= IMPOSSIBLE_TIME && p->rank > 1 ? 2 : 1; rounds > 0; rounds--) {
        for (int axis = p->rank - 1; axis >= 0; axis--) {
            const int64_t n = p->axes[axis].n;
            const int64_t prime = largest_prime_factor(n);

            if (n * GPU_LINE_BYTES * SHORT_AXIS_SHARE <= s->limits.shared_per_block)
                continue;
            best = try_splits(s, axis, false, splits, best);
            if (prime > MAX_TILED_PRIME || (prime > max_direct_prime(s) && best >= IMPOSSIBLE_TIME))
                best = try_splits(s, axis, true, splits, best);
        }
    }
    return best;
}

/* Where one fused pair is the whole schedule and its units are whole stretches of the work array, makes that a ring. */
static int64_t work_scalars(gpu_schedule *s, const piece_plan *plan)
{
    gpu_pass *pass = &s->passes[0];
    const int64_t batch = s->problem.batch[0];
    const int64_t item_scalars = plan->middle_batch_stride[0];

    if (s->pass_count != 2 || !pass->fused_with_next || plan->middle != BUFFER_WORK ||
        pass_units(pass, batch) != batch || item_scalars * batch != plan->work_scalars)
        return plan->work_scalars;

    const double fitting = RING_L2_SHARE * (double)s->limits.l2_bytes / (double)(item_scalars * element_bytes(s)) * 2;

    pass->ring_slots = (int)fmax(LEAST_RING_SLOTS, fitting);
    return min64(batch, pass->ring_slots) * item_scalars;
}

static void place_edges(gpu_schedule *s, const piece *real)
{
    const int64_t scalar_bytes = element_bytes(s) / 2;

    s->edge_step = is_packed(real) ? real->n / 2 : real->n;
    s->edge_bytes = round_up(edge_stride(s, -1) * scalar_bytes, WORKSPACE_ALIGNMENT);
    s->work_origin = s->edge_bytes - real->middle_stride * scalar_bytes;
    s->work_bytes += s->edge_bytes;
}

static brim_status follow_routes(gpu_schedule *s, const piece_plan *plan, const route *routes)
{
    const int64_t batch = s->problem.batch[0];
    size_t count = 0;

    for (int from = 0; from < plan->move_count; from = routes[from].end)
        count += routes[from].fused_at ? 2 : 1;
    s->passes = host_zeroed(count, sizeof *s->passes);
    if (!s->passes)
        return BRIM_ERROR_MEMORY;
    for (int from = 0; from < plan->move_count; from = routes[from].end) {
        gpu_pass *pass = &s->passes[s->pass_count];

        make_kernel(s, plan, from, routes[from], pass);
        s->pass_count += kernel_passes(pass);
        if (pass->fused_with_next)
            s->counter_bytes = max64(s->counter_bytes, pass_units(pass, batch) * UNIT_COUNTER_BYTES);
    }
    s->mirror_piece = plan->mirror_piece;
    if (s->pass_count > 1)
        s->work_bytes = round_up(work_scalars(s, plan) * (element_bytes(s) / 2), GPU_LINE_BYTES);
    for (int i = 0; i < plan->count; i++)
        if (plan->pieces[i].edges_apart)
            place_edges(s, &plan->pieces[i]);
    return BRIM_OK;
}

static brim_status choose_passes(gpu_schedule *s, const problem *p, const gpu_limits *limits, bool low_memory)
{
    axis_split splits[BRIM_MAX_RANK] = {0};
    piece_plan plan;
    route routes[MAX_MOVES + 1];

    *s = (gpu_schedule){.problem = *p, .limits = *limits, .low_memory = low_memory};
    if (choose_splits(s, splits) >= IMPOSSIBLE_TIME || !split_axes(p, low_memory, splits, &plan))
        return FAIL(BRIM_ERROR_LIMIT, "these lengths cannot be split to fit %lld bytes of shared memory",
                    (long long)limits->shared_per_block);
    find_routes(s, &plan, routes);
    return follow_routes(s, &plan, routes);
}

brim_status gpu_schedule_passes(gpu_schedule *s, const problem *p, const gpu_limits *limits)
{
    TRY(choose_passes(s, p, limits, false));
    if ((size_t)(s->work_bytes + s->counter_bytes) <= p->max_workspace || problem_items(p) > 1)
        return BRIM_OK;
    gpu_schedule_release(s);
    return choose_passes(s, p, limits, true);
}

void gpu_schedule_release(gpu_schedule *s)
{
    free(s->passes);
    free(s->tiles);
    *s = (gpu_schedule){0};
}
