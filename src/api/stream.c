/* Streams. A device that finishes each call before it returns has only the NULL stream. */
#include "api/arguments.h"

brim_status brim_stream_create(brim_device *device, brim_stream *stream)
{
    brim_stream created = NULL;

    REQUIRE(stream);
    *stream = NULL;
    REQUIRE(device);
    if (device->ops->stream_create)
        TRY(device->ops->stream_create(device, &created));
    *stream = created;
    return BRIM_OK;
}

void brim_stream_destroy(brim_device *device, brim_stream stream)
{
    if (device && stream && device->ops->stream_destroy)
        device->ops->stream_destroy(device, stream);
}

brim_status brim_stream_synchronize(brim_device *device, brim_stream stream)
{
    REQUIRE(device);
    return device->ops->stream_synchronize ? device->ops->stream_synchronize(device, stream) : BRIM_OK;
}
