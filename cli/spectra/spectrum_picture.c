#include "spectra/spectrum_picture.h"

#include "base/report.h"
#include "plot/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TRACE_HEADROOM 0.05 /* of a line's range, left free above and below it */

/* More of either than there are pixels keeps short and narrow signals bright; together they bound the memory. */
enum { MAX_COLUMNS = 2 * CHART_WIDTH, MAX_CELLS = 4 * CHART_HEIGHT + 1 };

int64_t picture_row_frames(int64_t frames)
{
    return MAX(howmany(frames, MAX_COLUMNS), 1);
}

static bool is_single(const spectra *s)
{
    return s->row_frames == ALL_FRAMES;
}

bool picture_create(spectrum_picture *p, const spectra *s)
{
    const int64_t bins = spectra_bins(s), cell_bins = is_single(s) ? 1 : howmany(bins, MAX_CELLS);

    *p = (spectrum_picture){*s, howmany(bins, cell_bins), cell_bins, s->row_frames, 0, NULL};
    p->columns = allocate((size_t)p->cells * (is_single(s) ? 1 : MAX_COLUMNS), sizeof *p->columns);
    return p->columns != NULL;
}

void picture_release(spectrum_picture *p)
{
    free(p->columns);
    p->columns = NULL;
}

/* Takes `value` into `held`, of which it is `share` in a mean. NaN wins in a maximum too, so that it shows. */
static double combine(const spectrum_picture *p, double held, double value, double share)
{
    if (p->spectra.fold == BRIM_FOLD_MAX)
        return value > held || isnan(value) ? value : held;
    return held * (1 - share) + value * share;
}

static void merge_pairs(spectrum_picture *p)
{
    const int64_t kept = MAX_COLUMNS / 2 * p->cells;

    for (int64_t i = 0; i < kept; i++) {
        const double *pair = p->columns + i / p->cells * p->cells + i;

        p->columns[i] = combine(p, pair[0], pair[p->cells], 0.5);
    }
    memset(p->columns + kept, 0, (size_t)kept * sizeof *p->columns);
    p->column_frames *= 2;
}

static void add_row(spectrum_picture *p, const spectra_rows *rows, int64_t row)
{
    const int64_t bins = spectra_bins(&p->spectra), frames = spectra_frames_in_row(&p->spectra, rows, row);

    if (p->frames / p->column_frames == MAX_COLUMNS)
        merge_pairs(p);

    double *column = p->columns + p->frames / p->column_frames * p->cells;
    const double share = (double)frames / (double)(p->frames % p->column_frames + frames);

    for (int64_t cell = 0; cell < p->cells; cell++) {
        const int64_t first = cell * p->cell_bins, count = MIN(p->cell_bins, bins - first);
        double value = spectra_value(&p->spectra, rows, row * bins + first);

        for (int64_t i = 1; i < count; i++)
            value = combine(p, value, spectra_value(&p->spectra, rows, row * bins + first + i), 1 / (double)(i + 1));
        column[cell] = combine(p, column[cell], value, share);
    }
    p->frames += frames;
}

void picture_add(spectrum_picture *p, const spectra_rows *rows)
{
    for (int64_t row = 0; row < rows->count; row++)
        add_row(p, rows, row);
}

/* One cell over the frames that pixel column `x` covers. */
static double cell_under(const spectrum_picture *p, int x, int64_t cell)
{
    const double columns = (double)p->frames / (double)p->column_frames;
    const double from = columns * x / CHART_WIDTH, to = columns * (x + 1) / CHART_WIDTH;
    double value = 0;

    if (to - from < 0.5) /* wide columns keep sharp edges */
        return p->columns[(int64_t)((from + to) / 2) * p->cells + cell];
    for (int64_t column = (int64_t)from; (double)column < to; column++) {
        const double start = fmax(from, (double)column), end = fmin(to, (double)column + 1);

        value = combine(p, value, p->columns[column * p->cells + cell], (end - start) / (end - from));
    }
    return value;
}

/* The strongest of the cells whose middle lies in the pixel, or else the cell that the pixel lies in. */
static float pixel_decibels(const spectrum_picture *p, int x, int y)
{
    const double per_pixel = (double)spectra_bins(&p->spectra) / (double)p->cell_bins / CHART_HEIGHT;
    const int64_t first = per_pixel < 1 ? (int64_t)((y + 0.5) * per_pixel) : llround(y * per_pixel);
    double value = cell_under(p, x, first);

    for (int64_t cell = first + 1; cell < llround((y + 1) * per_pixel); cell++)
        value = fmax(value, cell_under(p, x, cell));
    return decibels(value);
}

static axis frequency_axis(const spectra *s, double margin_bins)
{
    const double last = (double)spectra_bins(s) - 1;

    return axis_of_frequency((interval){spectra_frequency(s, -margin_bins), spectra_frequency(s, last + margin_bins)},
                             s->rate > 0);
}

static bool write_heat_map(const spectrum_picture *p, output *out, const interval *levels, float *values, int64_t count)
{
    const spectra *s = &p->spectra;
    const double end = spectra_time(s, (double)p->frames - 0.5);
    double start = spectra_time(s, -0.5);

    if (start < end / CHART_WIDTH) /* within a pixel of 0, which deserves its tick */
        start = 0;
    for (int64_t i = 0; i < count; i++)
        values[i] = pixel_decibels(p, (int)(i / CHART_HEIGHT), (int)(i % CHART_HEIGHT));

    const axis x = axis_of_time((interval){start, end}, s->rate > 0), y = frequency_axis(s, 0.5);
    const axis z = axis_of_density(levels ? *levels : levels_choose(values, count), s->rate > 0);

    return chart_write_heat_map(out, values, &x, &y, &z);
}

static bool write_trace(const spectrum_picture *p, output *out, const interval *levels, float *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = decibels(p->columns[i]);

    const interval extent = levels_extent(values, count);
    const double headroom = TRACE_HEADROOM * (extent.high - extent.low);
    const interval roomy = {extent.low - headroom, extent.high + headroom};
    const axis x = frequency_axis(&p->spectra, count > 1 ? 0 : 0.5);
    const axis y = axis_of_density(levels ? *levels : roomy, p->spectra.rate > 0);

    return chart_write_trace(out, values, count, &x, &y);
}

bool picture_write(const spectrum_picture *p, output *out, const interval *levels)
{
    const bool single = is_single(&p->spectra);
    const int64_t count = single ? p->cells : (int64_t)CHART_WIDTH * CHART_HEIGHT;
    float *values = allocate((size_t)count, sizeof *values);
    const bool written = values && (single ? write_trace : write_heat_map)(p, out, levels, values, count);

    free(values);
    return written;
}
