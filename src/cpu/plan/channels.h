/* A few long lines whose numbers alternate, as the channels of a recording do. Where they lie, each number would be
 * staged alone, and the array fetched once for each line. So one pass gives each line a row of the item buffer, they
 * are transformed there in place, and another pass interleaves them again. */
#ifndef BRIM_CPU_PLAN_CHANNELS_H
#define BRIM_CPU_PLAN_CHANNELS_H

#include "cpu/plan/job.h"

/* For the only axis of a problem. */
bool separates_channels(const problem *p, const isa *widest, const axis_job *job);

brim_status add_separated_channels(schedule *s, const problem *p, const isa *widest, const axis_job *job);

#endif
