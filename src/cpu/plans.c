#include "cpu/plans.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/compile.h"
#include "cpu/few_lines.h"
#include "cpu/matrices.h"
#include "cpu/matrix_choice.h"
#include "cpu/outer_steps.h"
#include "cpu/repacking.h"
#include "cpu/run/direct.h"
#include "cpu/run/execute.h"
#include "cpu/run/trace.h"
#include "cpu/short_steps.h"
#include "cpu/slices.h"
#include "cpu/spectra.h"
#include "cpu/tiny.h"
#include "cpu/wrapper.h"

#include <stdlib.h>

/* The first that suits a problem takes it, and passes take the rest. */
typedef enum plan_method {
    BY_PASSES,
    BY_TINY_KERNEL,
    BY_FEW_LINES,
    BY_MATRICES,
    BY_SHORT_STEPS,
    BY_REPACKING,
    BY_SLICES,
    METHOD_COUNT
} plan_method;

enum { FIRST_WRAPPER = BY_SHORT_STEPS };

static const struct {
    bool (*suits)(const problem *p, const isa *widest);
    brim_status (*create)(const problem *p, const isa *widest, device_plan **plan);
    void (*describe)(const device_plan *plan, text *description);
} KERNELS[FIRST_WRAPPER] = {
    [BY_PASSES] = {.describe = cpu_plan_describe},
    [BY_TINY_KERNEL] = {tiny_suits, tiny_create, tiny_describe},
    [BY_FEW_LINES] = {few_lines_suit, few_lines_create, few_lines_describe},
    [BY_MATRICES] = {matrices_suit, matrices_create, matrices_describe},
};

static const struct {
    brim_status (*suits)(const problem *p, const isa *widest, bool *suit);
    brim_status (*create)(brim_device *device, const problem *p, const isa *widest, device_plan **plan);
    const char *heading;
} WRAPPERS[METHOD_COUNT] = {
    [BY_SHORT_STEPS] = {short_steps_suit, short_steps_create, "a kernel for each step, around"},
    [BY_REPACKING] = {repacking_suits, repacking_create, "packed copies of the arrays, around"},
    [BY_SLICES] = {slices_suit, slices_create, "the batch in slices, which threads may share, each with"},
};

static brim_status choose_plan_method(const problem *p, const isa *widest, plan_method *method)
{
    *method = BY_PASSES;
    for (int m = BY_PASSES + 1; m < METHOD_COUNT && *method == BY_PASSES; m++) {
        bool suits = m < FIRST_WRAPPER && KERNELS[m].suits(p, widest);

        if (m >= FIRST_WRAPPER)
            TRY(WRAPPERS[m].suits(p, widest, &suits));
        *method = suits ? (plan_method)m : BY_PASSES;
    }
    return BRIM_OK;
}

brim_status cpu_measure_plan(const problem *p, const isa *widest, size_t *workspace_bytes, device_plan **draft)
{
    plan_method method;

    *workspace_bytes = 0;
    TRY(choose_plan_method(p, widest, &method));
    if (method != BY_PASSES)
        return BRIM_OK;

    cpu_plan *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *draft = &made->base;
    TRY(cpu_plan_draft(made, p, widest));
    *workspace_bytes = made->base.workspace_bytes;
    return BRIM_OK;
}

void cpu_describe_plan(const device_plan *plan, text *description)
{
    for (; plan->method >= FIRST_WRAPPER; plan = ((const wrapper *)plan)->inner)
        text_append(description, "%s\n", WRAPPERS[plan->method].heading);
    KERNELS[plan->method].describe(plan, description);
}

void cpu_destroy_plan(brim_device *device, device_plan *plan)
{
    (void)device;
    if (plan->method >= FIRST_WRAPPER)
        wrapper_release((wrapper *)plan);
    if (plan->method == BY_PASSES)
        cpu_plan_release((cpu_plan *)plan);
    free(plan);
}

static brim_status create_passes(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    const int threads = atomic_load(&device->threads);
    cpu_plan *made = *plan ? (cpu_plan *)*plan : host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;

    brim_status status = cpu_plan_compile(made, p, widest, threads);

    if (status == BRIM_OK)
        status = fill_spectra(made->tables.spectra, widest, threads);
    if (status == BRIM_OK)
        status = trace_plan(made, p->batch[0]);
    if (status == BRIM_OK && made->nest.is_on_stack)
        status = allow_direct_calls(made, p->batch[0]);
    if (status == BRIM_OK)
        made->base.memory_bytes = allocated_bytes(made) + allocated_bytes(made->schedule.passes) +
                                  allocated_bytes(made->nest.nodes) + made->tables.bytes;
    *plan = status == BRIM_OK ? &made->base : NULL;
    if (status != BRIM_OK)
        cpu_destroy_plan(device, &made->base);
    return status;
}

brim_status cpu_create_plan(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    plan_method method = BY_PASSES;

    if (!*plan)
        TRY(choose_plan_method(p, widest, &method));
    if (method == BY_PASSES)
        return create_passes(device, p, widest, plan);
    TRY((int)method < FIRST_WRAPPER ? KERNELS[method].create(p, widest, plan)
                                    : WRAPPERS[method].create(device, p, widest, plan));
    (*plan)->method = (int)method;
    return BRIM_OK;
}

brim_status cpu_execute_plan(brim_device *device, const device_plan *plan, const device_call *call)
{
    static void (*const execute[METHOD_COUNT])(const device_plan *, const device_call *) = {
        [BY_TINY_KERNEL] = tiny_execute,        [BY_FEW_LINES] = few_lines_execute, [BY_MATRICES] = matrices_execute,
        [BY_SHORT_STEPS] = short_steps_execute, [BY_REPACKING] = repacking_execute, [BY_SLICES] = slices_execute};

    (void)device;
    if (plan->method == BY_PASSES)
        cpu_execute((const cpu_plan *)plan, call);
    else
        execute[plan->method](plan, call);
    return BRIM_OK;
}
