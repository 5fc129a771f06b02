/* Plans that are one call of a kernel of kernels/tiny.h: a single packed line of up to LONGEST_TINY points, with no
 * step but the scale. They need no workspace. */
#ifndef BRIM_CPU_TINY_H
#define BRIM_CPU_TINY_H

#include "core/device.h"
#include "cpu/kernels/sets.h"
#include "cpu/kernels/tiny.h"

/* Whether `p` has interleaved numbers, and no step but a scale with which no term leaves the precision's range. */
bool only_scales(const problem *p);

/* Whether that is the fastest way to solve `p`. */
bool tiny_suits(const problem *p, const isa *widest);

/* For a problem that it suits. The plan is one block, for free(). */
brim_status tiny_create(const problem *p, const isa *widest, device_plan **plan);

void tiny_execute(const device_plan *plan, const device_call *call);
void tiny_describe(const device_plan *plan, text *description);

#endif
