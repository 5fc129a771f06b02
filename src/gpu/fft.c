/* A GPU plan: making its schedule, tables and kernels, and freeing them. */
#include "gpu/fft.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "cpu/run/limits.h"
#include "cpu/run/threads.h"
#include "gpu/codegen/kernel.h"
#include "gpu/codegen/steps.h"
#include "gpu/counters.h"
#include "gpu/fft_plan.h"
#include "gpu/plan/dc_nyquist.h"
#include "gpu/plan/filtering.h"
#include "gpu/plan/frame_runs.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/search.h"
#include "gpu/plan/tables.h"
#include "gpu/plan/tile.h"
#include "gpu/runtime/module.h"
#include "gpu/runtime/pool.h"

#include <stddef.h>
#include <stdlib.h>

#define COMPILING_CYCLES 3e8 /* a guess at the time of a plan's kernels */

static const gpu_filtering NO_FILTERING;

/* The plan for DC and Nyquist bins that are kept apart runs while the rest of the work array is idle. */
static size_t workspace_bytes_of(const gpu_schedule *s, size_t for_dc_nyquist)
{
    return (size_t)max64(s->work_bytes + s->counter_bytes, s->dc_nyquist_bytes + (int64_t)for_dc_nyquist);
}

static brim_status measure(const gpu_device *gpu, const problem *p, gpu_schedule *s, size_t *workspace_bytes)
{
    const step_needs needs = gpu_step_needs(p);
    size_t for_dc_nyquist = 0;
    brim_status status = gpu_schedule_passes(s, p, &NO_FILTERING, &needs, &gpu->limits);

    if (status == BRIM_OK && s->dc_nyquist_step) {
        const problem dc_nyquist = dc_nyquist_problem(s);
        gpu_schedule apart;

        status = measure(gpu, &dc_nyquist, &apart, &for_dc_nyquist);
        gpu_schedule_release(&apart);
    }
    *workspace_bytes = workspace_bytes_of(s, for_dc_nyquist);
    return status;
}

typedef struct kernel_request {
    gpu_device *gpu;
    const gpu_plan *plan;
    bool aligned;
} kernel_request;

/* The slot of the kernel that starts with this pass, if there is one and it is still to be loaded. */
static gpu_kernel_slot *empty_slot(const kernel_request *r, int pass)
{
    gpu_kernel_slot *slot = r->aligned ? &r->plan->kernels[pass].aligned : &r->plan->kernels[pass].unaligned;

    return *slot || (pass > 0 && r->plan->schedule.passes[pass - 1].fused_with_next) ? NULL : slot;
}

static brim_status load_kernel(const kernel_request *r, int pass)
{
    gpu_kernel_slot *slot = empty_slot(r, pass);
    gpu_kernel *loaded;
    ir_kernel code;

    if (!slot)
        return BRIM_OK;

    brim_status status = gpu_kernel_build(&r->plan->schedule, pass, r->aligned, &code);

    if (status == BRIM_OK)
        status = gpu_kernel_load(r->gpu, &code, &loaded);
    if (status == BRIM_OK)
        gpu_kernel_publish(r->gpu, slot, loaded);
    ir_release(&code.body);
    return status;
}

static void try_loading(const void *request, int thread, int64_t first, int64_t end)
{
    (void)thread;
    for (int64_t pass = first; pass < end; pass++)
        (void)load_kernel(request, (int)pass);
}

/* Compiling is most of planning, so threads share it. What one fails at is tried again here, for the message. */
static brim_status load_kernels(gpu_device *gpu, const gpu_plan *plan, bool aligned)
{
    const kernel_request request = {gpu, plan, aligned};
    const int passes = plan->schedule.pass_count;
    int wanted = 0;
    int threads;

    for (int pass = 0; pass < passes; pass++)
        wanted += empty_slot(&request, pass) != NULL;
    if (wanted > 1 && default_thread_count(&threads) == BRIM_OK)
        threads_run(&(thread_job){try_loading, &request, passes, (int)min64(threads, passes), COMPILING_CYCLES,
                                  COMPILING_CYCLES});
    for (int pass = 0; pass < passes; pass++)
        TRY(load_kernel(&request, pass));
    return BRIM_OK;
}

