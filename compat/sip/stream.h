#ifndef SIP_STREAM_H
#define SIP_STREAM_H

#include "device.h"

/* Where work goes. It keeps its stream and its device alive until sip_queue_close(). */
typedef struct sip_queue {
    brim_device *device;
    brim_stream stream;
    void *owner;
} sip_queue;

/* `device` is the one that the stream must belong to, or NULL for any; a NULL stream is then the current device's. */
aclError sip_queue_open(sip_queue *queue, aclrtStream stream, sip_device *device);

/* Returns `status`, the outcome of what was queued, as an ACL error. */
aclError sip_queue_close(const sip_queue *queue, brim_status status);

aclError sip_stream_synchronize(aclrtStream stream, sip_device *device);

#endif
