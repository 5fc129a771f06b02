#include "registry.h"

#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static uintptr_t names_made;

void *sip_object_create(size_t size, void (*clear)(sip_object *object))
{
    sip_object *object = calloc(1, size);
    if (object) {
        object->references = 1;
        object->clear = clear;
    }
    return object;
}

void *sip_retain(void *object)
{
    ((sip_object *)object)->references++;
    return object;
}

void sip_release(void *object)
{
    sip_object *o = object;
    if (!o || --o->references > 0)
        return;
    if (o->clear)
        o->clear(o);
    free(o);
}

static int compare(const void *left, const void *right)
{
    const sip_object *a = left;
    const sip_object *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return ((uintptr_t)a->name > (uintptr_t)b->name) - ((uintptr_t)a->name < (uintptr_t)b->name);
}

aclError sip_register(sip_object *object, sip_kind kind, void **name)
{
    pthread_mutex_lock(&lock);
    void *chosen = *name ? *name : (void *)++names_made;
    object->kind = kind;
    object->name = chosen;
    const void *node = tsearch(object, &tree, compare);
    pthread_mutex_unlock(&lock);

    *name = node ? chosen : NULL;
    if (node)
        return ACL_SUCCESS;
    sip_release(object);
    return SIP_OUT_OF_MEMORY();
}

/* The reference that comes back is the tree's own when `remove` is set. */
static sip_object *look_up(sip_kind kind, const void *name, const char *argument, bool remove)
{
    static const char *const makers[] = {
        [SIP_STREAM] = "aclrtCreateStream", [SIP_DEVICE_MEMORY] = "aclrtMalloc", [SIP_HOST_MEMORY] = "aclrtMallocHost",
        [SIP_TENSOR] = "aclCreateTensor",   [SIP_FFT_HANDLE] = "asdFftCreate",   [SIP_BLAS_HANDLE] = "asdBlasCreate",
    };
    const sip_object key = {.kind = kind, .name = (void *)name};
    pthread_mutex_lock(&lock);
    sip_object *const *node = tfind(&key, &tree, compare);
    sip_object *object = node ? *node : NULL;
    if (object && remove)
        tdelete(&key, &tree, compare);
    else if (object)
        sip_retain(object);
    pthread_mutex_unlock(&lock);

    if (!name)
        sip_set_message("%s is NULL", argument);
    else if (!object)
        sip_set_message("%s is %p, which was destroyed or did not come from %s", argument, name, makers[kind]);
    return object;
}

void *sip_find(sip_kind kind, const void *name, const char *argument)
{
    return look_up(kind, name, argument, false);
}

aclError sip_unregister(sip_kind kind, const void *name, const char *argument)
{
    sip_object *object = look_up(kind, name, argument, true);
    if (!object)
        return ACL_ERROR_INVALID_PARAM;
    sip_release(object);
    return ACL_SUCCESS;
}
