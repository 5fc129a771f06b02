#include "gpu/runtime/memory.h"

#include "core/status.h"
#include "gpu/runtime/lifetime.h"
#include "gpu/runtime/stream.h"

#include <fcntl.h>
#include <unistd.h>

/* Mappings are made of whole pages of this size. */
enum { PAGE_BYTES = 2 << 20 };

brim_status gpu_alloc(brim_device *device, memory_space space, size_t bytes, void **memory)
{
    gpu_scope scope;
    void *made = NULL;

    TRY(gpu_enter(gpu_of(device), &scope));

    const bool pinned = space == MEMORY_PINNED;
    driver_result result = pinned ? scope.driver->alloc_host(&made, bytes, DRIVER_HOST_PORTABLE | DRIVER_HOST_MAPPED)
                                  : scope.driver->alloc(&made, bytes);

    /* The size is the only value that could be wrong. */
    if (result == DRIVER_ERROR_INVALID_VALUE)
        result = DRIVER_ERROR_OUT_OF_MEMORY;
    *memory = result == DRIVER_SUCCESS ? made : NULL;
    return gpu_leave_allocation(&scope, result, bytes, pinned ? "pinned host memory" : "device memory");
}

brim_status gpu_register_host(brim_device *device, void *memory, size_t bytes)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));

    const driver_result result = scope.driver->register_host(memory, bytes, DRIVER_HOST_PORTABLE | DRIVER_HOST_MAPPED);
    const brim_status status = gpu_leave(&scope, result, "register host memory");

    if (result == DRIVER_ERROR_ALREADY_REGISTERED || result == DRIVER_ERROR_INVALID_VALUE)
        return FAIL(BRIM_ERROR_ARGUMENT, "memory is %p, but its %zu bytes are %s", memory, bytes,
                    result == DRIVER_ERROR_INVALID_VALUE ? "not all ordinary, writable host memory"
                                                         : "pinned already, at least in part");
    return status;
}

void gpu_free(brim_device *device, memory_space space, void *memory)
{
    gpu_device *gpu = gpu_of(device);
    gpu_scope scope;

    if (!memory || !gpu_enter_quietly(gpu, &scope))
        return;
    /* The driver's calls happen to wait for queued work too, but do not promise it. */
    gpu_fence(gpu);
    scope.driver->stream_synchronize(gpu->release_stream);
    if (space == MEMORY_REGISTERED)
        scope.driver->unregister_host(memory);
    else
        (space == MEMORY_PINNED ? scope.driver->free_host : scope.driver->free)(memory);
    gpu_leave_quietly(&scope);
}

brim_status gpu_copy(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream)
{
    gpu_scope scope; /* a copy of pageable memory may wait */

    TRY(gpu_enter(gpu_of(device), &scope));

    const driver_result result = scope.driver->copy(to, from, bytes, stream);

    if (!gpu_capturing_graph(gpu_of(device), stream))
        gpu_note_work(gpu_of(device), stream);

    const brim_status status = gpu_leave(&scope, result, "copy memory");

    if (result == DRIVER_ERROR_INVALID_VALUE)
        return FAIL(BRIM_ERROR_ARGUMENT, "to is %p and from is %p, but one of them does not have %zu bytes", to, from,
                    bytes);
    return status;
}

brim_status gpu_fill(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream)
{
    const gpu_driver *driver = gpu_of(device)->driver;
    gpu_queue queue;

    TRY(gpu_queue_begin(&queue, gpu_of(device), NULL, stream));
    return gpu_queue_end(&queue, gpu_driver_check(driver, driver->fill(to, value, bytes, stream), "fill memory"));
}

/* ---- What kernels and the host can reach ---- */

/* The bytes from `pointer` to the end of its allocation or, in reserved addresses, of what is mapped there; 0 if the
 * current context cannot reach it. */
