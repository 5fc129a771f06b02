/* A small array with conversions, factors or shifts, as a kernel for each of those around an inner plan without them.
 * That plan is little more than its kernels, and passes with steps would take several times as long. */
#ifndef BRIM_CPU_SHORT_STEPS_H
#define BRIM_CPU_SHORT_STEPS_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* For a problem that outer_steps.h says they suit. The plan is a wrapper, and direct too. */
brim_status short_steps_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan);

void short_steps_execute(const device_plan *plan, const device_call *call);

#endif
