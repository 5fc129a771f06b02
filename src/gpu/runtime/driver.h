/* The part of NVIDIA's driver interface that we use, declared here so that building needs no CUDA toolkit. A test
 * holds every name, value and layout to cuda.h. */
#ifndef BRIM_GPU_RUNTIME_DRIVER_H
#define BRIM_GPU_RUNTIME_DRIVER_H

#include "ir/ir.h"

/* CUDA 12.0, which came with driver 525. */
enum { DRIVER_OLDEST_VERSION = 12000 };

typedef int driver_result;

enum {
    DRIVER_SUCCESS = 0,
    DRIVER_ERROR_INVALID_VALUE = 1,
    DRIVER_ERROR_OUT_OF_MEMORY = 2,
    DRIVER_ERROR_NOT_INITIALIZED = 3,
    DRIVER_ERROR_NO_DEVICE = 100,
    DRIVER_ERROR_NOT_READY = 600,
    DRIVER_ERROR_ALREADY_REGISTERED = 712,
    DRIVER_ERROR_CAPTURE_IMPLICIT = 906
};

enum {
    DRIVER_DEVICE_MULTIPROCESSORS = 16,
    DRIVER_DEVICE_MEMORY_KILOHERTZ = 36,
    DRIVER_DEVICE_BUS_BITS = 37,
    DRIVER_DEVICE_L2_BYTES = 38,
    DRIVER_DEVICE_THREADS_PER_MULTIPROCESSOR = 39,
    DRIVER_DEVICE_MAJOR = 75,
    DRIVER_DEVICE_MINOR = 76,
    DRIVER_DEVICE_SHARED_PER_MULTIPROCESSOR = 81,
    DRIVER_DEVICE_SHARED_PER_BLOCK = 97,
    DRIVER_DEVICE_HAS_POOLS = 115,
    DRIVER_DEVICE_HAS_CLUSTERS = 120
};

enum {
    DRIVER_POINTER_MEMORY_TYPE = 2,
    DRIVER_POINTER_ON_DEVICE = 3,
    DRIVER_POINTER_IS_MANAGED = 8,
    DRIVER_POINTER_RANGE_START = 11,
    DRIVER_POINTER_RANGE_BYTES = 12,
    DRIVER_POINTER_MAPPING_BYTES = 18,
    DRIVER_POINTER_MAPPING_START = 19
};

enum { DRIVER_MEMORY_HOST = 1, DRIVER_MEMORY_DEVICE = 2 };
enum { DRIVER_FUNCTION_DYNAMIC_SHARED = 8, DRIVER_FUNCTION_LARGE_CLUSTERS = 14 };
enum {
    DRIVER_JIT_MAX_REGISTERS = 0,
    DRIVER_JIT_ERROR_LOG = 5,
    DRIVER_JIT_ERROR_LOG_BYTES = 6,
    DRIVER_JIT_OPTIMIZATION = 7,
    DRIVER_JIT_THREADS = 34
};
enum { DRIVER_JIT_INPUT_PTX = 1 };
enum { DRIVER_LAUNCH_EARLY = 6 };
enum { DRIVER_STREAM_NON_BLOCKING = 1, DRIVER_EVENT_NO_TIMING = 2, DRIVER_CAPTURE_RELAXED = 2 };
enum { DRIVER_CAPTURE_NONE = 0, DRIVER_CAPTURE_ACTIVE = 1, DRIVER_USER_OBJECT_NO_SYNC = 1 };
enum { DRIVER_HOST_PORTABLE = 1, DRIVER_HOST_MAPPED = 2 }; /* to allocate, and likewise to register */
enum { DRIVER_POOL_PINNED = 1, DRIVER_POOL_ON_DEVICE = 1, DRIVER_POOL_RELEASE_THRESHOLD = 4 };

/* Larger clusters need DRIVER_FUNCTION_LARGE_CLUSTERS, and more shared memory DRIVER_FUNCTION_DYNAMIC_SHARED. */
enum { DRIVER_DEFAULT_SHARED_BYTES = 48 << 10 };

