#include "api/route.h"

#include "api/footprint.h"
#include "api/normalize.h"
#include "core/integers.h"
#include "core/status.h"

#include <string.h>

/* With no cap, workspace is held to one array and this much: more would make for fewer, larger slices. */
static const size_t SPARE_WORKSPACE_BYTES = 64000000;

/* What route_choose() decides. */
typedef struct choice {
    slicing slicing;
    slicing parts;
    bool first_is_direct; /* this and the next only where the parts are single items */
    bool frugal;
} choice;

static size_t items_from(const problem *p, int first)
{
    size_t items = 1;

    for (int i = first; i < p->batch_rank; i++)
        items *= (size_t)p->batch[i].count;
    return items;
}

static bool needs_staging(const request *r)
{
    return (r->fft.flags & BRIM_IN_PLACE) && !r->problem.in_place;
}

static problem sliced_problem(const problem *p, slicing s)
{
    problem slice = *p;

    slice.batch_rank = p->batch_rank - s.dimension;
    memcpy(slice.batch, p->batch + s.dimension, (size_t)slice.batch_rank * sizeof slice.batch[0]);
    slice.batch[0].count = s.count;
    if (s.count == 1)
        slice.batch[0] = (problem_batch){.count = 1};
    return slice;
}

/* Moves one dimension of the transform's complex side into the packed copy, and returns that dimension of the copying.
 */
static problem_batch stage_dimension(bool input, int64_t count, int64_t *in_stride, int64_t *out_stride,
                                     int64_t *scalars)
{
    const int64_t packed = count > 1 ? *scalars : 0;
    const problem_batch copied =
        input ? (problem_batch){count, *in_stride, packed} : (problem_batch){count, packed, *out_stride};

    *(input ? in_stride : out_stride) = packed;
    *scalars *= count;
    return copied;
}

/* A copy is a complex transform of length 1, so C2R copies its input and the other kinds their output. */
static brim_status stage(const problem *part, route *way)
{
    const bool input = part->kind == BRIM_C2R;
    problem *transform = &way->legs[input ? LEG_OUT_OF_COPY : LEG_INTO_COPY];
    problem *copy = &way->legs[input ? LEG_INTO_COPY : LEG_OUT_OF_COPY];
    problem_batch copied[MAX_DIMENSIONS];
    int64_t scalars = 2;

    *transform = *part;
    transform->split_in = part->split_in && !input;
    transform->split_out = false;
    for (int i = part->rank - 1; i >= 0; i--)
        copied[part->batch_rank + i] = stage_dimension(input, problem_bins(part, i), &transform->axes[i].in_stride,
                                                       &transform->axes[i].out_stride, &scalars);
    for (int i = part->batch_rank - 1; i >= 0; i--)
        copied[i] = stage_dimension(input, part->batch[i].count, &transform->batch[i].in_stride,
                                    &transform->batch[i].out_stride, &scalars);

    *copy = (problem){
        .kind = BRIM_C2C,
        .precision = part->precision,
        .sign = part->sign,
        .scale = 1,
        .split_in = part->split_in && input,
        .split_out = part->split_out,
        .rank = 1,
        .axes = {{.n = 1, .in_length = 1}},
        .batch_rank = 1 + batch_normalize(copied + 1, part->batch_rank + part->rank - 1),
    };
    if (copy->batch_rank > BRIM_MAX_RANK)
        return FAIL(BRIM_ERROR_LIMIT,
                    "this in-place layout moves its lines and has %d separate dimensions, beyond BRIM_MAX_RANK",
                    copy->batch_rank);
    memcpy(copy->batch, copied, (size_t)copy->batch_rank * sizeof copied[0]);
    way->takes[LEG_INTO_COPY] = way->takes[LEG_OUT_OF_COPY] = true;
    return BRIM_OK;
}

size_t route_workspace_bytes(const route *way, size_t leg_bytes)
{
    const size_t bytes = way->staging.bytes + leg_bytes;

    return bytes ? bytes + WORKSPACE_ALIGNMENT : 0;
}

static brim_status lay_out(const request *r, choice c, route *way)
{
    const problem *p = &r->problem;
    const size_t items = (size_t)c.slicing.count * items_from(p, c.slicing.dimension + 1);
    const size_t staged = needs_staging(r) ? items - c.first_is_direct : 0;
    problem part = sliced_problem(p, c.parts);

    part.frugal = c.frugal;
    way->slicing = c.slicing;
    way->staging = (staging){.parts = c.parts,
                             .index_bytes = problem_item_bytes(p) * items_from(p, c.parts.dimension + 1),
                             .bytes = (size_t)round_up((int64_t)(staged * problem_item_bytes(p)), WORKSPACE_ALIGNMENT)};
    way->takes[LEG_INTO_COPY] = way->takes[LEG_OUT_OF_COPY] = false;
    way->takes[LEG_DIRECT] = staged < items;
    way->legs[LEG_DIRECT] = part;
    way->legs[LEG_DIRECT].in_place |= c.first_is_direct;
    way->legs[LEG_DIRECT].moves_lines = c.first_is_direct && p->rank > 1;
    return staged ? stage(&part, way) : BRIM_OK;
}

