#include "spectra/heat_map.h"

#include "base/report.h"
#include "plot/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NOISE_RARITY 16.0 /* noise passes for a burst in about exp(-this) of the rows: specks against faint bursts */

/* More of either than there are pixels puts a signal in the right one; together they bound the memory. */
enum { MAX_COLUMNS = 2 * CHART_WIDTH, MAX_CELLS = 2 * CHART_HEIGHT + 1 };

enum { ROW_FRAME_LENGTHS = 7 }; /* that a row spans at most: the work for each row against diluting a short burst */

typedef struct column {
    double *frames, *sums, *peaks;
} column;

static int64_t column_doubles(int64_t cells)
{
    return 1 + 2 * cells;
}

static column column_at(double *start, int64_t cells)
{
    return (column){start, start + 1, start + 1 + cells};
}

static column nth_column(const heat_map *m, int64_t index)
{
    return column_at(m->columns + index * column_doubles(m->cells), m->cells);
}

int64_t heat_map_row_frames(const spectra *s, int64_t hops)
{
    return MAX(MIN(howmany(hops, MAX_COLUMNS), ROW_FRAME_LENGTHS * s->size / s->hop), 1);
}

bool heat_map_create(heat_map *m, const spectra *s, int64_t hops)
{
    const int64_t bins = s->band.count, cell_bins = howmany(bins, MAX_CELLS);
    const int64_t column_hops = roundup(MAX(howmany(hops, MAX_COLUMNS), 1), s->row_frames);

    *m = (heat_map){s, howmany(bins, cell_bins), cell_bins, column_hops, .strip_hops = column_hops};
    m->columns = allocate((size_t)column_doubles(m->cells) * MAX_COLUMNS, sizeof *m->columns);
    return m->columns && (cell_bins == 1 || (m->strip = allocate((size_t)column_doubles(bins), sizeof *m->strip)));
}

void heat_map_release(heat_map *m)
{
    free(m->columns);
    free(m->strip);
    m->columns = m->strip = NULL;
}

/* ---- Gathering. A NaN stays in the sums, so the peaks need not keep it. ---- */

/* Adds each run of `group` cells to one cell, by its strongest, and empties `from`. */
static void move_column(column to, column from, int64_t from_cells, int64_t group)
{
    for (int64_t first = 0, cell = 0; first < from_cells; first += group, cell++) {
        double sum = from.sums[first], peak = to.peaks[cell];

        for (int64_t i = first; i < MIN(first + group, from_cells); i++) {
            sum = from.sums[i] > sum ? from.sums[i] : sum;
            peak = MAX(from.peaks[i], peak);
        }
        to.sums[cell] += sum;
        to.peaks[cell] = peak;
    }
    *to.frames += *from.frames;
    memset(from.frames, 0, (size_t)column_doubles(from_cells) * sizeof(double));
}

static column column_for(heat_map *m, int64_t hop)
{
    for (; hop / m->column_hops >= MAX_COLUMNS; m->column_hops *= 2)
        for (int64_t i = 1; i < MAX_COLUMNS; i++)
            move_column(nth_column(m, i / 2), nth_column(m, i), m->cells, 1);
    return nth_column(m, hop / m->column_hops);
}

static void end_strip(heat_map *m)
{
    const int64_t bins = m->spectra->band.count;

    if (m->strip && *m->strip > 0)
        move_column(column_for(m, m->strip_index * m->strip_hops), column_at(m->strip, bins), bins, m->cell_bins);
}

/* A mean of fewer frames than usual is noisier, so it counts for less as a peak. */
static inline __attribute__((always_inline)) void add_values(column to, const spectra *s, const void *values,
                                                             brim_precision precision, int64_t frames)
{
    const double weight = (double)frames, peak_weight = s->fold == BRIM_FOLD_MAX ? 1 : weight / (double)s->row_frames;
    double *restrict sums = to.sums, *restrict peaks = to.peaks;

    for (int64_t bin = 0, bins = s->band.count; bin < bins; bin++) {
        const double value = number_at(values, precision, bin);

        sums[bin] += weight * value;
        peaks[bin] = MAX(peak_weight * value, peaks[bin]);
    }
    *to.frames += weight;
}

