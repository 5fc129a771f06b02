/* The samples that are streamed, and the check on what comes back. */
#ifndef BENCH_STREAMING_SAMPLES_H
#define BENCH_STREAMING_SAMPLES_H

#include "rivals.h"

typedef enum format { COMPLEX_FLOAT_BOTH_WAYS, CI16_IN_POWER_OUT } format;

/* Writes frames 0 to `frames` - 1 of one fixed random signal. */
void samples_fill(void *samples, format f, int64_t frames);

/* Sums the first, the middle and the last of those frames directly, and ends the program if `rows` differs. */
void samples_check(const void *rows, format f, int64_t frames);

#endif
