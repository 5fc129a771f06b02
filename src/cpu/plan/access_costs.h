/* What it takes a method to reach the numbers of an axis where they lie, in cycles for each vector. */
#ifndef BRIM_CPU_PLAN_ACCESS_COSTS_H
#define BRIM_CPU_PLAN_ACCESS_COSTS_H

#include "cpu/plan/job.h"

/* Cycles for each number that is staged alone. */
#define STRIDED_COST 1.5

/* Of the steps on one side, whose rows of adjacent numbers are staged several at a time. Not for real-to-real lines. */
double row_staging_cost(const axis_job *job, const kernel_set *kernels, side s);

/* Of one side, a line at a time. */
double line_access_cost(const axis_job *job, const kernel_set *kernels, side s);

/* Of both sides, across lines. */
double tile_access_cost(const axis_job *job, const axis_method *m);

#endif
