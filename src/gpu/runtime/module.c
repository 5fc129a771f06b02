#include "gpu/runtime/module.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "cpu/run/limits.h"
#include "gpu/codegen/ptx.h"

#include <stdlib.h>
#include <string.h>

/* Kernels that no plan uses stay loaded up to these bounds: memory, against loading them again. */
enum { IDLE_KERNELS = 64, IDLE_BYTES = 32 << 20 };

/* What the driver keeps on the host for a module, however short. */
enum { MODULE_BYTES = 50000 };

enum { EARLY_LAUNCH_ARCHITECTURE = 90, QUICK_OPTIMIZATION = 1, LOG_BYTES = STATUS_MESSAGE_BYTES / 2 };

struct gpu_kernel {
    void *function;
    driver_launch launch; /* of one cluster, on the default stream */
    int parameter_count;

    void *module;
    text ptx;
    int references;
    gpu_kernel *next;
};

static const driver_launch_attribute EARLY_LAUNCH = {.id = DRIVER_LAUNCH_EARLY, .value.flag = 1};

size_t gpu_kernel_bytes(const gpu_kernel *kernel)
{
    /* Machine code comes to about 0.4 of its text, and lies both on the host and on the device. */
    return sizeof *kernel + MODULE_BYTES + kernel->ptx.capacity + kernel->ptx.length * 4 / 5;
}

/* ---- Compiling ---- */

static bool awaits_previous_kernel(const ir_kernel *code)
{
    for (int32_t i = 0; i < code->body.count; i++)
        if (code->body.code[i].op == IR_AWAIT_PREVIOUS_KERNEL)
            return true;
    return false;
}

static driver_result prepare_function(const gpu_driver *driver, const ir_kernel *code, gpu_kernel *kernel)
{
    driver_result result = driver->module_function(&kernel->function, kernel->module, code->name);

    if (result == DRIVER_SUCCESS && code->shared_bytes > DRIVER_DEFAULT_SHARED_BYTES)
        result = driver->function_set(kernel->function, DRIVER_FUNCTION_DYNAMIC_SHARED, (int)code->shared_bytes);
    if (result == DRIVER_SUCCESS && code->cluster > GPU_PORTABLE_CLUSTER)
        result = driver->function_set(kernel->function, DRIVER_FUNCTION_LARGE_CLUSTERS, 1);
    if (result == DRIVER_SUCCESS && driver->attach_code)
        result = driver->attach_code(kernel->function, code);
    return result;
}

enum { MAX_JIT_OPTIONS = 5 };

typedef struct jit_options {
    unsigned count;
    int names[MAX_JIT_OPTIONS];
    void *values[MAX_JIT_OPTIONS];
} jit_options;

static void add_option(jit_options *options, int name, intptr_t value)
{
    options->names[options->count] = name;
    options->values[options->count++] = (void *)value;
}

static void choose_options(const ir_kernel *code, char *log, jit_options *options)
{
    const int functions = ptx_function_count(code);
    int threads;

    add_option(options, DRIVER_JIT_ERROR_LOG, (intptr_t)log);
    add_option(options, DRIVER_JIT_ERROR_LOG_BYTES, LOG_BYTES - 1);
    if (code->quick)
        add_option(options, DRIVER_JIT_OPTIMIZATION, QUICK_OPTIMIZATION);
    if (functions) /* they do not inherit the kernel's bound on registers */
        add_option(options, DRIVER_JIT_MAX_REGISTERS, gpu_thread_registers(code->threads, code->resident_blocks));
    if (functions && default_thread_count(&threads) == BRIM_OK)
        add_option(options, DRIVER_JIT_THREADS, min64(threads, functions + 1));
}

/* Given the text itself, the loader would compile it under a lock that all threads share. The linker takes none. */
static driver_result link_and_load(const gpu_driver *driver, const ir_kernel *code, gpu_kernel *kernel, char *log)
{
    jit_options options = {0};
    const text *ptx = &kernel->ptx;
    void *link;
    void *image;
    size_t bytes;

    choose_options(code, log, &options);

    driver_result result = driver->link_create(options.count, options.names, options.values, &link);

    if (result != DRIVER_SUCCESS)
        return result;
    result = driver->link_add(link, DRIVER_JIT_INPUT_PTX, ptx->characters, ptx->length + 1, code->name, 0, NULL, NULL);
    if (result == DRIVER_SUCCESS)
        result = driver->link_complete(link, &image, &bytes);
    if (result == DRIVER_SUCCESS)
        result = driver->module_load(&kernel->module, image, 0, NULL, NULL);
    driver->link_destroy(link);
    return result;
}

