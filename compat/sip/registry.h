/* Everything that a caller holds a name for. Names are looked up, never followed, and a made-up one is never used
 * twice, so a destroyed handle is an error rather than a crash. An object lives until its last user lets go. */
#ifndef SIP_REGISTRY_H
#define SIP_REGISTRY_H

#include "errors.h"

typedef enum sip_kind {
    SIP_STREAM,
    SIP_DEVICE_MEMORY,
    SIP_HOST_MEMORY,
    SIP_TENSOR,
    SIP_FFT_HANDLE,
    SIP_BLAS_HANDLE
} sip_kind;

/* Each object starts with this. */
typedef struct sip_object {
    sip_kind kind;
    void *name;
    _Atomic int references;
    void (*clear)(struct sip_object *object); /* gives up what it holds, just before it is freed; may be NULL */
} sip_object;

/* Returns `size` zeroed bytes with one reference, or NULL. */
void *sip_object_create(size_t size, void (*clear)(sip_object *object));
void *sip_retain(void *object);
void sip_release(void *object); /* NULL does nothing */

/* Takes over the caller's reference, also on failure. A NULL `*name` is replaced by a new one. */
aclError sip_register(sip_object *object, sip_kind kind, void **name);
aclError sip_unregister(sip_kind kind, const void *name, const char *argument);

/* Returns a new reference, or NULL with a message for ACL_ERROR_INVALID_PARAM. */
void *sip_find(sip_kind kind, const void *name, const char *argument);

#endif
