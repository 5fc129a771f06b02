/* The CPU's plans, as device_ops has them: which method solves a problem, and that method's functions. */
#ifndef BRIM_CPU_PLANS_H
#define BRIM_CPU_PLANS_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

brim_status cpu_measure_plan(const problem *p, const isa *widest, size_t *workspace_bytes, device_plan **draft);

/* `*plan` is NULL or a draft. */
brim_status cpu_create_plan(brim_device *device, const problem *p, const isa *widest, device_plan **plan);

void cpu_describe_plan(const device_plan *plan, text *description);
void cpu_destroy_plan(brim_device *device, device_plan *plan);
brim_status cpu_execute_plan(brim_device *device, const device_plan *plan, const device_call *call);

#endif
