/* Making, describing and destroying plans. */
#include "api/plan.h"

#include "api/arguments.h"
#include "api/device.h"
#include "core/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static void describe_problem(text *t, const brim_device *device, const request *r)
{
    static const char *const kinds[] = {[BRIM_C2C] = "c2c", [BRIM_R2C] = "r2c", [BRIM_C2R] = "c2r"};
    const problem *p = &r->problem;
    int64_t items = r->empty ? 0 : 1;

    for (int i = 0; i < p->batch_rank; i++)
        items *= p->batch[i].count;
    text_append(t, "%s ", kinds[p->kind]);
    for (int i = 0; i < r->fft.rank; i++)
        text_append(t, "%s%" PRId64, i ? "x" : "", r->fft.n[i]);
    text_append(t, " b%" PRId64 ", %s, %s, %s, on %s (%s)\n", items, p->precision == BRIM_DOUBLE ? "double" : "float",
                p->sign < 0 ? "forward" : "inverse", r->fft.flags & BRIM_IN_PLACE ? "in place" : "out of place",
                device->info.name, device->info.architecture);
}

static void describe_route(text *t, const problem *p, const route *way)
{
    if (way->slicing.dimension > 0 || way->slicing.count < p->batch[0].count)
        text_append(t, "in slices of %" PRId64 " along batch dimension %d\n", way->slicing.count,
                    way->slicing.dimension);
    if (!way->takes[LEG_INTO_COPY])
        return;

    const slicing parts = way->staging.parts;

    text_append(t, "by way of a packed copy, since the layout moves its lines\n");
    if (way->takes[LEG_DIRECT])
        text_append(t, "an item at a time, and the first without the copy\n");
    else if (parts.dimension != way->slicing.dimension || parts.count != way->slicing.count)
        text_append(t, "in parts of %" PRId64 " along batch dimension %d\n", parts.count, parts.dimension);
}

static brim_status create_legs(brim_plan *plan, const request *r)
{
    brim_device *device = plan->device;
    size_t leg_bytes = 0;
    route way;

    TRY(route_choose(device, r, &way));
    describe_route(&plan->description, &r->problem, &way);
    for (leg l = 0; l < LEG_COUNT; l++) {
        if (!way.takes[l])
            continue;
        TRY(device->ops->plan_create(device, &way.legs[l], &plan->description, &plan->legs[l]));
        if (plan->legs[l]->workspace_bytes > leg_bytes)
            leg_bytes = plan->legs[l]->workspace_bytes;
    }
    plan->slicing = way.slicing;
    plan->staging = way.staging;
    plan->workspace_bytes = route_workspace_bytes(&way, leg_bytes);
    return BRIM_OK;
}

/* Devices are promised the spectrum in host memory, and the caller's may be anywhere. */
static brim_status create_legs_with_spectrum(brim_plan *plan, request *r)
{
    const size_t bytes = problem_item_bytes(&r->problem);
    void *spectrum = host_aligned(bytes, 1);

    if (!spectrum)
        return BRIM_ERROR_MEMORY;

    brim_status status = brim_copy(plan->device, spectrum, r->steps.spectrum, bytes);

    r->problem.spectrum = spectrum;
    if (status == BRIM_OK)
        status = create_legs(plan, r);
    free(spectrum);
    return status;
}

static brim_status check_windows(brim_device *device, const request *r)
{
    for (int i = 0; i < r->fft.rank && device->ops->check_host; i++)
        if (r->steps.window[i])
            TRY(device->ops->check_host(device, "steps.window", r->steps.window[i]));
    return BRIM_OK;
}

static plan_array array_of(footprint f, size_t scalar_bytes, bool split)
{
    return (plan_array){.split = split, .scalar_bytes = scalar_bytes, .item = footprint_extent(&f, 1), .footprint = f};
}

static brim_status build_plan(brim_plan *plan, request *r)
{
    const problem *p = &r->problem;

    plan->in_place = r->fft.flags & BRIM_IN_PLACE;
    plan->empty = r->empty;
    plan->first_count = r->first_count;
    plan->in = array_of(footprint_of_input(p), problem_in_scalar_bytes(p), p->split_in);
    plan->out = array_of(footprint_of_output(p), precision_bytes(p->precision), p->split_out);
    describe_problem(&plan->description, plan->device, r);
    if (!r->empty) {
        plan->batch_unit = p->batch[0].count / r->first_count;
        TRY(p->spectrum ? create_legs_with_spectrum(plan, r) : create_legs(plan, r));
    }
    text_append(&plan->description, "workspace: %zu bytes\n", plan->workspace_bytes);
    return text_status(&plan->description);
}

brim_status brim_plan_fft(brim_plan **plan, brim_device *device, const brim_fft *fft)
{
    request r;

    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(device);
    TRY(request_read(fft, &r));
    TRY(check_windows(device, &r));

    brim_plan *created = host_zeroed(1, sizeof *created);

    if (!created)
        return BRIM_ERROR_MEMORY;
    created->device = device_retain(device);

    const brim_status status = build_plan(created, &r);

    if (status == BRIM_OK)
        *plan = created;
    else
        brim_plan_destroy(created);
    return status;
}

void brim_plan_destroy(brim_plan *plan)
{
    if (!plan)
        return;
    for (leg l = 0; l < LEG_COUNT; l++)
        if (plan->legs[l])
            plan->device->ops->plan_destroy(plan->device, plan->legs[l]);
    text_release(&plan->description);
    brim_device_close(plan->device);
    free(plan);
}

size_t brim_plan_workspace_size(const brim_plan *plan)
{
    return plan ? plan->workspace_bytes : 0;
}

size_t brim_plan_memory_size(const brim_plan *plan)
{
    if (!plan)
        return 0;

    size_t bytes = sizeof *plan + plan->description.capacity;

    for (leg l = 0; l < LEG_COUNT; l++)
        bytes += plan->legs[l] ? plan->legs[l]->memory_bytes : 0;
    return bytes;
}

const char *brim_plan_describe(const brim_plan *plan)
{
    return plan ? plan->description.characters : "";
}
