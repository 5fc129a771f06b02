/* An open GPU, and making its context current for the length of a call. */
#ifndef BRIM_GPU_RUNTIME_CONTEXT_H
#define BRIM_GPU_RUNTIME_CONTEXT_H

#include "core/device.h"
#include "gpu/plan/limits.h"
#include "gpu/runtime/driver.h"

#include <pthread.h>

/* The kernels that belong to no plan, each in a few variants. */
enum { GPU_SCALE_VARIANTS = 10, GPU_FOLD_VARIANTS = 4, GPU_ROTATION_VARIANTS = 2 };

typedef struct gpu_device gpu_device;
typedef struct gpu_kernel gpu_kernel;
typedef _Atomic(gpu_kernel *) gpu_kernel_slot;

/* Something that queued work and captured graphs may need after its owner has dropped it. */
typedef struct gpu_resource {
    gpu_device *gpu;
    void (*release)(struct gpu_resource *resource); /* frees it in the order of release_stream; may be NULL */
    atomic_int references;                          /* the owner's, and one for each capture */
    struct gpu_resource *next;
} gpu_resource;

/* Memory that is taken and given back in stream order. */
typedef struct gpu_pool {
    void *native;              /* the driver's pool; NULL where it has none */
    struct pool_block *blocks; /* ours, in that case */
    uint64_t kept_bytes;       /* idle memory beyond this goes back to the system */
} gpu_pool;

struct gpu_device {
    brim_device base;
    const gpu_driver *driver;
    int handle;
    void *context;
    unsigned long long context_id;
    gpu_limits limits;

    /* Both are independent of the caller's streams, which may be busy or capturing. */
    brim_stream table_stream;
    brim_stream release_stream; /* waits for our queued work, so that the host need not */
    void *fence_event;

    gpu_resource itself; /* what a graph holds if it uses the device but no plan */
    atomic_int resources;
    _Atomic(gpu_resource *) dropped; /* those without references, still to be released */
    gpu_device *next_closed;
    atomic_bool unload_all_idle; /* at the next eviction of kernels */

    gpu_kernel_slot scale_kernels[GPU_SCALE_VARIANTS];
    gpu_kernel_slot fold_kernels[GPU_FOLD_VARIANTS];
    gpu_kernel_slot rotation_kernels[GPU_ROTATION_VARIANTS];
    gpu_kernel_slot clearing_kernel;

    pthread_mutex_t lock; /* for the rest; never held during a call that waits */
    struct stream_use *streams;
    gpu_pool workspaces;
    gpu_pool tables;
    gpu_kernel *kernels; /* the most recently released first */
};

static inline gpu_device *gpu_of(brim_device *device)
{
    return (gpu_device *)device;
}

/* What gpu_leave() must undo. */
typedef struct gpu_scope {
    const gpu_driver *driver;
    bool pushed;
    bool relaxed;
    int capture_mode;
} gpu_scope;

/* Makes the device's context current on this thread, and relaxes its capture mode: otherwise a call that allocates,
 * loads or waits would ruin a graph capture on any thread. After a failure there is nothing to leave. */
brim_status gpu_enter(const gpu_device *gpu, gpu_scope *scope);

/* Only the first, for the calls of every execution, which do none of those. */
brim_status gpu_enter_to_queue(const gpu_device *gpu, gpu_scope *scope);

/* Restores the caller's context, and reports `result` as the outcome of `action`. */
brim_status gpu_leave(gpu_scope *scope, driver_result result, const char *action);

/* The same after allocating `bytes` of `what`. */
brim_status gpu_leave_allocation(gpu_scope *scope, driver_result result, size_t bytes, const char *what);

/* For releasing, which goes ahead even if the context has failed, and keeps this thread's message. False in a forked
 * child, where the handles and locks are the parent's, and after cudaDeviceReset(), which has freed the handles. Then
 * touch none, and there is nothing to leave. */
bool gpu_enter_quietly(const gpu_device *gpu, gpu_scope *scope);
void gpu_leave_quietly(gpu_scope *scope);

#endif
