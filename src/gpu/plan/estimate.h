/* The time of a pass, as that of a copy times a slowdown for each thing that the pass does less well. */
#ifndef BRIM_GPU_PLAN_ESTIMATE_H
#define BRIM_GPU_PLAN_ESTIMATE_H

#include "gpu/plan/schedule.h"

/* The time of a pass that fits no tile. It is finite, so that of two impossible schedules the closer one wins. */
#define IMPOSSIBLE_TIME 1e30

/* In microseconds. `cached_side` is the one that stays in L2, or SIDE_COUNT. */
double estimate_time(const gpu_schedule *s, const gpu_pass *pass, side cached_side, double arithmetic_slowdown);

#endif
