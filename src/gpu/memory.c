/* Device and pinned memory, the workspace pool, and tables. */
#include "core/status.h"
#include "gpu/gpu.h"

#include <stdio.h>

/* The idle pool keeps one part in this many of the device's memory: less left for others, against mapping it anew. */
enum { POOL_SHARE = 16 };

static brim_status leave_allocation(gpu_visit *visit, driver_result result, size_t bytes, const char *what)
{
    char action[64] = "";

    if (result != DRIVER_SUCCESS)
        (void)snprintf(action, sizeof action, "allocate %zu bytes of %s", bytes, what);
    return gpu_leave(visit, result, action);
}

brim_status gpu_alloc(brim_device *device, memory_space space, size_t bytes, void **memory)
{
    gpu_visit visit;
    void *made = NULL;

    TRY(gpu_enter(gpu_of(device), &visit));

    const bool pinned = space == MEMORY_PINNED;
    driver_result result = pinned ? visit.driver->alloc_host(&made, bytes, DRIVER_HOST_PORTABLE | DRIVER_HOST_MAPPED)
                                  : visit.driver->alloc(&made, bytes);

    /* The size is the only value that could be wrong. */
    if (result == DRIVER_ERROR_INVALID_VALUE)
        result = DRIVER_ERROR_OUT_OF_MEMORY;
    *memory = result == DRIVER_SUCCESS ? made : NULL;
    return leave_allocation(&visit, result, bytes, pinned ? "pinned host memory" : "device memory");
}

/* Both of the driver's calls wait for queued work first. */
void gpu_free(brim_device *device, memory_space space, void *memory)
{
    if (!memory)
        return;

    gpu_visit visit = gpu_enter_quietly(gpu_of(device));

    (space == MEMORY_PINNED ? visit.driver->free_host : visit.driver->free)(memory);
    gpu_leave_quietly(&visit);
}

brim_status gpu_copy(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));

    const driver_result result = visit.driver->copy(to, from, bytes, stream);
    const brim_status status = gpu_leave(&visit, result, "copy memory");

    if (result == DRIVER_ERROR_INVALID_VALUE)
        return FAIL(BRIM_ERROR_ARGUMENT, "to is %p and from is %p, but one of them does not have %zu bytes", to, from,
                    bytes);
    return status;
}

brim_status gpu_fill(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream)
{
    gpu_visit visit;

    TRY(gpu_enter_to_queue(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->fill(to, value, bytes, stream), "fill memory");
}

/* ---- What kernels and the host can reach ---- */

/* The bytes from `pointer` to the end of its allocation; 0 if the current context cannot reach it. */
static driver_result reachable_bytes(const gpu_driver *driver, const char *pointer, size_t *bytes)
{
    static const int ATTRIBUTES[] = {DRIVER_POINTER_MEMORY_TYPE, DRIVER_POINTER_ON_DEVICE, DRIVER_POINTER_RANGE_START,
                                     DRIVER_POINTER_RANGE_BYTES};
    unsigned type = 0;
    uintptr_t on_device = 0;
    uintptr_t start = 0;
    size_t extent = 0;
    void *values[] = {&type, &on_device, &start, &extent};
    const driver_result result = driver->pointer_attributes(4, ATTRIBUTES, values, pointer);
    const uintptr_t address = (uintptr_t)pointer;

    *bytes = 0;
    if (type != 0 && on_device == address)
        *bytes = address - start < extent ? extent - (address - start) : 1;
    return result;
}

brim_status gpu_check_range(brim_device *device, const char *name, const void *first, size_t bytes)
{
    gpu_visit visit;
    size_t from_first = 0;
    size_t from_last = 1;

    if (bytes == 0)
        return BRIM_OK;
    TRY(gpu_enter_to_queue(gpu_of(device), &visit));

    driver_result result = reachable_bytes(visit.driver, first, &from_first);

    /* An allocator may have mapped several allocations side by side to make one array. */
    if (result == DRIVER_SUCCESS && from_first > 0 && from_first < bytes)
        result = reachable_bytes(visit.driver, (const char *)first + bytes - 1, &from_last);
    TRY(gpu_leave(&visit, result, "look up a pointer"));
    if (from_first == 0)
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "%s (%p) is not memory that %s can reach: use brim_alloc(), brim_alloc_host() or cudaMalloc()",
                    name, first, device->info.name);
    if (from_last == 0)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s (%p) needs %zu bytes, but its allocation ends after %zu", name, first,
                    bytes, from_first);
    return BRIM_OK;
}

