/* Finding, opening and closing GPUs. */
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "gpu/fft.h"
#include "gpu/fold.h"
#include "gpu/overlap_add.h"
#include "gpu/plan/tuning.h"
#include "gpu/rotation.h"
#include "gpu/runtime/memory.h"
#include "gpu/runtime/module.h"
#include "gpu/runtime/pool.h"
#include "gpu/runtime/stream.h"
#include "gpu/scale.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 75, LARGEST_CLUSTER = 16, LEAST_MEMORY_RATE = 50000 };

/* Stages as functions need PTX 9.0, and have run only on this architecture. */
enum { APART_ARCHITECTURE = 90, APART_DRIVER_VERSION = 13000 };

/* What the driver tells of a GPU without a context. */
typedef struct gpu_facts {
    const gpu_driver *driver;
    int handle;
    brim_device_info info;
    gpu_limits limits;
    int has_pools;
    int has_clusters;
} gpu_facts;

static driver_result read_attributes(const gpu_driver *driver, gpu_facts *facts)
{
    int major = 0;
    int minor = 0;
    int shared_per_block = 0;
    int shared_per_multiprocessor = 0;
    int l2_bytes = 0;
    int memory_kilohertz = 0;
    int bus_bits = 0;
    gpu_limits *limits = &facts->limits;
    const struct {
        int attribute;
        int *value;
    } wanted[] = {{DRIVER_DEVICE_MAJOR, &major},
                  {DRIVER_DEVICE_MINOR, &minor},
                  {DRIVER_DEVICE_MULTIPROCESSORS, &limits->multiprocessors},
                  {DRIVER_DEVICE_THREADS_PER_MULTIPROCESSOR, &limits->threads_per_multiprocessor},
                  {DRIVER_DEVICE_SHARED_PER_BLOCK, &shared_per_block},
                  {DRIVER_DEVICE_SHARED_PER_MULTIPROCESSOR, &shared_per_multiprocessor},
                  {DRIVER_DEVICE_L2_BYTES, &l2_bytes},
                  {DRIVER_DEVICE_MEMORY_KILOHERTZ, &memory_kilohertz},
                  {DRIVER_DEVICE_BUS_BITS, &bus_bits},
                  {DRIVER_DEVICE_HAS_POOLS, &facts->has_pools},
                  {DRIVER_DEVICE_HAS_CLUSTERS, &facts->has_clusters}};
    driver_result result = DRIVER_SUCCESS;
    int version = 0;

    for (int i = 0; i < COUNT_OF(wanted) && result == DRIVER_SUCCESS; i++)
        result = driver->device_attribute(wanted[i].value, wanted[i].attribute, facts->handle);
    limits->architecture = 10 * major + minor;
    limits->max_cluster = 1;
    if (result == DRIVER_SUCCESS)
        result = driver->version(&version);
    limits->compiles_functions_apart = limits->architecture == APART_ARCHITECTURE && version >= APART_DRIVER_VERSION;
    limits->shared_per_block = shared_per_block;
    limits->shared_per_multiprocessor = shared_per_multiprocessor;
    limits->l2_bytes = l2_bytes;
    /* Two transfers a cycle. A GPU that shares the host's memory may report no clock. */
    limits->memory_rate = max64(LEAST_MEMORY_RATE, 2 * (int64_t)memory_kilohertz * (bus_bits / CHAR_BIT) / 1000);
    return result;
}

static brim_status read_facts(int ordinal, gpu_facts *facts)
{
    static const char ACTION[] = "describe itself";
    brim_device_info *info = &facts->info;
    const gpu_driver *driver = NULL;
    int count = 0;
    size_t memory_bytes = 0;

    TRY(gpu_driver_get(&driver));
    TRY(gpu_driver_check(driver, driver->device_count(&count), ACTION));
    if (ordinal < 0 || ordinal >= count)
        return FAIL(BRIM_ERROR_NO_DEVICE, "there is no cuda:%d: the NVIDIA driver shows %d GPU%s", ordinal, count,
                    count == 1 ? "" : "s");
    *facts = (gpu_facts){driver, .info = {BRIM_DEVICE_INFO_INIT, .type = BRIM_DEVICE_CUDA, .ordinal = ordinal}};
    TRY(gpu_driver_check(driver, driver->device_get(&facts->handle, ordinal), ACTION));
    TRY(gpu_driver_check(driver, driver->device_name(info->model, sizeof info->model, facts->handle), ACTION));
    TRY(gpu_driver_check(driver, driver->device_memory(&memory_bytes, facts->handle), ACTION));
    TRY(gpu_driver_check(driver, read_attributes(driver, facts), ACTION));
    info->threads = facts->limits.multiprocessors;
    info->memory_bytes = memory_bytes;
    (void)snprintf(info->name, sizeof info->name, "cuda:%d", ordinal);
    (void)snprintf(info->architecture, sizeof info->architecture, "sm_%d", facts->limits.architecture);
    return BRIM_OK;
}

