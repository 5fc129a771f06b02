#include "array/transform.h"

#include "base/report.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#define FLOAT_HEADROOM 0x1p16 /* sums inside a transform of a prime length may exceed its result */

enum { WHOLE_AXIS = -1 }; /* as a size */

static bool choose_axes(fft_call *call, const array *a)
{
    integer_list *axes = &call->axes;

    if (call->rank == 1 && (axes->count > 1 || call->sizes.count > 1)) {
        if (call->kind != BRIM_R2R)
            return FAIL("a transform along one axis takes one number in --size and in --axes");
        call->rank = EVERY_AXIS;
    }
    if (axes->count > 0)
        return true;

    const int every = call->sizes.count > 0 ? call->sizes.count : a->rank;

    axes->count = call->rank == EVERY_AXIS ? every : call->rank;
    if (a->rank == 0)
        return FAIL("the input is a single number, with no axis to transform");
    if (axes->count > a->rank)
        return FAIL("the transform needs %d axes, and the input has %d", axes->count, a->rank);
    if (axes->count > BRIM_MAX_RANK)
        return FAIL("the input has %d axes; choose at most %d with --axes", a->rank, BRIM_MAX_RANK);
    for (int i = 0; i < axes->count; i++)
        axes->items[i] = i - axes->count;
    return true;
}

static bool count_axes_from_zero(integer_list *axes, int rank)
{
    bool taken[MAX_AXES] = {false};

    for (int i = 0; i < axes->count; i++) {
        int64_t *axis = &axes->items[i];

        if (*axis < -rank || *axis >= rank)
            return FAIL("--axes: there is no axis %" PRId64 " in an input of rank %d", *axis, rank);
        if (*axis < 0)
            *axis += rank;
        if (taken[*axis])
            return FAIL("--axes names axis %" PRId64 " twice", *axis);
        taken[*axis] = true;
    }
    return true;
}

static bool choose_sizes(fft_call *call, const array *a)
{
    const int count = call->axes.count;
    const bool given = call->sizes.count > 0;

    if (given && call->sizes.count != count)
        return FAIL("--size needs one length for each of the %d transformed axes, and has %d", count,
                    call->sizes.count);
    call->sizes.count = count;
    for (int i = 0; i < count; i++) {
        const int64_t axis = call->axes.items[i];
        int64_t *size = &call->sizes.items[i];

        if (!given || (*size == WHOLE_AXIS && call->rank != 1))
            *size = a->shape[axis];
        if (!given && call->kind == BRIM_C2R && i == count - 1 && *size <= BRIM_MAX_LENGTH)
            *size = 2 * (*size - 1);
        if (*size < 1 || *size > BRIM_MAX_LENGTH)
            return FAIL("a transform of %" PRId64 " points along axis %" PRId64 ": --size must be from 1 to 2^36",
                        *size, axis);
        if (*size == 1 && call->r2r == BRIM_DCT1)
            return FAIL("a DCT of --type 1 needs at least 2 points, and axis %" PRId64 " has 1", axis);
    }
    return true;
}

bool fft_call_resolve(fft_call *call, const array *a)
{
    if (call->kind == BRIM_R2C && a->type.is_complex)
        return FAIL("the input is complex, and a real transform needs real numbers; use fft, fft2 or fftn");
    return choose_axes(call, a) && count_axes_from_zero(&call->axes, a->rank) && choose_sizes(call, a);
}

static void shape_of_side(const fft_call *call, const array *a, bool halved, int64_t *shape)
{
    const int last = call->axes.count - 1;

    memcpy(shape, a->shape, sizeof a->shape);
    for (int i = 0; i <= last; i++)
        shape[call->axes.items[i]] = halved && i == last ? call->sizes.items[i] / 2 + 1 : call->sizes.items[i];
}

/* The period of the input's extension, which for a cosine or sine transform has a mirror image. */
static int64_t logical_size(const fft_call *call, int64_t size)
{
    return call->kind == BRIM_R2R ? 2 * (size - (call->r2r == BRIM_DCT1) + (call->r2r == BRIM_DST1)) : size;
}

static double count_points(const fft_call *call)
{
    double points = 1;

    for (int i = 0; i < call->sizes.count; i++)
        points *= (double)logical_size(call, call->sizes.items[i]);
    return points;
}

bool fft_call_has_axis(const fft_call *call, int64_t axis)
{
    for (int i = 0; i < call->axes.count; i++)
        if (call->axes.items[i] == axis)
            return true;
    return false;
}

bool fft_call_crops(const fft_call *call, const array *a)
{
    int64_t shape[MAX_AXES];

    shape_of_side(call, a, call->kind == BRIM_C2R, shape);
    for (int axis = 0; axis < a->rank; axis++)
        if (shape[axis] < a->shape[axis])
            return true;
    return false;
}

/* Each row along the last axis is judged on its own, since a batch may hold transforms of any size side by side. */
static bool fits_float(const array *a, double points)
{
    enum { LEAST_RUN = 64 }; /* shorter rows go together, for speed */
    const int64_t numbers = array_numbers(a), row = a->shape[a->rank - 1] * (a->type.is_complex ? 2 : 1);
    const int64_t run = row > 0 ? roundup(LEAST_RUN, row) : 1;

    for (int64_t first = 0; first < numbers; first += run) {
        const double peak = numbers_peak((const float *)a->data + first, BRIM_FLOAT, MIN(run, numbers - first));

        if (isfinite(peak) && peak > 0 && (peak * points > FLT_MAX / FLOAT_HEADROOM || peak / points < FLT_MIN))
            return false;
    }
    return true;
}

