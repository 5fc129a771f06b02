/* The pass that does the real processing of a mirrored item. */
#ifndef BRIM_CPU_PLAN_MIRROR_PASS_H
#define BRIM_CPU_PLAN_MIRROR_PASS_H

#include "cpu/plan/axis_jobs.h"

/* If the bins have steps, it finds or leaves them in BUFFER_BINS. */
brim_status add_mirror_pass(const array_shape *shape, const isa *widest, schedule *s);

#endif