static brim_status load_tables(gpu_device *gpu, gpu_plan *plan)
{
    void *tables;
    size_t bytes;
    brim_status status = gpu_tables_build(&plan->schedule, &tables, &bytes);

    if (status == BRIM_OK && bytes > 0)
        status = gpu_table_upload(gpu, tables, bytes, &plan->tables);
    free(tables);
    plan->base.memory_bytes += bytes;
    return status;
}

/* Makes the tables and the kernels. */
static brim_status load_schedule(gpu_device *gpu, gpu_plan *plan)
{
    const gpu_schedule *s = &plan->schedule;
    const problem *p = &s->problem;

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
    if (s->counter_bytes)
        TRY(gpu_counters_prepare(gpu));
    TRY(load_tables(gpu, plan));
    TRY(load_kernels(gpu, plan, true));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i]))
        plan->base.memory_bytes += gpu_kernel_bytes(plan->kernels[i].aligned);
    return BRIM_OK;
}

static brim_status complete_plan(gpu_device *gpu, const problem *p, const gpu_filtering *filtering, step_needs needs,
                                 const gpu_limits *limits, gpu_plan *plan);

/* Makes a plan that serves `parent`. Free `*child` even if this fails. */
static brim_status make_child(gpu_device *gpu, const gpu_plan *parent, const problem *p, const gpu_filtering *filtering,
                              step_needs needs, const gpu_limits *limits, gpu_plan **child)
{
    *child = host_zeroed(1, sizeof **child);
    if (!*child)
        return BRIM_ERROR_MEMORY;
    (*child)->steps = parent->steps;
    return complete_plan(gpu, p, filtering, needs, limits, *child);
}

static brim_status plan_dc_nyquist(gpu_device *gpu, gpu_plan *plan)
{
    const gpu_schedule *s = &plan->schedule;
    const problem p = dc_nyquist_problem(s);
    step_needs needs = gpu_step_needs(&p);

    needs.window_step = s->dc_nyquist_step;
    TRY(make_child(gpu, plan, &p, &NO_FILTERING, needs, &s->limits, &plan->dc_nyquist));
    plan->base.workspace_bytes = workspace_bytes_of(s, plan->dc_nyquist->base.workspace_bytes);
    plan->base.memory_bytes += plan->dc_nyquist->base.memory_bytes;
    return BRIM_OK;
}

static brim_status complete_plan(gpu_device *gpu, const problem *p, const gpu_filtering *filtering, step_needs needs,
                                 const gpu_limits *limits, gpu_plan *plan)
{
    gpu_schedule *s = &plan->schedule;
    filtering_job slice;

    if (!s->passes) /* a draft has them */
        TRY(gpu_schedule_passes(s, p, filtering, &needs, limits));
    if (gpu_filtering_slice(s, &slice)) {
        gpu_schedule_release(s);
        return complete_plan(gpu, &slice.problem, &slice.filtering, needs, limits, plan);
    }
    TRY(gpu_schedule_tiles(s));
    TRY(load_schedule(gpu, plan));
    return s->dc_nyquist_step || sets_nyquist_bins_aside(s) ? plan_dc_nyquist(gpu, plan) : BRIM_OK;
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
    gpu_plan *plan = (void *)((char *)resource - offsetof(gpu_plan, resource));

    step_tables_release(resource->gpu, &plan->steps);
    free_plan(resource->gpu, plan);
}

static brim_status plan_preparation(gpu_device *gpu, const convolution_problem *c, const filtering_job *whole,
                                    gpu_plan *plan)
{
    const filtering_job job = gpu_filtering_preparation(c, whole, &plan->schedule);

    TRY(make_child(gpu, plan, &job.problem, &job.filtering, gpu_step_needs(&job.problem), &gpu->limits,
                   &plan->preparation));
    if (plan->preparation->base.workspace_bytes > plan->base.workspace_bytes)
        plan->base.workspace_bytes = plan->preparation->base.workspace_bytes;
    plan->base.memory_bytes += plan->preparation->base.memory_bytes;
    return BRIM_OK;
}

