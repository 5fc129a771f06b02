/* A GPU plan: its schedule, tables and kernels, and launching them. */
#include "gpu/fft.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "gpu/codegen/kernel.h"
#include "gpu/codegen/steps.h"
#include "gpu/codegen/widen.h"
#include "gpu/plan/dc_nyquist.h"
#include "gpu/plan/filtering.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/search.h"
#include "gpu/plan/tables.h"
#include "gpu/plan/tile.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/module.h"
#include "gpu/runtime/pool.h"

#include <stddef.h>
#include <stdlib.h>

typedef struct pass_kernels {
    gpu_kernel *aligned;
    gpu_kernel_slot unaligned; /* rarely wanted, so compiled by the first call that needs it */
} pass_kernels;

typedef struct gpu_plan {
    device_plan base;
    gpu_resource resource; /* only in the plan that the caller holds, which owns the others */
    gpu_schedule schedule;
    void *tables;
    size_t table_bytes;
    uint64_t scale[2];                      /* as kernel parameters */
    pass_kernels *kernels;                  /* by the pass that a kernel starts with */
    struct gpu_plan *dc_nyquist;            /* for bins that a low-memory schedule keeps apart, or NULL */
    struct gpu_plan *preparation;           /* of a convolution's filter, or NULL */
    _Atomic(struct gpu_plan *) clusterless; /* made by the first call on a stream that has no room for our clusters */
} gpu_plan;

static const gpu_filtering NO_FILTERING;

/* What a kernel's PARAMETER_ROUNDS counts. */
static int64_t kernel_rounds(const gpu_pass *pass, int64_t batch)
{
    return pass->fused_with_next ? pass_units(pass, batch) : pass_tiles(pass, batch);
}

static int64_t kernel_blocks(const gpu_pass *pass, int64_t rounds)
{
    if (pass->fused_with_next)
        return (rounds + (int64_t)pass->lag * (kernel_passes(pass) - 1)) * round_tiles(pass);
    return rounds * pass->cluster;
}

/* The plan for DC and Nyquist bins that are kept apart runs while the rest of the work array is idle. */
static size_t workspace_bytes_of(const gpu_schedule *s, size_t for_dc_nyquist)
{
    return (size_t)max64(s->work_bytes + s->counter_bytes, s->dc_nyquist_bytes + (int64_t)for_dc_nyquist);
}

brim_status gpu_plan_measure(brim_device *device, const problem *p, size_t *workspace_bytes)
{
    const step_needs needs = gpu_step_needs(p);
    gpu_schedule s;
    size_t for_dc_nyquist = 0;
    brim_status status = gpu_schedule_passes(&s, p, &NO_FILTERING, &needs, &gpu_of(device)->limits);

    if (status == BRIM_OK && s.dc_nyquist_step) {
        const problem dc_nyquist = dc_nyquist_problem(&s);

        status = gpu_plan_measure(device, &dc_nyquist, &for_dc_nyquist);
    }
    *workspace_bytes = workspace_bytes_of(&s, for_dc_nyquist);
    gpu_schedule_release(&s);
    return status;
}

/* ---- Making and freeing ---- */

static brim_status load_kernel(gpu_device *gpu, const gpu_schedule *s, int first, bool aligned, gpu_kernel **kernel)
{
    ir_kernel code;
    brim_status status = gpu_kernel_build(s, first, aligned, &code);

    if (status == BRIM_OK)
        status = gpu_kernel_load(gpu, &code, kernel);
    ir_release(&code.body);
    return status;
}

static brim_status load_tables(gpu_device *gpu, gpu_plan *plan)
{
    void *tables;
    brim_status status = gpu_tables_build(&plan->schedule, &tables, &plan->table_bytes);

    if (status == BRIM_OK && plan->table_bytes > 0)
        status = gpu_table_upload(gpu, tables, plan->table_bytes, &plan->tables);
    free(tables);
    plan->base.memory_bytes += plan->table_bytes;
    return status;
}

static brim_status complete_plan(gpu_device *gpu, const problem *p, const gpu_filtering *filtering,
                                 const gpu_limits *limits, gpu_plan *plan);

/* Completes a plan that serves another, unless `status` is a failure, and frees the host tables made for it. */
static brim_status complete_child(gpu_device *gpu, brim_status status, const problem *p, const gpu_filtering *filtering,
                                  const gpu_limits *limits, void **host_tables, gpu_plan **child)
{
    *child = status == BRIM_OK ? host_zeroed(1, sizeof **child) : NULL;
    if (status == BRIM_OK)
        status = *child ? complete_plan(gpu, p, filtering, limits, *child) : BRIM_ERROR_MEMORY;
    for (int i = 0; i < MAX_STEP_TABLES; i++)
        free(host_tables[i]);
    return status;
}

static brim_status plan_dc_nyquist(gpu_device *gpu, gpu_plan *plan)
{
    const gpu_schedule *s = &plan->schedule;
    problem p = dc_nyquist_problem(s);
    void *host_tables[MAX_STEP_TABLES] = {0};

    TRY(complete_child(gpu, gpu_tables_thin(s, &p, host_tables), &p, &NO_FILTERING, &s->limits, host_tables,
                       &plan->dc_nyquist));
    plan->base.workspace_bytes = workspace_bytes_of(s, plan->dc_nyquist->base.workspace_bytes);
    plan->base.memory_bytes += plan->dc_nyquist->base.memory_bytes;
    return BRIM_OK;
}

