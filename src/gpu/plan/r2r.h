/* What planning knows of the real-to-real kinds: each is an FFT whose loads gather from a real line and whose stores
 * scatter to one. codegen/r2r.c has the formulas. */
#ifndef BRIM_GPU_PLAN_R2R_H
#define BRIM_GPU_PLAN_R2R_H

#include "gpu/plan/schedule.h"

/* The kind and length of the FFT that an axis runs as: its own, unless it is real-to-real. */
problem_axis axis_fft(const problem_axis *axis);

static inline bool r2r_is_type1(const problem_axis *axis)
{
    return axis->kind == BRIM_R2R && (axis->r2r == BRIM_DCT1 || axis->r2r == BRIM_DST1);
}

/* Whether one thread can transform a whole line: in the registers of the largest butterfly, or if `stretched`, twice
 * those. */
bool r2r_is_direct(const problem_axis *axis, int largest_radix, bool stretched);

/* How many scalars that thread holds. */
int r2r_direct_scalars(const problem_axis *axis);

/* Whether complex values j and count - 1 - j of the FFT take turns in one stretch of the line, on that side. */
bool r2r_interleaves(const problem_axis *axis, side at);

#endif
