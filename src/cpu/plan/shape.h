/* Decides where a problem's array lies between its axes, and in what blocks its batch goes. */
#ifndef BRIM_CPU_PLAN_SHAPE_H
#define BRIM_CPU_PLAN_SHAPE_H

#include "cpu/plan/dimensions.h"

void shape_problem(const problem *p, const kernel_set *kernels, uint32_t centered_axes, thrift saving,
                   array_shape *shape);

/* Moves one end of each column that would be slow in place to the second item buffer, if that is free.
 * `has_pass_beyond` says that a pass of steps or over mirrored rows lies between the columns and their array. */
void alternate_buffers(array_shape *shape, const kernel_set *kernels, bool has_pass_beyond);

#endif
