#include "gpu/plan/search.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "core/workspace.h"
#include "gpu/plan/dc_nyquist.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/pass.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/r2r.h"
#include "gpu/plan/shape.h"
#include "gpu/plan/tuning.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TILED_PRIME = 199, /* up to here the workspace is promised to be small, so an axis is not convolved for speed */
    LEAST_RING_SLOTS = 3,  /* one being written, one waiting, one being read */
    SHORT_AXIS_SHARE = 4   /* an axis stays whole if this many of its column tiles fit in a block */
};

/* The fastest kernels for the operations from some point on. The first ends at operation `end`. */
typedef struct kernel_choice {
    double time;
    int fused_at; /* where that kernel's second pass starts, or 0 */
    int end;
} kernel_choice;

/* Around a pass that filters, a third pass may mirror the first. */
static int pass_count_of(const decomposition *parts, int from, kernel_choice choice)
{
    const int middle = (from + choice.end) / 2;
    const bool mirrored = from + choice.end == 2 * middle && turns_back_at(parts, middle) && choice.fused_at < middle;

    return !choice.fused_at ? 1 : mirrored ? MAX_KERNEL_PASSES : 2;
}

/* Builds the passes of a kernel, and gives its time; infinite if the operations cannot go together. */
static double make_kernel(const gpu_schedule *s, const decomposition *parts, int from, kernel_choice choice,
                          gpu_pass *passes)
{
    const problem *p = &s->problem;

    if (!choice.fused_at) {
        if (!make_pass(p, parts, from, choice.end, true, &passes[0]))
            return INFINITY;
        shape_pass(s, &passes[0]);
        return passes[0].time;
    }

    const int count = pass_count_of(parts, from, choice);
    const int starts[] = {from, choice.fused_at, count == 2 ? choice.end : from + choice.end - choice.fused_at,
                          choice.end};

    for (int i = 0; i < count; i++)
        if (!make_pass(p, parts, starts[i], starts[i + 1], false, &passes[i]))
            return INFINITY;
    /* Two long real-to-real axes lay out the same memory differently, so one must finish before the other starts. */
    if (passes[0].lines[SIDE_OUT] && !passes[0].lines[SIDE_IN] && !passes[1].lines[SIDE_OUT])
        return INFINITY;

    const double time = shape_fused_passes(s, passes, count);

    return time < IMPOSSIBLE_TIME ? time : INFINITY;
}

static double choose_kernels(const gpu_schedule *s, const decomposition *parts, kernel_choice *choices)
{
    gpu_pass passes[MAX_KERNEL_PASSES];

    choices[parts->operation_count] = (kernel_choice){0};
    for (int from = parts->operation_count - 1; from >= 0; from--) {
        choices[from] = (kernel_choice){.time = INFINITY};
        for (int end = from + 1; end <= min64(parts->operation_count, from + 2 * MAX_PASS_SUBTRANSFORMS); end++) {
            for (int middle = from; middle < end; middle++) {
                kernel_choice choice = {.fused_at = middle > from ? middle : 0, .end = end};

                choice.time = make_kernel(s, parts, from, choice, passes) + choices[end].time;
                if (choice.time < choices[from].time)
                    choices[from] = choice;
            }
        }
    }
    return choices[0].time;
}

/* Counts the axes that still fit no tile, then the time, so that mending one axis of two shows as progress. */
static double judge_splits(const gpu_schedule *s, const axis_split *splits)
{
    decomposition parts;
    kernel_choice choices[MAX_OPERATIONS + 1];
    gpu_pass pass;
    uint32_t impossible_axes = 0;

    if (!split_axes(s, splits, &parts))
        return INFINITY;

    const double time = choose_kernels(s, &parts, choices);

    for (int m = 0; m < parts.operation_count && time >= IMPOSSIBLE_TIME; m++)
        if (!parts.operations[m].inverse &&
            make_kernel(s, &parts, m, (kernel_choice){.end = m + 1 + turns_back_at(&parts, m + 1)}, &pass) >=
                IMPOSSIBLE_TIME)
            impossible_axes |= 1U << parts.list[parts.operations[m].subtransform].axis;
    return impossible_axes ? IMPOSSIBLE_TIME * __builtin_popcount(impossible_axes) : time;
}

