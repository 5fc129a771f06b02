/* Making, describing and destroying plans. */
#include "api/plan.h"

#include "api/arguments.h"
#include "api/convolution_request.h"
#include "api/factors.h"
#include "api/istft_request.h"
#include "api/memory.h"
#include "api/request.h"
#include "api/stft_request.h"
#include "core/memory.h"
#include "plan/convolution.h"
#include "plan/convolution_sum.h"
#include "plan/leaf.h"
#include "plan/rules.h"

#include <inttypes.h>
#include <stdlib.h>

static void describe_kind(text *t, const brim_fft *fft)
{
    static const char *const kinds[] = {[BRIM_C2C] = "c2c", [BRIM_R2C] = "r2c", [BRIM_C2R] = "c2r"};
    static const char *const r2r[] = {"dct2", "dct1", "dct2", "dct3", "dct4", "dst1",
                                      "dst2", "dst3", "dst4", "r2hc", "hc2r", "dht"};

    for (int i = 0; i < (fft->kind == BRIM_R2R ? fft->rank : 1); i++)
        text_append(t, "%s%s", i ? "," : "", fft->kind == BRIM_R2R ? r2r[fft->r2r[i]] : kinds[fft->kind]);
}

static void describe_lengths(text *t, const int64_t *n, int rank)
{
    for (int i = 0; i < rank; i++)
        text_append(t, "%s%" PRId64, i ? "x" : " ", n[i]);
}

static void describe_problem(text *t, const brim_device *device, const request *r)
{
    const problem *p = &r->problem;
    const int64_t items = r->batch.empty ? 0 : problem_items(p);

    describe_kind(t, &r->fft);
    describe_lengths(t, r->fft.n, r->fft.rank);
    text_append(t, " b%" PRId64 ", %s, %s, %s, on %s (%s)\n", items, p->precision == BRIM_DOUBLE ? "double" : "float",
                p->sign < 0 ? "forward" : "inverse", r->fft.flags & BRIM_IN_PLACE ? "in place" : "out of place",
                device->info.name, device->info.architecture);
}

/* None if either array reaches below its address. */
static distances distances_apart(const plan_array *array, const plan_array *output)
{
    const extent own = footprint_extent(&array->footprint, 0);
    const extent out = footprint_extent(&output->footprint, 0);

    return (distances){(uintptr_t)own.end, own.first < 0 || out.first < 0 ? 0 : 1 - (uintptr_t)(own.end + out.end)};
}

static void make_shortcut(brim_plan *plan)
{
    const device_plan *leaf = leaf_plan(plan->tree);
    const int factors = plan->before.count + plan->after.count;

    if (!leaf)
        return;

    const distances apart = distances_apart(&plan->in, &plan->out);

    plan->shortcut = (plan_shortcut){.plan = leaf,
                                     .misaligned = (plan->in.scalar_bytes - 1) | (plan->out.scalar_bytes - 1),
                                     .in_to_output = plan->in_place && apart.count ? (distances){0, 1} : apart,
                                     .between_outputs = distances_apart(&plan->out, &plan->out)};
    plan->in.to_output = apart;
    if (plan->in.split || plan->out.split)
        plan->shortcut.split_kernel = factors ? NULL : leaf->direct_split;
    else if (factors)
        plan->shortcut.kernel_with_factors = leaf->direct_with_factors;
    else
        plan->shortcut.kernel = leaf->direct;
    for (int i = 0; i < factors; i++)
        plan->factor_arrays[i].to_output = distances_apart(&plan->factor_arrays[i], &plan->out);
}

static brim_status create_tree(brim_plan *plan, const problem *p)
{
    TRY(tree_build(plan->device, p, &plan->tree));
    return node_compile(plan->tree);
}

/* Devices are promised the spectrum in host memory and in the output's order, and the caller's may be anywhere. */
static brim_status create_tree_with_spectrum(brim_plan *plan, problem *p, const void *given)
{
    factor_array *spectrum = &p->store.after.factor[p->store.after.count - 1];
    const bool centers = problem_centers(p, p->store.centered);
    const problem_array bins = factor_as_array(p, &(factor_array){.complex = true}, &p->out);
    const size_t bytes = array_item_bytes(p, &bins);
    char *table = host_aligned(bytes, 1 + centers);

    if (!table)
        return BRIM_ERROR_MEMORY;

    brim_status status = copy_to_host(plan->device, table, given, bytes);

    spectrum->table = table;
    if (status == BRIM_OK && centers)
        spectrum_arrange(p, spectrum, table + bytes);
    if (status == BRIM_OK)
        status = create_tree(plan, p);
    free(table);
    return status;
}

static brim_status check_values(brim_device *device, const factor_list *list, int count)
{
    for (int i = 0; i < count; i++)
        if (list->factor[i].table)
            TRY(check_host_memory(device, "the values of a factor", list->factor[i].table));
    return BRIM_OK;
}

