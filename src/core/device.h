/* The one table of functions through which the entry points and the pipeline know a device. Arguments have been
 * checked before they arrive here. */
#ifndef BRIM_CORE_DEVICE_H
#define BRIM_CORE_DEVICE_H

#include "core/convolution.h"
#include "core/fold.h"
#include "core/overlap_add.h"
#include "core/rotation.h"
#include "core/text.h"
#include "core/workspace.h"

#include <stdatomic.h>

enum { MAX_THREADS = 256 };

typedef enum memory_space { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_REGISTERED } memory_space;

typedef void *device_event;

typedef struct device_plan device_plan;

/* Returns BRIM_OK, so that brim_execute() can jump to it. */
typedef brim_status direct_kernel(const device_plan *plan, const void *in, void *out);
/* Either list of factors is NULL if it is empty. */
typedef brim_status direct_kernel_with_factors(const device_plan *plan, const void *in, void *out,
                                               const void *const *before, const void *const *after);
/* An imaginary array is NULL where that side is not split. */
typedef brim_status direct_split_kernel(const device_plan *plan, const void *in, void *out, const void *in_imaginary,
                                        void *out_imaginary);

/* Each device's own plan starts with this. */
struct device_plan {
    size_t workspace_bytes;
    size_t memory_bytes; /* tables and code */
    /* NULL, or all that a call of the whole batch takes, in host memory. It needs no workspace and cannot fail. */
    direct_kernel *direct;
    direct_kernel_with_factors *direct_with_factors; /* the same where calls pass factors */
    direct_split_kernel *direct_split;               /* and where an array is split, which the others ignore */
    int method;                                      /* for a device that has several kinds of plan */
};

typedef struct device_call {
    const void *in[2]; /* [1] is the imaginary array of a split one, else NULL */
    void *out[2];
    int64_t batch;   /* from 1 to batch[0] */
    void *workspace; /* NULL only if the plan needs none */
    brim_stream stream;
    const void *filter; /* prepared, for a convolution */
    /* Element (0, 0, ...) of each of the problem's factors that is no table, aligned to its scalars. */
    const void *before[MAX_STEP_FACTORS];
    const void *after[MAX_STEP_FACTORS];
} device_call;

/* A convolution's plan is made, run and destroyed by these, as a transform's is by those of device_ops. */
typedef struct convolution_ops {
    brim_status (*create)(brim_device *device, const convolution_problem *c, device_plan **plan, size_t *filter_bytes);
    void (*describe)(const device_plan *plan, text *description);
    void (*destroy)(brim_device *device, device_plan *plan);
    /* From the taps in call->in to every filter in call->out. That is aligned to 16 bytes. */
    brim_status (*prepare)(brim_device *device, const device_plan *plan, const device_call *call);
    brim_status (*execute)(brim_device *device, const device_plan *plan, const device_call *call);
    /* NULL, or makes a plan like a transform's that sums `c->run` and takes taps as call->filter, where that needs no
     * workspace. Otherwise it leaves `*plan` alone. */
    brim_status (*create_runs)(brim_device *device, const convolution_problem *c, device_plan **plan);
} convolution_ops;

typedef struct overlap_add_ops {
    /* Of frames that are still in the cache after they have been transformed. */
    int64_t (*slice_bytes)(brim_device *device);
    /* Destroy a `*plan` that this has set, even after a failure. */
    brim_status (*create)(brim_device *device, const overlap_add *o, device_plan **plan);
    void (*destroy)(brim_device *device, device_plan *plan);
    brim_status (*execute)(brim_device *device, const device_plan *plan, const overlap_add_slice *slice);
    /* NULL, or makes the whole inverse STFT as a plan like a transform's, where that needs no workspace. Otherwise it
     * leaves `*plan` alone. `frame` transforms the first frame of each item, and `o` has no slices. */
    brim_status (*create_whole)(brim_device *device, const problem *frame, const overlap_add *o, device_plan **plan);
} overlap_add_ops;

