#include "array/picture.h"

#include "base/report.h"
#include "files/image.h"
#include "plot/chart.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHANNEL, ROW, COLUMN, PICTURE_AXES };

#define GREATEST_OVERSHOOT 512 /* that a filter gives an 8-bit picture */
#define ROUNDING_ERROR 0.01    /* that a transform and its inverse leave in values below that */

bool array_check_finite(const array *a, const char *name)
{
    const brim_precision precision = element_precision(a->type);
    char place[MAX_AXES * sizeof ", 281474976710656"] = "";
    int64_t number = 0;

    if (isfinite(numbers_peak(a->data, precision, array_numbers(a))))
        return true;
    while (isfinite(number_at(a->data, precision, number)))
        number++;
    for (int axis = 0, length = 0; axis < a->rank; axis++)
        length += sprintf(place + length, "%s%" PRId64, axis > 0 ? ", " : "",
                          number * a->type.number_bytes / a->stride[axis] % a->shape[axis]);
    return FAIL("%s is %s at [%s], which a picture cannot show; write a .npy file", name,
                isnan(number_at(a->data, precision, number)) ? "NaN" : "infinite", place);
}

/* The shape with three axes. */
static bool picture_shape(const output *out, const array *a, int64_t shape[PICTURE_AXES])
{
    const int missing = PICTURE_AXES - a->rank;

    if (!array_check_finite(a, "the result"))
        return false;
    if (missing < 0)
        return FAIL("cannot draw %d axes in %s; write a .npy file", a->rank, out->name);
    for (int axis = 0; axis < PICTURE_AXES; axis++) {
        shape[axis] = axis < missing ? 1 : a->shape[axis - missing];
        if (shape[axis] < 1 || shape[axis] > IMAGE_MAX_SIDE)
            return FAIL("cannot draw an axis of length %" PRId64 " in %s; write a .npy file", shape[axis], out->name);
    }
    return true;
}

/* Channels come first, unless only the last axis is short enough for them. */
static int channel_axis(const int64_t shape[PICTURE_AXES])
{
    return shape[CHANNEL] > IMAGE_MAX_CHANNELS ? PICTURE_AXES - 1 : CHANNEL;
}

static double brightest(int bits)
{
    return bits == 16 ? UINT16_MAX : UINT8_MAX;
}

/* Writes `offset + gain * value` for each element of `a`. */
static bool write_planes(output *out, const array *a, const int64_t shape[PICTURE_AXES], int bits, double gain,
                         double offset)
{
    const bool is_planar = channel_axis(shape) == CHANNEL;
    const int64_t channels = shape[channel_axis(shape)], *sides = shape + is_planar, pixels = sides[0] * sides[1];
    image picture = image_plain(sides[1], sides[0], (int)channels, bits);

    if (channels > IMAGE_MAX_CHANNELS)
        return FAIL("cannot draw %" PRId64
                    " colour channels in %s: they are the first axis or the last, and at most %d",
                    shape[CHANNEL], out->name, IMAGE_MAX_CHANNELS);
    if (!image_allocate(&picture))
        return false;

    uint8_t *next = picture.samples;

    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        for (int channel = 0; channel < picture.channels; channel++) {
            const double value =
                offset + gain * array_part(a, is_planar ? channel * pixels + pixel : pixel * channels + channel, 0);
            const unsigned sample =
                value > 0 ? (unsigned)(0.5 + (value < brightest(bits) ? value : brightest(bits))) : 0;

            if (bits == 16)
                *next++ = (uint8_t)(sample >> 8);
            *next++ = (uint8_t)sample;
        }
    }

    const bool done = image_write_png(out, &picture);

    free(picture.samples);
    return done;
}

static bool holds_whole_numbers(const array *a)
{
    for (int64_t i = 0, count = array_count(a); i < count; i++)
        if (fabs(remainder(array_part(a, i, 0), 1)) > ROUNDING_ERROR || array_part(a, i, 0) < -ROUNDING_ERROR)
            return false;
    return true;
}

/* A little above 255, whole numbers are a dim 16-bit picture, and others may as well be a filtered 8-bit one. */
static bool choose_bits(const output *out, const array *a, double most, int *bits)
{
    *bits = most < brightest(8) + 0.5 ? 8 : 16;
    return *bits == 8 || most >= GREATEST_OVERSHOOT || holds_whole_numbers(a) ||
           FAIL("values up to %g do not tell the depth of %s; give --depth 8 to clip them, or --depth 16", most,
                out->name);
}

