#include "samples.h"

#include "support.h"

#include <complex.h>
#include <err.h>
#include <math.h>
#include <stdlib.h>

/* Twice the contract's bound, since squaring doubles a relative error. */
static const double ERROR_BOUND = 8e-7;

typedef struct filling {
    void *samples;
    format format;
} filling;

static int16_t number(int64_t index)
{
    return (int16_t)mix_bits((uint64_t)index);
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

void samples_fill(void *samples, format f, int64_t frames)
{
    in_parallel(2 * frames * FRAME, fill_range, &(filling){samples, f});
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

        for (int64_t j = 0, from = 2 * frame * FRAME; j < FRAME; j++, from += 2)
            bin += (number(from) + I * (double)number(from + 1)) * roots[j * k % FRAME];

        const double complex expected = f == CI16_IN_POWER_OUT ? bin * conj(bin) : bin;
        const double complex found = f == CI16_IN_POWER_OUT ? rows[at] : rows[2 * at] + I * rows[2 * at + 1];

        error += pow(cabs(found - expected), 2);
        norm += pow(cabs(expected), 2);
    }
    return sqrt(error / norm);
}

void samples_check(const void *rows, format f, int64_t frames)
{
    for (int64_t place = 0; place <= 2; place++) {
        const int64_t frame = place * (frames - 1) / 2;
        const double error = frame_error(rows, f, frame);

        if (!(error <= ERROR_BOUND))
            errx(EXIT_FAILURE, "frame %lld of %lld is wrong: its error is %g", (long long)frame, (long long)frames,
                 error);
    }
}
