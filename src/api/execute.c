/* Running a plan: check the call, find a workspace, and hand each slice to the device. */
#include "api/plan.h"

#include "api/arguments.h"
#include "core/integers.h"

#include <inttypes.h>

/* Compiled for each entry point with its own count of pointers, which the smallest transforms notice. */
#define SPECIALIZED inline __attribute__((always_inline))

/* One pointer of a call. */
typedef struct operand {
    const char *name;
    const char *origin;
    const plan_array *array;
    bool imaginary;
    uintptr_t first; /* with `end`, the bytes that the call spans */
    uintptr_t end;
} operand;

static inline brim_status check_operand(const brim_plan *plan, operand *x, int64_t batch)
{
    const extent e = extent_repeated(x->array->item, (dimension){batch, x->array->footprint.dimensions[0].stride});

    TRY(check_address(x->name, x->origin, x->array->scalar_bytes));
    x->first = (uintptr_t)x->origin + (uintptr_t)e.first;
    x->end = (uintptr_t)x->origin + (uintptr_t)e.end;
    if (x->end < x->first)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p, from where the layout leaves the address space", x->name,
                    (const void *)x->origin);
    return check_reachable(plan->device, x->name, x->origin + e.first, x->end - x->first);
}

/* For operands whose spans meet, as those of two views of one buffer may without sharing a byte. Out of line, so that
 * other calls do not pay for its stack. */
__attribute__((noinline)) static brim_status check_interleaved(const operand *a, const operand *b, int64_t batch)
{
    footprint of_a = a->array->footprint;
    footprint of_b = b->array->footprint;

    of_a.dimensions[0].count = of_b.dimensions[0].count = batch;

    const overlap answer = footprints_overlap(&of_a, &of_b, (int64_t)((uintptr_t)b->origin - (uintptr_t)a->origin));

    if (answer == OVERLAP_NONE)
        return BRIM_OK;
    return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p and %s is %p, so the arrays %s%s", a->name, (const void *)a->origin,
                b->name, (const void *)b->origin, answer == OVERLAP_FOUND ? "overlap" : "may overlap",
                a->origin == b->origin && a->array != b->array ? "; that needs BRIM_IN_PLACE" : "");
}

static inline brim_status check_pair(const brim_plan *plan, const operand *a, const operand *written, int64_t batch)
{
    if (plan->in_place && a->imaginary == written->imaginary) {
        if (a->origin != written->origin)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p and %s is %p, but the plan is in place, so they must be equal",
                        a->name, (const void *)a->origin, written->name, (const void *)written->origin);
        return BRIM_OK;
    }
    return a->end <= written->first || written->end <= a->first ? BRIM_OK : check_interleaved(a, written, batch);
}

/* The inputs come first. */
static SPECIALIZED brim_status check_operands(const brim_plan *plan, operand *operands, int count, int64_t batch)
{
#pragma GCC unroll 2
    for (int i = 0; i < count; i++) {
        TRY(check_operand(plan, &operands[i], batch));
        for (int j = 0; j < i && operands[i].array == &plan->out; j++)
            TRY(check_pair(plan, &operands[j], &operands[i], batch));
    }
    return BRIM_OK;
}

static SPECIALIZED brim_status check_workspace(const brim_plan *plan, const brim_run *run, const operand *operands,
                                               int count)
{
    const uintptr_t first = (uintptr_t)run->workspace;

    if (run->workspace_bytes < plan->workspace_bytes)
        return FAIL(BRIM_ERROR_ARGUMENT, "run.workspace_bytes is %zu, but the plan needs %zu", run->workspace_bytes,
                    plan->workspace_bytes);
    for (int i = 0; i < count; i++)
        if (first < operands[i].end && operands[i].first < first + plan->workspace_bytes)
            return FAIL(BRIM_ERROR_ARGUMENT, "run.workspace is %p, which lies within the span of %s", run->workspace,
                        operands[i].name);
    return check_reachable(plan->device, "run.workspace", run->workspace, plan->workspace_bytes);
}

/* A call being cut into slices, or a slice into parts. */
typedef struct walk {
    const brim_plan *plan;
    slicing slicing;
    brim_status (*visit)(struct walk *w, const device_call *call);
    leg leg;        /* that parts take */
    int64_t offset; /* of the next part in the packed copy; negative for one that goes directly */
} walk;

/* Visits `call->batch` items of batch dimension `along`. */
static brim_status walk_from(walk *w, const device_call *call, int along)
{
    const bool innermost = along == w->slicing.dimension;
    const int64_t step = innermost ? w->slicing.count : 1;
    const dimension *in = &w->plan->in.footprint.dimensions[along];
    const dimension *out = &w->plan->out.footprint.dimensions[along];

    if (innermost && call->batch <= step)
        return w->visit(w, call);
    for (int64_t done = 0; done < call->batch; done += step) {
        device_call slice = *call;

        for (int part = 0; part < 2; part++) {
            slice.in[part] = call->in[part] ? (const char *)call->in[part] + done * in->stride : NULL;
            slice.out[part] = call->out[part] ? (char *)call->out[part] + done * out->stride : NULL;
        }
        slice.batch = innermost ? min64(step, call->batch - done) : out[1].count;
        TRY(innermost ? w->visit(w, &slice) : walk_from(w, &slice, along + 1));
    }
    return BRIM_OK;
}

