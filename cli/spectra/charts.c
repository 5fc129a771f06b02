#include "spectra/charts.h"

#include "base/report.h"
#include "plot/chart.h"

#include <stdlib.h>

#define TRACE_HEADROOM 0.05 /* of a line's range, left free above and below it */

static axis frequency_axis(const spectra *s, double margin_bins)
{
    const double last = (double)spectra_bins(s) - 1;

    return axis_of_frequency((interval){spectra_frequency(s, -margin_bins), spectra_frequency(s, last + margin_bins)},
                             s->rate > 0);
}

bool draw_spectrum(output *out, const spectra *s, const spectra_rows *row, const interval *levels)
{
    const int64_t count = spectra_bins(s);
    float *values = allocate((size_t)count, sizeof *values);

    if (!values)
        return false;
    for (int64_t i = 0; i < count; i++)
        values[i] = decibels(spectra_value(s, row, i));

    const interval extent = levels_extent(values, count);
    const double headroom = TRACE_HEADROOM * (extent.high - extent.low);
    const interval roomy = {extent.low - headroom, extent.high + headroom};
    const axis x = frequency_axis(s, count > 1 ? 0 : 0.5), y = axis_of_density(levels ? *levels : roomy, s->rate > 0);
    const bool written = chart_write_trace(out, values, count, &x, &y);

    free(values);
    return written;
}

bool draw_spectrogram(output *out, heat_map *m, const interval *levels)
{
    const spectra *s = m->spectra;
    const int64_t count = (int64_t)CHART_WIDTH * CHART_HEIGHT;
    const double start = spectra_time(s, 0, -0.5), end = spectra_time(s, 0, (double)m->hops - 0.5);
    float *values = allocate((size_t)count, sizeof *values);

    if (!values)
        return false;
    heat_map_render(m, values);

    /* A start within a pixel of 0 deserves that tick. */
    const axis x = axis_of_time((interval){start < end / CHART_WIDTH ? 0 : start, end}, s->rate > 0);
    const axis y = frequency_axis(s, 0.5);
    const axis z = axis_of_density(levels ? *levels : levels_up_from_floor(values, count), s->rate > 0);
    const bool written = chart_write_heat_map(out, values, &x, &y, &z);

    free(values);
    return written;
}
