/* The real-to-real kinds, in long double. */
#ifndef BRIM_TESTS_ORACLE_R2R_H
#define BRIM_TESTS_ORACLE_R2R_H

#include "support.h"

/* Transforms one packed item, whose numbers are `stride` apart, in place and without the scale: by FFTW, or if `direct`
 * by the sums that define each kind. Not for concurrent use. */
void oracle_r2r(const brim_fft *fft, bool direct, long double *values, int64_t stride);

#endif