bool fft_call_pack(const fft_call *call, array *in)
{
    const brim_precision precision = element_precision(in->type);
    const bool is_complex = call->kind == BRIM_R2R ? in->type.is_complex : call->kind != BRIM_R2C;
    const bool any_size = in->type.kind == NUMBER_FLOAT;
    int64_t shape[MAX_AXES];

    shape_of_side(call, in, call->kind == BRIM_C2R, shape);
    if (!array_pack(in, precision, is_complex, shape))
        return false;
    return precision == BRIM_DOUBLE || !any_size || fits_float(in, count_points(call)) ||
           array_pack(in, BRIM_DOUBLE, is_complex, shape);
}

static brim_fft describe(const fft_call *call, brim_precision precision)
{
    brim_fft fft = {BRIM_FFT_INIT, .kind = call->kind, .direction = call->direction, .precision = precision,
                    .rank = call->axes.count};
    const double points = count_points(call);

    for (int i = 0; i < fft.rank; i++) {
        fft.n[i] = call->sizes.items[i];
        fft.r2r[i] = call->r2r;
    }
    if (call->norm == NORM_ORTHO && call->kind == BRIM_R2R)
        fft.flags = BRIM_ORTHOGONAL;
    if (call->norm == NORM_ORTHO)
        fft.scale = 1 / sqrt(points);
    else if ((call->norm == NORM_FORWARD) == (call->direction == BRIM_FORWARD))
        fft.scale = 1 / points;
    return fft;
}

static bool has_trailing_axes(const fft_call *call, int rank)
{
    for (int i = 0; i < call->axes.count; i++)
        if (call->axes.items[i] != rank - call->axes.count + i)
            return false;
    return true;
}

static int64_t element_stride(const array *a, int64_t axis)
{
    return a->stride[axis] / element_bytes(a->type);
}

/* Each run of axes that are not transformed is one batch dimension. */
static bool lay_out(const fft_call *call, const array *in, const array *out, brim_layout *layout)
{
    for (int i = 0; i < call->axes.count; i++) {
        layout->in_stride[i] = element_stride(in, call->axes.items[i]);
        layout->out_stride[i] = element_stride(out, call->axes.items[i]);
    }
    for (int axis = 0; axis < in->rank; axis++) {
        if (fft_call_has_axis(call, axis))
            continue;
        if (axis == 0 || fft_call_has_axis(call, axis - 1)) {
            if (layout->batch_rank == BRIM_MAX_RANK)
                return FAIL("the input has more than %d batch dimensions", BRIM_MAX_RANK);
            layout->batch[layout->batch_rank++] = 1;
        }
        layout->batch[layout->batch_rank - 1] *= in->shape[axis];
        layout->batch_in_stride[layout->batch_rank - 1] = element_stride(in, axis);
        layout->batch_out_stride[layout->batch_rank - 1] = element_stride(out, axis);
    }
    return true;
}

static bool execute_through_copies(brim_device *device, const brim_plan *plan, const array *in, array *out)
{
    void *from = NULL, *to = NULL;
    const bool done =
        SUCCEEDED(brim_alloc(device, &from, array_bytes(in))) && SUCCEEDED(brim_alloc(device, &to, array_bytes(out))) &&
        SUCCEEDED(brim_copy(device, from, in->data, array_bytes(in))) &&
        SUCCEEDED(brim_execute(plan, from, to, NULL)) && SUCCEEDED(brim_copy(device, out->data, to, array_bytes(out)));

    brim_free(device, to);
    brim_free(device, from);
    return done;
}

static bool transform_any_axes(brim_device *device, brim_fft fft, const fft_call *call, const array *in, array *out)
{
    brim_layout layout = {BRIM_LAYOUT_INIT};
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    brim_plan *plan;

    fft.layout = &layout;
    if (!lay_out(call, in, out, &layout) || !SUCCEEDED(brim_device_describe(device, &info)) ||
        !SUCCEEDED(brim_plan_fft(&plan, device, &fft)))
        return false;

    const bool done = info.type == BRIM_DEVICE_CPU ? SUCCEEDED(brim_execute(plan, in->data, out->data, NULL))
                                                   : execute_through_copies(device, plan, in, out);

    brim_plan_destroy(plan);
    return done;
}

/* The same memory as a real array, whose last axis has the two parts of each element. */
static array parts_of(array a)
{
    a.type.is_complex = false;
    a.shape[a.rank] = 2;
    a.stride[a.rank++] = a.type.number_bytes;
    return a;
}

static bool transform_both_parts(brim_device *device, brim_fft fft, const fft_call *call, const array *in, array *out)
{
    if (in->rank == MAX_AXES)
        return FAIL("complex input may have at most %d axes", MAX_AXES - 1);

    const array from = parts_of(*in);
    array to = parts_of(*out);

    return transform_any_axes(device, fft, call, &from, &to);
}

bool array_transform(brim_device *device, const fft_call *call, const array *in, array *out)
{
    const brim_precision precision = element_precision(in->type);
    brim_fft fft = describe(call, precision);
    const bool is_complex = call->kind == BRIM_R2R ? in->type.is_complex : call->kind != BRIM_C2R;
    int64_t out_shape[MAX_AXES];

    shape_of_side(call, in, call->kind == BRIM_R2C, out_shape);
    if (!array_create(out, element_floating(precision, is_complex), in->rank, out_shape))
        return false;
    if (array_count(out) == 0)
        return true;
    if (call->kind == BRIM_R2R && is_complex)
        return transform_both_parts(device, fft, call, in, out);
    if (!has_trailing_axes(call, in->rank))
        return transform_any_axes(device, fft, call, in, out);

    fft.batch = 1;
    for (int axis = 0; axis < in->rank - fft.rank; axis++)
        fft.batch *= in->shape[axis];
    return SUCCEEDED(brim_transform_host(device, &fft, in->data, out->data));
}