/* Lays out the route, and measures its workspace. */
static brim_status try_choice(brim_device *device, const request *r, choice c, route *way, size_t *bytes)
{
    size_t most = 0;

    TRY(lay_out(r, c, way));
    for (leg l = 0; l < LEG_COUNT; l++) {
        size_t leg_bytes = 0;

        if (way->takes[l])
            TRY(device->ops->plan_measure(device, &way->legs[l], &leg_bytes));
        most = leg_bytes > most ? leg_bytes : most;
    }
    *bytes = route_workspace_bytes(way, most);
    return BRIM_OK;
}

/* Cuts the slices too, if they may be cut there. */
static choice with_parts(choice c, int sliceable, slicing parts)
{
    c.parts = parts;
    if (parts.dimension < sliceable)
        c.slicing = parts;
    return c;
}

/* Parts of one item along their dimension fit, and the whole does not. */
static brim_status widen_parts(brim_device *device, const request *r, choice c, int sliceable, size_t cap, route *way)
{
    const int along = c.parts.dimension;
    const int64_t all = r->problem.batch[along].count;
    int64_t fits = 1;
    size_t bytes;

    for (int64_t too_many = all; too_many - fits > 1;) {
        const int64_t middle = fits + (too_many - fits) / 2;

        TRY(try_choice(device, r, with_parts(c, sliceable, (slicing){along, middle}), way, &bytes));
        *(bytes <= cap ? &fits : &too_many) = middle;
    }

    /* As many parts of even size need less, unless the device changes its method for them. */
    const slicing even = {along, divide_up(all, divide_up(all, fits))};

    TRY(try_choice(device, r, with_parts(c, sliceable, even), way, &bytes));
    return bytes <= cap ? BRIM_OK
                        : try_choice(device, r, with_parts(c, sliceable, (slicing){along, fits}), way, &bytes);
}

/* Takes `other` if it needs less than the `bytes` of the choice so far. */
static brim_status prefer_smaller(brim_device *device, const request *r, choice other, choice *c, size_t *bytes)
{
    route way;
    size_t other_bytes;

    TRY(try_choice(device, r, other, &way, &other_bytes));
    if (other_bytes < *bytes) {
        *c = other;
        *bytes = other_bytes;
    }
    return BRIM_OK;
}

/* What is left to try when single items need more than the cap. One line alone is in place however it lies. */
static brim_status economize(brim_device *device, const request *r, size_t cap, choice *c, size_t *bytes)
{
    choice other = *c;

    other.first_is_direct = needs_staging(r);
    if (other.first_is_direct)
        TRY(prefer_smaller(device, r, other, c, bytes));
    other.frugal = true;
    return *bytes <= cap ? BRIM_OK : prefer_smaller(device, r, other, c, bytes);
}

/* How many leading batch dimensions can be cut without one slice's output landing on a later one's input. */
static int sliceable_rank(const request *r)
{
    if (!needs_staging(r))
        return r->problem.batch_rank;

    const footprint in = footprint_of_input(&r->problem);
    const footprint out = footprint_of_output(&r->problem);

    return (int)min64(footprints_separable_rank(&in, &out), r->problem.batch_rank);
}

brim_status route_choose(brim_device *device, const request *r, route *chosen)
{
    const problem *p = &r->problem;
    const size_t cap =
        r->fft.max_workspace ? r->fft.max_workspace : problem_item_bytes(p) * items_from(p, 0) + SPARE_WORKSPACE_BYTES;
    const int sliceable = sliceable_rank(r);
    const slicing whole = {0, p->batch[0].count};
    choice c = {.slicing = whole, .parts = whole};
    size_t bytes;

    TRY(try_choice(device, r, c, chosen, &bytes));
    if (bytes <= cap)
        return BRIM_OK;
    for (int along = 0; along < p->batch_rank; along++) {
        c = with_parts(c, sliceable, (slicing){along, 1});
        TRY(try_choice(device, r, c, chosen, &bytes));
        if (bytes <= cap)
            return widen_parts(device, r, c, sliceable, cap, chosen);
    }
    TRY(economize(device, r, cap, &c, &bytes));
    if (bytes > cap && r->fft.max_workspace)
        return FAIL(BRIM_ERROR_LIMIT, "fft.max_workspace is %zu, but the smallest slice of the batch needs %zu bytes",
                    cap, bytes);
    return lay_out(r, c, chosen);
}
