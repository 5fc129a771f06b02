/* Choosing the passes: how to split each axis, which sub-transforms share a tile, and which passes are fused. */
#ifndef BRIM_GPU_PLAN_SEARCH_H
#define BRIM_GPU_PLAN_SEARCH_H

#include "gpu/plan/schedule.h"

/* Release the schedule even if this fails. */
brim_status gpu_schedule_passes(gpu_schedule *s, const problem *p, const gpu_filtering *filtering,
                                const step_needs *needs, const gpu_limits *limits);

/* The time that the passes would take, for a schedule that has only its problem, filtering and limits. */
double gpu_schedule_estimate(const gpu_schedule *s);

#endif
