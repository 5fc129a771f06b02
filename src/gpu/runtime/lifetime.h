/* Keeping a resource alive for as long as queued work or a captured graph needs it, without ever waiting for either. */
#ifndef BRIM_GPU_RUNTIME_LIFETIME_H
#define BRIM_GPU_RUNTIME_LIFETIME_H

#include "gpu/runtime/context.h"

/* Starts with one reference, the owner's. */
void gpu_resource_init(gpu_resource *resource, gpu_device *gpu, void (*release)(gpu_resource *resource));

/* Gives up a reference. It calls no driver function and takes no lock: a later gpu_collect() releases the resource. */
void gpu_resource_drop(gpu_resource *resource);

/* Releases the resources that have no references left. */
void gpu_collect(gpu_device *gpu);

/* Gives `graph` a reference, which lasts as long as it or any launch of it. The device's context is current. */
driver_result gpu_resource_lend(gpu_resource *resource, void *graph);

/* One call's work on a stream. */
typedef struct gpu_queue {
    gpu_device *gpu;
    brim_stream stream;
    bool capturing;
    gpu_scope scope;
} gpu_queue;

/* All work is queued between these two, with the device's context current. `resource` is what the work needs, or NULL.
 * After a failure of the first there is nothing to end. The second returns `status`. */
brim_status gpu_queue_begin(gpu_queue *queue, gpu_device *gpu, gpu_resource *resource, brim_stream stream);
brim_status gpu_queue_end(gpu_queue *queue, brim_status status);

#endif
