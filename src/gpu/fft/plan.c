/* A GPU plan: its schedule, tables and kernels, and launching them. */
#include "gpu/fft/plan.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "gpu/fft/edges.h"
#include "gpu/fft/geometry.h"
#include "gpu/fft/kernel.h"
#include "gpu/fft/tables.h"
#include "gpu/runtime.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct pass_kernels {
    gpu_kernel *aligned;
    gpu_kernel *unaligned; /* rarely wanted, so compiled by the first call that needs it */
} pass_kernels;

typedef struct gpu_plan {
    device_plan base;
    gpu_schedule schedule;
    void *tables;
    pass_kernels *kernels; /* by the pass that a kernel starts with */
    device_plan *edges;    /* or NULL */
} gpu_plan;

static pthread_mutex_t unaligned_lock = PTHREAD_MUTEX_INITIALIZER;

/* What a kernel's PARAMETER_ROUNDS counts. */
static int64_t kernel_rounds(const gpu_pass *pass, int64_t batch)
{
    return pass->fused_with_next ? pass_units(pass, batch) : pass_tiles(pass, batch);
}

static int64_t kernel_blocks(const gpu_pass *pass, int64_t rounds)
{
    if (pass->fused_with_next)
        return (rounds + pass->lag) * (pass_tiles(&pass[0], 1) + pass_tiles(&pass[1], 1));
    return rounds * pass->cluster;
}

/* The edges' plan runs while the rest of the work array is idle. */
static size_t workspace_bytes_of(const gpu_schedule *s, size_t for_edges)
{
    return (size_t)max64(s->work_bytes + s->counter_bytes, s->edge_bytes + (int64_t)for_edges);
}

brim_status gpu_plan_measure(brim_device *device, const problem *p, size_t *workspace_bytes)
{
    gpu_schedule s;
    size_t for_edges = 0;
    brim_status status = gpu_schedule_passes(&s, p, gpu_device_limits(device));

    if (status == BRIM_OK && s.edge_step) {
        const problem edges = edge_problem(&s);

        status = gpu_plan_measure(device, &edges, &for_edges);
    }
    *workspace_bytes = workspace_bytes_of(&s, for_edges);
    gpu_schedule_release(&s);
    return status;
}

static brim_status load_kernel(brim_device *device, const gpu_schedule *s, int first, bool aligned, gpu_kernel **kernel)
{
    ir_kernel code;
    brim_status status = gpu_kernel_build(s, first, aligned, &code);

    if (status == BRIM_OK)
        status = gpu_kernel_load(device, &code, kernel);
    ir_release(&code.body);
    return status;
}

static brim_status load_tables(brim_device *device, gpu_plan *plan)
{
    void *tables;
    size_t bytes;
    brim_status status = gpu_tables_build(&plan->schedule, &tables, &bytes);

    if (status == BRIM_OK && bytes > 0)
        status = gpu_table_upload(device, tables, bytes, &plan->tables);
    free(tables);
    plan->base.memory_bytes += bytes;
    return status;
}

static brim_status plan_edges(brim_device *device, gpu_plan *plan)
{
    problem edges = edge_problem(&plan->schedule);
    void *table;

    TRY(thin_edge_steps(&plan->schedule, &edges, &table));

    const brim_status status = gpu_plan_create(device, &edges, &plan->edges);

    free(table);
    TRY(status);
    plan->base.workspace_bytes = workspace_bytes_of(&plan->schedule, plan->edges->workspace_bytes);
    plan->base.memory_bytes += plan->edges->memory_bytes;
    return BRIM_OK;
}

static brim_status complete_plan(brim_device *device, const problem *p, gpu_plan *plan)
{
    gpu_schedule *s = &plan->schedule;

    TRY(gpu_schedule_passes(s, p, gpu_device_limits(device)));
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
    TRY(load_tables(device, plan));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        TRY(load_kernel(device, s, i, true, &plan->kernels[i].aligned));
        plan->base.memory_bytes += gpu_kernel_bytes(plan->kernels[i].aligned);
    }
    return s->edge_step ? plan_edges(device, plan) : BRIM_OK;
}

brim_status gpu_plan_create(brim_device *device, const problem *p, device_plan **plan)
{
    gpu_plan *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;

    const brim_status status = complete_plan(device, p, made);

    if (status != BRIM_OK) {
        gpu_plan_destroy(device, &made->base);
        return status;
    }
    *plan = &made->base;
    return BRIM_OK;
}

