/* The peaks of one spectrum. A peak stands at least 3 dB above the noise floor, which is the spectrum's median, and
 * above the dips that part it from its neighbours. */
#ifndef CLI_PEAKS_H
#define CLI_PEAKS_H

#include "spectra/spectra.h"

#include <stdio.h>

typedef struct peak {
    double bin;         /* counted from the band's first */
    double level;       /* both it and `bin` are of a parabola through the decibels of three bins */
    double above_floor; /* in decibels */
    double width;       /* in bins, between the points 3 dB down */
} peak;

typedef struct peak_list {
    peak *items; /* the strongest first; for free() */
    int64_t count;
} peak_list;

/* Finds up to `most` within the band. `row` has every bin, so that the band's edges make no peaks. */
bool peaks_find(peak_list *found, const spectra *s, const spectra_rows *row, int64_t most);

/* As CSV. */
void peaks_print(FILE *to, const peak_list *peaks, const spectra *s);

#endif
