/* Bins that a schedule keeps apart, at the start of the workspace, for a small transform with a plan of its own.
 *
 * The DC bin of a real sub-transform is real, and so is the Nyquist bin of an even one, yet in the work array each
 * takes a complex number's room. A low-memory schedule leaves them out, and keeps the real numbers that they stand for.
 * A shorter real transform runs between those numbers and every dc_nyquist_step-th bin of the caller's array.
 *
 * Keeping an even number m of a complex axis's modes adds bins m/2 and -m/2. Unless one butterfly gives both, the last
 * pass sets them aside, and their sum is bin 0 of a transform of two points. */
#ifndef BRIM_GPU_PLAN_DC_NYQUIST_H
#define BRIM_GPU_PLAN_DC_NYQUIST_H

#include "gpu/plan/schedule.h"

/* In scalars, among those real numbers. Axis -1 gives their count. */
int64_t dc_nyquist_stride(const gpu_schedule *s, int axis);

/* In scalars, along a batch dimension of the pairs to be added. Dimension -1 leads from one of a pair to the other. */
int64_t nyquist_pair_stride(const problem *p, int dim);

/* The small transform's first element, by its index along the last axis of the caller's array. */
int64_t dc_nyquist_start(const gpu_schedule *s);

/* The small transform. Its windows and factors are still those of the whole. */
problem dc_nyquist_problem(const gpu_schedule *s);

#endif
