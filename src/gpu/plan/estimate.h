/* The time of a kernel, from what its passes ask of device memory, of L2 and of the multiprocessors. */
#ifndef BRIM_GPU_PLAN_ESTIMATE_H
#define BRIM_GPU_PLAN_ESTIMATE_H

#include "gpu/plan/schedule.h"

/* The time of a pass that fits no tile. It is finite, so that of two impossible schedules the closer one wins. */
#define IMPOSSIBLE_TIME 1e30

/* In microseconds, for the kernel that starts with this pass. */
double estimate_kernel(const gpu_schedule *s, const gpu_pass *passes);

/* The same for one pass of it alone. `cached_side` is the one that stays in L2, or SIDE_COUNT. */
double estimate_pass(const gpu_schedule *s, const gpu_pass *pass, side cached_side);

/* A lower bound on that for `count` passes over this many bytes, from the least that a unit and each tile would hold.
 */
double least_kernel_time(const gpu_schedule *s, double bytes, double unit_bytes, const double *tile_bytes, int count);

#endif
