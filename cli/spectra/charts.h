/* Spectra as PNG charts. */
#ifndef CLI_SPECTRA_CHARTS_H
#define CLI_SPECTRA_CHARTS_H

#include "files/output.h"
#include "plot/levels.h"
#include "spectra/heat_map.h"
#include "spectra/peaks.h"

typedef struct chart_look {
    const char *source; /* the recording's path, for the title */
    interval levels;    /* NaN goes by the values */
} chart_look;

bool draw_spectrum(output *out, const spectra *s, const spectra_rows *row, const peak_list *peaks,
                   const chart_look *look);
bool draw_spectrogram(output *out, heat_map *m, const chart_look *look);

#endif
