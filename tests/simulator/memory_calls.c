/* The simulated driver's allocations, pools, copies and fills. */
#include "simulator/state.h"

#include <string.h>

static driver_result allocate(void **memory, size_t bytes, bool pinned)
{
    const driver_result result = call_begin(true);

    call_endangers_capture();
    if (result != DRIVER_SUCCESS)
        return call_end(result == ERROR_INJECTED ? DRIVER_ERROR_OUT_OF_MEMORY : result);
    if (bytes == 0)
        return call_end(DRIVER_ERROR_INVALID_VALUE);

    const region *r = region_create(bytes, pinned, simulator.model.memory_bytes);

    if (!r)
        return call_end(DRIVER_ERROR_OUT_OF_MEMORY);
    memcpy((void *)memory, &r->address, sizeof *memory);
    simulator.live_objects++;
    return call_end(DRIVER_SUCCESS);
}

static driver_result alloc(void **memory, size_t bytes)
{
    return allocate(memory, bytes, false);
}

static driver_result alloc_host(void **memory, size_t bytes, unsigned flags)
{
    (void)flags;
    return allocate(memory, bytes, true);
}

static driver_result pool_alloc(void **memory, size_t bytes, void *pool, brim_stream stream)
{
    const driver_result result = pool ? allocate(memory, bytes, false) : DRIVER_ERROR_INVALID_VALUE;

    release_begin();
    if (result == DRIVER_SUCCESS)
        region_at((uintptr_t)*memory)->in_graph = capturing_graph(stream) != NULL;
    return call_end(result);
}

static driver_result release(void *memory, bool pinned)
{
    region *r = region_at((uintptr_t)memory);

    if (!r || r->address != (uintptr_t)memory || r->pinned != pinned || r->registered)
        return report_fault("freeing memory that was not allocated that way");
    region_destroy(r);
    simulator.live_objects--;
    return DRIVER_SUCCESS;
}

static driver_result release_now(void *memory, bool pinned)
{
    release_begin();
    call_endangers_capture();
    simulator.waits++;
    return call_end(release(memory, pinned));
}

static driver_result free_device(void *memory)
{
    return release_now(memory, false);
}

static driver_result free_host(void *memory)
{
    return release_now(memory, true);
}

static driver_result register_host(void *memory, size_t bytes, unsigned flags)
{
    const driver_result result = call_begin(true);

    (void)flags;
    call_endangers_capture();
    if (result != DRIVER_SUCCESS)
        return call_end(result);
    if (regions_meet((uintptr_t)memory, bytes))
        return call_end(DRIVER_ERROR_ALREADY_REGISTERED);
    if (!region_register(memory, bytes))
        return call_end(DRIVER_ERROR_OUT_OF_MEMORY);
    simulator.live_objects++;
    return call_end(DRIVER_SUCCESS);
}

static driver_result unregister_host(void *memory)
{
    release_begin();
    call_endangers_capture();

    region *r = region_at((uintptr_t)memory);

    if (!r || r->address != (uintptr_t)memory || !r->registered)
        return call_end(DRIVER_ERROR_INVALID_VALUE);
    region_destroy(r);
    simulator.live_objects--;
    return call_end(DRIVER_SUCCESS);
}

static void run_release(work *w)
{
    release(w->to, false);
}

static driver_result pool_free(void *memory, brim_stream stream)
{
    const work w = {.run = run_release, .stream = stream, .to = memory};

    release_begin();
    if (capturing_graph(stream))
        graph_defer(capturing_graph(stream), w);
    else
        queue_add(w);
    return call_end(DRIVER_SUCCESS);
}

static driver_result pool_create(void **pool, const driver_pool_properties *properties)
{
    return simulator.model.lacks_pools ? DRIVER_ERROR_INVALID_VALUE : object_create(pool, sizeof *properties);
}

