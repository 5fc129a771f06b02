#include "handle.h"

aclError sip_handle_create(sip_kind kind, size_t size, void (*clear)(sip_object *object), void **handle)
{
    SIP_REQUIRE(handle);
    *handle = NULL;
    sip_handle *h = sip_object_create(size, clear);
    if (!h)
        return SIP_OUT_OF_MEMORY();
    pthread_mutex_init(&h->lock, NULL);
    return sip_register(&h->object, kind, handle);
}

void sip_handle_clear(sip_object *object)
{
    sip_handle *h = (sip_handle *)object;
    sip_release(h->device);
    pthread_mutex_destroy(&h->lock);
}

void *sip_handle_enter(sip_kind kind, const void *handle, bool must_be_planned)
{
    sip_handle *h = sip_find(kind, handle, "handle");
    if (!h)
        return NULL;
    pthread_mutex_lock(&h->lock);
    if (h->device || !must_be_planned)
        return h;
    sip_handle_leave(h, SIP_INVALID("handle has no plan yet"));
    return NULL;
}

aclError sip_handle_leave(void *entered, aclError outcome)
{
    pthread_mutex_unlock(&((sip_handle *)entered)->lock);
    sip_release(entered);
    return outcome;
}

void sip_handle_bind(sip_handle *h, sip_device *device)
{
    sip_release(h->device);
    h->device = device;
}

static aclError set_stream(sip_handle *h, aclrtStream stream)
{
    if (stream) {
        sip_queue queue;
        SIP_TRY(sip_queue_open(&queue, stream, NULL));
        SIP_TRY(sip_queue_close(&queue, BRIM_OK));
    }
    h->stream = stream;
    return ACL_SUCCESS;
}

aclError sip_handle_set_stream(sip_kind kind, const void *handle, aclrtStream stream)
{
    sip_handle *h = sip_handle_enter(kind, handle, false);
    return h ? sip_handle_leave(h, set_stream(h, stream)) : ACL_ERROR_INVALID_PARAM;
}

aclError sip_handle_synchronize(sip_kind kind, const void *handle)
{
    sip_handle *h = sip_handle_enter(kind, handle, true);
    return h ? sip_handle_leave(h, sip_stream_synchronize(h->stream, h->device)) : ACL_ERROR_INVALID_PARAM;
}
