#include "tensor.h"

#include "registry.h"

#include <inttypes.h>
#include <stdbool.h>

typedef struct descriptor {
    sip_object object;
    sip_view view; /* `first` is still the start of the storage */
    aclDataType type;
    aclFormat format;
    int64_t offset;
    int64_t storage_elements;
} descriptor;

static aclError count_elements(const int64_t *shape, uint64_t rank, const char *argument, int64_t *elements)
{
    if (rank > SIP_MOST_DIMENSIONS)
        return SIP_INVALID("%s has %" PRIu64 " dimensions, but at most %d work", argument, rank, SIP_MOST_DIMENSIONS);
    if (rank > 0 && !shape)
        return SIP_INVALID("%s is NULL", argument);
    *elements = 1;
    for (uint64_t axis = 0; axis < rank; axis++)
        if (shape[axis] < 0 || __builtin_mul_overflow(*elements, shape[axis], elements) ||
            *elements > BRIM_MAX_ELEMENTS)
            return SIP_INVALID("%s[%" PRIu64 "] is %" PRId64 ": negative or too large", argument, axis, shape[axis]);
    return ACL_SUCCESS;
}

static void set_axes(sip_view *view, const int64_t *shape, const int64_t *strides)
{
    int64_t packed = view->elements > 0;
    for (int axis = view->rank - 1; axis >= 0; packed *= shape[axis--]) {
        view->shape[axis] = shape[axis];
        if (shape[axis] > 1 && view->elements > 0)
            view->strides[axis] = strides ? strides[axis] : packed;
    }
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewRank, aclDataType dataType, const int64_t *strides,
                           int64_t offset, aclFormat format, const int64_t *storageDims, uint64_t storageRank,
                           void *data)
{
    int64_t elements;
    int64_t stored;
    if (count_elements(viewDims, viewRank, "viewDims", &elements) != ACL_SUCCESS ||
        count_elements(storageDims, storageRank, "storageDims", &stored) != ACL_SUCCESS)
        return NULL;
    descriptor *d = sip_object_create(sizeof *d, NULL);
    if (!d) {
        (void)SIP_OUT_OF_MEMORY();
        return NULL;
    }
    d->view = (sip_view){.rank = (int)viewRank, .elements = elements, .first = data};
    set_axes(&d->view, viewDims, strides);
    d->type = dataType;
    d->format = format;
    d->offset = offset;
    d->storage_elements = storageRank > 0 ? stored : elements;

    void *name = NULL;
    return sip_register(&d->object, SIP_TENSOR, &name) == ACL_SUCCESS ? name : NULL;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
    return tensor ? sip_unregister(SIP_TENSOR, tensor, "tensor") : ACL_SUCCESS;
}

static bool lies_in_storage(const descriptor *d)
{
    int64_t lowest = d->offset;
    int64_t highest = d->offset;
    for (int axis = 0; axis < d->view.rank; axis++) {
        int64_t *end = d->view.strides[axis] < 0 ? &lowest : &highest;
        int64_t reach;
        if (__builtin_mul_overflow(d->view.shape[axis] - 1, d->view.strides[axis], &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return false;
    }
    return lowest >= 0 && highest < d->storage_elements;
}

static aclError copy_view(sip_view *view, const descriptor *d, aclDataType type, const char *argument)
{
    if (d->type != type)
        return SIP_INVALID("%s has data type %d, but must have %s", argument, d->type,
                           type == ACL_FLOAT ? "ACL_FLOAT" : "ACL_COMPLEX64");
    if (d->format != ACL_FORMAT_ND)
        return SIP_INVALID("%s has format %d, but must have ACL_FORMAT_ND", argument, d->format);
    *view = d->view;
    view->element_bytes = type == ACL_FLOAT ? sizeof(float) : sizeof(float _Complex);
    if (view->elements == 0)
        return ACL_SUCCESS;
    if (!view->first)
        return SIP_INVALID("the data of %s is NULL", argument);
    if (!lies_in_storage(d))
        return SIP_INVALID("%s, at offset %" PRId64 ", reaches outside its storage of %" PRId64 " elements", argument,
                           d->offset, d->storage_elements);
    view->first += d->offset * view->element_bytes;
    return ACL_SUCCESS;
}

aclError sip_view_of(sip_view *view, const aclTensor *tensor, aclDataType type, const char *argument)
{
    descriptor *d = sip_find(SIP_TENSOR, tensor, argument);
    if (!d)
        return ACL_ERROR_INVALID_PARAM;
    const aclError error = copy_view(view, d, type, argument);
    sip_release(d);
    return error;
}
