/* Choosing the shape of a pass's tiles. */
#ifndef BRIM_GPU_PLAN_SHAPE_H
#define BRIM_GPU_PLAN_SHAPE_H

#include "gpu/plan/estimate.h"

/* Chooses the extents of the untransformed dimensions and the cluster size, and estimates the time. */
void shape_pass(const gpu_schedule *s, gpu_pass *pass);

/* The same for passes that are fused into one kernel. Gives its time, or IMPOSSIBLE_TIME where fusing would not pay. */
double shape_fused_passes(const gpu_schedule *s, gpu_pass *passes, int count);

#endif
