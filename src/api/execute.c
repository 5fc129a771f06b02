/* Running a plan: check the call, find a workspace, and run the plan's tree. */
#include "api/plan.h"

#include "api/arguments.h"
#include "core/integers.h"
#include "plan/convolution.h"

enum { FILTER_ALIGNMENT = 16, MAX_OPERANDS = 4 + 2 * BRIM_MAX_FACTORS };

/* Runs the tree, or prepares its filter. */
typedef brim_status tree_action(const plan_node *tree, const device_call *call);

/* One pointer of a call. */
typedef struct operand {
    const char *name;
    const char *origin;
    const plan_array *array;
    bool imaginary;
    uintptr_t first; /* with `end`, the bytes that the call spans */
    uintptr_t end;
} operand;

static inline brim_status check_operand(const brim_plan *plan, operand *x, const device_call *call)
{
    const extent e =
        extent_repeated(x->array->item, (dimension){call->batch, x->array->footprint.dimensions[0].stride});

    TRY(check_address(x->name, x->origin, x->array->scalar_bytes));
    x->first = (uintptr_t)x->origin + (uintptr_t)e.first;
    x->end = (uintptr_t)x->origin + (uintptr_t)e.end;
    if (x->end < x->first)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p, from where the layout leaves the address space", x->name,
                    (const void *)x->origin);
    return check_reachable(plan->device, x->name, x->origin + e.first, x->end - x->first, call->stream);
}

/* For operands whose spans meet, as those of two views of one buffer may without sharing a byte. Out of line, so that
 * other calls do not pay for its stack. */
__attribute__((noinline)) static brim_status check_interleaved(const brim_plan *plan, const operand *a,
                                                               const operand *b, int64_t batch)
{
    footprint of_a = a->array->footprint;
    footprint of_b = b->array->footprint;

    of_a.dimensions[0].count = of_b.dimensions[0].count = batch;

    const overlap answer = footprints_overlap(&of_a, &of_b, (int64_t)((uintptr_t)b->origin - (uintptr_t)a->origin));

    if (answer == OVERLAP_NONE)
        return BRIM_OK;
    return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p and %s is %p, so the arrays %s%s", a->name, (const void *)a->origin,
                b->name, (const void *)b->origin, answer == OVERLAP_FOUND ? "overlap" : "may overlap",
                a->origin == b->origin && a->array == &plan->in ? "; that needs BRIM_IN_PLACE" : "");
}

static inline brim_status check_pair(const brim_plan *plan, const operand *a, const operand *written, int64_t batch)
{
    if (plan->in_place && a->array == &plan->in && a->imaginary == written->imaginary) {
        if (a->origin != written->origin)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p and %s is %p, but the plan is in place, so they must be equal",
                        a->name, (const void *)a->origin, written->name, (const void *)written->origin);
        return BRIM_OK;
    }
    return a->end <= written->first || written->end <= a->first ? BRIM_OK : check_interleaved(plan, a, written, batch);
}

/* The input comes first, and the factors last. */
static brim_status check_operands(const brim_plan *plan, operand *operands, int count, const device_call *call)
{
    for (operand *x = operands; x < operands + count; x++) {
        TRY(check_operand(plan, x, call));
        for (const operand *earlier = operands; earlier < x; earlier++) {
            if (x->array == &plan->out)
                TRY(check_pair(plan, earlier, x, call->batch));
            else if (earlier->array == &plan->out)
                TRY(check_pair(plan, x, earlier, call->batch));
        }
    }
    return BRIM_OK;
}

/* Copies the addresses of one side's factors into `passed`, and appends them to the operands. */
static brim_status take_factors(const plan_factors *factors, bool after, const void *const *given, const void **passed,
                                operand *operands, int *count)
{
    static const char *const names[2][BRIM_MAX_FACTORS] = {
        {"run.before[0]", "run.before[1]", "run.before[2]", "run.before[3]"},
        {"run.after[0]", "run.after[1]", "run.after[2]", "run.after[3]"}};
    const char *side = after ? "after" : "before";

    if (!given != !factors->count)
        return FAIL(BRIM_ERROR_ARGUMENT, "run.%s is %s, but the plan's steps.%s lists %d factors", side,
                    given ? "set" : "NULL", side, factors->count);
    for (int i = 0; i < factors->count; i++) {
        passed[i] = given[i];
        operands[(*count)++] = (operand){.name = names[after][i], .origin = given[i], .array = &factors->array[i]};
    }
    return BRIM_OK;
}

