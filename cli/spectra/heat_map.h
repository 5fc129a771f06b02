/* Gathers any number of rows in bounded memory, and reduces them to the pixels of a chart without losing a short or a
 * narrow signal. */
#ifndef CLI_HEAT_MAP_H
#define CLI_HEAT_MAP_H

#include "spectra/spectra.h"

/* A column covers a stretch of time, and a cell in it some neighbouring bins. When the columns are used up, pairs
 * merge. */
typedef struct heat_map {
    const spectra *spectra;
    int64_t cells, cell_bins;
    int64_t column_hops; /* the time that a column covers */
    int64_t hops;        /* from the first frame to the end of the last, gaps included */
    double *columns;     /* each holds its number of frames, each cell's sum over them, and each cell's greatest row */

    /* Where a cell has several bins, each is averaged over a strip of time before the strongest is taken, which brings
     * out weak carriers. The strips keep their length, since a noise floor found this way depends on it. */
    double *strip; /* as a column, with a cell for each bin */
    int64_t strip_hops, strip_index;
} heat_map;

/* How many frames may be averaged into each row without loss to the picture, of a recording that lasts that many hops.
 */
int64_t heat_map_row_frames(const spectra *s, int64_t hops);

/* `hops` is the length of the recording, or 0 if that is unknown. Keeps `s`. */
bool heat_map_create(heat_map *m, const spectra *s, int64_t hops);
void heat_map_release(heat_map *m);

void heat_map_add(heat_map *m, const spectra_rows *rows);

/* Gives CHART_WIDTH columns of CHART_HEIGHT decibels, each from the bottom up. NaN marks a gap, or frames that hold a
 * NaN or an infinity. Needs at least one row. */
void heat_map_render(heat_map *m, float *pixels);

#endif
