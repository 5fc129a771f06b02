/* A real image or volume as a complex one with rows of half the length. Real processing is then a pass over the whole
 * item, at the end where its bins are, and the columns have n/2 lanes rather than one more. */
#ifndef BRIM_CPU_PLAN_MIRRORING_H
#define BRIM_CPU_PLAN_MIRRORING_H

#include "cpu/plan/dimensions.h"

/* Makes it so, if that gains, in a shape whose dimensions have just been listed. */
void consider_mirroring(array_shape *shape, const kernel_set *kernels);

#endif
