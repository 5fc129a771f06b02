/* An open GPU, as the files that fill its device table share it. */
#ifndef BRIM_GPU_GPU_H
#define BRIM_GPU_GPU_H

#include "gpu/driver.h"
#include "gpu/runtime.h"

#include <pthread.h>

/* The kernels that belong to no plan, each in a few variants. */
enum { GPU_SCALE_VARIANTS = 10, GPU_FOLD_VARIANTS = 4 };

typedef _Atomic(gpu_kernel *) gpu_kernel_slot;

typedef struct gpu_device {
    brim_device base;
    const gpu_driver *driver;
    int handle;
    void *context;
    void *pool;               /* NULL where the driver has none */
    brim_stream table_stream; /* independent of the caller's streams, which may be busy or capturing */
    gpu_limits limits;

    pthread_mutex_t kernels_lock;
    gpu_kernel *kernels; /* the most recently released first */
    gpu_kernel_slot scale_kernels[GPU_SCALE_VARIANTS];
    gpu_kernel_slot fold_kernels[GPU_FOLD_VARIANTS];
} gpu_device;

static inline gpu_device *gpu_of(brim_device *device)
{
    return (gpu_device *)device;
}

/* ---- context.c ---- */

/* What gpu_leave() must undo. */
typedef struct gpu_visit {
    const gpu_driver *driver;
    bool pushed;
    bool relaxed;
    int capture_mode;
} gpu_visit;

/* Makes the device's context current on this thread, and relaxes its capture mode: otherwise a call that allocates,
 * loads or waits would ruin a graph capture on any thread. After a failure there is nothing to leave. */
brim_status gpu_enter(const gpu_device *gpu, gpu_visit *visit);

/* Only the first, for the calls of every execution, which do none of those. */
brim_status gpu_enter_to_queue(const gpu_device *gpu, gpu_visit *visit);

/* Restores the caller's context, and reports `result` as the outcome of `action`. */
brim_status gpu_leave(gpu_visit *visit, driver_result result, const char *action);

/* For releasing, which goes ahead even if the context cannot be entered, and keeps this thread's message. */
gpu_visit gpu_enter_quietly(const gpu_device *gpu);
void gpu_leave_quietly(gpu_visit *visit);

/* ---- memory.c ---- */

driver_result gpu_pool_create(gpu_device *gpu);
brim_status gpu_alloc(brim_device *device, memory_space space, size_t bytes, void **memory);
void gpu_free(brim_device *device, memory_space space, void *memory);
brim_status gpu_copy(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream);
brim_status gpu_fill(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream);
brim_status gpu_check_range(brim_device *device, const char *name, const void *first, size_t bytes);
brim_status gpu_check_host(brim_device *device, const char *name, const void *address);
brim_status gpu_borrow(brim_device *device, size_t bytes, brim_stream stream, void **memory);
void gpu_give_back(brim_device *device, void *memory, size_t bytes, brim_stream stream);

/* ---- stream.c ---- */

brim_status gpu_synchronize(brim_device *device);
brim_status gpu_stream_create(brim_device *device, brim_stream *stream);
void gpu_stream_destroy(brim_device *device, brim_stream stream);
brim_status gpu_stream_synchronize(brim_device *device, brim_stream stream);
brim_status gpu_stream_await(brim_device *device, brim_stream stream, device_event event);
brim_status gpu_event_create(brim_device *device, device_event *event);
void gpu_event_destroy(brim_device *device, device_event event);
brim_status gpu_event_record(brim_device *device, device_event event, brim_stream stream);
brim_status gpu_event_check(brim_device *device, device_event event, bool wait);

/* ---- kernel.c ---- */

/* The kernel in `slots[variant]`, which `build` makes on first use. It lasts until the device closes. */
brim_status gpu_kernel_once(brim_device *device, gpu_kernel_slot *slots, int variant,
                            void (*build)(ir_kernel *code, int variant), const gpu_kernel **kernel);

/* Unloads every kernel. The context is current. */
void gpu_kernels_unload(gpu_device *gpu);

/* ---- scale.c and fold.c ---- */

brim_status gpu_scale(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream);
brim_status gpu_fold(brim_device *device, const device_fold *fold, brim_stream stream);

#endif
