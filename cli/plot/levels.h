/* Which range of decibels a picture spends its colours on. */
#ifndef CLI_LEVELS_H
#define CLI_LEVELS_H

#include <stdint.h>

typedef struct interval {
    double low, high;
} interval;

float decibels(double power);

/* All of the values that are finite, with some room above and below. */
interval levels_around_line(const float *values, int64_t count);

/* Both run from a little under the noise floor to the peak. Where those are close, the first keeps the peak at the top,
 * and the second the floor near the bottom, so that noise alone is dark. */
interval levels_down_from_peak(const float *values, int64_t count);
interval levels_up_from_floor(const float *values, int64_t count);

#endif