static brim_status compile(gpu_device *gpu, const ir_kernel *code, gpu_kernel *kernel)
{
    char log[LOG_BYTES] = "";

    if (!gpu_driver_begin_compiling())
        return FAIL(BRIM_ERROR_DEVICE, "no kernel can be compiled while the process exits");

    driver_result result = link_and_load(gpu->driver, code, kernel, log);

    if (result == DRIVER_SUCCESS) {
        result = prepare_function(gpu->driver, code, kernel);
        if (result != DRIVER_SUCCESS)
            gpu->driver->module_unload(kernel->module);
        gpu_kernels_evict(gpu);
    }
    gpu_driver_end_compiling();

    const brim_status status = gpu_driver_check(gpu->driver, result, "compile a kernel");

    if (status != BRIM_OK)
        return FAIL(status, "%s: %s %.*s", brim_last_error(), code->name, (int)strcspn(log, "\n"), log);
    return BRIM_OK;
}

static brim_status describe(const gpu_device *gpu, const ir_kernel *code, gpu_kernel *kernel)
{
    const int architecture = gpu->limits.architecture;

    kernel->references = 1;
    kernel->parameter_count = code->parameter_count;
    kernel->launch = (driver_launch){.grid = {(unsigned)code->cluster, 1, 1},
                                     .block = {(unsigned)code->threads, 1, 1},
                                     .shared_bytes = (unsigned)code->shared_bytes};
    if (architecture >= EARLY_LAUNCH_ARCHITECTURE && awaits_previous_kernel(code)) {
        kernel->launch.attributes = &EARLY_LAUNCH;
        kernel->launch.attribute_count = 1;
    }
    ptx_print(code, architecture, &kernel->ptx);
    /* The text is the cache's key, so it must tell apart kernels that differ only in how they are made. */
    text_append(&kernel->ptx, "// %d threads, %zu shared bytes%s\n", code->threads, code->shared_bytes,
                code->quick ? ", quick" : "");
    return text_status(&kernel->ptx);
}

static void discard(gpu_kernel *kernel)
{
    text_release(&kernel->ptx);
    free(kernel);
}

/* ---- The cache ---- */

static gpu_kernel *share_equal(gpu_device *gpu, const text *ptx)
{
    pthread_mutex_lock(&gpu->lock);

    gpu_kernel *found = gpu->kernels;

    while (found && (found->ptx.length != ptx->length || strcmp(found->ptx.characters, ptx->characters) != 0))
        found = found->next;
    if (found)
        found->references++;
    pthread_mutex_unlock(&gpu->lock);
    return found;
}

/* Compiling holds no lock, so threads compile side by side; two that race for one kernel each keep their own. */
static brim_status load(gpu_device *gpu, const ir_kernel *code, gpu_kernel **kernel)
{
    gpu_kernel *fresh = host_zeroed(1, sizeof *fresh);

    if (!fresh)
        return BRIM_ERROR_MEMORY;

    brim_status status = describe(gpu, code, fresh);

    if (status == BRIM_OK)
        *kernel = share_equal(gpu, &fresh->ptx);
    if (status == BRIM_OK && !*kernel)
        status = compile(gpu, code, fresh);
    if (status != BRIM_OK || *kernel) {
        discard(fresh);
        return status;
    }
    pthread_mutex_lock(&gpu->lock);
    fresh->next = gpu->kernels;
    gpu->kernels = fresh;
    pthread_mutex_unlock(&gpu->lock);
    *kernel = fresh;
    return BRIM_OK;
}

brim_status gpu_kernel_load(gpu_device *gpu, const ir_kernel *code, gpu_kernel **kernel)
{
    gpu_scope scope;

    *kernel = NULL;
    TRY(gpu_enter(gpu, &scope));

    const brim_status status = load(gpu, code, kernel);

    gpu_leave_quietly(&scope);
    return status;
}

void gpu_kernel_release(gpu_device *gpu, gpu_kernel *kernel)
{
    gpu_kernel **link = &gpu->kernels;

    if (!kernel)
        return;
    pthread_mutex_lock(&gpu->lock);
    kernel->references--;
    while (*link != kernel)
        link = &(*link)->next;
    *link = kernel->next;
    kernel->next = gpu->kernels;
    gpu->kernels = kernel;
    pthread_mutex_unlock(&gpu->lock);
}

