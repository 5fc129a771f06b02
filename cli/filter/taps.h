/* The taps of an FIR filter: designed for a band, or read from a file. Frequencies are in cycles a sample. */
#ifndef CLI_TAPS_H
#define CLI_TAPS_H

#include "array/array.h"

enum { MAX_TAPS = 1 << 22 };

/* What passes at unit gain. For a complex signal it has been moved to lie around 0; for a real one it lies from 0 up.
 */
typedef struct pass_band {
    double low, high;
} pass_band;

/* The greatest that leaves room for the band and a transition to the stop band, so that nothing aliases. */
int64_t band_greatest_decimation(pass_band band);

/* Gives real doubles, an odd number of them and symmetric, whose stop band is at least 80 dB down. */
bool taps_design(array *taps, pass_band band, int64_t decimation);

/* Gives real or complex doubles, from a .npy file or from text with blanks or commas between the numbers. */
bool taps_load(array *taps, const char *path);

#endif
