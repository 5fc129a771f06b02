#include "gpu/plan/search.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "core/workspace.h"
#include "gpu/plan/dc_nyquist.h"
#include "gpu/plan/estimate.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/grouping.h"
#include "gpu/plan/lag.h"
#include "gpu/plan/splits.h"

#include <math.h>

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
    pass->ring_slots = ring_slots_wanted(s, pass);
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

    if (choose_splits(s, !s->low_memory, splits) >= IMPOSSIBLE_TIME || !split_axes(s, splits, &parts))
        return FAIL(BRIM_ERROR_LIMIT, "these lengths cannot be split to fit %lld bytes of shared memory",
                    (long long)s->limits.shared_per_block);
    choose_kernels(s, &parts, INFINITY, choices);
    for (int axis = 0; axis < s->problem.rank && s->filtering.role == FILTERING_APPLIES; axis++)
        if (s->filtering.splits[axis].count == 0)
            s->filtering.splits[axis] = splits[axis];
    return make_passes(s, &parts, choices);
}

double gpu_schedule_estimate(const gpu_schedule *s)
{
    axis_split splits[BRIM_MAX_RANK] = {0};

    return choose_splits(s, false, splits);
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
