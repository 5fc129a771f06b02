/* A single short line with conversions or factors, as a kernel for each of those around the plan for the line without
 * them. That plan is little more than its kernels, and passes with steps would take several times as long. */
#ifndef BRIM_CPU_SHORT_STEPS_H
#define BRIM_CPU_SHORT_STEPS_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* They do if the line's own plan is direct. This reads no table. */
brim_status short_steps_suit(const problem *p, const isa *widest, bool *suit);

/* The plan is direct too, for calls that pass no factors. */
brim_status short_steps_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan);

const device_plan *wrapped_line(const device_plan *plan);

void short_steps_execute(const device_plan *plan, const device_call *call);
void short_steps_destroy(brim_device *device, device_plan *plan);

#endif