void heat_map_add(heat_map *m, const spectra_rows *rows)
{
    const spectra *s = m->spectra;
    const int64_t bins = s->band.count;

    for (int64_t row = 0; row < rows->count; row++) {
        const int64_t hop = rows->first_sample / s->hop + row * s->row_frames;
        const int64_t frames = spectra_frames_in_row(s, rows, row);

        if (m->strip && hop / m->strip_hops != m->strip_index) {
            end_strip(m);
            m->strip_index = hop / m->strip_hops;
        }

        const column in_picture = column_for(m, hop), to = m->strip ? column_at(m->strip, bins) : in_picture;

        if (s->precision == BRIM_DOUBLE)
            add_values(to, s, (const double *)rows->values + row * bins, BRIM_DOUBLE, frames);
        else
            add_values(to, s, (const float *)rows->values + row * bins, BRIM_FLOAT, frames);
        m->hops = hop + frames;
    }
}

/* ---- Rendering ---- */

/* How many times its mean a row of noise may lie above that mean: a tail bound for the gamma distribution. */
static double noise_margin(const spectra *s)
{
    const double independent = 1 + (double)(s->row_frames - 1) * (double)s->hop / (double)s->size;

    return sqrt(2 * NOISE_RARITY / independent) + 2 * NOISE_RARITY / 3 / independent;
}

/* The power of each cell under pixel column `x`: the mean, which keeps the noise smooth and at its true level, or what
 * a row rises to beyond the reach of noise, so that a burst shows however long the recording is. */
static void power_under(const heat_map *m, int x, double *power)
{
    const double columns = (double)m->hops / (double)m->column_hops, margin = noise_margin(m->spectra);
    double from = columns * x / CHART_WIDTH, to = columns * (x + 1) / CHART_WIDTH;
    double peaks[MAX_CELLS] = {0}, frames = 0;

    if (to - from < 0.5) { /* wide columns keep sharp edges */
        from = x + 1 < CHART_WIDTH ? floor((from + to) / 2) : ceil(columns) - 1;
        to = from + 1;
    }
    memset(power, 0, (size_t)m->cells * sizeof *power);
    for (int64_t i = (int64_t)from; (double)i < to && i < MAX_COLUMNS; i++) {
        const double overlap = fmin(to, (double)i + 1) - fmax(from, (double)i);
        const column c = nth_column(m, i);

        frames += overlap * *c.frames;
        for (int64_t cell = 0; cell < m->cells; cell++) {
            power[cell] += overlap * c.sums[cell];
            peaks[cell] = MAX(c.peaks[cell], peaks[cell]);
        }
    }
    for (int64_t cell = 0; cell < m->cells; cell++) {
        const double mean = power[cell] / frames;

        if (!isfinite(mean))
            power[cell] = NAN;
        else
            power[cell] = m->spectra->fold == BRIM_FOLD_MAX ? peaks[cell] : MAX(mean, peaks[cell] - margin * mean);
    }
}

typedef struct cell_range {
    int64_t first, end;
} cell_range;

/* The cells whose middle lies in pixel row `y`, or else the one that the row lies in. The top row takes what is left.
 */
static cell_range cells_under(const heat_map *m, int y)
{
    const double per_pixel = (double)m->spectra->band.count / (double)m->cell_bins / CHART_HEIGHT;
    const int64_t first = per_pixel < 1 ? (int64_t)((y + 0.5) * per_pixel) : llround(y * per_pixel);

    if (y + 1 == CHART_HEIGHT)
        return (cell_range){first, m->cells};
    return (cell_range){first, per_pixel < 1 ? first + 1 : llround((y + 1) * per_pixel)};
}

static double strongest(const double *power, cell_range cells)
{
    double value = power[cells.first];

    for (int64_t cell = cells.first + 1; cell < cells.end; cell++)
        value = power[cell] > value ? power[cell] : value;
    return value;
}

void heat_map_render(heat_map *m, float *pixels)
{
    double power[MAX_CELLS];
    cell_range rows[CHART_HEIGHT];

    for (int y = 0; y < CHART_HEIGHT; y++)
        rows[y] = cells_under(m, y);
    end_strip(m);
    for (int x = 0; x < CHART_WIDTH; x++) {
        power_under(m, x, power);
        for (int y = 0; y < CHART_HEIGHT; y++)
            *pixels++ = decibels(strongest(power, rows[y]));
    }
}