typedef struct driver_launch_attribute {
    int id;
    union {
        int flag;
        uint64_t room[8];
    } value;
} driver_launch_attribute;

typedef struct driver_launch {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    brim_stream stream;
    const driver_launch_attribute *attributes;
    unsigned attribute_count;
} driver_launch;

typedef struct driver_pool_properties {
    int allocation_type;
    int handle_types;
    int location_type;
    int location;
    uint64_t reserved[9];
} driver_pool_properties;

/* X(our name, the documented name, the symbol's version, parameters). Handles and device addresses are void *. */
/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(version, cuDriverGetVersion, "", (int *version)) \
    X(init, cuInit, "", (unsigned flags)) \
    X(error_string, cuGetErrorString, "", (driver_result result, const char **string)) \
    X(device_count, cuDeviceGetCount, "", (int *count)) \
    X(device_get, cuDeviceGet, "", (int *device, int ordinal)) \
    X(device_name, cuDeviceGetName, "", (char *name, int capacity, int device)) \
    X(device_memory, cuDeviceTotalMem, "_v2", (size_t *bytes, int device)) \
    X(device_attribute, cuDeviceGetAttribute, "", (int *value, int attribute, int device)) \
    X(context_retain, cuDevicePrimaryCtxRetain, "", (void **context, int device)) \
    X(context_release, cuDevicePrimaryCtxRelease, "_v2", (int device)) \
    X(context_id, cuCtxGetId, "", (void *context, unsigned long long *id)) \
    X(context_current, cuCtxGetCurrent, "", (void **context)) \
    X(context_push, cuCtxPushCurrent, "_v2", (void *context)) \
    X(context_pop, cuCtxPopCurrent, "_v2", (void **context)) \
    X(context_synchronize, cuCtxSynchronize, "", (void)) \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, "", (int *mode)) \
    X(capture_status, cuStreamIsCapturing, "", (brim_stream stream, int *status)) \
    X(capture_info, cuStreamGetCaptureInfo, "_v2", \
      (brim_stream stream, int *status, uint64_t *id, void **graph, void **last_nodes, size_t *last_count)) \
    X(user_object_create, cuUserObjectCreate, "", \
      (void **object, void *data, void (*destroy)(void *data), unsigned references, unsigned flags)) \
    X(user_object_release, cuUserObjectRelease, "", (void *object, unsigned references)) \
    X(graph_retain, cuGraphRetainUserObject, "", (void *graph, void *object, unsigned references, unsigned flags)) \
    X(alloc, cuMemAlloc, "_v2", (void **memory, size_t bytes)) \
    X(free, cuMemFree, "_v2", (void *memory)) \
    X(alloc_host, cuMemHostAlloc, "", (void **memory, size_t bytes, unsigned flags)) \
    X(free_host, cuMemFreeHost, "", (void *memory)) \
    X(register_host, cuMemHostRegister, "_v2", (void *memory, size_t bytes, unsigned flags)) \
    X(unregister_host, cuMemHostUnregister, "", (void *memory)) \
    X(copy, cuMemcpyAsync, "", (void *to, const void *from, size_t bytes, brim_stream stream)) \
    X(fill, cuMemsetD8Async, "", (void *to, unsigned char value, size_t bytes, brim_stream stream)) \
    X(pointer_attributes, cuPointerGetAttributes, "", \
      (unsigned count, const int *attributes, void **values, const void *pointer)) \
    X(pool_create, cuMemPoolCreate, "", (void **pool, const driver_pool_properties *properties)) \
    X(pool_destroy, cuMemPoolDestroy, "", (void *pool)) \
    X(pool_set, cuMemPoolSetAttribute, "", (void *pool, int attribute, void *value)) \
    X(pool_trim, cuMemPoolTrimTo, "", (void *pool, size_t kept_bytes)) \
    X(pool_alloc, cuMemAllocFromPoolAsync, "", (void **memory, size_t bytes, void *pool, brim_stream stream)) \
    X(pool_free, cuMemFreeAsync, "", (void *memory, brim_stream stream)) \
    X(stream_create, cuStreamCreate, "", (brim_stream *stream, unsigned flags)) \
    X(stream_destroy, cuStreamDestroy, "_v2", (brim_stream stream)) \
    X(stream_id, cuStreamGetId, "", (brim_stream stream, unsigned long long *id)) \
    X(stream_context, cuStreamGetCtx, "", (brim_stream stream, void **context)) \
    X(stream_query, cuStreamQuery, "", (brim_stream stream)) \
    X(stream_synchronize, cuStreamSynchronize, "", (brim_stream stream)) \
    X(stream_await, cuStreamWaitEvent, "", (brim_stream stream, void *event, unsigned flags)) \
    X(event_create, cuEventCreate, "", (void **event, unsigned flags)) \
    X(event_destroy, cuEventDestroy, "_v2", (void *event)) \
    X(event_record, cuEventRecord, "", (void *event, brim_stream stream)) \
    X(event_query, cuEventQuery, "", (void *event)) \
    X(event_synchronize, cuEventSynchronize, "", (void *event)) \
    X(link_create, cuLinkCreate, "_v2", (unsigned count, const int *options, void **values, void **link)) \
    X(link_add, cuLinkAddData, "_v2", (void *link, int input, const void *data, size_t bytes, const char *name, \
                                       unsigned count, const int *options, void **values)) \
    X(link_complete, cuLinkComplete, "", (void *link, void **image, size_t *bytes)) \
    X(link_destroy, cuLinkDestroy, "", (void *link)) \
    X(module_load, cuModuleLoadDataEx, "", \
      (void **module, const void *image, unsigned count, const int *options, void **values)) \
    X(module_unload, cuModuleUnload, "", (void *module)) \
    X(module_function, cuModuleGetFunction, "", (void **function, void *module, const char *name)) \
    X(function_set, cuFuncSetAttribute, "", (void *function, int attribute, int value)) \
    X(largest_cluster, cuOccupancyMaxPotentialClusterSize, "", \
      (int *blocks, void *function, const driver_launch *launch)) \
    X(active_clusters, cuOccupancyMaxActiveClusters, "", \
      (int *clusters, void *function, const driver_launch *launch)) \
    X(launch, cuLaunchKernelEx, "", (const driver_launch *launch, void *function, void **parameters, void **extra))
