/* An inverse STFT as one pass, where a frame fits a block. */
#ifndef BRIM_GPU_PLAN_FRAME_RUNS_H
#define BRIM_GPU_PLAN_FRAME_RUNS_H

#include "gpu/plan/schedule.h"

/* With more frames to a sample, a tile has so few samples that most threads would wait for their sums. */
enum { MAX_RUN_DEPTH = 64 };

/* The pass's dimensions. The problem's batch follows them. */
enum { RUN_DIM_POINTS, RUN_DIM_FRAMES, RUN_DIM_ITEMS };

/* `frame` transforms the first frame of each item. Leaves a schedule without passes where the frames do not suit.
 * Release it even after a failure. */
brim_status gpu_schedule_frame_runs(gpu_schedule *s, const problem *frame, const overlap_add *o,
                                    const gpu_limits *limits);

#endif
