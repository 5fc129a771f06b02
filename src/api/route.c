#include "api/route.h"

#include "api/footprint.h"
#include "api/normalize.h"
#include "core/integers.h"
#include "core/status.h"

#include <string.h>

/* With no cap, workspace is held to one array and this much: more would make for fewer, larger slices. */
static const size_t SPARE_WORKSPACE_BYTES = 64000000;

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
static brim_status stage(const problem *slice, route *way)
{
    const bool input = slice->kind == BRIM_C2R;
    problem *transform = &way->legs[input ? 1 : 0];
    problem *copy = &way->legs[input ? 0 : 1];
    problem_batch copied[MAX_DIMENSIONS];
    int64_t scalars = 2;

    *transform = *slice;
    transform->split_in = slice->split_in && !input;
    transform->split_out = false;
    for (int i = slice->rank - 1; i >= 0; i--)
        copied[slice->batch_rank + i] = stage_dimension(input, problem_bins(slice, i), &transform->axes[i].in_stride,
                                                        &transform->axes[i].out_stride, &scalars);
    for (int i = slice->batch_rank - 1; i >= 0; i--)
        copied[i] = stage_dimension(input, slice->batch[i].count, &transform->batch[i].in_stride,
                                    &transform->batch[i].out_stride, &scalars);

    *copy = (problem){
        .kind = BRIM_C2C,
        .precision = slice->precision,
        .sign = slice->sign,
        .scale = 1,
        .split_in = slice->split_in && input,
        .split_out = slice->split_out,
        .rank = 1,
        .axes = {{.n = 1, .in_length = 1}},
        .batch_rank = 1 + batch_normalize(copied + 1, slice->batch_rank + slice->rank - 1),
    };
    if (copy->batch_rank > BRIM_MAX_RANK)
        return FAIL(BRIM_ERROR_LIMIT,
                    "this in-place layout moves its lines and has %d separate dimensions, beyond BRIM_MAX_RANK",
                    copy->batch_rank);
    memcpy(copy->batch, copied, (size_t)copy->batch_rank * sizeof copied[0]);
    way->leg_count = 2;
    way->staging_bytes = (size_t)round_up(scalars * (int64_t)precision_bytes(slice->precision), WORKSPACE_ALIGNMENT);
    return BRIM_OK;
}

size_t route_workspace_bytes(const route *way, size_t leg_bytes)
{
    const size_t bytes = way->staging_bytes + leg_bytes;

    return bytes ? bytes + WORKSPACE_ALIGNMENT : 0;
}

/* Lays out the route with this slicing, and measures its workspace. */
static brim_status try_slicing(brim_device *device, const request *r, slicing s, route *way, size_t *bytes)
{
    const problem slice = sliced_problem(&r->problem, s);
    size_t most = 0;

    way->slicing = s;
    way->leg_count = 1;
    way->legs[0] = slice;
    way->staging_bytes = 0;
    if (needs_staging(r))
        TRY(stage(&slice, way));
    for (int i = 0; i < way->leg_count; i++) {
        size_t leg_bytes = 0;

        TRY(device->ops->plan_measure(device, &way->legs[i], &leg_bytes));
        most = leg_bytes > most ? leg_bytes : most;
    }
    *bytes = route_workspace_bytes(way, most);
    return BRIM_OK;
}

/* Slices of one item along `along` fit, and the whole does not. */
static brim_status widen_slices(brim_device *device, const request *r, int along, size_t cap, route *way)
{
    const int64_t all = r->problem.batch[along].count;
    int64_t fits = 1;
    size_t bytes;

    for (int64_t too_many = all; too_many - fits > 1;) {
        const int64_t middle = fits + (too_many - fits) / 2;

        TRY(try_slicing(device, r, (slicing){along, middle}, way, &bytes));
        *(bytes <= cap ? &fits : &too_many) = middle;
    }

    /* As many slices of even size need less, unless the device changes its method for them. */
    TRY(try_slicing(device, r, (slicing){along, divide_up(all, divide_up(all, fits))}, way, &bytes));
    return bytes <= cap ? BRIM_OK : try_slicing(device, r, (slicing){along, fits}, way, &bytes);
}

static size_t default_cap(const problem *p)
{
    size_t bytes = 2 * precision_bytes(p->precision);

    for (int i = 0; i < p->rank; i++)
        bytes *= (size_t)problem_bins(p, i);
    for (int i = 0; i < p->batch_rank; i++)
        bytes *= (size_t)p->batch[i].count;
    return bytes + SPARE_WORKSPACE_BYTES;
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
    const size_t cap = r->fft.max_workspace ? r->fft.max_workspace : default_cap(&r->problem);
    const int sliceable = sliceable_rank(r);
    size_t bytes;

    TRY(try_slicing(device, r, (slicing){0, r->problem.batch[0].count}, chosen, &bytes));
    for (int along = 0; along < sliceable && bytes > cap; along++) {
        TRY(try_slicing(device, r, (slicing){along, 1}, chosen, &bytes));
        if (bytes <= cap)
            return widen_slices(device, r, along, cap, chosen);
    }
    if (bytes > cap && r->fft.max_workspace)
        return FAIL(BRIM_ERROR_LIMIT, "fft.max_workspace is %zu, but the smallest slice of the batch needs %zu bytes",
                    cap, bytes);
    return BRIM_OK;
}