bool array_write_picture(output *out, const array *a, int bits)
{
    const int64_t count = array_count(a);
    int64_t shape[PICTURE_AXES];
    double least = INFINITY, most = -INFINITY;

    if (!picture_shape(out, a, shape))
        return false;
    for (int64_t i = 0; i < count; i++) {
        const double value = array_part(a, i, 0);

        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    if ((bits == 0 && !choose_bits(out, a, most, &bits)) || !write_planes(out, a, shape, bits, 1, 0))
        return false;
    if (least < -0.5 || most > brightest(bits) + 0.5)
        WARN("%s holds 0 to %.0f, so values from %g to %g were clipped", out->name, brightest(bits), least, most);
    else if (most > 0 && most < 1.5)
        WARN("%s holds 0 to %.0f and no value is above %g, so it is nearly black", out->name, brightest(bits), most);
    return true;
}

static float element_decibels(const array *a, int64_t index)
{
    const double re = array_part(a, index, 0), im = array_part(a, index, 1), power = re * re + im * im;

    return isnormal(power) ? decibels(power) : 2 * decibels(hypot(re / 2, im / 2)) + decibels(4);
}

/* Both sides of a complex transform, and one of any other. */
static bool write_chart(output *out, const array *a, const fft_call *call)
{
    const int64_t count = a->shape[0], below_zero = call->kind == BRIM_C2C ? count / 2 : 0;
    const bool is_r2r = call->kind == BRIM_R2R;
    const double period = is_r2r ? 1 : (double)call->sizes.items[0], margin = count > 1 ? 0 : 0.5;
    const interval range = {((double)-below_zero - margin) / period,
                            ((double)(count - 1 - below_zero) + margin) / period};
    float *values = array_check_finite(a, "the result") ? allocate((size_t)count, sizeof *values) : NULL;

    if (!values)
        return false;
    for (int64_t i = 0; i < count; i++)
        values[i] = element_decibels(a, (i + count - below_zero) % count);

    const chart_frame frame = {"",
                               is_r2r ? (chart_axis){range, "Coefficient"} : axis_of_frequency(range, false),
                               {levels_around_line(values, count), "Magnitude (dB)"}};
    const bool written = chart_write_trace(out, &frame, &(chart_trace){.values = values, .count = count});

    free(values);
    return written;
}

typedef struct spectrum_view {
    const array *spectrum;
    int64_t stored[PICTURE_AXES], shown[PICTURE_AXES];
    bool transformed[PICTURE_AXES]; /* by a Fourier transform, which has negative frequencies */
    int halved;                     /* the axis whose upper bins a real transform leaves out */
} spectrum_view;

static float decibels_at(const spectrum_view *view, const int64_t position[PICTURE_AXES])
{
    int64_t bin[PICTURE_AXES], index = 0;

    for (int axis = 0; axis < PICTURE_AXES; axis++) {
        bin[axis] = position[axis];
        if (view->transformed[axis] && (bin[axis] -= view->shown[axis] / 2) < 0)
            bin[axis] += view->shown[axis];
    }

    const bool mirrored = bin[view->halved] >= view->stored[view->halved];

    for (int axis = 0; axis < PICTURE_AXES; axis++) {
        const bool negated = mirrored && view->transformed[axis] && bin[axis] > 0;

        index = index * view->stored[axis] + (negated ? view->shown[axis] - bin[axis] : bin[axis]);
    }
    return element_decibels(view->spectrum, index);
}

static void fill_decibels(const spectrum_view *view, float *next)
{
    const int64_t *shape = view->shown;
    int64_t at[PICTURE_AXES];

    for (at[CHANNEL] = 0; at[CHANNEL] < shape[CHANNEL]; at[CHANNEL]++)
        for (at[ROW] = 0; at[ROW] < shape[ROW]; at[ROW]++)
            for (at[COLUMN] = 0; at[COLUMN] < shape[COLUMN]; at[COLUMN]++)
                *next++ = decibels_at(view, at);
}

bool array_write_spectrum(output *out, const array *a, const fft_call *call, int bits)
{
    spectrum_view view = {.spectrum = a};
    array logs;

    if (a->rank == 1)
        return write_chart(out, a, call);
    if (!picture_shape(out, a, view.stored))
        return false;
    for (int axis = 0; axis < PICTURE_AXES; axis++)
        view.shown[axis] = view.stored[axis];
    for (int i = 0; i < call->axes.count && call->kind != BRIM_R2R; i++) {
        view.halved = (int)call->axes.items[i] + PICTURE_AXES - a->rank;
        view.transformed[view.halved] = true;
        view.shown[view.halved] = call->sizes.items[i];
    }

    const int64_t *shape = view.shown, planes = shape[channel_axis(shape)];

    if (planes == 2 || planes == IMAGE_MAX_CHANNELS)
        return FAIL("cannot draw the spectra of %" PRId64 " planes in %s, which shows one or three; write a .npy file",
                    planes, out->name);
    if (!array_create(&logs, element_floating(BRIM_FLOAT, false), PICTURE_AXES, shape))
        return false;
    fill_decibels(&view, logs.data);

    const interval levels = levels_down_from_peak(logs.data, array_count(&logs));
    const double gain = brightest(bits) / (levels.high - levels.low);
    const bool done = write_planes(out, &logs, shape, bits, gain, -gain * levels.low);

    array_release(&logs);
    return done;
}
