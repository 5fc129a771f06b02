/* The simulated driver's devices and contexts, and what tests control it with. */
#include "simulator/state.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_GPUS = 4, MAX_PUSHED = 8 };

const simulator_model SIMULATOR_H100 = {
    {90, 132, 2048, 16, 227 << 10, 228 << 10, 50 << 20, 3352000, true}, (size_t)2 << 30, 13000, 1, false};
const simulator_model SIMULATOR_TURING = {
    {75, 40, 1024, 1, 64 << 10, 64 << 10, 4 << 20, 320000, false}, (size_t)2 << 30, 12000, 1, false};
const simulator_model SIMULATOR_TINY = {
    {90, 2, 2048, 4, 16 << 10, 17 << 10, 256 << 10, 51000, true}, (size_t)256 << 20, 13000, 1, false};

simulator_state simulator;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char contexts[MAX_GPUS];
static _Thread_local void *context_stack[MAX_PUSHED + 1];
static _Thread_local int pushed;
static _Thread_local int capture_mode;
static _Thread_local char fault_copy[FAULT_BYTES];

void release_begin(void)
{
    pthread_mutex_lock(&lock);
}

driver_result call_begin(bool needs_context)
{
    pthread_mutex_lock(&lock);
    if (simulator.calls_until_failure > 0 && --simulator.calls_until_failure == 0)
        return ERROR_INJECTED;
    return needs_context && !context_stack[pushed] ? ERROR_INVALID_CONTEXT : DRIVER_SUCCESS;
}

void call_endangers_capture(void)
{
    simulator.capture_ruined |= capture_mode != DRIVER_CAPTURE_RELAXED;
}

driver_result call_end(driver_result result)
{
    if (result == ERROR_LAUNCH_FAILED)
        (void)snprintf(fault_copy, sizeof fault_copy, "%s", simulator.fault);
    pthread_mutex_unlock(&lock);
    return result;
}

driver_result object_create(void **object, size_t bytes)
{
    const driver_result result = call_begin(true);
    void *made = result == DRIVER_SUCCESS ? calloc(1, bytes) : NULL;

    if (!made)
        return call_end(result == DRIVER_SUCCESS ? DRIVER_ERROR_OUT_OF_MEMORY : result);
    *object = made;
    simulator.live_objects++;
    return call_end(DRIVER_SUCCESS);
}

driver_result object_destroy(void *object)
{
    release_begin();
    simulator.live_objects--;
    free(object);
    return call_end(DRIVER_SUCCESS);
}

driver_result report_fault(const char *fault)
{
    if (simulator.unreported == DRIVER_SUCCESS)
        (void)snprintf(simulator.fault, sizeof simulator.fault, "%s", fault);
    simulator.unreported = ERROR_LAUNCH_FAILED;
    return ERROR_LAUNCH_FAILED;
}

/* ---- Devices ---- */

static driver_result answer(int *place, int value)
{
    const driver_result result = call_begin(false);

    *place = value;
    return call_end(result);
}

static driver_result version(int *number)
{
    return answer(number, simulator.model.driver_version);
}

static driver_result init(unsigned flags)
{
    const driver_result result = call_begin(false);

    return call_end(flags == 0 && simulator.model.gpus > 0 ? result : DRIVER_ERROR_NO_DEVICE);
}

static driver_result error_string(driver_result result, const char **string)
{
    switch (result) {
    case DRIVER_ERROR_OUT_OF_MEMORY:
        *string = "out of memory";
        break;
    case DRIVER_ERROR_NO_DEVICE:
        *string = "no CUDA-capable device is detected";
        break;
    case ERROR_LAUNCH_FAILED:
        *string = fault_copy;
        break;
    case ERROR_INJECTED:
        *string = "injected failure";
        break;
    default:
        *string = result == ERROR_INVALID_CONTEXT ? "no current context" : "invalid argument";
    }
    return DRIVER_SUCCESS;
}

static driver_result device_count(int *count)
{
    return answer(count, simulator.model.gpus);
}

static driver_result device_name(char *name, int capacity, int device)
{
    (void)snprintf(name, (size_t)capacity, "Simulated GPU %d", device);
    return call_end(call_begin(false));
}

static driver_result device_memory(size_t *bytes, int device)
{
    (void)device;
    *bytes = simulator.model.memory_bytes;
    return call_end(call_begin(false));
}

