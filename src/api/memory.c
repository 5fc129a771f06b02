/* Allocating, copying and filling. */
#include "api/arguments.h"

static brim_status allocate(brim_device *device, memory_space space, void **memory, size_t bytes)
{
    void *allocated = NULL;

    REQUIRE(memory);
    *memory = NULL;
    REQUIRE(device);
    if (bytes > 0)
        TRY(device->ops->alloc(device, space, bytes, &allocated));
    *memory = allocated;
    return BRIM_OK;
}

static void release(brim_device *device, memory_space space, void *memory)
{
    if (device && memory)
        device->ops->free(device, space, memory);
}

brim_status brim_alloc(brim_device *device, void **memory, size_t bytes)
{
    return allocate(device, MEMORY_DEVICE, memory, bytes);
}

void brim_free(brim_device *device, void *memory)
{
    release(device, MEMORY_DEVICE, memory);
}

brim_status brim_alloc_host(brim_device *device, void **memory, size_t bytes)
{
    return allocate(device, MEMORY_PINNED, memory, bytes);
}

void brim_free_host(brim_device *device, void *memory)
{
    release(device, MEMORY_PINNED, memory);
}

brim_status brim_copy_async(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream)
{
    REQUIRE(device);
    if (bytes == 0)
        return BRIM_OK;
    REQUIRE(to);
    REQUIRE(from);
    if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes)
        return FAIL(BRIM_ERROR_ARGUMENT, "to is %p and from is %p, so their %zu bytes overlap", to, from, bytes);
    return device->ops->copy(device, to, from, bytes, stream);
}

brim_status brim_copy(brim_device *device, void *to, const void *from, size_t bytes)
{
    TRY(brim_copy_async(device, to, from, bytes, NULL));
    return brim_stream_synchronize(device, NULL);
}

brim_status brim_fill_async(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream)
{
    REQUIRE(device);
    if (bytes == 0)
        return BRIM_OK;
    REQUIRE(to);
    TRY(check_reachable(device, "to", to, bytes, stream));
    return device->ops->fill(device, to, value, bytes, stream);
}
