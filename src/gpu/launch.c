/* Launching a GPU plan's kernels. */
#include "core/integers.h"
#include "core/status.h"
#include "gpu/codegen/frame_runs.h"
#include "gpu/codegen/kernel.h"
#include "gpu/codegen/padding.h"
#include "gpu/codegen/steps.h"
#include "gpu/codegen/widen.h"
#include "gpu/counters.h"
#include "gpu/fft.h"
#include "gpu/fft_plan.h"
#include "gpu/plan/dc_nyquist.h"
#include "gpu/plan/geometry.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/pool.h"

static const void *factor_of_call(const device_call *call, side at, int f)
{
    return at == SIDE_IN ? call->before[f] : call->after[f];
}

static bool is_aligned(const gpu_schedule *s, const device_call *call)
{
    const problem *p = &s->problem;
    const bool real_power = p->store.output != BRIM_OUTPUT_VALUES; /* stored a scalar at a time anyway */

    if (s->filtering.role == FILTERING_APPLIES && p->in.form == ELEMENT_REAL) /* likewise */
        return true;
    if ((uintptr_t)call->filter % (size_t)element_bytes(s) != 0) /* taps */
        return false;
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        for (int f = 0; f < factors_at(p, at)->count; f++)
            if (factors_at(p, at)->factor[f].complex &&
                (uintptr_t)factor_of_call(call, at, f) % (size_t)element_bytes(s))
                return false;
    if (problem_kind(p) == BRIM_R2R)
        return ((uintptr_t)call->in[0] | (uintptr_t)call->out[0]) % WIDEST_ACCESS_BYTES == 0;
    return (array_is_split(&p->in) || (uintptr_t)call->in[0] % (2 * scalar_bytes(p->in.scalar)) == 0) &&
           (array_is_split(&p->out) || real_power || (uintptr_t)call->out[0] % (2 * scalar_bytes(p->out.scalar)) == 0);
}

static brim_status launch_passes(const gpu_queue *queue, const gpu_plan *whole, const device_call *call, int64_t slice)
{
    const gpu_schedule *s = &whole->schedule;
    const bool aligned = is_aligned(s, call);
    void *counters = s->counter_bytes ? (char *)call->workspace + s->work_bytes : NULL;
    uint64_t parameters[PARAMETER_COUNT] = {[PARAMETER_IN] = (uintptr_t)call->in[0],
                                            [PARAMETER_OUT] = (uintptr_t)call->out[0],
                                            [PARAMETER_WORK] = (uintptr_t)call->workspace,
                                            [PARAMETER_IN_IMAGINARY] = (uintptr_t)call->in[1],
                                            [PARAMETER_OUT_IMAGINARY] = (uintptr_t)call->out[1],
                                            [PARAMETER_TABLES] = (uintptr_t)whole->tables,
                                            [PARAMETER_WINDOWS] = (uintptr_t)whole->steps.windows,
                                            [PARAMETER_COUNTERS] = (uintptr_t)counters,
                                            [PARAMETER_BATCH] = (uint64_t)call->batch,
                                            [PARAMETER_SCALE] = whole->scale[0],
                                            [PARAMETER_SCALE_REST] = whole->scale[1]};

    if (call->filter) {
        parameters[PARAMETER_FILTER] = (uintptr_t)call->filter;
        parameters[PARAMETER_SLICE] = (uint64_t)slice;
    }
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        for (int f = 0; f < factors_at(&s->problem, at)->count; f++)
            parameters[factor_parameter(&s->problem, at, f)] = (uintptr_t)factor_of_call(call, at, f);
    if (s->problem.load.framing.padding)
        parameters[PARAMETER_SAMPLES] = (uint64_t)s->problem.load.framing.samples;
    if (s->runs.count) {
        parameters[PARAMETER_FRAMES] = (uint64_t)s->runs.sums.frames;
        parameters[PARAMETER_RUN_ROWS] = (uint64_t)s->runs.rows;
        parameters[PARAMETER_SIGNAL_END] = (uint64_t)s->runs.sums.end;
    }
    if (!aligned)
        TRY(gpu_plan_add_unaligned(queue->gpu, whole));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        const gpu_pass *pass = &s->passes[i];
        const int64_t rounds = kernel_rounds(pass, call->batch);

        parameters[PARAMETER_ROUNDS] = (uint64_t)rounds;
        if (pass->fused_with_next)
            TRY(gpu_counters_clear(queue, counters, rounds + 1));
        TRY(gpu_launch(queue, aligned ? whole->kernels[i].aligned : whole->kernels[i].unaligned,
                       kernel_blocks(pass, rounds), parameters));
    }
    return BRIM_OK;
}