/* All but the spectrum are in host memory. */
static brim_status check_tables(brim_device *device, const request *r)
{
    const problem *p = &r->problem;

    TRY(check_values(device, &p->load.before, p->load.before.count));
    TRY(check_values(device, &p->store.after, p->store.after.count - (r->steps.spectrum != NULL)));
    for (int i = 0; i < r->fft.rank; i++)
        if (r->steps.window[i])
            TRY(check_host_memory(device, "steps.window", r->steps.window[i]));
    return BRIM_OK;
}

static plan_array array_of(const problem *p, const problem_array *array)
{
    const footprint f = footprint_of(p, array);

    return (plan_array){array_is_split(array), scalar_bytes(array->scalar), footprint_extent(&f, 1), .footprint = f};
}

static plan_factors list_factors(const problem *p, const problem_array *array, const factor_list *list,
                                 plan_array *room)
{
    const int count = passed_factors(list);

    for (int i = 0; i < count; i++) {
        const problem_array factor = factor_as_array(p, &list->factor[i], array);

        room[i] = array_of(p, &factor);
    }
    return (plan_factors){count, room};
}

/* A plan with all but its tree. NULL if there is no memory. */
static brim_plan *plan_new(brim_device *device, const problem *p, batch_size batch)
{
    const size_t bytes = sizeof(brim_plan) + (size_t)(p->load.before.count + p->store.after.count) * sizeof(plan_array);
    brim_plan *plan = host_zeroed(1, bytes);

    if (!plan)
        return NULL;
    plan->memory_bytes = bytes;
    plan->device = device_retain(device);
    plan->in_place = problem_in_place(p);
    plan->first_count = batch.first_count;
    plan->batch_unit = batch.empty ? 0 : p->batch[0] / batch.first_count;
    plan->in = array_of(p, &p->in);
    plan->out = array_of(p, &p->out);
    plan->before = list_factors(p, &p->in, &p->load.before, plan->factor_arrays);
    plan->after = list_factors(p, &p->out, &p->store.after, plan->factor_arrays + plan->before.count);
    return plan;
}

/* Hands the plan over, or destroys it if making its tree has failed. */
static brim_status plan_finish(brim_plan *made, brim_status status, brim_plan **plan)
{
    if (status == BRIM_OK && made->tree) {
        made->memory_bytes += node_memory_bytes(made->tree);
        made->workspace_bytes = tree_workspace_bytes(made->tree);
        make_shortcut(made);
    }
    if (status == BRIM_OK)
        status = text_status(&made->heading);
    if (status == BRIM_OK)
        *plan = made;
    else
        brim_plan_destroy(made);
    return status;
}

brim_status brim_plan_fft(brim_plan **plan, brim_device *device, const brim_fft *fft)
{
    brim_status status = BRIM_OK;
    request r;

    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(device);
    TRY(request_read(fft, &r));
    TRY(check_tables(device, &r));

    brim_plan *made = plan_new(device, &r.problem, r.batch);

    if (!made)
        return BRIM_ERROR_MEMORY;
    describe_problem(&made->heading, device, &r);
    if (!r.batch.empty)
        status = r.steps.spectrum ? create_tree_with_spectrum(made, &r.problem, r.steps.spectrum)
                                  : create_tree(made, &r.problem);
    return plan_finish(made, status, plan);
}

static void describe_convolution(text *t, const brim_device *device, const convolution_request *r)
{
    static const char *const modes[] = {"full", "same", "valid", "causal", "circular"};
    const brim_convolution *d = &r->descriptor;

    text_append(t, "%s %s %s of", modes[d->mode], d->flags & BRIM_COMPLEX ? "complex" : "real",
                d->flags & BRIM_CORRELATE ? "correlation" : "convolution");
    describe_lengths(t, d->n, d->rank);
    text_append(t, " points and");
    describe_lengths(t, d->taps, d->rank);
    text_append(t, " taps, %s, on %s (%s)\n", d->precision == BRIM_DOUBLE ? "double" : "float", device->info.name,
                device->info.architecture);
}

static brim_status create_convolution_tree(brim_plan *plan, const convolution_problem *c)
{
    if (plan->takes_taps)
        return convolution_sum_create(plan->device, c, &plan->tree);
    return convolution_leaf_create(plan->device, c, &plan->tree, &plan->filter.bytes);
}