int gpu_device_count(void)
{
    char message[STATUS_MESSAGE_BYTES];
    const gpu_driver *driver = NULL;
    int count = 0;

    /* Having no GPU is no failure, so the thread's message stays. */
    (void)snprintf(message, sizeof message, "%s", brim_last_error());
    if (gpu_driver_get(&driver) != BRIM_OK || driver->device_count(&count) != DRIVER_SUCCESS)
        count = 0;
    status_set_message("%s", message);
    return count;
}

static brim_status find_usable(int ordinal, gpu_facts *facts)
{
    TRY(read_facts(ordinal, facts));
    if (facts->limits.architecture < OLDEST_ARCHITECTURE)
        return FAIL(BRIM_ERROR_NO_DEVICE, "%s (%s) is %s, and sm_%d or later is needed", facts->info.name,
                    facts->info.model, facts->info.architecture, OLDEST_ARCHITECTURE);
    return BRIM_OK;
}

const char *brim_gpu_failure(void)
{
    static _Thread_local char reason[STATUS_MESSAGE_BYTES];
    char message[STATUS_MESSAGE_BYTES];
    gpu_facts facts;

    (void)snprintf(message, sizeof message, "%s", brim_last_error());
    if (gpu_driver_is_absent() || find_usable(0, &facts) == BRIM_OK)
        return NULL;
    (void)snprintf(reason, sizeof reason, "%s", brim_last_error());
    status_set_message("%s", message);
    return reason;
}

brim_status gpu_device_describe(int ordinal, brim_device_info *info)
{
    gpu_facts facts;

    TRY(read_facts(ordinal, &facts));
    *info = facts.info;
    return BRIM_OK;
}

/* The largest cluster depends on how many multiprocessors lie together, which varies between cards of one architecture
 * and between partitions of one card. The driver tells only for a given kernel, so ask about one that fills them. */
static driver_result find_largest_cluster(gpu_device *gpu)
{
    static const char EMPTY[] = ".version 7.8\n.target sm_90\n.address_size 64\n.visible .entry empty()\n{\nret;\n}\n";
    const gpu_driver *driver = gpu->driver;
    const driver_launch launch = {.grid = {LARGEST_CLUSTER, 1, 1},
                                  .block = {GPU_MAX_THREADS, 1, 1},
                                  .shared_bytes = (unsigned)gpu->limits.shared_per_block};
    void *module = NULL;
    void *function = NULL;
    int blocks = 1;
    driver_result result = driver->module_load(&module, EMPTY, 0, NULL, NULL);

    if (result != DRIVER_SUCCESS)
        return result;
    result = driver->module_function(&function, module, "empty");
    if (result == DRIVER_SUCCESS)
        result = driver->function_set(function, DRIVER_FUNCTION_DYNAMIC_SHARED, (int)launch.shared_bytes);
    if (result == DRIVER_SUCCESS)
        result = driver->function_set(function, DRIVER_FUNCTION_LARGE_CLUSTERS, 1);
    if (result == DRIVER_SUCCESS)
        result = driver->largest_cluster(&blocks, function, &launch);
    driver->module_unload(module);
    gpu->limits.max_cluster = 1 << floor_log2(max64(1, min64(blocks, LARGEST_CLUSTER)));
    return result;
}

static brim_status set_up_context(gpu_device *gpu, const gpu_facts *facts)
{
    const gpu_driver *driver = gpu->driver;

    TRY(gpu_driver_check(driver, driver->context_id(gpu->context, &gpu->context_id), "open"));
    TRY(gpu_streams_open(gpu));
    TRY(gpu_driver_check(driver, gpu_pools_open(gpu, facts->has_pools), "open"));
    if (facts->has_clusters)
        TRY(gpu_driver_check(driver, find_largest_cluster(gpu), "open"));
    return gpu_scale_prepare(&gpu->base);
}

static brim_status open_context(gpu_device *gpu, const gpu_facts *facts)
{
    gpu_scope scope;

    TRY(gpu_driver_check(gpu->driver, gpu->driver->context_retain(&gpu->context, gpu->handle), "create its context"));
    TRY(gpu_enter(gpu, &scope));

    const brim_status status = set_up_context(gpu, facts);

    gpu_leave_quietly(&scope);
    return status;
}