/* clang-format on */

typedef struct gpu_driver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration. */
#define DRIVER_MEMBER(member, name, version, parameters) driver_result(*member) parameters;
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
#undef DRIVER_MEMBER

    /* NULL in the real driver. A simulated one learns here what the PTX was printed from. */
    driver_result (*attach_code)(void *function, const ir_kernel *code);
} gpu_driver;

/* The initialised driver, or BRIM_ERROR_NO_DEVICE with the reason. */
brim_status gpu_driver_get(const gpu_driver **driver);

/* Whether the machine has no driver, or one that sees no GPU. */
bool gpu_driver_is_absent(void);

/* Whether this process was forked from one that had started the driver, which it then cannot use. */
bool gpu_driver_is_inherited(void);

/* Compiling goes between these two. The driver's compiler crashes if exit() destroys its globals under it, so exit()
 * waits for it. Once that has begun the first gives false on other threads, and there is nothing to end. */
bool gpu_driver_begin_compiling(void);
void gpu_driver_end_compiling(void);

/* For tests: later calls of gpu_driver_get() give `driver`, or with NULL the real one again. */
void gpu_driver_substitute(const gpu_driver *driver);

/* Sets the message for a failure to `action` ("allocate memory"), and gives its status. */
brim_status gpu_driver_failure(const gpu_driver *driver, driver_result result, const char *action);

static inline brim_status gpu_driver_check(const gpu_driver *driver, driver_result result, const char *action)
{
    return result == DRIVER_SUCCESS ? BRIM_OK : gpu_driver_failure(driver, result, action);
}

#endif
