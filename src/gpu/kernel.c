/* Compiling, caching and launching kernels. */
#include "core/memory.h"
#include "core/status.h"
#include "gpu/gpu.h"
#include "gpu/ptx.h"

#include <stdlib.h>
#include <string.h>

/* Kernels that no plan uses stay loaded up to these bounds: memory, against loading them again. */
enum { IDLE_KERNELS = 64, IDLE_BYTES = 32 << 20 };

/* Evicting waits for the device, so it goes well below the bounds and happens seldom. */
enum { EVICTION_DIVISOR = 2 };

enum { EARLY_LAUNCH_ARCHITECTURE = 90 };

struct gpu_kernel {
    void *function;
    driver_launch launch; /* all but the grid and the stream */
    int parameter_count;

    void *module;
    text ptx;
    int references;
    gpu_kernel *next;
};

static const driver_launch_attribute EARLY_LAUNCH = {.id = DRIVER_LAUNCH_EARLY, .value.flag = 1};

size_t gpu_kernel_bytes(const gpu_kernel *kernel)
{
    /* Machine code comes to about half of its text. */
    return kernel->ptx.capacity + kernel->ptx.length / 2;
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
    if (result == DRIVER_SUCCESS && code->cluster > DRIVER_PORTABLE_CLUSTER)
        result = driver->function_set(kernel->function, DRIVER_FUNCTION_LARGE_CLUSTERS, 1);
    if (result == DRIVER_SUCCESS && driver->attach_code)
        result = driver->attach_code(kernel->function, code);
    return result;
}

static brim_status compile(const gpu_device *gpu, const ir_kernel *code, gpu_kernel *kernel)
{
    static const int OPTIONS[] = {DRIVER_JIT_ERROR_LOG, DRIVER_JIT_ERROR_LOG_BYTES};
    char log[STATUS_MESSAGE_BYTES / 2] = "";
    void *values[] = {log, (void *)(sizeof log - 1)};
    gpu_visit visit;

    TRY(gpu_enter(gpu, &visit));

    driver_result result = visit.driver->module_load(&kernel->module, kernel->ptx.characters, 2, OPTIONS, values);

    if (result == DRIVER_SUCCESS) {
        result = prepare_function(visit.driver, code, kernel);
        if (result != DRIVER_SUCCESS)
            visit.driver->module_unload(kernel->module);
    }

    const brim_status status = gpu_leave(&visit, result, "compile a kernel");

    if (status != BRIM_OK)
        return FAIL(status, "%s: %s %.*s", brim_last_error(), code->name, (int)strcspn(log, "\n"), log);
    return BRIM_OK;
}

static brim_status describe(const gpu_device *gpu, const ir_kernel *code, gpu_kernel *kernel)
{
    const int architecture = gpu->limits.architecture;

    kernel->references = 1;
    kernel->parameter_count = code->parameter_count;
    kernel->launch = (driver_launch){
        .grid = {1, 1, 1}, .block = {(unsigned)code->threads, 1, 1}, .shared_bytes = (unsigned)code->shared_bytes};
    if (architecture >= EARLY_LAUNCH_ARCHITECTURE && awaits_previous_kernel(code)) {
        kernel->launch.attributes = &EARLY_LAUNCH;
        kernel->launch.attribute_count = 1;
    }
    ptx_print(code, architecture, &kernel->ptx);
    /* The text is the cache's key, so it must tell apart kernels that differ only in how they are launched. */
    text_append(&kernel->ptx, "// %d threads, %zu shared bytes\n", code->threads, code->shared_bytes);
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
    pthread_mutex_lock(&gpu->kernels_lock);

    gpu_kernel *found = gpu->kernels;

    while (found && (found->ptx.length != ptx->length || strcmp(found->ptx.characters, ptx->characters) != 0))
        found = found->next;
    if (found)
        found->references++;
    pthread_mutex_unlock(&gpu->kernels_lock);
    return found;
}

