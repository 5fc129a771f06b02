#include "trial.h"

#include "cpu/plan/costs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool trial_begin(trial *t, brim_device *device, const char *line)
{
    *t = (trial){.device = device, .run = {BRIM_RUN_INIT}};
    if (!scenario_parse(&t->scenario, line, &t->verdict))
        return false;
    if (t->scenario.core < 0 || t->scenario.core > COST_PROFILES)
        return reject(&t->verdict, "there are only %d cores", COST_PROFILES);
    if (t->scenario.core) {
        t->usual_profile = current_profile;
        current_profile = &cost_profiles[t->scenario.core - 1];
    }
    return true;
}

/* Sets the least cap, as the refusal of a cap of one byte names it. */
static bool set_least_cap(trial *t, brim_fft *fft)
{
    static const char words[] = "needs ";
    brim_plan *plan;

    fft->max_workspace = 1;

    const brim_status status = brim_plan_fft(&plan, t->device, fft);
    const char *least = status == BRIM_ERROR_LIMIT ? strstr(brim_last_error(), words) : NULL;

    brim_plan_destroy(plan);
    if (least)
        fft->max_workspace = strtoull(least + strlen(words), NULL, 10);
    return least || succeeded(&t->verdict, status);
}

/* Only some scenarios pay for it. */
static bool check_estimate(trial *t, const brim_fft *fft)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    const size_t planned = brim_plan_workspace_size(t->plan);
    size_t estimate;

    if (!t->scenario.workspace)
        return true;
    if (!succeeded(&t->verdict, brim_fft_workspace_size(t->device, fft, &estimate)) ||
        !succeeded(&t->verdict, brim_device_describe(t->device, &info)))
        return false;
    return (info.type == BRIM_DEVICE_CPU && info.threads > 1 ? estimate <= planned : estimate == planned) ||
           reject(&t->verdict, "a workspace of %zu bytes was estimated, and the plan needs %zu", estimate, planned);
}

bool trial_plan(trial *t)
{
    brim_fft fft = t->scenario.fft;
    brim_plan *sliced;

    if (t->verdict.failed || t->plan)
        return !t->verdict.failed;
    if (t->scenario.threads && !succeeded(&t->verdict, brim_device_set_threads(t->device, t->scenario.threads)))
        return false;
    if (t->scenario.leanest && !set_least_cap(t, &fft))
        return false;
    if (!succeeded(&t->verdict, brim_plan_fft(&t->plan, t->device, &fft)))
        return false;
    if (!check_estimate(t, &fft))
        return false;
    if (t->scenario.sliced && brim_plan_workspace_size(t->plan) > 0) {
        fft.max_workspace = brim_plan_workspace_size(t->plan) / 2;

        const brim_status status = brim_plan_fft(&sliced, t->device, &fft);

        if (status == BRIM_ERROR_LIMIT)
            return true;
        brim_plan_destroy(t->plan);
        t->plan = sliced;
        t->scenario.fft.max_workspace = fft.max_workspace;
        succeeded(&t->verdict, status);
    }
    if (fft.max_workspace && brim_plan_workspace_size(t->plan) > fft.max_workspace)
        reject(&t->verdict, "a workspace of %zu bytes breaks the cap", brim_plan_workspace_size(t->plan));
    return !t->verdict.failed;
}

static int64_t element_bytes(const trial_array *a)
{
    return a->scalar_bytes * (a->split ? 1 : a->parts);
}