static double try_splits(const gpu_schedule *s, int axis, bool convolved, axis_split *splits, double best)
{
    /* A real-to-real line is gathered and scattered by different passes of a convolved axis. */
    const int fewest = convolved && problem_kind(&s->problem) != BRIM_R2R ? 1 : 2;
    axis_split chosen = splits[axis];

    for (int subtransforms = fewest; subtransforms <= MAX_AXIS_SUBTRANSFORMS; subtransforms++) {
        /* A type I axis in three or more parts keeps twice as much between them. */
        if (s->low_memory && r2r_is_type1(&s->problem.axes[axis]) && subtransforms > 2 && best < IMPOSSIBLE_TIME)
            break;
        splits[axis] = (axis_split){.count = subtransforms, .convolved = convolved};

        const double time = judge_splits(s, splits);

        if (time < best) {
            best = time;
            chosen = splits[axis];
        } else if (time < IMPOSSIBLE_TIME && subtransforms > 2) {
            break;
        }
    }
    splits[axis] = chosen;
    return best;
}

/* Long real-to-real butterflies pay only by sharing a pass, so they are tried for all axes at once. */
static double try_stretching(const gpu_schedule *s, axis_split *splits, double best)
{
    axis_split stretched[BRIM_MAX_RANK];

    for (int axis = 0; axis < s->problem.rank; axis++) {
        stretched[axis] = splits[axis];
        stretched[axis].stretched = true;
    }

    const double time = judge_splits(s, stretched) * STRETCHED_SLOWDOWN;

    if (time >= best)
        return best;
    memcpy(splits, stretched, (size_t)s->problem.rank * sizeof *splits);
    return time;
}

/* Some pass over a long line must transpose. Where there is a work array, that may be the last instead of the first. */
static double try_transposing_last(const gpu_schedule *s, axis_split *split, double best)
{
    if (s->problem.rank > 1 || split->count == 1 || split->convolved || s->low_memory ||
        s->filtering.role != FILTERING_NONE)
        return best;
    split->transposes_last = true;

    const double time = judge_splits(s, split);

    split->transposes_last = time < best;
    return fmin(time, best);
}

/* One axis at a time. While an axis fits no tile, the others' choices cannot be told apart, so go round again. */
static double choose_splits(const gpu_schedule *s, axis_split *splits)
{
    const problem *p = &s->problem;
    double points = (double)problem_items(p);

    for (int axis = 0; axis < p->rank; axis++) {
        splits[axis] = (axis_split){.count = (int)max64(1, s->filtering.parts[axis])};
        points *= (double)axis_fft(&p->axes[axis]).n;
    }

    double best = judge_splits(s, splits);

    for (int rounds = best >= IMPOSSIBLE_TIME && p->rank > 1 ? 2 : 1; rounds > 0; rounds--) {
        for (int axis = p->rank - 1; axis >= 0; axis--) {
            const int64_t n = axis_fft(&p->axes[axis]).n;
            const int64_t prime = largest_prime_factor(n);

            if (n * GPU_LINE_BYTES * SHORT_AXIS_SHARE <= s->limits.shared_per_block || s->filtering.parts[axis] > 1)
                continue;
            best = try_splits(s, axis, false, splits, best);
            /* Over the whole axis, Bluestein's method reads tables that are larger than the axis. That beats a prime in
             * a tile only where too few tiles would leave multiprocessors idle. */
            if ((prime > MAX_TILED_PRIME && points / (double)prime < s->limits.multiprocessors) ||
                (prime > max_direct_prime(s) && best >= IMPOSSIBLE_TIME))
                best = try_splits(s, axis, true, splits, best);
        }
    }
    return problem_kind(p) == BRIM_R2R ? try_stretching(s, splits, best) : try_transposing_last(s, splits, best);
}

/* Where one fused pair is the whole schedule and its units are whole stretches of the work array, makes that a ring
 * buffer. Gives the scalars that it then has. */
static int64_t try_ring(gpu_schedule *s, int64_t work_scalars)
{
    gpu_pass *pass = &s->passes[0];
    const int64_t batch = s->problem.batch[0];
    const int64_t item_scalars = pass->dims[pass->batch_dim].stride[SIDE_OUT];

    if (s->pass_count != 2 || !pass->fused_with_next || pass->buffer[SIDE_OUT] != BUFFER_WORK ||
        pass_units(pass, batch) != batch || item_scalars * batch != work_scalars)
        return work_scalars;

    const double fitting = RING_L2_SHARE * (double)s->limits.l2_bytes / (double)(item_scalars * element_bytes(s)) * 2;

    pass->ring_slots = (int)fmax(LEAST_RING_SLOTS, fitting);
    return min64(batch, pass->ring_slots) * item_scalars;
}

