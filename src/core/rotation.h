/* Shifting the frequency of complex samples, as every device sees it. */
#ifndef BRIM_CORE_ROTATION_H
#define BRIM_CORE_ROTATION_H

#include "core/roots.h"

#include <math.h>

/* Samples that share one coarse phasor. */
enum { ROTATION_RUN = 1024 };

/* Multiplies sample i by start * phasors[ROTATION_RUN + i / ROTATION_RUN] * phasors[i % ROTATION_RUN]. No factor comes
 * from a recurrence, so the error does not grow along the samples. */
typedef struct device_rotation {
    brim_precision precision; /* of the samples and the phasors */
    void *samples;            /* on a GPU, aligned to a whole sample */
    int64_t count;
    complex_double start;
    const void *phasors;
} device_rotation;

/* exp(2 pi i cycles * position). The product's rounding error is kept, so the phase is exact however long the stream.
 */
static inline complex_double phasor_at(double cycles, int64_t position)
{
    const double turns = cycles * (double)position;
    const double angle = 2 * M_PI * (remainder(turns, 1) + fma(cycles, (double)position, -turns));

    return (complex_double){cos(angle), sin(angle)};
}

#endif