static void describe_arrays(trial *t)
{
    static const int64_t type_bytes[] = {
        [BRIM_INPUT_INT8] = 1,  [BRIM_INPUT_UINT8] = 1, [BRIM_INPUT_INT16] = 2,   [BRIM_INPUT_UINT16] = 2,
        [BRIM_INPUT_INT32] = 4, [BRIM_INPUT_HALF] = 2,  [BRIM_INPUT_BFLOAT16] = 2};
    static const brim_input stored[] = {
        [BRIM_STORE_HALF] = BRIM_INPUT_HALF, [BRIM_STORE_BFLOAT16] = BRIM_INPUT_BFLOAT16};
    const scenario *s = &t->scenario;
    const int64_t real = (int64_t)real_bytes(s->fft.precision);
    buffer *outputs = s->fft.flags & BRIM_IN_PLACE ? t->buffers : t->buffers + 2;

    t->in = (trial_array){.shape = &s->in,
                          .type = s->steps.input,
                          .precision = s->fft.precision,
                          .scalar_bytes = s->steps.input == BRIM_INPUT_FLOATING ? real : type_bytes[s->steps.input],
                          .parts = has_real_input(&s->fft) ? 1 : 2,
                          .split = s->fft.flags & BRIM_SPLIT_INPUT};
    t->out = (trial_array){.shape = &s->out,
                           .precision = s->fft.precision,
                           .type = stored[s->steps.storage],
                           .scalar_bytes = s->steps.storage ? 2 : real,
                           .parts = has_real_result(&s->fft) || s->steps.output != BRIM_OUTPUT_VALUES ? 1 : 2,
                           .split = s->fft.flags & BRIM_SPLIT_OUTPUT};
    for (int part = 0; part < 2; part++) {
        t->in.buffers[part] = &t->buffers[t->in.split ? part : 0];
        t->out.buffers[part] = &outputs[t->out.split ? part : 0];
    }
}

/* Widens the range to cover the array. */
static void cover(const trial_array *a, int64_t *first, int64_t *end)
{
    int64_t least = 0;
    int64_t most = 0;

    for (int i = 0; i < a->shape->rank; i++)
        *(a->shape->stride[i] < 0 ? &least : &most) += (a->shape->count[i] - 1) * a->shape->stride[i];
    *first = min64(*first, least * element_bytes(a));
    *end = max64(*end, (most + 1) * element_bytes(a));
}

static bool create_buffer(trial *t, buffer *b)
{
    const trial_array *arrays[] = {&t->in, &t->out};
    int64_t first = 0;
    int64_t end = 0;
    size_t skew = 0;

    for (int i = 0; i < COUNT_OF(arrays); i++)
        if (arrays[i]->buffers[0] == b || arrays[i]->buffers[1] == b) {
            cover(arrays[i], &first, &end);
            skew = t->scenario.misaligned ? (size_t)arrays[i]->scalar_bytes : t->scenario.skew;
        }
    return end == 0 || buffer_create(b, t->device, first, end, t->scenario.tight ? 0 : GUARD_BYTES, skew, &t->verdict);
}

static bool create_workspace(trial *t)
{
    const size_t bytes = brim_plan_workspace_size(t->plan);
    const size_t guard = t->scenario.tight ? 0 : GUARD_BYTES;

    if (!buffer_create(&t->workspace, t->device, 0, (int64_t)bytes, guard, t->scenario.misaligned, &t->verdict))
        return false;
    t->run.workspace = buffer_address(&t->workspace);
    t->run.workspace_bytes = bytes;
    return succeeded(&t->verdict, brim_stream_create(t->device, &t->run.stream));
}

/* Bytes from its buffer's origin to one part of the element at `offset`. */
static int64_t scalar_offset(const trial_array *a, int64_t offset, int part)
{
    return offset * element_bytes(a) + (a->split ? 0 : part * a->scalar_bytes);
}

static char *scalar_in(const trial_array *a, bool after, int64_t offset, int part)
{
    const buffer *b = a->buffers[part];

    return (after ? b->after : b->before) + b->origin + scalar_offset(a, offset, part);
}

static long double read_scalar(const trial_array *a, const void *at)
{
    switch (a->type) {
    case BRIM_INPUT_INT8:
        return *(const int8_t *)at;
    case BRIM_INPUT_UINT8:
        return *(const uint8_t *)at;
    case BRIM_INPUT_INT16:
        return *(const int16_t *)at;
    case BRIM_INPUT_UINT16:
        return *(const uint16_t *)at;
    case BRIM_INPUT_INT32:
        return *(const int32_t *)at;
    case BRIM_INPUT_FLOATING:
        return real_at(a->precision, at, 0);
    default:
        return narrow_value(a->type, *(const uint16_t *)at);
    }
}