/* Runs a sliced convolution's batch loops from `level` inwards, and inside them the slices of its blocks. */
static brim_status launch_slices(const gpu_queue *queue, const gpu_plan *plan, const device_call *call, int level)
{
    const problem *p = &plan->schedule.problem;
    const gpu_filtering *f = &plan->schedule.filtering;

    if (level == f->loop_count) {
        int64_t slices = 1;

        for (int axis = 0; axis < p->rank; axis++)
            slices *= f->blocks[axis].slices;
        for (int64_t slice = 0; slice < slices; slice++)
            TRY(launch_passes(queue, plan, call, slice));
        return BRIM_OK;
    }

    const gpu_batch_loop *loop = &f->loops[level];
    const int64_t count = level == 0 ? call->batch : loop->dim.count;
    const int64_t step = level == f->loop_count - 1 ? p->batch[0] : 1;

    for (int64_t first = 0; first < count; first += step) {
        device_call part = *call;

        part.in[0] = (const char *)call->in[0] + first * loop->dim.in_stride * (int64_t)scalar_bytes(p->in.scalar);
        part.out[0] = (char *)call->out[0] + first * loop->dim.out_stride * (int64_t)scalar_bytes(p->out.scalar);
        part.filter = (const char *)call->filter + first * loop->filter_stride * (int64_t)precision_bytes(p->precision);
        part.batch = min64(step, count - first);
        TRY(launch_slices(queue, plan, &part, level + 1));
    }
    return BRIM_OK;
}

static void advance_output(const problem *p, int64_t elements, device_call *call)
{
    const int last = p->rank - 1;

    for (int part = 0; part < (array_is_split(&p->out) ? 2 : 1); part++)
        call->out[part] =
            (char *)call->out[part] + elements * p->out.stride[last] * (int64_t)scalar_bytes(p->out.scalar);
    for (int f = 0; f < p->store.after.count; f++)
        call->after[f] = (const char *)call->after[f] +
                         elements * p->store.after.factor[f].stride[last] * (int64_t)precision_bytes(p->precision);
}

static brim_status launch_plan(const gpu_queue *queue, const gpu_plan *plan, const device_call *call)
{
    if (plan->schedule.filtering.loop_count)
        return launch_slices(queue, plan, call, 0);
    if (!plan->dc_nyquist)
        return launch_passes(queue, plan, call, 0);

    device_call dc_nyquist = *call;

    dc_nyquist.workspace = (char *)call->workspace + plan->schedule.dc_nyquist_bytes;
    if (problem_kind(&plan->schedule.problem) != BRIM_C2R) {
        dc_nyquist.in[0] = call->workspace;
        advance_output(&plan->schedule.problem, dc_nyquist_start(&plan->schedule), &dc_nyquist);
        TRY(launch_passes(queue, plan, call, 0));
        return launch_plan(queue, plan->dc_nyquist, &dc_nyquist);
    }
    dc_nyquist.out[0] = call->workspace;
    TRY(launch_plan(queue, plan->dc_nyquist, &dc_nyquist));
    return launch_passes(queue, plan, call, 0);
}

static bool clusters_fit(const gpu_queue *queue, const gpu_plan *plan)
{
    for (; plan; plan = plan->dc_nyquist)
        for (int i = 0; i < plan->schedule.pass_count; i++)
            if (plan->schedule.passes[i].cluster > 1 && !gpu_kernel_fits(queue, plan->kernels[i].aligned))
                return false;
    return true;
}

/* It borrows a workspace if it needs more than the caller was told. */
static brim_status launch_without_clusters(const gpu_queue *queue, gpu_plan *plan, device_call call)
{
    if (!plan->clusterless)
        TRY(gpu_plan_add_clusterless(queue->gpu, plan));

    const gpu_plan *other = plan->clusterless;
    const size_t bytes = other->base.workspace_bytes;

    if (bytes <= plan->base.workspace_bytes)
        return launch_plan(queue, other, &call);
    TRY(gpu_borrow(&queue->gpu->base, bytes, call.stream, &call.workspace));

    const brim_status status = launch_plan(queue, other, &call);

    gpu_give_back(&queue->gpu->base, call.workspace, bytes, call.stream);
    return status;
}

/* Runs `plan`, which is `whole` or serves it. What a call changes in a plan is atomic. */
static brim_status run_plan(brim_device *device, gpu_plan *whole, gpu_plan *plan, const device_call *call)
{
    gpu_queue queue;

    TRY(gpu_queue_begin(&queue, gpu_of(device), &whole->resource, call->stream));
    return gpu_queue_end(&queue, clusters_fit(&queue, plan) ? launch_plan(&queue, plan, call)
                                                            : launch_without_clusters(&queue, plan, *call));
}

brim_status gpu_plan_execute(brim_device *device, const device_plan *plan, const device_call *call)
{
    gpu_plan *whole = (gpu_plan *)plan;
    device_call all = *call;

    step_tables_supply(&whole->steps, &all);
    return run_plan(device, whole, whole, &all);
}

brim_status gpu_convolution_prepare(brim_device *device, const device_plan *plan, const device_call *call)
{
    gpu_plan *whole = (gpu_plan *)plan;
    device_call all = *call;

    all.batch = whole->preparation->schedule.problem.batch[0];
    return run_plan(device, whole, whole->preparation, &all);
}
