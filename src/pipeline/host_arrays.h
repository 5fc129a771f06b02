/* The caller's arrays in host memory: checking them, and copying between them and pinned memory. */
#ifndef BRIM_PIPELINE_HOST_ARRAYS_H
#define BRIM_PIPELINE_HOST_ARRAYS_H

#include "core/device.h"
#include "pipeline/framing.h"

/* Buffers are whole pages, so that they share none. */
enum { HOST_PAGE_BYTES = 4096 };

static inline bool device_works_in_host_memory(const brim_device *device)
{
    return !device->ops->stream_create;
}

typedef struct host_arrays {
    const char *in;
    char *out;
    size_t in_bytes; /* an array of none may be NULL */
    size_t out_bytes;
    bool in_is_pinned; /* so that the device can use it where it lies, as the CPU always can */
    bool out_is_pinned;
} host_arrays;

/* Checks what brim_execute() would, had it been given the whole arrays, and finds out which are pinned. */
brim_status host_arrays_check(brim_device *device, const framing *f, bool in_place, host_arrays *a);

/* How to copy for a device. One thread cannot keep up with the bus, so the CPU's workers share a long copy. */
typedef struct copier {
    int threads;
    bool bypasses_caches;
} copier;

brim_status copier_make(const brim_device *device, copier *c);
void copier_copy(const copier *c, void *to, const void *from, int64_t bytes);

#endif
