/* Makes a dimension of each factor of a long axis, where those find better lanes one by one than the axis would. */
#ifndef BRIM_CPU_PLAN_AXIS_FACTORS_H
#define BRIM_CPU_PLAN_AXIS_FACTORS_H

#include "cpu/plan/dimensions.h"

/* Returns whether it found such an axis. */
bool factor_axes(array_shape *shape, const kernel_set *kernels);

#endif
