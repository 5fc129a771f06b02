/* `make demo`: transforms a picture, writes its spectrum, and reports the device, the time and the round trip. */
#include "array/file.h"
#include "array/picture.h"
#include "base/progress.h"
#include "base/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define TIMING_SECONDS 0.2  /* a steady figure against the wait for it */
#define GREATEST_ERROR 2e-6 /* two transforms at the library's widest tolerance, and a little */

enum { SIDE = 1024, BLADES = 7, CALLS_IN_A_ROUND = 10 };

typedef struct demo {
    brim_device *device;
    array picture, spectrum, back;
    fft_call forward;
} demo;

/* A seven-sided opening with two faint gratings: its spectrum is the starburst of a camera lens, and four stars. */
static float brightness(double x, double y)
{
    double outside = -INFINITY;

    for (int blade = 0; blade < BLADES; blade++) {
        const double angle = 2 * M_PI * blade / BLADES + 0.2;

        outside = fmax(outside, x * cos(angle) + y * sin(angle) - SIDE / 16.0);
    }
    return (float)((220 + 15 * cos(0.9 * x + 0.5 * y) + 15 * cos(0.4 * x - 1.3 * y)) / (1 + exp(1.5 * outside)));
}

static bool draw(array *picture)
{
    if (!array_create(picture, element_floating(BRIM_FLOAT, false), 2, (int64_t[]){SIDE, SIDE}))
        return false;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            ((float *)picture->data)[y * SIDE + x] = brightness(x - SIDE / 2.0, y - SIDE / 2.0);
    return true;
}

static bool load(array *picture, const char *path)
{
    input in;
    const bool loaded = input_open(&in, path) && array_load(picture, &in);

    input_close(&in);
    if (loaded)
        array_drop_alpha(picture);
    return loaded;
}

static bool go_there_and_back(demo *d)
{
    d->forward = (fft_call){.kind = BRIM_R2C, .direction = BRIM_FORWARD, .rank = 2};
    if (!fft_call_resolve(&d->forward, &d->picture) || !fft_call_pack(&d->forward, &d->picture))
        return false;

    fft_call inverse = d->forward;

    inverse.kind = BRIM_C2R;
    inverse.direction = BRIM_INVERSE;
    return array_transform(d->device, &d->forward, &d->picture, &d->spectrum) &&
           array_transform(d->device, &inverse, &d->spectrum, &d->back);
}

static double round_trip_error(const demo *d)
{
    double error = 0, norm = 0;

    for (int64_t i = 0; i < array_count(&d->picture); i++) {
        error += pow(array_part(&d->back, i, 0) - array_part(&d->picture, i, 0), 2);
        norm += pow(array_part(&d->picture, i, 0), 2);
    }
    return error == 0 ? 0 : sqrt(error / norm);
}

static bool time_calls(brim_device *device, const brim_plan *plan, const void *in, void *out, double *least)
{
    const double end = seconds_now() + TIMING_SECONDS;

    *least = INFINITY;
    for (double start = seconds_now(); start < end || isinf(*least);) {
        for (int call = 0; call < CALLS_IN_A_ROUND; call++)
            if (!SUCCEEDED(brim_execute(plan, in, out, NULL)))
                return false;
        if (!SUCCEEDED(brim_device_synchronize(device)))
            return false;

        const double now = seconds_now();

        *least = fmin(*least, (now - start) / CALLS_IN_A_ROUND);
        start = now;
    }
    return true;
}

/* With the picture already in the device's memory. */
static bool time_forward(const demo *d, double *seconds)
{
    const int64_t *n = d->forward.sizes.items;
    const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_R2C,  .precision = element_precision(d->picture.type),
                          .rank = 2,     .n = {n[0], n[1]}, .batch = d->picture.rank == 3 ? d->picture.shape[0] : 1};
    brim_plan *plan = NULL;
    void *in = NULL, *out = NULL;
    const bool timed = SUCCEEDED(brim_plan_fft(&plan, d->device, &fft)) &&
                       SUCCEEDED(brim_alloc(d->device, &in, array_bytes(&d->picture))) &&
                       SUCCEEDED(brim_alloc(d->device, &out, array_bytes(&d->spectrum))) &&
                       SUCCEEDED(brim_copy(d->device, in, d->picture.data, array_bytes(&d->picture))) &&
                       time_calls(d->device, plan, in, out, seconds);

    brim_free(d->device, out);
    brim_free(d->device, in);
    brim_plan_destroy(plan);
    return timed;
}

static bool write_spectrum(const demo *d, const char *path)
{
    output out;
    const bool written =
        output_open(&out, path) && array_write_spectrum(&out, &d->spectrum, &d->forward, 8) && output_publish(&out);

    output_close(&out);
    return written;
}

static bool run(demo *d, const char *spectrum_path, const char *picture_path)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    double seconds;

    if (!(picture_path ? load(&d->picture, picture_path) : draw(&d->picture)) ||
        !SUCCEEDED(brim_device_open(&d->device, NULL)) || !SUCCEEDED(brim_device_describe(d->device, &info)) ||
        !go_there_and_back(d) || !write_spectrum(d, spectrum_path) || !time_forward(d, &seconds))
        return false;

    const double error = round_trip_error(d);

    printf("picture     %s, %" PRId64 " x %" PRId64 "\n", picture_path ? picture_path : "a lens's aperture",
           d->forward.sizes.items[1], d->forward.sizes.items[0]);
    printf("device      %s (%s, %s)\n", info.name, info.model, info.architecture);
    printf("time        %.1f us for the 2D transform\n", 1e6 * seconds);
    printf("round trip  %.1e relative error\n", error);
    printf("spectrum    %s\n", spectrum_path);
    return error <= GREATEST_ERROR || FAIL("the round trip's error should be under %g", GREATEST_ERROR);
}

int main(int argc, char **argv)
{
    demo d = {0};
    const bool done =
        argc == 2 || argc == 3 ? run(&d, argv[1], argv[2]) : FAIL("usage: %s SPECTRUM.png [PICTURE.png]", argv[0]);

    array_release(&d.back);
    array_release(&d.spectrum);
    array_release(&d.picture);
    brim_device_close(d.device);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
