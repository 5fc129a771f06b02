/* Decides where a problem's array lies between its axes, and in what blocks its batch goes. */
#ifndef BRIM_CPU_PLAN_SHAPE_H
#define BRIM_CPU_PLAN_SHAPE_H

#include "cpu/plan/dimensions.h"

void shape_problem(const problem *p, const kernel_set *kernels, uint32_t centered_axes, array_shape *shape);

/* The first axis is transformed last, except by a C2R. */
static inline side side_of_columns(const problem *p)
{
    return problem_kind(p) == BRIM_C2R ? FROM : TO;
}

/* Gives the columns a buffer between them and a pass for that side's steps, where they would be slow in place. */
void stage_ragged_bins(array_shape *shape);

#endif
