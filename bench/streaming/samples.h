/* The samples that are streamed, and the check on what comes back. */
#ifndef BENCH_STREAMING_SAMPLES_H
#define BENCH_STREAMING_SAMPLES_H

#include "rivals.h"

#include <brimstone.h>

typedef enum format { COMPLEX_FLOAT_BOTH_WAYS, CI16_IN_POWER_OUT } format;

/* Writes the first `count` samples of one fixed random signal. */
void samples_fill(void *samples, format f, int64_t count);

/* Sums the first, the middle and the last of its first `frames` frames directly, and ends the program if `rows`
 * differs. */
void samples_check(const void *rows, format f, int64_t frames);

/* Makes those three rows of complex floats wrong, so that only a later run can pass the check. */
void samples_spoil(void *rows, int64_t frames);

/* Likewise checks outputs of a complex float filter whose stream repeats the signal's first `period` samples. */
void samples_check_filtered(const brim_block *outputs, const brim_filtering *filter, int64_t period);

#endif
