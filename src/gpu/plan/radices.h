/* Choosing a tile's radices: few stages, with long contiguous runs in the two that touch global memory. */
#ifndef BRIM_GPU_PLAN_RADICES_H
#define BRIM_GPU_PLAN_RADICES_H

#include "gpu/plan/schedule.h"

/* Splits the pass's dimensions into factors and groups them into stages. */
brim_status choose_stages(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile);

#endif
