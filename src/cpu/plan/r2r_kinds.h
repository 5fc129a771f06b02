/* Each real-to-real kind as a complex FFT between a packing and an unpacking. */
#ifndef BRIM_CPU_PLAN_R2R_KINDS_H
#define BRIM_CPU_PLAN_R2R_KINDS_H

#include "cpu/plan/tables.h"

/* Of that FFT. */
int64_t r2r_complex_length(const problem_axis *axis);
int r2r_sign(const problem_axis *axis);

/* The packing on that side of the FFT, without its weights and its loners. */
packing packing_outline(const problem_axis *axis, side s);

/* The side whose weights have twiddles, and can carry a scale for nothing. */
side r2r_twiddled_side(const problem_axis *axis);

/* With its weights in vectors of `width`, which is 1 across lines. */
const packing *packing_new(table_store *store, const problem_axis *axis, side s, double scale, int real_bytes,
                           int width);

#endif