static brim_status complete_plan(gpu_device *gpu, const problem *p, const gpu_filtering *filtering,
                                 const gpu_limits *limits, gpu_plan *plan)
{
    const step_needs needs = gpu_step_needs(p);
    gpu_schedule *s = &plan->schedule;
    filtering_job slice;

    TRY(gpu_schedule_passes(s, p, filtering, &needs, limits));
    if (gpu_filtering_slice(s, &slice)) {
        gpu_schedule_release(s);
        return complete_plan(gpu, &slice.problem, &slice.filtering, limits, plan);
    }
    TRY(gpu_schedule_tiles(s));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        const int64_t blocks = kernel_blocks(&s->passes[i], kernel_rounds(&s->passes[i], p->batch[0]));

        if (blocks >= GPU_MAX_BLOCKS)
            return FAIL(BRIM_ERROR_LIMIT, "the batch needs %lld blocks, more than a GPU can launch", (long long)blocks);
    }
    plan->base.workspace_bytes = workspace_bytes_of(s, 0);
    plan->base.memory_bytes = sizeof *plan + (size_t)s->pass_count * (sizeof *s->passes + sizeof *s->tiles);
    plan->kernels = host_zeroed((size_t)s->pass_count, sizeof *plan->kernels);
    if (!plan->kernels)
        return BRIM_ERROR_MEMORY;
    for (int i = 0; i < 2; i++)
        plan->scale[i] = gpu_real_parameter(gpu_scale_parameter(p, i), p->precision);
    TRY(load_tables(gpu, plan));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        TRY(load_kernel(gpu, s, i, true, &plan->kernels[i].aligned));
        plan->base.memory_bytes += gpu_kernel_bytes(plan->kernels[i].aligned);
    }
    return s->dc_nyquist_step ? plan_dc_nyquist(gpu, plan) : BRIM_OK;
}

static void free_plan(gpu_device *gpu, gpu_plan *plan)
{
    if (!plan)
        return;
    for (int i = 0; plan->kernels && i < plan->schedule.pass_count; i++) {
        gpu_kernel_release(gpu, plan->kernels[i].aligned);
        gpu_kernel_release(gpu, plan->kernels[i].unaligned);
    }
    free_plan(gpu, plan->dc_nyquist);
    free_plan(gpu, plan->preparation);
    free_plan(gpu, plan->clusterless);
    gpu_table_release(gpu, plan->tables);
    gpu_schedule_release(&plan->schedule);
    free(plan->kernels);
    free(plan);
}

static void release_plan(gpu_resource *resource)
{
    free_plan(resource->gpu, (void *)((char *)resource - offsetof(gpu_plan, resource)));
}

static brim_status plan_preparation(gpu_device *gpu, const convolution_problem *c, const filtering_job *whole,
                                    gpu_plan *plan)
{
    const filtering_job job = gpu_filtering_preparation(c, whole, &plan->schedule);
    void *no_tables[MAX_STEP_TABLES] = {0};

    TRY(complete_child(gpu, BRIM_OK, &job.problem, &job.filtering, &gpu->limits, no_tables, &plan->preparation));
    if (plan->preparation->base.workspace_bytes > plan->base.workspace_bytes)
        plan->base.workspace_bytes = plan->preparation->base.workspace_bytes;
    plan->base.memory_bytes += plan->preparation->base.memory_bytes;
    return BRIM_OK;
}

/* `c` is NULL for a transform. */
static brim_status create_plan(brim_device *device, const problem *p, const gpu_filtering *filtering,
                               const convolution_problem *c, device_plan **plan)
{
    gpu_device *gpu = gpu_of(device);
    gpu_plan *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;
    gpu_collect(gpu);
    gpu_resource_init(&made->resource, gpu, release_plan);

    brim_status status = complete_plan(gpu, p, filtering, &gpu->limits, made);

    if (status == BRIM_OK && c)
        status = plan_preparation(gpu, c, &(filtering_job){*p, *filtering}, made);
    if (status != BRIM_OK) {
        gpu_plan_destroy(device, &made->base);
        return status;
    }
    *plan = &made->base;
    return BRIM_OK;
}

brim_status gpu_plan_create(brim_device *device, const problem *p, device_plan **plan)
{
    return create_plan(device, p, &NO_FILTERING, NULL, plan);
}

brim_status gpu_convolution_create(brim_device *device, const convolution_problem *c, device_plan **plan,
                                   size_t *filter_bytes)
{
    filtering_job job;

    TRY(gpu_filtering_choose(c, &gpu_of(device)->limits, &job));
    *filter_bytes = (size_t)c->filters * problem_item_bytes(&job.problem);
    return create_plan(device, &job.problem, &job.filtering, c, plan);
}

