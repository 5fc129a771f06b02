/* The DC bin of a real sub-transform is real, and so is the Nyquist bin of an even one, yet in the work array each
 * takes a complex number's room. A low-memory schedule leaves them out, and keeps the real numbers that they stand for
 * at the start of the workspace. A shorter real transform, with a plan of its own, runs between those numbers and every
 * dc_nyquist_step-th bin of the caller's array. */
#ifndef BRIM_GPU_PLAN_DC_NYQUIST_H
#define BRIM_GPU_PLAN_DC_NYQUIST_H

#include "gpu/plan/schedule.h"

/* In scalars, among those real numbers. Axis -1 gives their count. */
int64_t dc_nyquist_stride(const gpu_schedule *s, int axis);

/* The shorter transform. Its steps' tables are still those of the whole; see gpu_tables_thin(). */
problem dc_nyquist_problem(const gpu_schedule *s);

#endif
