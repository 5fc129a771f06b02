/* Makes the job of an axis: its two views, and the loops around its lines. */
#ifndef BRIM_CPU_PLAN_AXIS_JOBS_H
#define BRIM_CPU_PLAN_AXIS_JOBS_H

#include "cpu/plan/job.h"
#include "cpu/plan/plan.h"
#include "cpu/plan/shape.h"

/* Of dimension `own`. The first reads the input, and the last writes the output. */
axis_job job_of(const array_shape *shape, const schedule *s, int own, bool first, bool last);

/* That of an axis with the two ends that a pass for that side's steps has. */
axis_job job_of_steps(const array_shape *shape, const schedule *s, side end);

/* And with those of the pass over mirrored rows. */
axis_job job_of_mirror(const array_shape *shape, const schedule *s);

/* Appends those around dimension `own`, merged where they run on from one another. */
void list_loops(const array_shape *shape, int own, axis_job *job);

/* A few interleaved channels make poor lanes. They can be merged with the loop around them, as other loops are, if the
 * axis then takes one pass across lines; but a call may have fewer of them. */
void consider_merging_channels(const problem *p, const isa *widest, axis_job *job, axis_method *method);

#endif
