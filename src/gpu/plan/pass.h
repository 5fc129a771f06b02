/* From a run of operations to a pass: its dimensions, twiddles and multipliers. */
#ifndef BRIM_GPU_PLAN_PASS_H
#define BRIM_GPU_PLAN_PASS_H

#include "gpu/plan/decompose.h"

/* Makes the pass that does operations `from` to `to` - 1, but for its tile's shape. False if they cannot share a pass.
 * Dimension i is the same sub-transform in every pass, unless `mergeable` has bit i. */
bool make_pass(const problem *p, const decomposition *parts, int from, int to, uint64_t mergeable, gpu_pass *pass);

#endif