void gpu_plan_describe(const device_plan *plan, text *description)
{
    for (const gpu_plan *part = (const gpu_plan *)plan; part; part = part->dc_nyquist)
        gpu_schedule_describe(&part->schedule, description);
}

void gpu_plan_destroy(brim_device *device, device_plan *plan)
{
    gpu_resource_drop(&((gpu_plan *)plan)->resource);
    gpu_collect(gpu_of(device));
}

/* The tables that the problem pointed at were the caller's, and now exist only on the device. */
static brim_status recover_tables(gpu_device *gpu, const gpu_plan *plan, problem *p, void **host_tables)
{
    if (!plan->tables)
        return BRIM_OK;

    void *copy = host_aligned(plan->table_bytes, 1);
    brim_status status = copy ? gpu_table_download(gpu, copy, plan->tables, plan->table_bytes) : BRIM_ERROR_MEMORY;

    if (status == BRIM_OK)
        status = gpu_tables_recover(&plan->schedule, copy, p, host_tables);
    free(copy);
    return status;
}

static brim_status plan_without_clusters(gpu_device *gpu, gpu_plan *plan)
{
    gpu_limits limits = plan->schedule.limits;
    problem p = plan->schedule.problem;
    void *host_tables[MAX_STEP_TABLES] = {0};
    gpu_plan *made;
    gpu_scope scope;

    limits.max_cluster = 1;

    const brim_status status = complete_child(gpu, recover_tables(gpu, plan, &p, host_tables), &p,
                                              &plan->schedule.filtering, &limits, host_tables, &made);

    if (status == BRIM_OK && atomic_compare_exchange_strong(&plan->clusterless, &(gpu_plan *){NULL}, made))
        return BRIM_OK;
    if (gpu_enter_quietly(gpu, &scope)) {
        free_plan(gpu, made);
        gpu_leave_quietly(&scope);
    }
    return status;
}

/* ---- Running ---- */

static bool is_aligned(const gpu_schedule *s, const device_call *call)
{
    const problem *p = &s->problem;
    const bool real_power = p->store.output != BRIM_OUTPUT_VALUES; /* stored a scalar at a time anyway */

    if (s->filtering.role == FILTERING_APPLIES && p->in.form == ELEMENT_REAL) /* likewise */
        return true;
    if (problem_kind(p) == BRIM_R2R)
        return ((uintptr_t)call->in[0] | (uintptr_t)call->out[0]) % WIDEST_ACCESS_BYTES == 0;
    return (array_is_split(&p->in) || (uintptr_t)call->in[0] % (2 * scalar_bytes(p->in.scalar)) == 0) &&
           (array_is_split(&p->out) || real_power || (uintptr_t)call->out[0] % (2 * scalar_bytes(p->out.scalar)) == 0);
}

static brim_status load_unaligned_kernels(gpu_device *gpu, const gpu_plan *plan)
{
    const gpu_schedule *s = &plan->schedule;

    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        gpu_kernel *loaded = NULL;

        if (plan->kernels[i].unaligned)
            continue;
        TRY(load_kernel(gpu, s, i, false, &loaded));
        gpu_kernel_publish(gpu, &plan->kernels[i].unaligned, loaded);
    }
    return BRIM_OK;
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
                                            [PARAMETER_COUNTERS] = (uintptr_t)counters,
                                            [PARAMETER_BATCH] = (uint64_t)call->batch,
                                            [PARAMETER_SCALE] = whole->scale[0],
                                            [PARAMETER_SCALE_REST] = whole->scale[1]};

    if (call->filter) {
        parameters[PARAMETER_FILTER] = (uintptr_t)call->filter;
        parameters[PARAMETER_SLICE] = (uint64_t)slice;
    }
    if (!aligned)
        TRY(load_unaligned_kernels(queue->gpu, whole));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        const gpu_pass *pass = &s->passes[i];
        const int64_t rounds = kernel_rounds(pass, call->batch);

        parameters[PARAMETER_ROUNDS] = (uint64_t)rounds;
        if (pass->fused_with_next)
            TRY(gpu_fill(&queue->gpu->base, counters, 0, (size_t)rounds * UNIT_COUNTER_BYTES, call->stream));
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

static brim_status launch_plan(const gpu_queue *queue, const gpu_plan *plan, const device_call *call)
{
    if (plan->schedule.filtering.loop_count)
        return launch_slices(queue, plan, call, 0);
    if (!plan->dc_nyquist)
        return launch_passes(queue, plan, call, 0);

    device_call dc_nyquist = *call;

    dc_nyquist.workspace = (char *)call->workspace + plan->schedule.dc_nyquist_bytes;
    if (problem_kind(&plan->schedule.problem) == BRIM_R2C) {
        dc_nyquist.in[0] = call->workspace;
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
        TRY(plan_without_clusters(queue->gpu, plan));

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
    return run_plan(device, (gpu_plan *)plan, (gpu_plan *)plan, call);
}

brim_status gpu_convolution_prepare(brim_device *device, const device_plan *plan, const device_call *call)
{
    gpu_plan *whole = (gpu_plan *)plan;
    device_call all = *call;

    all.batch = whole->preparation->schedule.problem.batch[0];
    return run_plan(device, whole, whole->preparation, &all);
}
