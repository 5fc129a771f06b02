/* A plan around another, which is direct. */
#ifndef BRIM_CPU_WRAPPER_H
#define BRIM_CPU_WRAPPER_H

#include "core/device.h"
#include "cpu/kernels/sets.h"
#include "cpu/plan/tables.h"

/* Each kind's own plan starts with this. */
typedef struct wrapper {
    device_plan base;
    device_plan *inner;
    brim_device *device;
    table_store tables;
} wrapper;

/* Makes the inner plan, and all else that its kind adds to a plan of zeros. */
typedef brim_status wrapper_filler(brim_device *device, const problem *p, const isa *widest, wrapper *plan);

brim_status wrapper_create(brim_device *device, const problem *p, const isa *widest, size_t bytes, wrapper_filler *fill,
                           device_plan **plan);

/* All but the plan itself. */
void wrapper_release(wrapper *plan);

/* For part of the inner plan's batch. */
static inline void execute_wrapped(const wrapper *plan, const device_call *call)
{
    plan->device->ops->plan_execute(plan->device, plan->inner, call);
}

#endif
