#include "spectra/range_guard.h"

#include "base/report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define QUIET_HEADROOM 1e10     /* bins this far under the samples' power keep their digits */
#define LOUD_HEADROOM 16        /* for the error of numbers_peak(), both parts, and both sides of the spectrum */
#define GREATEST_INTEGER 0x1p24 /* that is computed in float */

enum {
    LEAST_RUN = 256
}; /* samples that are judged together: fewer may be small by chance, as where a wave crosses 0 */

static double least_number(const spectra *s)
{
    return QUIET_HEADROOM * (s->precision == BRIM_DOUBLE ? DBL_MIN : FLT_MIN);
}

static double greatest_number(const spectra *s)
{
    return (s->precision == BRIM_DOUBLE ? DBL_MAX : FLT_MAX) / LOUD_HEADROOM / (double)s->size;
}

/* Noise of peak p gives densities of about (p scale)^2 / rate, and a tone up to a frame's size times that. The sums
 * before the scale is applied must fit too. */
static double least_peak(const spectra *s, const recording *source)
{
    return fmax(least_number(s), sqrt(least_number(s)) * sqrt(spectra_rate(s)) / source->scale);
}

static double greatest_peak(const spectra *s, const recording *source)
{
    return fmin(greatest_number(s), sqrt(greatest_number(s)) * sqrt(spectra_rate(s)) / source->scale);
}

bool range_is_exceeded(const spectra *s, const recording *source, double gain)
{
    if (gain < least_number(s) || gain > greatest_number(s))
        return true;
    return source->is_bounded &&
           (least_peak(s, source) > 1 || greatest_peak(s, source) < GREATEST_INTEGER + fabs(source->zero));
}

static int64_t parts(const range_guard *g)
{
    return g->spectra->two_sided ? 2 : 1;
}

bool guard_create(range_guard *g, const spectra *s, const recording *source)
{
    *g = (range_guard){.spectra = s, .source = source, .first_non_finite = -1};
    if (source->is_bounded || s->precision == BRIM_DOUBLE)
        return true;
    g->recent = allocate((size_t)(s->size * parts(g)), sizeof *g->recent);
    return g->recent != NULL;
}

void guard_release(range_guard *g)
{
    free(g->recent);
    g->recent = NULL;
}

static double finite_peak(range_guard *g, const void *samples, int64_t count)
{
    const brim_precision precision = g->spectra->precision;
    double peak = numbers_peak(samples, precision, count * parts(g));

    if (isinf(peak)) {
        peak = 0;
        for (int64_t i = 0; i < count * parts(g); i++) {
            const double size = fabs(number_at(samples, precision, i));

            if (isfinite(size))
                peak = fmax(peak, size);
            else if (g->first_non_finite < 0)
                g->first_non_finite = g->checked + i / parts(g);
        }
    }
    g->checked += count;
    return peak;
}

bool guard_is_too_quiet(const range_guard *g)
{
    return g->peak > 0 && g->peak < least_peak(g->spectra, g->source);
}

/* A quiet passage is lost in a single spectrum anyway, but among rows it has its own. Every frame holds a whole run. */
bool guard_admits(range_guard *g, const void *samples, int64_t count)
{
    const spectra *s = g->spectra;

    if (g->source->is_bounded)
        return true;

    const bool by_runs = s->precision == BRIM_FLOAT && !spectra_is_single(s);
    const int64_t run = by_runs ? MAX(s->size / 2, LEAST_RUN) : count;
    const int64_t sample_bytes = element_bytes(element_floating(s->precision, s->two_sided));
    const double least = least_peak(s, g->source);
    bool has_quiet_run = false;

    for (int64_t first = 0; first < count; first += run) {
        const int64_t length = MIN(run, count - first);
        const double peak = finite_peak(g, (const char *)samples + first * sample_bytes, length);

        has_quiet_run |= by_runs && length >= LEAST_RUN && peak > 0 && peak < least;
        g->peak = MAX(g->peak, peak);
    }
    return g->peak <= greatest_peak(s, g->source) &&
           (s->precision == BRIM_DOUBLE || !(has_quiet_run || guard_is_too_quiet(g)));
}

void guard_keep(range_guard *g, const void *samples, int64_t count)
{
    const int64_t size = g->spectra->size;

    for (int64_t done = MAX(count - size, 0); g->recent && done < count;) {
        const int64_t at = g->kept % size, length = MIN(count - done, size - at);

        memcpy(g->recent + at * parts(g), (const float *)samples + done * parts(g),
               (size_t)(length * parts(g)) * sizeof(float));
        g->kept += length;
        done += length;
    }
}

double *guard_widen(const range_guard *g, int64_t earlier, const float *samples, int64_t count)
{
    const int64_t ring = g->spectra->size * parts(g), old = earlier * parts(g), all = old + count * parts(g);
    double *wide = allocate((size_t)all, sizeof *wide);

    for (int64_t i = 0; wide && i < all; i++)
        wide[i] = i < old ? g->recent[(g->kept * parts(g) - old + i) % ring] : samples[i - old];
    return wide;
}