/* The device's own workspace follows the packed copy. */
static brim_status run_beside_copy(const brim_plan *plan, leg l, device_call call)
{
    call.workspace = (char *)call.workspace + plan->staging.bytes;
    return plan->device->ops->plan_execute(plan->device, plan->legs[l], &call);
}

static brim_status run_part(walk *w, const device_call *call)
{
    const int64_t offset = w->offset;
    device_call part = *call;

    w->offset += call->batch * (int64_t)w->plan->staging.index_bytes;
    if (offset < 0)
        return BRIM_OK;
    if (w->leg == LEG_INTO_COPY) {
        part.out[0] = (char *)call->workspace + offset;
        part.out[1] = NULL;
    } else {
        part.in[0] = (char *)call->workspace + offset;
        part.in[1] = NULL;
    }
    return run_beside_copy(w->plan, w->leg, part);
}

static brim_status run_parts(const brim_plan *plan, const device_call *slice, leg l)
{
    const int64_t offset = plan->legs[LEG_DIRECT] ? -(int64_t)plan->staging.index_bytes : 0;

    return walk_from(&(walk){plan, plan->staging.parts, run_part, l, offset}, slice, plan->slicing.dimension);
}

static brim_status run_slice(walk *w, const device_call *slice)
{
    const brim_plan *plan = w->plan;

    if (!plan->legs[LEG_INTO_COPY])
        return plan->device->ops->plan_execute(plan->device, plan->legs[LEG_DIRECT], slice);

    device_call first_item = *slice;

    first_item.batch = 1;
    TRY(run_parts(plan, slice, LEG_INTO_COPY));
    if (plan->legs[LEG_DIRECT])
        TRY(run_beside_copy(plan, LEG_DIRECT, first_item));
    return run_parts(plan, slice, LEG_OUT_OF_COPY);
}

static inline brim_status run_slices(const brim_plan *plan, const device_call *call)
{
    if (!plan->legs[LEG_INTO_COPY] && plan->slicing.dimension == 0 && call->batch <= plan->slicing.count)
        return plan->device->ops->plan_execute(plan->device, plan->legs[LEG_DIRECT], call);
    return walk_from(&(walk){.plan = plan, .slicing = plan->slicing, .visit = run_slice}, call, 0);
}

static brim_status run_in(const brim_plan *plan, device_call *call, char *workspace)
{
    call->workspace = workspace + -(uintptr_t)workspace % WORKSPACE_ALIGNMENT;
    return run_slices(plan, call);
}

static brim_status run_in_borrowed(const brim_plan *plan, device_call *call)
{
    brim_device *device = plan->device;
    void *workspace;

    TRY(device->ops->borrow(device, plan->workspace_bytes, call->stream, &workspace));

    const brim_status status = run_in(plan, call, workspace);

    device->ops->give_back(device, workspace, plan->workspace_bytes, call->stream);
    return status;
}

/* `call` has only its pointers, which `operands` name. */
static SPECIALIZED brim_status execute(const brim_plan *plan, device_call *call, operand *operands, int count,
                                       const brim_run *given)
{
    brim_run run = {BRIM_RUN_INIT};

    if (given)
        TRY(descriptor_read("run", given, &run, sizeof run));
    TRY(check_between("run.batch", run.batch, 0, plan->first_count));
    if (plan->empty)
        return BRIM_OK;
    call->batch = (run.batch ? run.batch : plan->first_count) * plan->batch_unit;
    call->stream = run.stream;
    TRY(check_operands(plan, operands, count, call->batch));
    if (plan->workspace_bytes == 0)
        return run_slices(plan, call);
    if (!run.workspace)
        return run_in_borrowed(plan, call);
    TRY(check_workspace(plan, &run, operands, count));
    return run_in(plan, call, run.workspace);
}

brim_status brim_execute(const brim_plan *plan, const void *in, void *out, const brim_run *run)
{
    REQUIRE(plan);
    if (plan->in.split || plan->out.split)
        return FAIL(BRIM_ERROR_ARGUMENT, "plan has a BRIM_SPLIT_ flag, so it runs with brim_execute_split()");

    device_call call = {.in = {in}, .out = {out}};
    operand operands[] = {{.name = "in", .origin = in, .array = &plan->in},
                          {.name = "out", .origin = out, .array = &plan->out}};

    return execute(plan, &call, operands, COUNT_OF(operands), run);
}

brim_status brim_execute_split(const brim_plan *plan, const void *in_real, const void *in_imaginary, void *out_real,
                               void *out_imaginary, const brim_run *run)
{
    REQUIRE(plan);

    device_call call = {.in = {in_real, in_imaginary}, .out = {out_real, out_imaginary}};
    operand operands[] = {{.name = "in_real", .origin = in_real, .array = &plan->in},
                          {.name = "in_imaginary", .origin = in_imaginary, .array = &plan->in, .imaginary = true},
                          {.name = "out_real", .origin = out_real, .array = &plan->out},
                          {.name = "out_imaginary", .origin = out_imaginary, .array = &plan->out, .imaginary = true}};
    int count = 0;

    for (int i = 0; i < COUNT_OF(operands); i++) {
        if (!operands[i].imaginary || operands[i].array->split)
            operands[count++] = operands[i];
        else if (operands[i].origin)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p; it must be NULL, since the plan does not split that array",
                        operands[i].name, (const void *)operands[i].origin);
    }
    return execute(plan, &call, operands, count, run);
}