static brim_status check_workspace(const brim_plan *plan, const brim_run *run, const operand *operands, int count)
{
    const uintptr_t first = (uintptr_t)run->workspace;

    if (run->workspace_bytes < plan->workspace_bytes)
        return FAIL(BRIM_ERROR_ARGUMENT, "run.workspace_bytes is %zu, but the plan needs %zu", run->workspace_bytes,
                    plan->workspace_bytes);
    for (int i = 0; i < count; i++)
        if (first < operands[i].end && operands[i].first < first + plan->workspace_bytes)
            return FAIL(BRIM_ERROR_ARGUMENT, "run.workspace is %p, which lies within the span of %s", run->workspace,
                        operands[i].name);
    return check_reachable(plan->device, "run.workspace", run->workspace, plan->workspace_bytes, run->stream);
}

static brim_status run_in(const brim_plan *plan, tree_action *action, device_call *call, char *workspace)
{
    call->workspace = workspace + -(uintptr_t)workspace % WORKSPACE_ALIGNMENT;
    return action(plan->tree, call);
}

static brim_status run_in_borrowed(const brim_plan *plan, tree_action *action, device_call *call)
{
    brim_device *device = plan->device;
    void *workspace;

    TRY(device->ops->borrow(device, plan->workspace_bytes, call->stream, &workspace));

    const brim_status status = run_in(plan, action, call, workspace);

    device->ops->give_back(device, workspace, plan->workspace_bytes, call->stream);
    return status;
}

static brim_status run_with_workspace(const brim_plan *plan, tree_action *action, device_call *call,
                                      const brim_run *run, const operand *operands, int count)
{
    if (plan->workspace_bytes == 0)
        return action(plan->tree, call);
    if (!run->workspace)
        return run_in_borrowed(plan, action, call);
    TRY(check_workspace(plan, run, operands, count));
    return run_in(plan, action, call, run->workspace);
}

static brim_status read_run(const brim_run *given, brim_run *run)
{
    *run = (brim_run){BRIM_RUN_INIT};
    return given ? descriptor_read("run", given, run, sizeof *run) : BRIM_OK;
}

/* A prepared filter or, if `taps`, those. Their origin moves to the first that the device reads. */
static brim_status check_filter(const brim_plan *plan, operand *filter, bool taps, brim_stream stream)
{
    const extent e = taps ? plan->filter.taps : (extent){0, (int64_t)plan->filter.bytes};

    TRY(check_address(filter->name, filter->origin, taps ? plan->filter.scalar_bytes : FILTER_ALIGNMENT));
    filter->origin += taps ? plan->filter.first_tap_bytes : 0;
    filter->first = (uintptr_t)(filter->origin + e.first);
    filter->end = (uintptr_t)(filter->origin + e.end);
    return check_reachable(plan->device, filter->name, filter->origin + e.first, filter->end - filter->first, stream);
}

static brim_status check_apart(const operand *filter, const operand *other)
{
    if (filter->first < other->end && other->first < filter->end)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p, which lies within the span of %s", filter->name,
                    (const void *)filter->origin, other->name);
    return BRIM_OK;
}

