/* A run of random samples, and the rows that any way of streaming it must give: those of one ordinary plan on the CPU,
 * folded here in long double. */
#ifndef BRIM_TESTS_RECORDING_H
#define BRIM_TESTS_RECORDING_H

#include "suite.h"

typedef enum pinning { PIN_NEITHER, PIN_SAMPLES, PIN_ROWS, PIN_BOTH, PINNINGS } pinning;

typedef struct recording {
    const brim_fft *fft;
    brim_pipeline_options options;
    int64_t sample_count;
    int64_t sample_bytes;
    int64_t hop;
    int64_t frames;
    int64_t group; /* frames in a row */
    int64_t rows;
    int64_t row_bytes;
    char *samples;
    char *found; /* room for the rows */
    pinning pinned;
} recording;

/* `fft` has its rank and its steps, and outlives the recording. `options` may be NULL. */
recording recording_make(const brim_fft *fft, const brim_pipeline_options *options, int64_t sample_count);

/* Registers those of the two arrays with the suite's device, in place of any that were. */
void recording_pin(recording *r, pinning which);

/* Holds `found` to the expected rows. */
void recording_judge(const recording *r);

void recording_release(recording *r);

#endif
