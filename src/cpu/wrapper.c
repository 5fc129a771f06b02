#include "cpu/wrapper.h"

#include "core/memory.h"

#include <stdlib.h>

brim_status wrapper_create(brim_device *device, const problem *p, const isa *widest, size_t bytes, wrapper_filler *fill,
                           device_plan **plan)
{
    wrapper *made = host_zeroed(1, bytes);

    if (!made)
        return BRIM_ERROR_MEMORY;
    made->device = device;

    const brim_status status = fill(device, p, widest, made);

    if (status != BRIM_OK) {
        wrapper_release(made);
        free(made);
        return status;
    }
    made->base.memory_bytes = allocated_bytes(made) + made->tables.bytes + made->inner->memory_bytes;
    *plan = &made->base;
    return BRIM_OK;
}

void wrapper_release(wrapper *plan)
{
    if (plan->inner)
        plan->device->ops->plan_destroy(plan->device, plan->inner);
    tables_release(&plan->tables);
}
