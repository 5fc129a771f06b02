/* Lets the library link until fft/ has landed, which replaces these. */
#include "core/status.h"
#include "gpu/fft/plan.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING __attribute__((weak))

PENDING brim_status gpu_plan_measure(brim_device *device, const problem *p, size_t *workspace_bytes)
{
    return FAIL(BRIM_ERROR_INTERNAL, "GPU transforms are not built yet");
}

PENDING brim_status gpu_plan_create(brim_device *device, const problem *p, text *description, device_plan **plan)
{
    return gpu_plan_measure(device, p, NULL);
}

PENDING void gpu_plan_destroy(brim_device *device, device_plan *plan)
{
}

PENDING brim_status gpu_plan_execute(brim_device *device, const device_plan *plan, const device_call *call)
{
    return gpu_plan_measure(device, NULL, NULL);
}