/* The real lines of a real-to-real problem come first, and then the complex array. */
static void place_work(gpu_schedule *s, const decomposition *parts)
{
    const int64_t scalar_bytes = element_bytes(s) / 2;
    int64_t line_scalars = 0;
    int64_t complex_scalars = 0;

    for (const gpu_pass *pass = s->passes; !pass->last; pass++) {
        if (pass->lines[SIDE_OUT])
            line_scalars = parts->middle.work_scalars;
        else if (pass->r2r_axis != NO_INDEX)
            complex_scalars = max64(complex_scalars, parts->within_axis[pass->r2r_axis].work_scalars);
        else
            complex_scalars = parts->middle.work_scalars;
    }
    if (complex_scalars)
        line_scalars = round_up(line_scalars, GPU_LINE_BYTES / scalar_bytes);
    s->work_origin = line_scalars * scalar_bytes;
    s->work_bytes = round_up(try_ring(s, line_scalars + complex_scalars) * scalar_bytes, GPU_LINE_BYTES);
}

static void reserve_for_bins_apart(gpu_schedule *s, int64_t scalars)
{
    s->dc_nyquist_bytes = round_up(scalars * element_bytes(s) / 2, WORKSPACE_ALIGNMENT);
    s->work_origin = s->dc_nyquist_bytes;
    s->work_bytes += s->dc_nyquist_bytes;
}

static void place_dc_nyquist(gpu_schedule *s, const subtransform *real, int64_t stride)
{
    s->dc_nyquist_step = is_half_length(real) ? real->n / 2 : real->n;
    reserve_for_bins_apart(s, dc_nyquist_stride(s, -1));
    s->work_origin -= stride * element_bytes(s) / 2;
}

static brim_status make_passes(gpu_schedule *s, const decomposition *parts, const kernel_choice *choices)
{
    const int64_t batch = s->problem.batch[0];
    size_t count = 0;

    for (int from = 0; from < parts->operation_count; from = choices[from].end)
        count += (size_t)pass_count_of(parts, from, choices[from]);
    s->passes = host_zeroed(count, sizeof *s->passes);
    if (!s->passes)
        return BRIM_ERROR_MEMORY;
    for (int from = 0; from < parts->operation_count; from = choices[from].end) {
        gpu_pass *pass = &s->passes[s->pass_count];

        make_kernel(s, parts, from, choices[from], pass);
        s->pass_count += kernel_passes(pass);
        if (pass->fused_with_next)
            s->counter_bytes = max64(s->counter_bytes, (pass_units(pass, batch) + 1) * UNIT_COUNTER_BYTES);
    }
    place_work(s, parts);
    for (int i = 0; i < parts->count; i++)
        if (parts->list[i].dc_nyquist_apart)
            place_dc_nyquist(s, &parts->list[i], parts->middle.stride[i]);
    if (s->needs.nyquist_gap)
        reserve_for_bins_apart(s, 2 * nyquist_pair_stride(&s->problem, -1));
    return BRIM_OK;
}

static brim_status choose_passes(gpu_schedule *s)
{
    axis_split splits[BRIM_MAX_RANK] = {0};
    decomposition parts;
    kernel_choice choices[MAX_OPERATIONS + 1];

    if (choose_splits(s, splits) >= IMPOSSIBLE_TIME || !split_axes(s, splits, &parts))
        return FAIL(BRIM_ERROR_LIMIT, "these lengths cannot be split to fit %lld bytes of shared memory",
                    (long long)s->limits.shared_per_block);
    choose_kernels(s, &parts, choices);
    for (int axis = 0; axis < s->problem.rank && s->filtering.role == FILTERING_APPLIES; axis++)
        if (s->filtering.parts[axis] == 0)
            s->filtering.parts[axis] = splits[axis].count;
    return make_passes(s, &parts, choices);
}

double gpu_schedule_estimate(const gpu_schedule *s)
{
    axis_split splits[BRIM_MAX_RANK] = {0};

    return choose_splits(s, splits);
}

brim_status gpu_schedule_passes(gpu_schedule *s, const problem *p, const gpu_filtering *filtering,
                                const step_needs *needs, const gpu_limits *limits)
{
    gpu_schedule empty = {.problem = *p, .filtering = *filtering, .needs = *needs, .limits = *limits};

    if (problem_kind(p) == BRIM_R2R) /* its kinds have their direction, and their FFTs all run forward */
        empty.problem.sign = -1;
    *s = empty;
    TRY(choose_passes(s));
    if ((size_t)(s->work_bytes + s->counter_bytes) <= p->max_workspace || problem_items(p) > 1)
        return BRIM_OK;
    gpu_schedule_release(s);
    *s = empty;
    s->low_memory = true;
    return choose_passes(s);
}