static driver_result device_attribute(int *value, int attribute, int device)
{
    const gpu_limits *limits = &simulator.model.limits;
    const int64_t values[] = {[DRIVER_DEVICE_MAJOR] = limits->architecture / 10,
                              [DRIVER_DEVICE_MINOR] = limits->architecture % 10,
                              [DRIVER_DEVICE_MULTIPROCESSORS] = limits->multiprocessors,
                              [DRIVER_DEVICE_THREADS_PER_MULTIPROCESSOR] = limits->threads_per_multiprocessor,
                              [DRIVER_DEVICE_SHARED_PER_BLOCK] = limits->shared_per_block,
                              [DRIVER_DEVICE_SHARED_PER_MULTIPROCESSOR] = limits->shared_per_multiprocessor,
                              [DRIVER_DEVICE_MEMORY_KILOHERTZ] = limits->memory_rate,
                              [DRIVER_DEVICE_BUS_BITS] = 4000, /* a byte a microsecond for each kilohertz */
                              [DRIVER_DEVICE_L2_BYTES] = limits->l2_bytes,
                              [DRIVER_DEVICE_HAS_POOLS] = !simulator.model.lacks_pools,
                              [DRIVER_DEVICE_HAS_CLUSTERS] = limits->max_cluster > 1};

    (void)device;
    return answer(value, (int)values[attribute]);
}

/* ---- Contexts ---- */

static driver_result context_retain(void **context, int device)
{
    const driver_result result = call_begin(false);

    if (result == DRIVER_SUCCESS) {
        *context = &contexts[device % MAX_GPUS];
        simulator.live_objects++;
    }
    return call_end(result);
}

static driver_result context_release(int device)
{
    (void)device;
    return object_destroy(NULL);
}

static driver_result context_id(void *context, unsigned long long *id)
{
    *id = (uintptr_t)context;
    return DRIVER_SUCCESS;
}

/* A green context's stream stands for its context. */
static driver_result stream_context(brim_stream stream, void **context)
{
    *context = stream && ((stream_state *)stream)->max_cluster ? stream : context_stack[pushed];
    return DRIVER_SUCCESS;
}

static driver_result context_current(void **context)
{
    *context = context_stack[pushed];
    return DRIVER_SUCCESS;
}

static driver_result context_push(void *context)
{
    if (pushed == MAX_PUSHED)
        return DRIVER_ERROR_INVALID_VALUE;
    context_stack[++pushed] = context;
    return DRIVER_SUCCESS;
}

static driver_result context_pop(void **context)
{
    if (pushed == 0)
        return ERROR_INVALID_CONTEXT;
    *context = context_stack[pushed--];
    return DRIVER_SUCCESS;
}

static driver_result exchange_capture_mode(int *mode)
{
    const int previous = capture_mode;

    capture_mode = *mode;
    *mode = previous;
    return DRIVER_SUCCESS;
}

/* ---- Control ---- */

void simulator_install(const simulator_model *model)
{
    static gpu_driver driver = {.version = version,
                                .init = init,
                                .error_string = error_string,
                                .device_count = device_count,
                                .device_get = answer,
                                .device_name = device_name,
                                .device_memory = device_memory,
                                .device_attribute = device_attribute,
                                .context_retain = context_retain,
                                .context_release = context_release,
                                .context_id = context_id,
                                .stream_context = stream_context,
                                .context_current = context_current,
                                .context_push = context_push,
                                .context_pop = context_pop,
                                .exchange_capture_mode = exchange_capture_mode};

    add_stream_calls(&driver);
    add_memory_calls(&driver);
    add_module_calls(&driver);
    add_graph_calls(&driver);
    simulator = (simulator_state){.model = *model, .live_objects = simulator.live_objects};
    gpu_driver_substitute(&driver);
}

void simulator_remove(void)
{
    gpu_driver_substitute(NULL);
}

/* The state as it is once all queued work has run. */
static simulator_state settled(void)
{
    release_begin();
    queue_finish_all();

    const simulator_state state = simulator;

    call_end(DRIVER_SUCCESS);
    return state;
}

void simulator_fail_call(long n)
{
    release_begin();
    simulator.calls_until_failure = n;
    call_end(DRIVER_SUCCESS);
}

bool simulator_failure_pending(void)
{
    return settled().calls_until_failure > 0;
}

long simulator_live_objects(void)
{
    return settled().live_objects;
}

size_t simulator_live_bytes(void)
{
    settled();
    return regions_device_bytes();
}

const char *simulator_take_fault(void)
{
    release_begin();
    queue_finish_all();

    const driver_result result = simulator.unreported;

    simulator.unreported = DRIVER_SUCCESS;
    return call_end(result) == ERROR_LAUNCH_FAILED ? fault_copy : "";
}

void simulator_begin_capture(void)
{
    release_begin();
    simulator.capture_ruined = false;
    call_end(DRIVER_SUCCESS);
}

bool simulator_end_capture(void)
{
    return !settled().capture_ruined;
}

long simulator_set_busy(bool busy)
{
    release_begin();

    const long waits = simulator.waits;

    simulator.busy = busy;
    simulator.waits = 0;
    call_end(DRIVER_SUCCESS);
    return waits;
}

void simulator_limit_stream(void *stream, int max_cluster)
{
    ((stream_state *)stream)->max_cluster = max_cluster;
}

void simulator_start_counting(void)
{
    settled();
    simulator.counting = true;
    simulator.counts = (simulator_counts){0};
}

simulator_counts simulator_stop_counting(void)
{
    const simulator_counts counts = settled().counts;

    simulator.counting = false;
    return counts;
}

long simulator_compilations(void)
{
    return settled().compilations;
}