/* Compiling holds no lock, so threads compile side by side; two that race for one kernel each keep their own. */
brim_status gpu_kernel_load(brim_device *device, const ir_kernel *code, gpu_kernel **kernel)
{
    gpu_device *gpu = gpu_of(device);
    gpu_kernel *fresh = host_zeroed(1, sizeof *fresh);

    *kernel = NULL;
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
    pthread_mutex_lock(&gpu->kernels_lock);
    fresh->next = gpu->kernels;
    gpu->kernels = fresh;
    pthread_mutex_unlock(&gpu->kernels_lock);
    *kernel = fresh;
    return BRIM_OK;
}

static void move_to_front(gpu_device *gpu, gpu_kernel *kernel)
{
    gpu_kernel **link = &gpu->kernels;

    while (*link != kernel)
        link = &(*link)->next;
    *link = kernel->next;
    kernel->next = gpu->kernels;
    gpu->kernels = kernel;
}

/* Unlinks the idle kernels beyond the bounds over `divisor`, and puts them before `evicted`. */
static gpu_kernel *evict(gpu_device *gpu, int divisor, gpu_kernel *evicted)
{
    int count = 0;
    size_t bytes = 0;

    for (gpu_kernel **link = &gpu->kernels; *link;) {
        gpu_kernel *kernel = *link;
        const bool idle = kernel->references == 0;

        count += idle;
        bytes += idle ? gpu_kernel_bytes(kernel) : 0;
        if (idle && (count * divisor > IDLE_KERNELS || bytes * (size_t)divisor > IDLE_BYTES)) {
            *link = kernel->next;
            kernel->next = evicted;
            evicted = kernel;
        } else {
            link = &kernel->next;
        }
    }
    return evicted;
}

/* The driver waits for queued work first. Synchronising the context as well would ruin any graph capture. */
static void unload_list(const gpu_driver *driver, gpu_kernel *kernel)
{
    while (kernel) {
        gpu_kernel *next = kernel->next;

        driver->module_unload(kernel->module);
        discard(kernel);
        kernel = next;
    }
}

void gpu_kernel_release(brim_device *device, gpu_kernel *kernel)
{
    gpu_device *gpu = gpu_of(device);

    if (!kernel)
        return;
    pthread_mutex_lock(&gpu->kernels_lock);
    kernel->references--;
    move_to_front(gpu, kernel);

    gpu_kernel *evicted = evict(gpu, 1, NULL);

    if (evicted)
        evicted = evict(gpu, EVICTION_DIVISOR, evicted);
    pthread_mutex_unlock(&gpu->kernels_lock);
    if (!evicted)
        return;

    gpu_visit visit = gpu_enter_quietly(gpu);

    unload_list(visit.driver, evicted);
    gpu_leave_quietly(&visit);
}

void gpu_kernels_unload(gpu_device *gpu)
{
    unload_list(gpu->driver, gpu->kernels);
    gpu->kernels = NULL;
}

brim_status gpu_kernel_once(brim_device *device, gpu_kernel_slot *slots, int variant,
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
        status = gpu_kernel_load(device, &code, &loaded);
    ir_release(&code.body);
    /* A kernel that this replaces in a race keeps its reference, and so stays loaded until the device closes. */
    if (status == BRIM_OK)
        atomic_store_explicit(&slots[variant], loaded, memory_order_release);
    *kernel = loaded;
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

brim_status gpu_launch(brim_device *device, const gpu_kernel *kernel, int64_t blocks, const uint64_t *parameters,
                       brim_stream stream)
{
    driver_launch launch = kernel->launch;
    void *addresses[IR_MAX_PARAMETERS];
    gpu_visit visit;

    if (blocks > GPU_MAX_BLOCKS)
        return FAIL(BRIM_ERROR_LIMIT, "%lld blocks are more than one launch can run", (long long)blocks);
    launch.grid[0] = (unsigned)blocks;
    launch.stream = stream;
    for (int i = 0; i < kernel->parameter_count; i++)
        addresses[i] = (void *)&parameters[i];
    TRY(gpu_enter_to_queue(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->launch(&launch, kernel->function, addresses, NULL), "launch a kernel");
}
