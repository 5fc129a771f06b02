#include "stream.h"

/* Remembers its device, so that it can be freed whichever one is current. */
typedef struct allocation {
    sip_object object;
    sip_device *device;
    void *memory;
    void (*free)(brim_device *device, void *memory);
} allocation;

static void clear_allocation(sip_object *object)
{
    allocation *a = (allocation *)object;
    if (a->memory)
        a->free(a->device->native, a->memory);
    sip_release(a->device);
}

static aclError allocate(sip_kind kind, void **memory, size_t bytes)
{
    *memory = NULL;
    allocation *a = sip_object_create(sizeof *a, clear_allocation);
    if (!a)
        return SIP_OUT_OF_MEMORY();
    a->free = kind == SIP_HOST_MEMORY ? brim_free_host : brim_free;
    aclError error = sip_current_device(&a->device);
    if (!error)
        error = sip_translate(
            (kind == SIP_HOST_MEMORY ? brim_alloc_host : brim_alloc)(a->device->native, &a->memory, bytes));
    if (!a->memory) {
        sip_release(a);
        return error;
    }
    *memory = a->memory;
    return sip_register(&a->object, kind, memory);
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    (void)policy;
    SIP_REQUIRE(devPtr);
    return allocate(SIP_DEVICE_MEMORY, devPtr, size);
}

aclError aclrtMallocHost(void **hostPtr, size_t size)
{
    SIP_REQUIRE(hostPtr);
    return allocate(SIP_HOST_MEMORY, hostPtr, size);
}

aclError aclrtFree(void *devPtr)
{
    return devPtr ? sip_unregister(SIP_DEVICE_MEMORY, devPtr, "devPtr") : ACL_SUCCESS;
}

aclError aclrtFreeHost(void *hostPtr)
{
    return hostPtr ? sip_unregister(SIP_HOST_MEMORY, hostPtr, "hostPtr") : ACL_SUCCESS;
}

static aclError check_capacity(size_t capacity, size_t count)
{
    return count <= capacity ? ACL_SUCCESS : SIP_INVALID("count is %zu, but dstCapacity only %zu", count, capacity);
}

/* Brimstone tells host from device memory by the address, so the kind is only checked. */
static aclError check_copy(size_t capacity, size_t count, aclrtMemcpyKind kind)
{
    if ((unsigned)kind > ACL_MEMCPY_DEVICE_TO_DEVICE)
        return SIP_INVALID("kind is %d, which is no aclrtMemcpyKind", kind);
    return check_capacity(capacity, count);
}

aclError aclrtMemcpy(void *dst, size_t dstCapacity, const void *src, size_t count, aclrtMemcpyKind kind)
{
    sip_queue queue;
    SIP_TRY(check_copy(dstCapacity, count, kind));
    SIP_TRY(sip_queue_open(&queue, NULL, NULL));
    return sip_queue_close(&queue, brim_copy(queue.device, dst, src, count));
}

aclError aclrtMemcpyAsync(void *dst, size_t dstCapacity, const void *src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream)
{
    sip_queue queue;
    SIP_TRY(check_copy(dstCapacity, count, kind));
    SIP_TRY(sip_queue_open(&queue, stream, NULL));
    return sip_queue_close(&queue, brim_copy_async(queue.device, dst, src, count, queue.stream));
}

aclError aclrtMemset(void *dst, size_t dstCapacity, int32_t value, size_t count)
{
    sip_queue queue;
    SIP_TRY(check_capacity(dstCapacity, count));
    SIP_TRY(sip_queue_open(&queue, NULL, NULL));
    const brim_status status = brim_fill_async(queue.device, dst, (uint8_t)value, count, NULL);
    return sip_queue_close(&queue, status == BRIM_OK ? brim_stream_synchronize(queue.device, NULL) : status);
}
