#include "spectra/charts.h"

#include "base/parse.h"
#include "base/report.h"
#include "plot/chart.h"
#include "printable.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TITLE_BYTES = 256, TITLE_NAME_BYTES = 64 };

/* A long name loses its start, since radios put the frequency at the end. */
static void compose_title(char title[TITLE_BYTES], const spectra *s, const char *source)
{
    const char *name = file_name_of(source);
    const size_t excess = strlen(name) > TITLE_NAME_BYTES ? strlen(name) - TITLE_NAME_BYTES : 0;
    const int thousands = s->rate >= 1e6 ? 2 : s->rate >= 1e3;
    char rate[TITLE_NAME_BYTES] = "";

    if (s->rate > 0)
        (void)snprintf(rate, sizeof rate, ", %.7g %sS/s", s->rate / pow(1e3, thousands),
                       (char *[]){"", "k", "M"}[thousands]);
    (void)snprintf(title, TITLE_BYTES, "%s%s%s, frames of %" PRId64 "%s", excess ? "..." : "", name + excess, rate,
                   s->size, s->fold == BRIM_FOLD_MAX ? ", max hold" : "");
    make_printable(title);
}

static chart_axis frequency_axis(const spectra *s, double margin_bins)
{
    const double last = (double)s->band.count - 1;

    return axis_of_frequency((interval){spectra_frequency(s, -margin_bins), spectra_frequency(s, last + margin_bins)},
                             s->rate > 0);
}

static bool draw_marked(output *out, const chart_frame *frame, chart_trace trace, const peak_list *peaks)
{
    chart_mark *marks = allocate((size_t)peaks->count, sizeof *marks);

    if (!marks)
        return false;
    for (int64_t i = 0; i < peaks->count; i++)
        marks[i] = (chart_mark){peaks->items[i].bin / fmax((double)trace.count - 1, 1), peaks->items[i].level};
    trace.marks = marks;
    trace.mark_count = peaks->count;

    const bool written = chart_write_trace(out, frame, &trace);

    free(marks);
    return written;
}

bool draw_spectrum(output *out, const spectra *s, const spectra_rows *row, const peak_list *peaks,
                   const chart_look *look)
{
    const int64_t count = s->band.count;
    float *values = allocate((size_t)count, sizeof *values);
    char title[TITLE_BYTES];

    if (!values)
        return false;
    for (int64_t i = 0; i < count; i++)
        values[i] = decibels(spectra_value(s, row, i));
    compose_title(title, s, look->source);

    const interval levels = isnan(look->levels.low) ? levels_around_line(values, count) : look->levels;
    const chart_frame frame = {title, frequency_axis(s, count > 1 ? 0 : 0.5), axis_of_density(levels, s->rate > 0)};
    const bool written = draw_marked(out, &frame, (chart_trace){.values = values, .count = count}, peaks);

    free(values);
    return written;
}

bool draw_spectrogram(output *out, heat_map *m, const chart_look *look)
{
    const spectra *s = m->spectra;
    const int64_t count = (int64_t)CHART_WIDTH * CHART_HEIGHT;
    const double start = spectra_time(s, 0, -0.5), end = spectra_time(s, 0, (double)m->hops - 0.5);
    float *values = allocate((size_t)count, sizeof *values);
    char title[TITLE_BYTES];

    if (!values)
        return false;
    heat_map_render(m, values);
    compose_title(title, s, look->source);

    /* A start within a pixel of 0 deserves that tick. */
    const chart_axis x = axis_of_time((interval){start < end / CHART_WIDTH ? 0 : start, end}, s->rate > 0);
    const interval levels = isnan(look->levels.low) ? levels_up_from_floor(values, count) : look->levels;
    const chart_axis z = axis_of_density(levels, s->rate > 0);
    const bool written = chart_write_heat_map(out, &(chart_frame){title, x, frequency_axis(s, 0.5)}, values, &z);

    free(values);
    return written;
}
