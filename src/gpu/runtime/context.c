#include "gpu/runtime/context.h"

#include <stdio.h>

static driver_result enter(const gpu_device *gpu, gpu_scope *scope)
{
    const gpu_driver *driver = gpu->driver;
    void *current = NULL;
    driver_result result = gpu_driver_is_inherited() ? DRIVER_ERROR_NOT_INITIALIZED : driver->context_current(&current);

    *scope = (gpu_scope){.driver = driver};
    /* A thread that uses the CUDA runtime has the primary context already. */
    if (result != DRIVER_SUCCESS || current == gpu->context)
        return result;
    result = driver->context_push(gpu->context);
    scope->pushed = result == DRIVER_SUCCESS;
    return result;
}

static void relax_capture(gpu_scope *scope)
{
    scope->capture_mode = DRIVER_CAPTURE_RELAXED;
    scope->relaxed = scope->driver->exchange_capture_mode(&scope->capture_mode) == DRIVER_SUCCESS;
}

brim_status gpu_enter_to_queue(const gpu_device *gpu, gpu_scope *scope)
{
    return gpu_driver_check(gpu->driver, enter(gpu, scope), "make its context current");
}

brim_status gpu_enter(const gpu_device *gpu, gpu_scope *scope)
{
    const brim_status status = gpu_enter_to_queue(gpu, scope);

    if (status == BRIM_OK)
        relax_capture(scope);
    return status;
}

bool gpu_enter_quietly(const gpu_device *gpu, gpu_scope *scope)
{
    unsigned long long id = 0;

    if (gpu_driver_is_inherited() || gpu->driver->context_id(gpu->context, &id) != DRIVER_SUCCESS ||
        id != gpu->context_id)
        return false;
    enter(gpu, scope);
    relax_capture(scope);
    return true;
}

void gpu_leave_quietly(gpu_scope *scope)
{
    void *popped;

    if (scope->relaxed)
        scope->driver->exchange_capture_mode(&scope->capture_mode);
    if (scope->pushed)
        scope->driver->context_pop(&popped);
}

brim_status gpu_leave(gpu_scope *scope, driver_result result, const char *action)
{
    gpu_leave_quietly(scope);
    return gpu_driver_check(scope->driver, result, action);
}

brim_status gpu_leave_allocation(gpu_scope *scope, driver_result result, size_t bytes, const char *what)
{
    char action[64] = "";

    if (result != DRIVER_SUCCESS)
        (void)snprintf(action, sizeof action, "allocate %zu bytes of %s", bytes, what);
    return gpu_leave(scope, result, action);
}