/* For any type but the integers. */
static void write_scalar(const trial_array *a, void *at, double value)
{
    if (a->type == BRIM_INPUT_FLOATING)
        set_real(a->precision, at, 0, value);
    else
        *(uint16_t *)at = narrow_bits(a->type, value);
}

static exact *read_elements(const trial_array *a, bool after)
{
    const int64_t elements = shape_elements(a->shape);
    exact *values = must_allocate((size_t)elements, sizeof *values);

    for (int64_t i = 0; i < elements; i++) {
        const int64_t offset = shape_offset(a->shape, i);

        values[i].re = read_scalar(a, scalar_in(a, after, offset, 0));
        values[i].im = a->parts == 2 ? read_scalar(a, scalar_in(a, after, offset, 1)) : 0;
    }
    return values;
}

static void draw_input(const trial_array *in)
{
    const int64_t elements = shape_elements(in->shape);

    for (int64_t i = 0; i < elements; i++) {
        const int64_t offset = shape_offset(in->shape, i);

        for (int part = 0; part < in->parts; part++) {
            const uint64_t index = (uint64_t)(2 * (i + elements) + part);
            const uint64_t bits = random_at(index);

            if (in->type == BRIM_INPUT_FLOATING || in->type >= BRIM_INPUT_HALF)
                write_scalar(in, scalar_in(in, false, offset, part), random_real_at(index));
            else
                memcpy(scalar_in(in, false, offset, part), &bits, (size_t)in->scalar_bytes);
        }
    }
}

static bool create_factor(trial *t, const scenario_factor *f, buffer *b)
{
    const trial_array a = {.shape = &f->shape,
                           .precision = t->scenario.fft.precision,
                           .scalar_bytes = (int64_t)real_bytes(t->scenario.fft.precision),
                           .parts = f->descriptor.flags ? 2 : 1,
                           .buffers = {b, b}};
    int64_t first = 0;
    int64_t end = 0;

    cover(&a, &first, &end);
    if (!buffer_create(b, t->device, first, end, t->scenario.tight ? 0 : GUARD_BYTES,
                       t->scenario.misaligned ? (size_t)a.scalar_bytes : 0, &t->verdict))
        return false;
    for (int64_t i = shape_elements(a.shape) - 1; i >= 0; i--) {
        const int64_t offset = shape_offset(a.shape, i);

        for (int part = 0; part < a.parts; part++)
            write_scalar(&a, scalar_in(&a, false, offset, part), factor_number(offset, part));
    }
    return buffer_upload(b, &t->verdict);
}

static bool create_factors(trial *t, bool after)
{
    const scenario_factors *list = after ? &t->scenario.after : &t->scenario.before;

    for (int i = 0; i < list->count && !list->factor[i].descriptor.values; i++) {
        if (!create_factor(t, &list->factor[i], &t->factors[after][i]))
            return false;
        t->factor_addresses[after][i] = buffer_address(&t->factors[after][i]);
        *(after ? &t->run.after : &t->run.before) = t->factor_addresses[after];
    }
    return true;
}

bool trial_prepare(trial *t)
{
    scenario *s = &t->scenario;

    if (!trial_plan(t))
        return false;
    describe_arrays(t);
    for (int i = 0; i < TRIAL_BUFFERS; i++)
        if (!create_buffer(t, &t->buffers[i]))
            return false;
    draw_input(&t->in);
    if (!create_factors(t, false) || !create_factors(t, true))
        return false;
    if (s->part) /* from here on, the other items are as good as guard bytes */
        t->run.batch = s->in.count[0] = s->out.count[0] = s->part;
    return !s->workspace || create_workspace(t);
}

void trial_set_input(trial *t, int64_t index, double re, double im)
{
    for (int part = 0; part < t->in.parts; part++)
        write_scalar(&t->in, scalar_in(&t->in, false, shape_offset(t->in.shape, index), part), part ? im : re);
}

