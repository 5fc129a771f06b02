#include "gpu/runtime/lifetime.h"

#include "core/status.h"
#include "gpu/runtime/stream.h"

void gpu_resource_init(gpu_resource *resource, gpu_device *gpu, void (*release)(gpu_resource *resource))
{
    *resource = (gpu_resource){.gpu = gpu, .release = release, .references = 1};
    atomic_fetch_add(&gpu->resources, 1);
}

static void add_to_dropped(gpu_resource *resource)
{
    _Atomic(gpu_resource *) *list = &resource->gpu->dropped;

    resource->next = atomic_load(list);
    while (!atomic_compare_exchange_weak(list, &resource->next, resource))
        continue;
}

void gpu_resource_drop(gpu_resource *resource)
{
    if (atomic_fetch_sub(&resource->references, 1) == 1)
        add_to_dropped(resource);
}

void gpu_collect(gpu_device *gpu)
{
    gpu_scope scope;

    if (!atomic_load(&gpu->dropped) || !gpu_enter_quietly(gpu, &scope))
        return;

    gpu_resource *resource = atomic_exchange(&gpu->dropped, NULL);
    const bool fenced = gpu_fence(gpu);

    for (gpu_resource *next; resource; resource = next) {
        next = resource->next;
        if (!fenced)
            add_to_dropped(resource);
        else if (resource->release)
            resource->release(resource);
        atomic_fetch_sub(&gpu->resources, fenced);
    }
    gpu_leave_quietly(&scope);
}

/* The driver calls this on a thread of its own, where no driver function may be called. */
static void drop_for_graph(void *resource)
{
    gpu_resource_drop(resource);
}

driver_result gpu_resource_lend(gpu_resource *resource, void *graph)
{
    const gpu_driver *driver = resource->gpu->driver;
    void *object = NULL;
    driver_result result = driver->user_object_create(&object, resource, drop_for_graph, 1, DRIVER_USER_OBJECT_NO_SYNC);

    if (result != DRIVER_SUCCESS)
        return result;
    atomic_fetch_add(&resource->references, 1);
    result = driver->graph_retain(graph, object, 1, 0);
    driver->user_object_release(object, 1);
    return result;
}

brim_status gpu_queue_begin(gpu_queue *queue, gpu_device *gpu, gpu_resource *resource, brim_stream stream)
{
    TRY(gpu_enter_to_queue(gpu, &queue->scope));

    void *graph = gpu_capturing_graph(gpu, stream);
    const driver_result result = graph && resource ? gpu_resource_lend(resource, graph) : DRIVER_SUCCESS;

    queue->gpu = gpu;
    queue->stream = stream;
    queue->capturing = graph != NULL;
    return result == DRIVER_SUCCESS ? BRIM_OK : gpu_leave(&queue->scope, result, "hand a plan to a graph");
}

brim_status gpu_queue_end(gpu_queue *queue, brim_status status)
{
    if (!queue->capturing)
        gpu_note_work(queue->gpu, queue->stream);
    gpu_leave_quietly(&queue->scope);
    return status;
}
