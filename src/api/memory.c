/* Allocating, pinning, copying and filling. */
#include "api/memory.h"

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

brim_status brim_register_host(brim_device *device, void *memory, size_t bytes)
{
    REQUIRE(device);
    if (bytes == 0)
        return BRIM_OK;
    REQUIRE(memory);
    TRY(check_host_memory(device, "memory", memory));
    return device->ops->register_host ? device->ops->register_host(device, memory, bytes) : BRIM_OK;
}

void brim_unregister_host(brim_device *device, void *memory)
{
    if (device && device->ops->register_host)
        release(device, MEMORY_REGISTERED, memory);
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

brim_status check_host_memory(brim_device *device, const char *name, const void *address)
{
    bool pinned;

    return device->ops->check_host ? device->ops->check_host(device, name, address, 1, &pinned) : BRIM_OK;
}

/* Memory that the device cannot reach is the host's alone, and no queued work can be writing it. Reading that without
 * the device's default stream leaves alone any graph that is being captured. */
brim_status copy_to_host(brim_device *device, void *to, const void *from, size_t bytes)
{
    char message[STATUS_MESSAGE_BYTES];

    memcpy(message, brim_last_error(), sizeof message);
    if (check_reachable(device, "", from, 1, NULL) != BRIM_ERROR_ARGUMENT ||
        check_host_memory(device, "", from) != BRIM_OK)
        return brim_copy(device, to, from, bytes);
    status_set_message("%s", message);
    memcpy(to, from, bytes);
    return BRIM_OK;
}
