#include "samples.h"

#include "support.h"

#include <complex.h>
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Twice the contract's bound, since squaring doubles a relative error. */
static const double ERROR_BOUND = 8e-7;
static const double FILTER_ERROR_BOUND = 1e-6;

enum { CHECKED_FRAMES = 3, CHECKED_OUTPUTS = 32 };

typedef struct filling {
    void *samples;
    format format;
} filling;

static int16_t number(int64_t index)
{
    return (int16_t)mix_bits((uint64_t)index);
}

static double complex sample(int64_t index)
{
    return number(2 * index) + I * (double)number(2 * index + 1);
}

static void fill_range(const void *context, int64_t first, int64_t end)
{
    const filling *f = context;

    for (int64_t i = first; i < end; i++) {
        if (f->format == CI16_IN_POWER_OUT)
            ((int16_t *)f->samples)[i] = number(i);
        else
            ((float *)f->samples)[i] = number(i);
    }
}

void samples_fill(void *samples, format f, int64_t count)
{
    in_parallel(2 * count, fill_range, &(filling){samples, f});
}

static double frame_error(const float *rows, format f, int64_t frame)
{
    double complex roots[FRAME];
    double error = 0;
    double norm = 0;

    for (int k = 0; k < FRAME; k++)
        roots[k] = cexp(-2 * M_PI * I * k / FRAME);
    for (int64_t k = 0, at = frame * FRAME; k < FRAME; k++, at++) {
        double complex bin = 0;

        for (int64_t j = 0; j < FRAME; j++)
            bin += sample(frame * FRAME + j) * roots[j * k % FRAME];

        const double complex expected = f == CI16_IN_POWER_OUT ? bin * conj(bin) : bin;
        const double complex found = f == CI16_IN_POWER_OUT ? rows[at] : rows[2 * at] + I * rows[2 * at + 1];

        error += pow(cabs(found - expected), 2);
        norm += pow(cabs(expected), 2);
    }
    return sqrt(error / norm);
}

static int64_t checked_frame(int64_t place, int64_t frames)
{
    return place * (frames - 1) / (CHECKED_FRAMES - 1);
}

void samples_spoil(void *rows, int64_t frames)
{
    for (int64_t place = 0; place < CHECKED_FRAMES; place++)
        memset((char *)rows + checked_frame(place, frames) * FRAME_BYTES, 0xFF, FRAME_BYTES);
}

void samples_check(const void *rows, format f, int64_t frames)
{
    for (int64_t place = 0; place < CHECKED_FRAMES; place++) {
        const int64_t frame = checked_frame(place, frames);
        const double error = frame_error(rows, f, frame);

        if (!(error <= ERROR_BOUND))
            errx(EXIT_FAILURE, "frame %lld of %lld is wrong: its error is %g", (long long)frame, (long long)frames,
                 error);
    }
}

void samples_check_filtered(const brim_block *outputs, const brim_filtering *filter, int64_t period)
{
    const float complex *taps = filter->taps;
    double error = 0;
    double norm = 0;

    for (int64_t i = 0; i < CHECKED_OUTPUTS; i++) {
        const int64_t k = i * (outputs->count - 1) / (CHECKED_OUTPUTS - 1);
        double complex sum = 0;

        for (int64_t j = 0, t = outputs->first_sample + k * filter->decimation; j < filter->tap_count; j++, t--)
            sum += taps[j] * sample(t % period) * cexp(2 * M_PI * I * (double)fmodl((long double)filter->shift * t, 1));
        error += pow(cabs(((const float complex *)outputs->data)[k] - sum), 2);
        norm += pow(cabs(sum), 2);
    }
    if (!(sqrt(error / norm) <= FILTER_ERROR_BOUND))
        errx(EXIT_FAILURE, "the filtered samples are wrong: their error is %g", sqrt(error / norm));
}
