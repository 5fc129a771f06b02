/* Laying a tile out in shared memory, with few bank conflicts. */
#ifndef BRIM_GPU_PLAN_LAYOUT_H
#define BRIM_GPU_PLAN_LAYOUT_H

#include "gpu/plan/schedule.h"

/* Gives each factor its stride, and each stage its loops. */
void choose_layout(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile);

#endif