static gpu_kernel *unlink_surplus(gpu_device *gpu)
{
    gpu_kernel *surplus = NULL;
    int count = 0;
    size_t bytes = 0;
    const bool all = atomic_exchange(&gpu->unload_all_idle, false);

    for (gpu_kernel **link = &gpu->kernels; *link;) {
        gpu_kernel *kernel = *link;
        const bool idle = kernel->references == 0;

        count += idle;
        bytes += idle ? gpu_kernel_bytes(kernel) : 0;
        if (idle && (all || count > IDLE_KERNELS || bytes > IDLE_BYTES)) {
            *link = kernel->next;
            kernel->next = surplus;
            surplus = kernel;
        } else {
            link = &kernel->next;
        }
    }
    return surplus;
}

static void unload_list(const gpu_driver *driver, gpu_kernel *kernel)
{
    for (gpu_kernel *next; kernel; kernel = next) {
        next = kernel->next;
        driver->module_unload(kernel->module);
        discard(kernel);
    }
}

void gpu_kernels_evict(gpu_device *gpu)
{
    pthread_mutex_lock(&gpu->lock);

    const bool launches_finished = gpu->driver->stream_query(gpu->release_stream) == DRIVER_SUCCESS;
    gpu_kernel *surplus = launches_finished ? unlink_surplus(gpu) : NULL;

    pthread_mutex_unlock(&gpu->lock);
    unload_list(gpu->driver, surplus);
}

void gpu_kernels_close(gpu_device *gpu)
{
    unload_list(gpu->driver, gpu->kernels);
}

gpu_kernel *gpu_kernel_publish(gpu_device *gpu, gpu_kernel_slot *slot, gpu_kernel *loaded)
{
    gpu_kernel *earlier = NULL;

    if (atomic_compare_exchange_strong(slot, &earlier, loaded))
        return loaded;
    gpu_kernel_release(gpu, loaded);
    return earlier;
}

brim_status gpu_kernel_once(gpu_device *gpu, gpu_kernel_slot *slots, int variant,
                            void (*build)(ir_kernel *code, int variant), const gpu_kernel **kernel)
{
    *kernel = atomic_load_explicit(&slots[variant], memory_order_acquire);
    if (*kernel)
        return BRIM_OK;

    ir_kernel code = {.cluster = 1};
    gpu_kernel *loaded = NULL;

    build(&code, variant);

    brim_status status = ir_finish(&code.body, NULL, 0);

    if (status == BRIM_OK)
        status = gpu_kernel_load(gpu, &code, &loaded);
    ir_release(&code.body);
    if (status == BRIM_OK)
        *kernel = gpu_kernel_publish(gpu, &slots[variant], loaded);
    return status;
}

/* ---- Launching ---- */

uint64_t gpu_real_parameter(double value, brim_precision precision)
{
    const float narrow = (float)value;
    uint64_t bits = 0;

    memcpy(&bits, precision == BRIM_DOUBLE ? (const void *)&value : &narrow, precision_bytes(precision));
    return bits;
}

bool gpu_kernel_fits(const gpu_queue *queue, const gpu_kernel *kernel)
{
    const gpu_driver *driver = queue->gpu->driver;
    driver_launch launch = kernel->launch;
    void *context = NULL;
    int clusters = 1;

    launch.stream = queue->stream;
    if (driver->stream_context(queue->stream, &context) == DRIVER_SUCCESS && context != queue->gpu->context)
        driver->active_clusters(&clusters, kernel->function, &launch);
    return clusters > 0;
}

brim_status gpu_launch(const gpu_queue *queue, const gpu_kernel *kernel, int64_t blocks, const uint64_t *parameters)
{
    const gpu_driver *driver = queue->gpu->driver;
    driver_launch launch = kernel->launch;
    void *addresses[IR_MAX_PARAMETERS];

    if (blocks > GPU_MAX_BLOCKS)
        return FAIL(BRIM_ERROR_LIMIT, "%lld blocks are more than one launch can run", (long long)blocks);
    launch.grid[0] = (unsigned)blocks;
    launch.stream = queue->stream;
    for (int i = 0; i < kernel->parameter_count; i++)
        addresses[i] = (void *)&parameters[i];
    return gpu_driver_check(driver, driver->launch(&launch, kernel->function, addresses, NULL), "launch a kernel");
}

brim_status gpu_launch_alone(gpu_device *gpu, const gpu_kernel *kernel, int64_t blocks, const uint64_t *parameters,
                             brim_stream stream)
{
    gpu_queue queue;

    TRY(gpu_queue_begin(&queue, gpu, &gpu->itself, stream));
    return gpu_queue_end(&queue, gpu_launch(&queue, kernel, blocks, parameters));
}
