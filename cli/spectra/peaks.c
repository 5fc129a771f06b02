#include "spectra/peaks.h"

#include "base/report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define HALF_POWER 3.0103 /* dB */

typedef struct curve {
    const double *levels;
    int64_t count;
    double floor;
} curve;

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int strongest_first(const void *a, const void *b)
{
    return rising(&((const peak *)b)->level, &((const peak *)a)->level);
}

/* Where the curve falls to `level`, going from `top` by `step`; or else its end. */
static double crossing(const curve *c, int64_t top, int step, double level)
{
    int64_t inside = top;

    while (inside + step >= 0 && inside + step < c->count && c->levels[inside + step] > level)
        inside += step;
    if (inside + step < 0 || inside + step == c->count)
        return (double)inside;

    const double above = pow(10, (c->levels[inside] - level) / 20),
                 below = pow(10, (c->levels[inside + step] - level) / 20);

    return (double)inside + step * (above - 1) / (above - below);
}

/* A tone exactly on a bin has neighbours that hold only rounding errors, if the window is a boxcar. No window's main
 * lobe puts its top further above a bin than that one's does. */
static peak measure(const curve *c, int64_t top)
{
    const double greatest_scalloping = 3.92, *at = &c->levels[top];
    peak p = {.bin = (double)top, .level = *at};

    if (top > 0 && top + 1 < c->count) {
        const double offset = (at[-1] - at[1]) / (2 * (at[-1] - 2 * at[0] + at[1]));
        const double lift = (at[1] - at[-1]) * offset / 4;

        if (lift <= greatest_scalloping && MAX(at[-1], at[1]) > at[0] - 10 * HALF_POWER) {
            p.bin += offset;
            p.level += lift;
        }
    }

    const double edge = MIN(p.level - HALF_POWER, nextafter(*at, -INFINITY));

    p.above_floor = p.level - c->floor;
    p.width = crossing(c, top, 1, edge) - crossing(c, top, -1, edge);
    return p;
}

/* A top becomes a peak once the curve has fallen far enough from it, and the next top needs as great a rise. */
static void collect(peak_list *found, const curve *c, bin_range band)
{
    int64_t top = 0;
    double bottom = -INFINITY;
    bool is_climbing = true;

    for (int64_t i = 1; i <= c->count; i++) {
        const double level = i < c->count ? c->levels[i] : -INFINITY;

        if (is_climbing ? level > c->levels[top] : level > bottom + HALF_POWER) {
            top = i;
            is_climbing = true;
        } else if (is_climbing && level < c->levels[top] - HALF_POWER) {
            if (c->levels[top] > c->floor + HALF_POWER && top >= band.first && top < band.first + band.count) {
                found->items[found->count] = measure(c, top);
                found->items[found->count++].bin -= (double)band.first;
            }
            bottom = level;
            is_climbing = false;
        } else if (!is_climbing) {
            bottom = MIN(bottom, level);
        }
    }
}

bool peaks_find(peak_list *found, const spectra *s, const spectra_rows *row, int64_t most)
{
    const int64_t count = spectra_bins(s);
    double *levels = allocate(2 * (size_t)count, sizeof *levels);

    *found = (peak_list){.items = allocate((size_t)s->band.count / 2 + 1, sizeof *found->items)};
    if (levels && found->items) {
        double *sorted = levels + count;

        for (int64_t i = 0; i < count; i++)
            sorted[i] = levels[i] = 10 * log10(fmax(spectra_value(s, row, i), DBL_MIN));
        qsort(sorted, (size_t)count, sizeof *sorted, rising);
        collect(found, &(curve){levels, count, sorted[count / 2]}, s->band);
        qsort(found->items, (size_t)found->count, sizeof *found->items, strongest_first);
        found->count = MIN(found->count, most);
    }

    const bool done = levels && found->items;

    free(levels);
    return done;
}

void peaks_print(FILE *to, const peak_list *peaks, const spectra *s)
{
    const double bin_width = spectra_rate(s) / (double)s->size;
    const int decimals = (int)fmax(ceil(2 - log10(bin_width)), 0); /* to a hundredth of a bin */

    fputs("frequency,level,above_floor,width\n", to);
    for (const peak *p = peaks->items; p < peaks->items + peaks->count; p++)
        fprintf(to, "%.*f,%.2f,%.2f,%.*f\n", decimals, spectra_frequency(s, p->bin), p->level, p->above_floor, decimals,
                p->width * bin_width);
}