/* `call` has only its pointers, which `operands` name. They have room for MAX_OPERANDS. */
static brim_status execute(const brim_plan *plan, device_call *call, operand *operands, int count,
                           const brim_run *given)
{
    brim_run run;

    TRY(read_run(given, &run));
    TRY(check_between("run.batch", run.batch, 0, plan->takes_taps ? 0 : plan->first_count));
    if (run.filter && !plan->convolves)
        return FAIL(BRIM_ERROR_ARGUMENT, "run.filter is %p, but the plan is no convolution", run.filter);
    if (!plan->tree)
        return BRIM_OK;
    call->batch = (run.batch ? run.batch : plan->first_count) * plan->batch_unit;
    call->stream = run.stream;
    TRY(take_factors(&plan->before, false, run.before, call->before, operands, &count));
    TRY(take_factors(&plan->after, true, run.after, call->after, operands, &count));
    TRY(check_operands(plan, operands, count, call));
    if (plan->convolves) {
        operands[count] = (operand){.name = "run.filter", .origin = run.filter};
        TRY(check_filter(plan, &operands[count], plan->takes_taps, run.stream));
        TRY(check_apart(&operands[count], &operands[count - 1]));
        call->filter = operands[count].origin;
    }
    return run_with_workspace(plan, node_execute, call, &run, operands, count + plan->convolves);
}

brim_status brim_prepare_filter(const brim_plan *plan, const void *taps, void *filter, const brim_run *run)
{
    brim_run own;

    REQUIRE(plan);
    TRY(read_run(run, &own));
    if (!plan->convolves)
        return FAIL(BRIM_ERROR_ARGUMENT, "plan is no convolution, so it has no filter");
    if (plan->takes_taps)
        return FAIL(BRIM_ERROR_ARGUMENT, "plan has BRIM_SUM_BATCH, so it takes the taps themselves as run.filter");
    if (!plan->tree)
        return BRIM_OK;

    operand operands[] = {{.name = "taps", .origin = taps}, {.name = "filter", .origin = filter}};

    TRY(check_filter(plan, &operands[0], true, own.stream));
    TRY(check_filter(plan, &operands[1], false, own.stream));
    TRY(check_apart(&operands[1], &operands[0]));
    return run_with_workspace(plan, convolution_leaf_prepare,
                              &(device_call){{operands[0].origin}, {filter}, .stream = own.stream}, &own, operands,
                              COUNT_OF(operands));
}

/* Out of line, so that the shortcut does not pay for its stack. */
__attribute__((noinline)) static brim_status execute_unsplit(const brim_plan *plan, const void *in, void *out,
                                                             const brim_run *run)
{
    REQUIRE(plan);
    if (plan->in.split || plan->out.split)
        return FAIL(BRIM_ERROR_ARGUMENT, "plan has a BRIM_SPLIT_ flag, so it runs with brim_execute_split()");

    device_call call = {.in = {in}, .out = {out}};
    operand operands[MAX_OPERANDS];

    operands[0] = (operand){.name = "in", .origin = in, .array = &plan->in};
    operands[1] = (operand){.name = "out", .origin = out, .array = &plan->out};
    return execute(plan, &call, operands, 2, run);
}

/* Programs that were built before `filter` was added pass a smaller descriptor. */
static inline bool is_plain(const brim_run *run)
{
    if (__builtin_expect(run->size != sizeof *run, 0))
        return run->size == offsetof(brim_run, filter) && run->batch == 0;
    return !((uintptr_t)run->batch | (uintptr_t)run->filter | (uintptr_t)run->before | (uintptr_t)run->after);
}

static inline bool is_among(distances allowed, uintptr_t array, uintptr_t out)
{
    return out - array - allowed.least < allowed.count;
}

static inline bool are_usual_arrays(const plan_shortcut *s, uintptr_t in, uintptr_t out)
{
    return (intptr_t)in > 0 && (intptr_t)out > 0 && !((in | out) & s->misaligned) && is_among(s->in_to_output, in, out);
}

static inline bool are_usual_factors(const plan_factors *factors, const void *const *given, uintptr_t out)
{
    if (!given)
        return factors->count == 0;
    for (int i = 0; i < factors->count; i++) {
        const uintptr_t at = (uintptr_t)given[i];

        if ((intptr_t)at <= 0 || at & (factors->array[i].scalar_bytes - 1) ||
            !is_among(factors->array[i].to_output, at, out))
            return false;
    }
    return factors->count > 0;
}

static inline bool takes_shortcut(const plan_shortcut *s, uintptr_t in, uintptr_t out, const brim_run *run)
{
    return s->kernel && are_usual_arrays(s, in, out) && (!run || is_plain(run));
}

