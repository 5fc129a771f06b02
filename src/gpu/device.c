/* Finding, opening and closing GPUs. */
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "gpu/fft/plan.h"
#include "gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 75, LARGEST_CLUSTER = 16 };

/* What the driver tells of a GPU without a context. */
typedef struct gpu_facts {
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
                  {DRIVER_DEVICE_HAS_POOLS, &facts->has_pools},
                  {DRIVER_DEVICE_HAS_CLUSTERS, &facts->has_clusters}};
    driver_result result = DRIVER_SUCCESS;

    for (int i = 0; i < COUNT_OF(wanted) && result == DRIVER_SUCCESS; i++)
        result = driver->device_attribute(wanted[i].value, wanted[i].attribute, facts->handle);
    limits->architecture = 10 * major + minor;
    limits->max_cluster = 1;
    limits->shared_per_block = shared_per_block;
    limits->shared_per_multiprocessor = shared_per_multiprocessor;
    limits->l2_bytes = l2_bytes;
    return result;
}

static brim_status read_facts(const gpu_driver *driver, int ordinal, gpu_facts *facts)
{
    static const char ACTION[] = "describe itself";
    brim_device_info *info = &facts->info;
    int count = 0;
    size_t memory_bytes = 0;

    TRY(gpu_driver_check(driver, driver->device_count(&count), ACTION));
    if (ordinal < 0 || ordinal >= count)
        return FAIL(BRIM_ERROR_NO_DEVICE, "there is no cuda:%d: the NVIDIA driver shows %d GPU%s", ordinal, count,
                    count == 1 ? "" : "s");
    *facts = (gpu_facts){.info = {BRIM_DEVICE_INFO_INIT, .type = BRIM_DEVICE_CUDA, .ordinal = ordinal}};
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

const char *brim_gpu_failure(void)
{
    static _Thread_local char reason[STATUS_MESSAGE_BYTES];
    char message[STATUS_MESSAGE_BYTES];
    const gpu_driver *driver = NULL;

    (void)snprintf(message, sizeof message, "%s", brim_last_error());
    if (!gpu_driver_is_installed() || gpu_driver_get(&driver) == BRIM_OK)
        return NULL;
    (void)snprintf(reason, sizeof reason, "%s", brim_last_error());
    status_set_message("%s", message);
    return reason;
}

brim_status gpu_device_describe(int ordinal, brim_device_info *info)
{
    const gpu_driver *driver = NULL;
    gpu_facts facts;

    TRY(gpu_driver_get(&driver));
    TRY(read_facts(driver, ordinal, &facts));
    *info = facts.info;
    return BRIM_OK;
}

const gpu_limits *gpu_device_limits(const brim_device *device)
{
    return &((const gpu_device *)device)->limits;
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
    gpu_visit visit;

    TRY(gpu_driver_check(gpu->driver, gpu->driver->context_retain(&gpu->context, gpu->handle), "create its context"));
    TRY(gpu_enter(gpu, &visit));

    driver_result result = visit.driver->stream_create(&gpu->table_stream, DRIVER_STREAM_NON_BLOCKING);

    if (result == DRIVER_SUCCESS && facts->has_pools)
        result = gpu_pool_create(gpu);
    if (result == DRIVER_SUCCESS && facts->has_clusters)
        result = find_largest_cluster(gpu);
    return gpu_leave(&visit, result, "open");
}

static void tear_down_context(gpu_device *gpu)
{
    gpu_visit visit = gpu_enter_quietly(gpu);

    gpu_kernels_unload(gpu);
    if (gpu->pool)
        visit.driver->pool_destroy(gpu->pool);
    if (gpu->table_stream)
        visit.driver->stream_destroy(gpu->table_stream);
    gpu_leave_quietly(&visit);
    gpu->driver->context_release(gpu->handle);
}

static void gpu_close(brim_device *device)
{
    gpu_device *gpu = gpu_of(device);

    if (gpu->context)
        tear_down_context(gpu);
    pthread_mutex_destroy(&gpu->kernels_lock);
    free(gpu);
}

static const device_ops GPU_OPS = {
    .close = gpu_close,
    .synchronize = gpu_synchronize,
    .alloc = gpu_alloc,
    .free = gpu_free,
    .copy = gpu_copy,
    .fill = gpu_fill,
    .check_range = gpu_check_range,
    .check_host = gpu_check_host,
    .borrow = gpu_borrow,
    .give_back = gpu_give_back,
    .stream_create = gpu_stream_create,
    .stream_destroy = gpu_stream_destroy,
    .stream_synchronize = gpu_stream_synchronize,
    .stream_await = gpu_stream_await,
    .event_create = gpu_event_create,
    .event_destroy = gpu_event_destroy,
    .event_record = gpu_event_record,
    .event_check = gpu_event_check,
    .plan_measure = gpu_plan_measure,
    .plan_create = gpu_plan_create,
    .plan_describe = gpu_plan_describe,
    .plan_destroy = gpu_plan_destroy,
    .plan_execute = gpu_plan_execute,
    .scale = gpu_scale,
    .fold = gpu_fold,
};

brim_status gpu_device_open(int ordinal, brim_device **device)
{
    const gpu_driver *driver = NULL;
    gpu_facts facts;

    TRY(gpu_driver_get(&driver));
    TRY(read_facts(driver, ordinal, &facts));
    if (facts.limits.architecture < OLDEST_ARCHITECTURE)
        return FAIL(BRIM_ERROR_NO_DEVICE, "%s (%s) is %s, and sm_%d or later is needed", facts.info.name,
                    facts.info.model, facts.info.architecture, OLDEST_ARCHITECTURE);

    gpu_device *gpu = host_zeroed(1, sizeof *gpu);

    if (!gpu)
        return BRIM_ERROR_MEMORY;
    gpu->base.ops = &GPU_OPS;
    gpu->base.info = facts.info;
    gpu->driver = driver;
    gpu->handle = facts.handle;
    gpu->limits = facts.limits;
    pthread_mutex_init(&gpu->kernels_lock, NULL);

    const brim_status status = set_up_context(gpu, &facts);

    if (status != BRIM_OK) {
        gpu_close(&gpu->base);
        return status;
    }
    *device = &gpu->base;
    return BRIM_OK;
}