static gpu_plan *start_plan(gpu_device *gpu)
{
    gpu_plan *made = host_zeroed(1, sizeof *made);

    gpu_collect(gpu);
    if (made)
        gpu_resource_init(&made->resource, gpu, release_plan);
    return made;
}

brim_status gpu_plan_measure(brim_device *device, const problem *p, size_t *workspace_bytes, device_plan **draft)
{
    gpu_plan *made = start_plan(gpu_of(device));

    if (!made)
        return BRIM_ERROR_MEMORY;
    *draft = &made->base;
    return measure(gpu_of(device), p, &made->schedule, workspace_bytes);
}

/* Hands the plan over, or destroys it if `status` is a failure. */
static brim_status finish_plan(brim_device *device, brim_status status, gpu_plan *made, device_plan **plan)
{
    if (status == BRIM_OK)
        *plan = &made->base;
    else
        gpu_plan_destroy(device, &made->base);
    return status;
}

/* `c` is NULL for a transform, and `*plan` NULL or a draft. */
static brim_status create_plan(brim_device *device, const problem *p, const gpu_filtering *filtering,
                               const convolution_problem *c, device_plan **plan)
{
    gpu_device *gpu = gpu_of(device);
    gpu_plan *made = *plan ? (gpu_plan *)*plan : start_plan(gpu);

    *plan = NULL;
    if (!made)
        return BRIM_ERROR_MEMORY;
    made->schedule.problem.max_workspace = p->max_workspace;

    brim_status status = step_tables_load(gpu, p, &made->steps);

    if (status == BRIM_OK)
        status = complete_plan(gpu, p, filtering, gpu_step_needs(p), &gpu->limits, made);
    made->base.memory_bytes += made->steps.bytes;
    if (status == BRIM_OK && c)
        status = plan_preparation(gpu, c, &(filtering_job){*p, *filtering}, made);
    return finish_plan(device, status, made, plan);
}

/* Takes over a schedule that `status` came with. Without passes, that gives no plan. */
static brim_status create_scheduled(brim_device *device, brim_status status, gpu_schedule *s, device_plan **plan)
{
    gpu_device *gpu = gpu_of(device);
    const bool wanted = status == BRIM_OK && s->pass_count > 0;
    gpu_plan *made = wanted ? start_plan(gpu) : NULL;

    if (!made) {
        gpu_schedule_release(s);
        return wanted ? BRIM_ERROR_MEMORY : status;
    }
    made->schedule = *s;
    status = step_tables_load(gpu, &s->problem, &made->steps);
    if (status == BRIM_OK)
        status = load_schedule(gpu, made);
    made->base.memory_bytes += made->steps.bytes;
    return finish_plan(device, status, made, plan);
}

brim_status gpu_frame_runs_create(brim_device *device, const problem *frame, const overlap_add *o, device_plan **plan)
{
    gpu_schedule s;

    return create_scheduled(device, gpu_schedule_frame_runs(&s, frame, o, &gpu_of(device)->limits), &s, plan);
}

brim_status gpu_term_runs_create(brim_device *device, const convolution_problem *c, device_plan **plan)
{
    gpu_schedule s;

    return create_scheduled(device, gpu_schedule_term_runs(&s, c, &gpu_of(device)->limits), &s, plan);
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
    *plan = NULL;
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

brim_status gpu_plan_add_clusterless(gpu_device *gpu, gpu_plan *plan)
{
    const gpu_schedule *s = &plan->schedule;
    gpu_limits limits = s->limits;
    gpu_plan *made;
    gpu_scope scope;

    limits.max_cluster = 1;

    const brim_status status = make_child(gpu, plan, &s->problem, &s->filtering, s->needs, &limits, &made);

    if (status == BRIM_OK && atomic_compare_exchange_strong(&plan->clusterless, &(gpu_plan *){NULL}, made))
        return BRIM_OK;
    if (gpu_enter_quietly(gpu, &scope)) {
        free_plan(gpu, made);
        gpu_leave_quietly(&scope);
    }
    return status;
}

brim_status gpu_plan_add_unaligned(gpu_device *gpu, const gpu_plan *plan)
{
    return load_kernels(gpu, plan, false);
}
