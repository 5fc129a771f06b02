#include "gpu/context.h"

#include <stdio.h>

static driver_result enter(const gpu_device *gpu, gpu_visit *visit)
{
    const gpu_driver *driver = gpu->driver;
    void *current = NULL;
    driver_result result = gpu_driver_is_inherited() ? DRIVER_ERROR_NOT_INITIALIZED : driver->context_current(&current);

    *visit = (gpu_visit){.driver = driver};
    /* A thread that uses the CUDA runtime has the primary context already. */
    if (result != DRIVER_SUCCESS || current == gpu->context)
        return result;
    result = driver->context_push(gpu->context);
    visit->pushed = result == DRIVER_SUCCESS;
    return result;
}

static void relax_capture(gpu_visit *visit)
{
    visit->capture_mode = DRIVER_CAPTURE_RELAXED;
    visit->relaxed = visit->driver->exchange_capture_mode(&visit->capture_mode) == DRIVER_SUCCESS;
}

brim_status gpu_enter_to_queue(const gpu_device *gpu, gpu_visit *visit)
{
    return gpu_driver_check(gpu->driver, enter(gpu, visit), "make its context current");
}

brim_status gpu_enter(const gpu_device *gpu, gpu_visit *visit)
{
    const brim_status status = gpu_enter_to_queue(gpu, visit);

    if (status == BRIM_OK)
        relax_capture(visit);
    return status;
}

bool gpu_enter_quietly(const gpu_device *gpu, gpu_visit *visit)
{
    if (gpu_driver_is_inherited())
        return false;
    enter(gpu, visit);
    relax_capture(visit);
    return true;
}

void gpu_leave_quietly(gpu_visit *visit)
{
    void *popped;

    if (visit->relaxed)
        visit->driver->exchange_capture_mode(&visit->capture_mode);
    if (visit->pushed)
        visit->driver->context_pop(&popped);
}

brim_status gpu_leave(gpu_visit *visit, driver_result result, const char *action)
{
    gpu_leave_quietly(visit);
    return gpu_driver_check(visit->driver, result, action);
}

brim_status gpu_leave_allocation(gpu_visit *visit, driver_result result, size_t bytes, const char *what)
{
    char action[64] = "";

    if (result != DRIVER_SUCCESS)
        (void)snprintf(action, sizeof action, "allocate %zu bytes of %s", bytes, what);
    return gpu_leave(visit, result, action);
}
