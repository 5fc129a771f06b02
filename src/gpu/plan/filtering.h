/* A convolution as complex transforms: the lengths and overlap-save blocks, and the layout of the prepared filter. */
#ifndef BRIM_GPU_PLAN_FILTERING_H
#define BRIM_GPU_PLAN_FILTERING_H

#include "core/convolution.h"
#include "gpu/plan/schedule.h"

/* What a schedule is made from. */
typedef struct filtering_job {
    problem problem;
    gpu_filtering filtering;
} filtering_job;

/* The job that applies a prepared filter, with the lengths whose estimated time is least. */
brim_status gpu_filtering_choose(const convolution_problem *c, const gpu_limits *limits, filtering_job *job);

/* One pass that sums `c->run`, or no passes where that does not fit a block. Release it even after a failure. */
brim_status gpu_schedule_term_runs(gpu_schedule *s, const convolution_problem *c, const gpu_limits *limits);

/* The job that prepares the filter for that one's schedule. */
filtering_job gpu_filtering_preparation(const convolution_problem *c, const filtering_job *whole,
                                        const gpu_schedule *s);

/* True if the schedule is a convolution's and its work array is too large. `slice` then has as many of its blocks and
 * items as fit. */
bool gpu_filtering_slice(const gpu_schedule *s, filtering_job *slice);

#endif
