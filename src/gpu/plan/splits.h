/* The search for the Cooley-Tukey split of each axis. */
#ifndef BRIM_GPU_PLAN_SPLITS_H
#define BRIM_GPU_PLAN_SPLITS_H

#include "gpu/plan/decompose.h"

/* Fills in one for each axis, and gives the time of the fastest kernels for them; at least IMPOSSIBLE_TIME if none
 * fit. Trying uneven splits takes ten times as long, and they may need a work array. */
double choose_splits(const gpu_schedule *s, bool uneven, axis_split *splits);

#endif
