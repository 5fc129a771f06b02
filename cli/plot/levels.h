/* Which range of decibels a picture spends its colours on. */
#ifndef CLI_LEVELS_H
#define CLI_LEVELS_H

#include <stdint.h>

typedef struct interval {
    double low, high;
} interval;

float decibels(double power);

/* The least and the greatest of the values that are finite, widened if they are close or there are none. */
interval levels_extent(const float *values, int64_t count);

/* From a little under the noise floor up to the peak. */
interval levels_choose(const float *values, int64_t count);

#endif
