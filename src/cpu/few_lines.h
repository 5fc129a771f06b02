/* A few tiny lines, or a tiny image or volume, as the straight-line kernels of kernels/tiny.h along each axis in turn.
 * Passes would spend longer on starting than on the arithmetic. These plans need no workspace. */
#ifndef BRIM_CPU_FEW_LINES_H
#define BRIM_CPU_FEW_LINES_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* Whether that can solve `p`, a slice of its batch at a time if need be, and is faster than passes. */
bool few_lines_outrun_passes(const problem *p, const isa *widest);

/* Whether the whole batch fits one plan, too. */
bool few_lines_suit(const problem *p, const isa *widest);

/* For a problem that they suit. The plan is one block, for free(). */
brim_status few_lines_create(const problem *p, const isa *widest, device_plan **plan);

void few_lines_execute(const device_plan *plan, const device_call *call);
void few_lines_describe(const device_plan *plan, text *description);

#endif