brim_status gpu_check_host(brim_device *device, const char *name, const void *address)
{
    static const int ATTRIBUTES[] = {DRIVER_POINTER_MEMORY_TYPE, DRIVER_POINTER_IS_MANAGED};
    unsigned type = 0;
    unsigned managed = 0;
    void *values[] = {&type, &managed};
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    TRY(gpu_leave(&visit, visit.driver->pointer_attributes(2, ATTRIBUTES, values, address), "look up a pointer"));
    if (type == DRIVER_MEMORY_DEVICE && !managed)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s (%p) is device memory, but must be host memory", name, address);
    return BRIM_OK;
}

/* ---- The workspace pool ---- */

driver_result gpu_pool_create(gpu_device *gpu)
{
    const driver_pool_properties properties = {.allocation_type = DRIVER_POOL_PINNED,
                                               .location_type = DRIVER_POOL_ON_DEVICE,
                                               .location = gpu->base.info.ordinal};
    uint64_t kept_bytes = gpu->base.info.memory_bytes / POOL_SHARE;
    const driver_result result = gpu->driver->pool_create(&gpu->pool, &properties);

    if (result != DRIVER_SUCCESS)
        return result;
    return gpu->driver->pool_set(gpu->pool, DRIVER_POOL_RELEASE_THRESHOLD, &kept_bytes);
}

brim_status gpu_borrow(brim_device *device, size_t bytes, brim_stream stream, void **memory)
{
    const gpu_device *gpu = gpu_of(device);
    gpu_visit visit;

    if (!gpu->pool)
        return FAIL(BRIM_ERROR_ARGUMENT, "run.workspace is NULL, but %s has no memory pools: pass %zu bytes",
                    device->info.name, bytes);
    TRY(gpu_enter(gpu, &visit));
    return leave_allocation(&visit, visit.driver->pool_alloc(memory, bytes, gpu->pool, stream), bytes, "workspace");
}

void gpu_give_back(brim_device *device, void *memory, size_t bytes, brim_stream stream)
{
    gpu_visit visit = gpu_enter_quietly(gpu_of(device));

    (void)bytes;
    visit.driver->pool_free(memory, stream);
    gpu_leave_quietly(&visit);
}

/* ---- Tables ---- */

static brim_status copy_and_wait(const gpu_device *gpu, void *to, const void *from, size_t bytes)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu, &visit));

    driver_result result = visit.driver->copy(to, from, bytes, gpu->table_stream);

    if (result == DRIVER_SUCCESS)
        result = visit.driver->stream_synchronize(gpu->table_stream);
    return gpu_leave(&visit, result, "upload a table");
}

brim_status gpu_table_upload(brim_device *device, const void *table, size_t bytes, void **memory)
{
    *memory = NULL;
    if (bytes == 0)
        return BRIM_OK;
    TRY(gpu_alloc(device, MEMORY_DEVICE, bytes, memory));

    const brim_status status = copy_and_wait(gpu_of(device), *memory, table, bytes);

    if (status != BRIM_OK) {
        gpu_table_release(device, *memory);
        *memory = NULL;
    }
    return status;
}

void gpu_table_release(brim_device *device, void *memory)
{
    gpu_free(device, MEMORY_DEVICE, memory);
}
