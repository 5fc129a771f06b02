/* Completing each pass's tile: its stages, its layout in shared memory, and how many threads work on it. */
#ifndef BRIM_GPU_PLAN_TILE_H
#define BRIM_GPU_PLAN_TILE_H

#include "gpu/plan/schedule.h"

brim_status gpu_schedule_tiles(gpu_schedule *s);

#endif