typedef struct device_ops {
    void (*close)(brim_device *device);

    brim_status (*alloc)(brim_device *device, memory_space space, size_t bytes, void **memory);
    void (*free)(brim_device *device, memory_space space, void *memory);
    /* Pins the caller's memory, which is then freed as MEMORY_REGISTERED. NULL where nothing needs pinning. */
    brim_status (*register_host)(brim_device *device, void *memory, size_t bytes);
    brim_status (*copy)(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream);
    brim_status (*fill)(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream);
    /* Refuses, as argument `name`, a range that kernels on `stream` cannot reach. NULL where they reach everything. */
    brim_status (*check_range)(brim_device *device, const char *name, const void *first, size_t bytes,
                               brim_stream stream);
    /* Likewise refuses an address that the host cannot reach, and tells whether the range lies in one piece of pinned
     * memory. NULL where the host reaches all of the device's memory. */
    brim_status (*check_host)(brim_device *device, const char *name, const void *first, size_t bytes, bool *pinned);

    /* The bounded workspace pool. Both calls are ordered on the stream. */
    brim_status (*borrow)(brim_device *device, size_t bytes, brim_stream stream, void **memory);
    void (*give_back)(brim_device *device, void *memory, size_t bytes, brim_stream stream);
    /* Frees what the pool and the device's caches hold unused. */
    void (*trim)(brim_device *device);

    /* These are NULL on a device that finishes each call before it returns. */
    brim_status (*synchronize)(brim_device *device);
    brim_status (*stream_create)(brim_device *device, brim_stream *stream);
    void (*stream_destroy)(brim_device *device, brim_stream stream);
    brim_status (*stream_synchronize)(brim_device *device, brim_stream stream);
    brim_status (*stream_await)(brim_device *device, brim_stream stream, device_event event);
    brim_status (*event_create)(brim_device *device, device_event *event);
    void (*event_destroy)(brim_device *device, device_event event);
    brim_status (*event_record)(brim_device *device, device_event event, brim_stream stream);
    /* Without `wait`, BRIM_NOT_READY while the work before the latest record is unfinished. */
    brim_status (*event_check)(brim_device *device, device_event event, bool wait);

    /* Of the array between two plans that run in turn on slices of a batch, where that is fastest. */
    int64_t (*intermediate_bytes)(brim_device *device);
    /* The workspace that plan_create would ask for on one thread, without making tables or code. The device may leave
     * its work so far in `*draft`, even on failure, for plan_create to finish or for plan_destroy. */
    brim_status (*plan_measure)(brim_device *device, const problem *p, size_t *workspace_bytes, device_plan **draft);
    /* `*plan` is NULL, or a draft of the same problem but for a larger max_workspace, which this takes over. */
    brim_status (*plan_create)(brim_device *device, const problem *p, device_plan **plan);
    /* Appends a line for each pass. */
    void (*plan_describe)(const device_plan *plan, text *description);
    void (*plan_destroy)(brim_device *device, device_plan *plan);
    brim_status (*plan_execute)(brim_device *device, const device_plan *plan, const device_call *call);

    bool pads_frames; /* its plans take load_steps.framing; a device without this works in host memory */
    const convolution_ops *convolution;
    const overlap_add_ops *overlap_add;

    /* The count and the increment are at least 1, but a device without `check_range` may be given 0 for 1. */
    brim_status (*scale)(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream);
    brim_status (*fold)(brim_device *device, const device_fold *fold, brim_stream stream);
    brim_status (*rotate)(brim_device *device, const device_rotation *rotation, brim_stream stream);
} device_ops;

/* Each device's own state starts with this. */
struct brim_device {
    const device_ops *ops;
    brim_device_info info; /* as it was opened */
    atomic_int threads;    /* info.threads as it is now */
    atomic_int references; /* the entry points count these */
};

/* Takes a reference, which device_release() gives up. */
static inline brim_device *device_retain(brim_device *device)
{
    atomic_fetch_add(&device->references, 1);
    return device;
}

/* NULL does nothing. */
static inline void device_release(brim_device *device)
{
    if (device && atomic_fetch_sub(&device->references, 1) == 1)
        device->ops->close(device);
}

brim_status cpu_device_describe(brim_device_info *info);
brim_status cpu_device_open(brim_device **device);

/* 0 where the driver is missing or too old; gpu_device_open() then says which. */
int gpu_device_count(void);
brim_status gpu_device_describe(int ordinal, brim_device_info *info);
brim_status gpu_device_open(int ordinal, brim_device **device);

#endif
