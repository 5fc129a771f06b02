/* Gathers any number of rows in bounded memory, and draws them: one spectrum as a line, several as a heat map. */
#ifndef CLI_SPECTRUM_PICTURE_H
#define CLI_SPECTRUM_PICTURE_H

#include "files/output.h"
#include "plot/levels.h"
#include "spectra/spectra.h"

/* A column holds the mean or the maximum over a run of frames. When the columns are used up, pairs merge. */
typedef struct spectrum_picture {
    spectra spectra;
    int64_t cells;         /* in a column */
    int64_t cell_bins;     /* averaged into each cell */
    int64_t column_frames; /* in each column but the last */
    int64_t frames;
    double *columns;
} spectrum_picture;

/* How many of a recording's frames may be averaged into each row without any loss to its picture. */
int64_t picture_row_frames(int64_t frames);

bool picture_create(spectrum_picture *p, const spectra *s);
void picture_release(spectrum_picture *p);

void picture_add(spectrum_picture *p, const spectra_rows *rows);

/* Needs at least one row. `levels` may be NULL. */
bool picture_write(const spectrum_picture *p, output *out, const interval *levels);

#endif
