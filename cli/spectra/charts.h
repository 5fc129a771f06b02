/* Spectra as PNG charts. `levels` may be NULL, to go by the values. */
#ifndef CLI_SPECTRA_CHARTS_H
#define CLI_SPECTRA_CHARTS_H

#include "files/output.h"
#include "plot/levels.h"
#include "spectra/heat_map.h"

bool draw_spectrum(output *out, const spectra *s, const spectra_rows *row, const interval *levels);
bool draw_spectrogram(output *out, heat_map *m, const interval *levels);

#endif