void gpu_plan_describe(const device_plan *plan, text *description)
{
    const gpu_plan *whole = (const gpu_plan *)plan;

    gpu_schedule_describe(&whole->schedule, description);
    if (whole->edges)
        gpu_plan_describe(whole->edges, description);
}

void gpu_plan_destroy(brim_device *device, device_plan *plan)
{
    gpu_plan *whole = (gpu_plan *)plan;

    for (int i = 0; whole->kernels && i < whole->schedule.pass_count; i++) {
        gpu_kernel_release(device, whole->kernels[i].aligned);
        gpu_kernel_release(device, whole->kernels[i].unaligned);
    }
    if (whole->edges)
        gpu_plan_destroy(device, whole->edges);
    gpu_table_release(device, whole->tables);
    gpu_schedule_release(&whole->schedule);
    free(whole->kernels);
    free(whole);
}

static bool is_aligned(const problem *p, const device_call *call)
{
    const bool real_power = p->store.output != BRIM_OUTPUT_VALUES; /* stored a scalar at a time anyway */

    return (array_is_split(&p->in) || (uintptr_t)call->in[0] % (2 * scalar_bytes(p->in.scalar)) == 0) &&
           (array_is_split(&p->out) || real_power ||
            (uintptr_t)call->out[0] % (2 * precision_bytes(p->precision)) == 0);
}

static brim_status load_unaligned_kernels(brim_device *device, const gpu_plan *plan)
{
    const gpu_schedule *s = &plan->schedule;
    brim_status status = BRIM_OK;

    pthread_mutex_lock(&unaligned_lock);
    for (int i = 0; i < s->pass_count && status == BRIM_OK; i += kernel_passes(&s->passes[i]))
        if (!plan->kernels[i].unaligned)
            status = load_kernel(device, s, i, false, &plan->kernels[i].unaligned);
    pthread_mutex_unlock(&unaligned_lock);
    return status;
}

static brim_status launch_passes(brim_device *device, const gpu_plan *whole, const device_call *call)
{
    const gpu_schedule *s = &whole->schedule;
    const bool aligned = is_aligned(&s->problem, call);
    void *counters = s->counter_bytes ? (char *)call->workspace + s->work_bytes : NULL;
    uint64_t parameters[PARAMETER_COUNT] = {[PARAMETER_IN] = (uintptr_t)call->in[0],
                                            [PARAMETER_OUT] = (uintptr_t)call->out[0],
                                            [PARAMETER_WORK] = (uintptr_t)call->workspace,
                                            [PARAMETER_IN_IMAGINARY] = (uintptr_t)call->in[1],
                                            [PARAMETER_OUT_IMAGINARY] = (uintptr_t)call->out[1],
                                            [PARAMETER_TABLES] = (uintptr_t)whole->tables,
                                            [PARAMETER_COUNTERS] = (uintptr_t)counters,
                                            [PARAMETER_BATCH] = (uint64_t)call->batch,
                                            [PARAMETER_SCALE] =
                                                gpu_real_parameter(s->problem.store.scale, s->problem.precision)};

    if (!aligned)
        TRY(load_unaligned_kernels(device, whole));
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        const gpu_pass *pass = &s->passes[i];
        const int64_t rounds = kernel_rounds(pass, call->batch);

        parameters[PARAMETER_ROUNDS] = (uint64_t)rounds;
        if (pass->fused_with_next)
            TRY(device->ops->fill(device, counters, 0, (size_t)rounds * UNIT_COUNTER_BYTES, call->stream));
        TRY(gpu_launch(device, aligned ? whole->kernels[i].aligned : whole->kernels[i].unaligned,
                       kernel_blocks(pass, rounds), parameters, call->stream));
    }
    return BRIM_OK;
}

brim_status gpu_plan_execute(brim_device *device, const device_plan *plan, const device_call *call)
{
    const gpu_plan *whole = (const gpu_plan *)plan;

    if (!whole->edges)
        return launch_passes(device, whole, call);

    device_call edges = *call;

    edges.workspace = (char *)call->workspace + whole->schedule.edge_bytes;
    if (problem_kind(&whole->schedule.problem) == BRIM_R2C) {
        edges.in[0] = call->workspace;
        TRY(launch_passes(device, whole, call));
        return gpu_plan_execute(device, whole->edges, &edges);
    }
    edges.out[0] = call->workspace;
    TRY(gpu_plan_execute(device, whole->edges, &edges));
    return launch_passes(device, whole, call);
}