/* A simulated pool keeps nothing. */
static driver_result pool_trim(void *pool, size_t kept_bytes)
{
    (void)kept_bytes;
    return pool ? DRIVER_SUCCESS : DRIVER_ERROR_INVALID_VALUE;
}

static driver_result pool_set(void *pool, int attribute, void *value)
{
    const driver_result result = call_begin(true);

    return call_end(pool && value && attribute == DRIVER_POOL_RELEASE_THRESHOLD ? result : DRIVER_ERROR_INVALID_VALUE);
}

static void run_copy(work *w)
{
    if (!memory_copy(w->to, w->from, w->bytes))
        report_fault("a copy is out of bounds");
}

static bool leaves_its_allocation(const void *first, size_t bytes)
{
    const region *r = region_at((uintptr_t)first);

    return r && bytes > r->bytes - ((uintptr_t)first - r->address);
}

/* The real driver has finished with ordinary host memory when it returns. */
static driver_result copy(void *to, const void *from, size_t bytes, brim_stream stream)
{
    const driver_result result = call_begin(true);

    if (result != DRIVER_SUCCESS || bytes == 0)
        return call_end(result);
    if (leaves_its_allocation(to, bytes) || leaves_its_allocation(from, bytes))
        return call_end(DRIVER_ERROR_INVALID_VALUE);
    queue_add((work){.run = run_copy, .stream = stream, .to = to, .from = from, .bytes = bytes});
    if (!region_at((uintptr_t)to) || !region_at((uintptr_t)from))
        queue_finish_stream(stream);
    return call_end(DRIVER_SUCCESS);
}

static void run_fill(work *w)
{
    if (!memory_fill(w->to, w->value, w->bytes))
        report_fault("a fill is out of bounds");
}

static driver_result fill(void *to, unsigned char value, size_t bytes, brim_stream stream)
{
    const driver_result result = call_begin(true);

    if (result != DRIVER_SUCCESS || bytes == 0)
        return call_end(result);
    if (!region_at((uintptr_t)to))
        return call_end(DRIVER_ERROR_INVALID_VALUE);
    queue_add((work){.run = run_fill, .stream = stream, .to = to, .value = value, .bytes = bytes});
    return call_end(DRIVER_SUCCESS);
}

static driver_result pointer_attributes(unsigned count, const int *attributes, void **values, const void *pointer)
{
    const driver_result result = call_begin(true);
    const region *r = region_at((uintptr_t)pointer);

    for (unsigned i = 0; i < count && r && !r->in_graph; i++) {
        if (attributes[i] == DRIVER_POINTER_MEMORY_TYPE)
            *(unsigned *)values[i] = r->pinned ? DRIVER_MEMORY_HOST : DRIVER_MEMORY_DEVICE;
        else if (attributes[i] == DRIVER_POINTER_IS_MANAGED)
            *(unsigned *)values[i] = false;
        else if (attributes[i] == DRIVER_POINTER_ON_DEVICE)
            *(uintptr_t *)values[i] = (uintptr_t)pointer;
        else if (attributes[i] == DRIVER_POINTER_RANGE_START || attributes[i] == DRIVER_POINTER_MAPPING_START)
            *(uintptr_t *)values[i] = r->address;
        else
            *(size_t *)values[i] = r->bytes;
    }
    return call_end(result);
}

void add_memory_calls(gpu_driver *driver)
{
    driver->alloc = alloc;
    driver->free = free_device;
    driver->alloc_host = alloc_host;
    driver->free_host = free_host;
    driver->register_host = register_host;
    driver->unregister_host = unregister_host;
    driver->copy = copy;
    driver->fill = fill;
    driver->pointer_attributes = pointer_attributes;
    driver->pool_create = pool_create;
    driver->pool_destroy = object_destroy;
    driver->pool_set = pool_set;
    driver->pool_trim = pool_trim;
    driver->pool_alloc = pool_alloc;
    driver->pool_free = pool_free;
}