static driver_result reachable_bytes(const gpu_driver *driver, const char *pointer, size_t wanted, size_t *bytes)
{
    static const int ATTRIBUTES[] = {DRIVER_POINTER_MEMORY_TYPE,   DRIVER_POINTER_ON_DEVICE,
                                     DRIVER_POINTER_RANGE_START,   DRIVER_POINTER_RANGE_BYTES,
                                     DRIVER_POINTER_MAPPING_START, DRIVER_POINTER_MAPPING_BYTES};
    unsigned type = 0;
    uintptr_t on_device = 0;
    uintptr_t start[2] = {0};
    size_t extent[2] = {0};
    void *values[] = {&type, &on_device, &start[0], &extent[0], &start[1], &extent[1]};
    const uintptr_t address = (uintptr_t)pointer;
    const bool one_page = wanted <= PAGE_BYTES - address % PAGE_BYTES; /* which spares small calls the last two */
    const driver_result result = driver->pointer_attributes(one_page ? 4 : 6, ATTRIBUTES, values, pointer);

    *bytes = type != 0 && on_device == address ? SIZE_MAX : 0;
    for (int i = 0; i < 2; i++)
        if (address - start[i] < extent[i] && start[i] + extent[i] - address < *bytes)
            *bytes = start[i] + extent[i] - address;
    return result;
}

/* The operating system tries the read for us, and reports a fault as an error. */
static bool host_can_read(const void *address)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return true;

    const bool readable = write(ends[1], address, 1) == 1;

    close(ends[0]);
    close(ends[1]);
    return readable;
}

brim_status gpu_check_range(brim_device *device, const char *name, const void *first, size_t bytes, brim_stream stream)
{
    gpu_scope scope;
    driver_result result = DRIVER_SUCCESS;
    size_t reached = 0;

    if (bytes == 0)
        return BRIM_OK;
    TRY(gpu_enter_to_queue(gpu_of(device), &scope));
    /* An allocator may have mapped several allocations side by side to make one array. */
    for (size_t more = 1; result == DRIVER_SUCCESS && more > 0 && reached < bytes;) {
        result = reachable_bytes(scope.driver, (const char *)first + reached, bytes - reached, &more);
        reached += more < bytes ? more : bytes;
    }
    /* The driver knows nothing of memory that was allocated inside a capture until its graph is launched. Unlike
     * malloc's, its addresses are closed to the host. */
    if (reached == 0 && gpu_capturing_graph(gpu_of(device), stream) && !host_can_read(first))
        reached = bytes;
    TRY(gpu_leave(&scope, result, "look up a pointer"));
    if (reached == 0)
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "%s (%p) is not memory that %s can reach: use brim_alloc(), brim_alloc_host() or cudaMalloc()",
                    name, first, device->info.name);
    if (reached < bytes)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s (%p) needs %zu bytes, but its allocation ends after %zu", name, first,
                    bytes, reached);
    return BRIM_OK;
}

brim_status gpu_check_host(brim_device *device, const char *name, const void *first, size_t bytes, bool *pinned)
{
    static const int ATTRIBUTES[] = {DRIVER_POINTER_MEMORY_TYPE, DRIVER_POINTER_IS_MANAGED, DRIVER_POINTER_ON_DEVICE,
                                     DRIVER_POINTER_RANGE_START, DRIVER_POINTER_RANGE_BYTES};
    unsigned type = 0;
    unsigned managed = 0;
    uintptr_t on_device = 0;
    uintptr_t start = 0;
    size_t extent = 0;
    void *values[] = {&type, &managed, &on_device, &start, &extent};
    const uintptr_t address = (uintptr_t)first;
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));
    TRY(gpu_leave(&scope, scope.driver->pointer_attributes(5, ATTRIBUTES, values, first), "look up a pointer"));
    if (type == DRIVER_MEMORY_DEVICE && !managed)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s (%p) is device memory, but must be host memory", name, first);
    *pinned = type == DRIVER_MEMORY_HOST && !managed && on_device == address && address - start < extent &&
              bytes <= start + extent - address;
    return BRIM_OK;
}
