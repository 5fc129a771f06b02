/* Decides where a problem's array lies between its axes, and in what blocks its batch goes. */
#ifndef BRIM_CPU_PLAN_SHAPE_H
#define BRIM_CPU_PLAN_SHAPE_H

#include "cpu/plan/dimensions.h"

void shape_problem(const problem *p, const kernel_set *kernels, uint32_t centered_axes, array_shape *shape);

/* Gives columns that adjoin a pass for that side's steps a buffer between the two, where they would be slow in place.
 */
void stage_ragged_bins(array_shape *shape, side end);

#endif
