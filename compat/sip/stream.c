#include "stream.h"

typedef struct sip_stream {
    sip_object object;
    sip_device *device;
    brim_stream native;
} sip_stream;

static void clear_stream(sip_object *object)
{
    sip_stream *stream = (sip_stream *)object;
    if (stream->native)
        brim_stream_destroy(stream->device->native, stream->native);
    sip_release(stream->device);
}

aclError aclrtCreateStream(aclrtStream *stream)
{
    SIP_REQUIRE(stream);
    *stream = NULL;
    sip_stream *made = sip_object_create(sizeof *made, clear_stream);
    if (!made)
        return SIP_OUT_OF_MEMORY();
    aclError error = sip_current_device(&made->device);
    if (!error)
        error = sip_translate(brim_stream_create(made->device->native, &made->native));
    if (!error)
        return sip_register(&made->object, SIP_STREAM, stream);
    sip_release(made);
    return error;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    return sip_unregister(SIP_STREAM, stream, "stream");
}

aclError sip_queue_open(sip_queue *queue, aclrtStream stream, sip_device *device)
{
    if (!stream) {
        if (device)
            sip_retain(device);
        else
            SIP_TRY(sip_current_device(&device));
        *queue = (sip_queue){device->native, NULL, device};
        return ACL_SUCCESS;
    }
    sip_stream *found = sip_find(SIP_STREAM, stream, "stream");
    if (!found)
        return ACL_ERROR_INVALID_PARAM;
    const int32_t id = found->device->id;
    if (device && device->id != id) {
        sip_release(found);
        return SIP_INVALID("stream belongs to device %d, but the handle to device %d", id, device->id);
    }
    *queue = (sip_queue){found->device->native, found->native, found};
    return ACL_SUCCESS;
}

aclError sip_queue_close(const sip_queue *queue, brim_status status)
{
    const aclError error = sip_translate(status);
    sip_release(queue->owner);
    return error;
}

aclError sip_stream_synchronize(aclrtStream stream, sip_device *device)
{
    sip_queue queue;
    SIP_TRY(sip_queue_open(&queue, stream, device));
    return sip_queue_close(&queue, brim_stream_synchronize(queue.device, queue.stream));
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    return sip_stream_synchronize(stream, NULL);
}
