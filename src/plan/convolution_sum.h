/* The node that sums convolutions over batch dimensions. Each call gives it taps, and no prepared filter.
 *
 * Where a device can, it sums runs of terms in one kernel, before their inverse transform. Otherwise each term is
 * prepared and convolved in the workspace. The partial sums or terms that remain there are added up by a DCT that keeps
 * only its first coefficient. */
#ifndef BRIM_PLAN_CONVOLUTION_SUM_H
#define BRIM_PLAN_CONVOLUTION_SUM_H

#include "plan/node.h"

/* The sum is over the batch dimensions whose output stride is 0. Destroy `*node` even after a failure. */
brim_status convolution_sum_create(brim_device *device, const convolution_problem *c, plan_node **node);

#endif