brim_status brim_plan_convolution(brim_plan **plan, brim_device *device, const brim_convolution *descriptor)
{
    convolution_request r;
    const convolution_problem *c = &r.convolution;

    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(device);
    TRY(convolution_request_read(descriptor, &r));

    brim_plan *made = plan_new(device, &c->signal, r.batch);
    const footprint taps = footprint_of(&c->signal, &c->taps);

    if (!made)
        return BRIM_ERROR_MEMORY;
    made->convolves = true;
    made->takes_taps = r.descriptor.flags & BRIM_SUM_BATCH;
    made->filter.first_tap_bytes = r.first_tap * (ptrdiff_t)scalar_bytes(c->taps.scalar);
    made->filter.scalar_bytes = scalar_bytes(c->taps.scalar);
    made->filter.taps = footprint_extent(&taps, 0);
    describe_convolution(&made->heading, device, &r);
    return plan_finish(made, r.batch.empty ? BRIM_OK : create_convolution_tree(made, c), plan);
}

static brim_status create_stft_tree(brim_plan *plan, const stft_problem *s)
{
    TRY(stft_create(plan->device, s, &plan->tree));
    return node_compile(plan->tree);
}

static void describe_frames(text *t, const char *job, const brim_device *device, const problem *p, int64_t hop)
{
    text_append(t, "%s of %" PRId64 " frames of %" PRId64 " points, hop %" PRId64 ", %s, on %s (%s)\n", job,
                p->axes[0].n, p->axes[1].n, hop, p->precision == BRIM_DOUBLE ? "double" : "float", device->info.name,
                device->info.architecture);
}

brim_status brim_plan_stft(brim_plan **plan, brim_device *device, const brim_stft *descriptor)
{
    stft_request r;

    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(device);
    TRY(stft_request_read(descriptor, &r));
    TRY(check_tables(device, &r.frame));

    brim_plan *made = plan_new(device, &r.frame.problem, r.frame.batch);

    if (!made)
        return BRIM_ERROR_MEMORY;
    made->in = array_of(&r.arrays, &r.arrays.in);
    made->out = array_of(&r.arrays, &r.arrays.out);
    describe_frames(&made->heading, "STFT", device, &r.arrays, r.stft.framing.hop);
    return plan_finish(made, r.frame.batch.empty ? BRIM_OK : create_stft_tree(made, &r.stft), plan);
}

static brim_status create_istft_tree(brim_plan *plan, const istft_problem *s)
{
    TRY(istft_create(plan->device, s, &plan->tree));
    return node_compile(plan->tree);
}

brim_status brim_plan_istft(brim_plan **plan, brim_device *device, const brim_istft *descriptor)
{
    istft_problem s;
    const problem *p = &s.arrays;
    batch_size batch;

    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(device);
    TRY(istft_request_read(device, descriptor, &s, &batch));

    brim_plan *made = plan_new(device, p, batch);

    if (!made)
        return BRIM_ERROR_MEMORY;
    /* It has the shape of a frame, not of the signal. */
    made->after = list_factors(p, &(problem_array){.length = {1, p->axes[1].n}}, &p->store.after,
                               made->factor_arrays + made->before.count);
    describe_frames(&made->heading, "inverse STFT", device, p, s.hop);
    return plan_finish(made, batch.empty ? BRIM_OK : create_istft_tree(made, &s), plan);
}

size_t brim_plan_filter_size(const brim_plan *plan)
{
    return plan ? plan->filter.bytes : 0;
}

void brim_plan_destroy(brim_plan *plan)
{
    if (!plan)
        return;
    node_destroy(plan->tree);
    text_release(&plan->heading);
    free(plan->description);
    device_release(plan->device);
    free(plan);
}

size_t brim_plan_workspace_size(const brim_plan *plan)
{
    return plan ? plan->workspace_bytes : 0;
}

brim_status brim_fft_workspace_size(brim_device *device, const brim_fft *fft, size_t *bytes)
{
    plan_node *tree = NULL;
    request r;

    REQUIRE(bytes);
    *bytes = 0;
    REQUIRE(device);
    TRY(request_read(fft, &r));
    if (r.batch.empty)
        return BRIM_OK;

    const brim_status status = tree_build(device, &r.problem, &tree);

    if (status == BRIM_OK)
        *bytes = tree_workspace_bytes(tree);
    node_destroy(tree);
    return status;
}

size_t brim_plan_memory_size(const brim_plan *plan)
{
    return plan ? plan->memory_bytes + plan->heading.capacity : 0;
}

/* Of threads that ask at once, the first to finish keeps its text. Without memory there is still the heading. */
static const char *description_of(brim_plan *plan)
{
    text whole = {0};

    text_append(&whole, "%s", plan->heading.characters);
    if (plan->tree)
        node_describe(plan->tree, &whole);
    text_append(&whole, "workspace: %zu bytes\n", plan->workspace_bytes);
    if (whole.failed || !atomic_compare_exchange_strong(&plan->description, &(char *){NULL}, whole.characters))
        text_release(&whole);
    return plan->description ? plan->description : plan->heading.characters;
}

const char *brim_plan_describe(const brim_plan *plan)
{
    if (!plan)
        return "";
    return plan->description ? plan->description : description_of((brim_plan *)plan);
}
