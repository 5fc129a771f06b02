/* Watches the samples on their way to the transform, for those that are not numbers and for sizes whose power the
 * precision in use cannot hold. A pipe cannot be read again, so it also keeps the samples of the unfinished frame, with
 * which the analysis can go on in double. */
#ifndef CLI_RANGE_GUARD_H
#define CLI_RANGE_GUARD_H

#include "recording/recording.h"
#include "spectra/spectra.h"

typedef struct range_guard {
    const spectra *spectra;
    const recording *source;
    double peak;              /* of the finite samples so far */
    int64_t first_non_finite; /* among the samples that were checked, or -1 */
    int64_t checked;
    float *recent; /* a ring of one frame's samples; NULL where double will not be needed */
    int64_t kept;
} range_guard;

/* Whether the present precision is ruled out before any sample is read. `gain` is the factor on the transform. */
bool range_is_exceeded(const spectra *s, const recording *source, double gain);

bool guard_create(range_guard *g, const spectra *s, const recording *source);
void guard_release(range_guard *g);

/* Whether the present precision holds the power of these samples, which are the next. */
bool guard_admits(range_guard *g, const void *samples, int64_t count);

/* Whether every sample so far, though not 0, is too small for the present precision. */
bool guard_is_too_quiet(const range_guard *g);

/* Takes note of samples that go to the transform in float. */
void guard_keep(range_guard *g, const void *samples, int64_t count);

/* The last `earlier` samples that were kept and then these, in double. For free(), or NULL after a report. */
double *guard_widen(const range_guard *g, int64_t earlier, const float *samples, int64_t count);

#endif