static void tear_down(gpu_device *gpu)
{
    gpu_scope scope;

    if (gpu->context && gpu_enter_quietly(gpu, &scope)) {
        gpu_kernels_close(gpu);
        gpu_pools_close(gpu);
        gpu_streams_close(gpu);
        gpu_leave_quietly(&scope);
        gpu->driver->context_release(gpu->handle);
    }
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

/* ---- Closing. A device that a graph or queued work still needs lingers, until a later opening or closing ---- */

static _Atomic(gpu_device *) closed_devices;

static void add_to_closed(gpu_device *gpu)
{
    gpu->next_closed = atomic_load(&closed_devices);
    while (!atomic_compare_exchange_weak(&closed_devices, &gpu->next_closed, gpu))
        continue;
}

static bool is_needed(gpu_device *gpu)
{
    gpu_scope scope;

    if (!gpu_enter_quietly(gpu, &scope))
        return true;
    gpu_collect(gpu);

    const bool needed = atomic_load(&gpu->resources) > 0 || !gpu_fence_passes(gpu);

    if (needed)
        gpu_pools_trim(gpu);
    gpu_leave_quietly(&scope);
    return needed;
}

static void tear_down_unneeded(void)
{
    for (gpu_device *gpu = atomic_exchange(&closed_devices, NULL), *next; gpu; gpu = next) {
        next = gpu->next_closed;
        if (is_needed(gpu))
            add_to_closed(gpu);
        else
            tear_down(gpu);
    }
}

static void gpu_close(brim_device *device)
{
    gpu_resource_drop(&gpu_of(device)->itself);
    add_to_closed(gpu_of(device));
    tear_down_unneeded();
}

/* ---- The device table ---- */

static brim_status gpu_synchronize(brim_device *device)
{
    gpu_device *gpu = gpu_of(device);
    gpu_scope scope;

    TRY(gpu_enter(gpu, &scope));
    gpu_collect(gpu);

    const driver_result result = gpu->driver->context_synchronize();

    gpu_kernels_evict(gpu);
    return gpu_leave(&scope, result, "finish its work");
}

static void gpu_trim(brim_device *device)
{
    gpu_device *gpu = gpu_of(device);
    gpu_scope scope;

    if (!gpu_enter_quietly(gpu, &scope))
        return;
    gpu_collect(gpu);
    gpu_pools_trim(gpu);
    gpu->unload_all_idle = true;
    gpu_leave_quietly(&scope);
}

/* Slices that stay in L2 are slower, as their kernels mostly start and drain. */
static int64_t intermediate_bytes(brim_device *device)
{
    return SLICE_L2_MULTIPLE * gpu_of(device)->limits.l2_bytes;
}

static const convolution_ops GPU_CONVOLUTION_OPS = {gpu_convolution_create,  gpu_plan_describe, gpu_plan_destroy,
                                                    gpu_convolution_prepare, gpu_plan_execute,  gpu_term_runs_create};

static const device_ops GPU_OPS = {
    .close = gpu_close,
    .synchronize = gpu_synchronize,
    .alloc = gpu_alloc,
    .free = gpu_free,
    .register_host = gpu_register_host,
    .copy = gpu_copy,
    .fill = gpu_fill,
    .check_range = gpu_check_range,
    .check_host = gpu_check_host,
    .borrow = gpu_borrow,
    .give_back = gpu_give_back,
    .trim = gpu_trim,
    .stream_create = gpu_stream_create,
    .stream_destroy = gpu_stream_destroy,
    .stream_synchronize = gpu_stream_synchronize,
    .stream_await = gpu_stream_await,
    .event_create = gpu_event_create,
    .event_destroy = gpu_event_destroy,
    .event_record = gpu_event_record,
    .event_check = gpu_event_check,
    .intermediate_bytes = intermediate_bytes,
    .plan_measure = gpu_plan_measure,
    .plan_create = gpu_plan_create,
    .plan_describe = gpu_plan_describe,
    .plan_destroy = gpu_plan_destroy,
    .plan_execute = gpu_plan_execute,
    .convolution = &GPU_CONVOLUTION_OPS,
    .pads_frames = true,
    .overlap_add = &GPU_OVERLAP_ADD_OPS,
    .scale = gpu_scale,
    .fold = gpu_fold,
    .rotate = gpu_rotate,
};

brim_status gpu_device_open(int ordinal, brim_device **device)
{
    gpu_facts facts;

    TRY(find_usable(ordinal, &facts));

    gpu_device *gpu = host_zeroed(1, sizeof *gpu);

    if (!gpu)
        return BRIM_ERROR_MEMORY;
    gpu->base.ops = &GPU_OPS;
    gpu->base.info = facts.info;
    gpu->driver = facts.driver;
    gpu->handle = facts.handle;
    gpu->limits = facts.limits;
    pthread_mutex_init(&gpu->lock, NULL);
    gpu_resource_init(&gpu->itself, gpu, NULL);

    const brim_status status = open_context(gpu, &facts);

    if (status != BRIM_OK) {
        tear_down(gpu);
        return status;
    }
    tear_down_unneeded();
    *device = &gpu->base;
    return BRIM_OK;
}