exact *trial_input(const trial *t)
{
    return read_elements(&t->in, false);
}

bool trial_upload(trial *t)
{
    for (int i = 0; i < TRIAL_BUFFERS && !t->verdict.failed; i++)
        buffer_upload(&t->buffers[i], &t->verdict);
    return !t->verdict.failed && buffer_upload(&t->workspace, &t->verdict);
}

brim_status trial_execute(const trial *t, const brim_plan *plan)
{
    const brim_run *run =
        t->scenario.workspace || t->scenario.part || t->run.filter || t->run.before || t->run.after ? &t->run : NULL;
    const void *in = buffer_address(t->in.buffers[0]);
    void *out = buffer_address(t->out.buffers[0]);

    if (!t->in.split && !t->out.split)
        return brim_execute(plan, in, out, run);
    return brim_execute_split(plan, in, t->in.split ? buffer_address(t->in.buffers[1]) : NULL, out,
                              t->out.split ? buffer_address(t->out.buffers[1]) : NULL, run);
}

static void forgive_elements(const trial_array *a)
{
    const int64_t elements = shape_elements(a->shape);

    for (int64_t i = 0; i < elements; i++) {
        const int64_t offset = shape_offset(a->shape, i);

        for (int part = 0; part < a->parts; part++)
            buffer_forgive(a->buffers[part], scalar_offset(a, offset, part), (size_t)a->scalar_bytes);
    }
}

bool trial_collect(trial *t)
{
    static const char *const names[TRIAL_BUFFERS] = {"in", "in_imaginary", "out", "out_imaginary"};

    if (t->verdict.failed || !succeeded(&t->verdict, brim_stream_synchronize(t->device, t->run.stream)))
        return false;
    for (int i = 0; i < TRIAL_BUFFERS; i++)
        buffer_download(&t->buffers[i], &t->verdict);
    free(t->result);
    t->result = read_elements(&t->out, true);

    forgive_elements(&t->out);
    if (t->scenario.fft.flags & BRIM_IN_PLACE)
        forgive_elements(&t->in);
    for (int i = 0; i < TRIAL_BUFFERS; i++)
        buffer_is_unchanged(&t->buffers[i], names[i], &t->verdict);
    if (t->workspace.memory && buffer_download(&t->workspace, &t->verdict)) {
        buffer_forgive(&t->workspace, 0, t->run.workspace_bytes);
        buffer_is_unchanged(&t->workspace, "the workspace", &t->verdict);
    }
    return !t->verdict.failed;
}

bool trial_run(trial *t)
{
    return trial_upload(t) && succeeded(&t->verdict, trial_execute(t, t->plan)) && trial_collect(t);
}

static bool same_number(long double a, long double b)
{
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

bool same_bits(const exact *a, const exact *b, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!same_number(a[i].re, b[i].re) || !same_number(a[i].im, b[i].im))
            return false;
    return true;
}

bool trial_repeat(trial *t)
{
    exact *first = t->result;

    t->result = NULL;
    if (trial_run(t) && !same_bits(first, t->result, shape_elements(t->out.shape)))
        reject(&t->verdict, "a second run gave other bits");
    free(first);
    return !t->verdict.failed;
}

bool trial_complete(trial *t)
{
    return trial_prepare(t) && trial_run(t) && trial_judge(t) && (!t->scenario.twice || trial_repeat(t));
}

verdict trial_end(trial *t)
{
    if (t->scenario.threads)
        succeeded(&t->verdict, brim_device_set_threads(t->device, 0));
    if (t->usual_profile)
        current_profile = t->usual_profile;
    brim_plan_destroy(t->plan);
    brim_stream_destroy(t->device, t->run.stream);
    for (int i = 0; i < TRIAL_BUFFERS; i++)
        buffer_release(&t->buffers[i]);
    buffer_release(&t->workspace);
    for (int i = 0; i < 2 * BRIM_MAX_FACTORS; i++)
        buffer_release(&t->factors[i % 2][i / 2]);
    free(t->result);
    scenario_release(&t->scenario);
    return t->verdict;
}