/* Out of line, so that the other shortcut does not pay for its registers. */
__attribute__((noinline)) static brim_status try_factor_shortcut(const brim_plan *plan, const void *in, void *out,
                                                                 const brim_run *run)
{
    if (!plan || !plan->shortcut.kernel_with_factors || !run || run->size != sizeof *run || run->batch != 0 ||
        run->filter || !are_usual_arrays(&plan->shortcut, (uintptr_t)in, (uintptr_t)out) ||
        !are_usual_factors(&plan->before, run->before, (uintptr_t)out) ||
        !are_usual_factors(&plan->after, run->after, (uintptr_t)out))
        return execute_unsplit(plan, in, out, run);
    return plan->shortcut.kernel_with_factors(plan->shortcut.plan, in, out, run->before, run->after);
}

brim_status brim_execute(const brim_plan *plan, const void *in, void *out, const brim_run *run)
{
    if (__builtin_expect(!plan || !takes_shortcut(&plan->shortcut, (uintptr_t)in, (uintptr_t)out, run), 0))
        return try_factor_shortcut(plan, in, out, run);
    return plan->shortcut.kernel(plan->shortcut.plan, in, out);
}

/* Out of line, so that the shortcut does not pay for its stack. */
__attribute__((noinline)) static brim_status execute_split(const brim_plan *plan, const void *in_real,
                                                           const void *in_imaginary, void *out_real,
                                                           void *out_imaginary, const brim_run *run)
{
    REQUIRE(plan);

    device_call call = {.in = {in_real, in_imaginary}, .out = {out_real, out_imaginary}};
    operand operands[MAX_OPERANDS] = {
        {.name = "in_real", .origin = in_real, .array = &plan->in},
        {.name = "in_imaginary", .origin = in_imaginary, .array = &plan->in, .imaginary = true},
        {.name = "out_real", .origin = out_real, .array = &plan->out},
        {.name = "out_imaginary", .origin = out_imaginary, .array = &plan->out, .imaginary = true}};
    int count = 0;

    for (int i = 0; operands[i].name; i++) {
        if (!operands[i].imaginary || operands[i].array->split)
            operands[count++] = operands[i];
        else if (operands[i].origin)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p; it must be NULL, since the plan does not split that array",
                        operands[i].name, (const void *)operands[i].origin);
    }
    return execute(plan, &call, operands, count, run);
}

static inline bool is_usual_imaginary(const plan_shortcut *s, const plan_array *array, uintptr_t at)
{
    return array->split ? (intptr_t)at > 0 && !(at & s->misaligned) : at == 0;
}

/* Those that check_pair() passes on their spans alone. The real parts have been seen to. */
static inline bool are_usual_imaginaries(const brim_plan *plan, const uintptr_t in[2], const uintptr_t out[2])
{
    const plan_shortcut *s = &plan->shortcut;

    return is_usual_imaginary(s, &plan->in, in[1]) && is_usual_imaginary(s, &plan->out, out[1]) &&
           (!in[1] || is_among(plan->in.to_output, in[1], out[0])) &&
           (!out[1] || (is_among(plan->in.to_output, in[0], out[1]) && is_among(s->between_outputs, out[0], out[1]) &&
                        (!in[1] || is_among(s->in_to_output, in[1], out[1]))));
}

brim_status brim_execute_split(const brim_plan *plan, const void *in_real, const void *in_imaginary, void *out_real,
                               void *out_imaginary, const brim_run *run)
{
    const uintptr_t in[] = {(uintptr_t)in_real, (uintptr_t)in_imaginary};
    const uintptr_t out[] = {(uintptr_t)out_real, (uintptr_t)out_imaginary};

    if (!plan || !plan->shortcut.split_kernel || !are_usual_arrays(&plan->shortcut, in[0], out[0]) ||
        !are_usual_imaginaries(plan, in, out) || (run && !is_plain(run)))
        return execute_split(plan, in_real, in_imaginary, out_real, out_imaginary, run);
    return plan->shortcut.split_kernel(plan->shortcut.plan, in_real, out_real, in_imaginary, out_imaginary);
}
