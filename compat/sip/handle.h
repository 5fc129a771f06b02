/* What FFT and scaling handles have in common. */
#ifndef SIP_HANDLE_H
#define SIP_HANDLE_H

#include "stream.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct sip_handle {
    sip_object object;
    pthread_mutex_t lock;
    sip_device *device; /* NULL until it is planned */
    aclrtStream stream;
} sip_handle;

/* `size` is that of a struct that starts with a sip_handle, and `clear` ends by calling sip_handle_clear(). */
aclError sip_handle_create(sip_kind kind, size_t size, void (*clear)(sip_object *object), void **handle);
void sip_handle_clear(sip_object *object);

/* Finds and locks a handle. Returns NULL with a message for ACL_ERROR_INVALID_PARAM. */
void *sip_handle_enter(sip_kind kind, const void *handle, bool must_be_planned);

/* Unlocks it, and returns `outcome`. */
aclError sip_handle_leave(void *entered, aclError outcome);

/* Marks an entered handle as planned for `device`, whose reference it takes over. */
void sip_handle_bind(sip_handle *h, sip_device *device);

aclError sip_handle_set_stream(sip_kind kind, const void *handle, aclrtStream stream);
aclError sip_handle_synchronize(sip_kind kind, const void *handle);

#endif
