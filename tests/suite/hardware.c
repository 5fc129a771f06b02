/* What only a real driver can show. The tests call it themselves, as a CUDA program would. */
#include "suite.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

enum { CAPTURE_GLOBAL = 0 };

static void *driver_function(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);

    assert_non_null(function);
    return function;
}

/* Calls a function of the driver, which must succeed. */
#define DRIVER(name, parameters, ...) assert_int_equal(((int(*) parameters)driver_function(name))(__VA_ARGS__), 0)

static void *current_context(void)
{
    void *context;

    DRIVER("cuCtxGetCurrent", (void **), &context);
    return context;
}

static void enter_primary_context(void)
{
    void *context;

    DRIVER("cuDevicePrimaryCtxRetain", (void **, int), &context, 0);
    DRIVER("cuCtxSetCurrent", (void *), context);
}

static void leave_primary_context(void)
{
    DRIVER("cuCtxSetCurrent", (void *), NULL);
    DRIVER("cuDevicePrimaryCtxRelease_v2", (int), 0);
}

static void the_callers_context_is_left_as_it_was(void **state)
{
    (void)state;
    skip_unless_on(TARGET_GPU);
    check_scenario("c2r 64x48 b2 workspace");
    assert_null(current_context());
    assert_scenarios_passed();
}

static void begin_capture(void *stream)
{
    DRIVER("cuStreamBeginCapture_v2", (void *, int), stream, CAPTURE_GLOBAL);
}

/* Gives the executable graph. */
static void *end_capture(void *stream)
{
    void *graph;
    void *runnable;

    DRIVER("cuStreamEndCapture", (void *, void **), stream, &graph);
    DRIVER("cuGraphInstantiateWithFlags", (void **, void *, unsigned long long), &runnable, graph, 0);
    DRIVER("cuGraphDestroy", (void *), graph);
    return runnable;
}

/* A plan on a device that is closed already, and so goes with it. */
static brim_plan *plan_on_its_own_device(const trial *t)
{
    brim_device *device;
    brim_plan *plan;

    assert_ok(brim_device_open(&device, "cuda"));
    assert_ok(brim_plan_fft(&plan, device, &t->scenario.fft));
    brim_device_close(device);
    return plan;
}

static void assert_replays_from_a_graph(const char *line)
{
    trial t;

    start_trial(&t, line);

    brim_plan *plan = plan_on_its_own_device(&t);

    begin_capture(t.run.stream);
    assert_ok(trial_execute(&t, plan));

    void *runnable = end_capture(t.run.stream);

    brim_plan_destroy(plan);
    for (int replay = 0; replay < 2; replay++) {
        trial_set_input(&t, 0, replay, 1);
        assert_true(trial_upload(&t));
        DRIVER("cuGraphLaunch", (void *, void *), runnable, t.run.stream);
        trial_collect(&t);
        trial_judge(&t);
    }
    trial_repeat(&t);
    DRIVER("cuGraphExecDestroy", (void *), runnable);
    finish_trial(&t);
}

static void a_captured_call_replays_after_its_plan_and_device_are_gone(void **state)
{
    (void)state;
    skip_unless_on(TARGET_GPU);
    enter_primary_context();
    assert_replays_from_a_graph("c2c 256 b128 workspace");
    assert_replays_from_a_graph("c2r 512x512 b4 workspace sliced");
    assert_replays_from_a_graph("c2c 262144 b16 workspace");
    assert_replays_from_a_graph("c2c 100003 workspace inplace splitin");
    leave_primary_context();
}

static brim_status triple(void *x, size_t bytes, brim_stream stream)
{
    const brim_scaling tripling = {BRIM_SCALING_INIT, .count = (int64_t)(bytes / sizeof(float)), .alpha = {3}};

    return brim_scale(suite.device, &tripling, x, stream);
}

static void memory_allocated_inside_a_capture_is_accepted(void **state)
{
    brim_stream stream;
    float *host;
    void *x;

    (void)state;
    skip_unless_on(TARGET_GPU);
    enter_primary_context();
    assert_ok(brim_stream_create(suite.device, &stream));
    assert_ok(brim_alloc_host(suite.device, (void **)&host, sizeof *host));
    *host = 2;
    begin_capture(stream);
    DRIVER("cuMemAllocAsync", (void **, size_t, void *), &x, sizeof *host, stream);
    assert_ok(brim_copy_async(suite.device, x, host, sizeof *host, stream));
    assert_ok(triple(x, sizeof *host, stream));
    assert_refused(triple(&(float){0}, sizeof *host, stream), "can reach");
    assert_ok(brim_copy_async(suite.device, host, x, sizeof *host, stream));
    DRIVER("cuMemFreeAsync", (void *, void *), x, stream);

    void *runnable = end_capture(stream);

    DRIVER("cuGraphLaunch", (void *, void *), runnable, stream);
    assert_ok(brim_stream_synchronize(suite.device, stream));
    assert_true(*host == 6);
    DRIVER("cuGraphExecDestroy", (void *), runnable);
    brim_free_host(suite.device, host);
    brim_stream_destroy(suite.device, stream);
    leave_primary_context();
}

static void map_memory(char *address, size_t bytes)
{
    const int pinned_on_first_gpu[8] = {1, 0, 1, 0};
    const int readable_and_writable[] = {1, 0, 3};
    uint64_t handle;

    DRIVER("cuMemCreate", (uint64_t *, size_t, const int *, uint64_t), &handle, bytes, pinned_on_first_gpu, 0);
    DRIVER("cuMemMap", (void *, size_t, size_t, uint64_t, uint64_t), address, bytes, 0, handle, 0);
    DRIVER("cuMemRelease", (uint64_t), handle);
    DRIVER("cuMemSetAccess", (void *, size_t, const int *, size_t), address, bytes, readable_and_writable, 1);
}

static void an_array_may_span_several_mappings_but_no_hole(void **state)
{
    enum { MAPPINGS = 5, HOLE = 3 };
    const size_t page = 2 << 20;
    char *x;

    (void)state;
    skip_unless_on(TARGET_GPU);
    enter_primary_context();
    DRIVER("cuMemAddressReserve", (char **, size_t, size_t, void *, uint64_t), &x, MAPPINGS * page, 0, NULL, 0);
    for (size_t i = 0; i < MAPPINGS; i++)
        if (i != HOLE)
            map_memory(x + i * page, page);
    assert_ok(triple(x, HOLE * page, NULL));
    assert_refused(triple(x, MAPPINGS * page, NULL), "ends after");
    assert_ok(brim_device_synchronize(suite.device));
    DRIVER("cuMemUnmap", (void *, size_t), x, HOLE * page);
    DRIVER("cuMemUnmap", (void *, size_t), x + (HOLE + 1) * page, page);
    DRIVER("cuMemAddressFree", (void *, size_t), x, MAPPINGS * page);

    DRIVER("cuMemAllocManaged", (char **, size_t, unsigned), &x, MAPPINGS * page, 1);
    assert_ok(triple(x, MAPPINGS * page, NULL));
    assert_ok(brim_device_synchronize(suite.device));
    DRIVER("cuMemFree_v2", (void *), x);
    leave_primary_context();
}

typedef struct blocker {
    sem_t go_on;
    atomic_bool gave_up;
} blocker;

static void block_stream(void *argument)
{
    enum { PATIENCE_SECONDS = 5 };
    blocker *b = argument;

    b->gave_up = sem_timedwait(&b->go_on, &(struct timespec){.tv_sec = time(NULL) + PATIENCE_SECONDS}) != 0;
}

static void dropping_a_plan_trimming_and_a_first_scaling_wait_for_no_queued_work(void **state)
{
    blocker b = {0};
    brim_device *fresh;
    void *x;
    trial t;

    (void)state;
    skip_unless_on(TARGET_GPU);
    enter_primary_context();
    brim_device_trim(suite.device); /* of the pinned memory that earlier tests left, for which it does wait */
    start_trial(&t, "c2c 100003 workspace");
    assert_true(trial_upload(&t));
    assert_ok(brim_device_open(&fresh, "cuda"));
    assert_ok(brim_alloc(fresh, &x, sizeof(float)));

    brim_plan *plan = plan_on_its_own_device(&t);

    sem_init(&b.go_on, 0, 0);
    DRIVER("cuLaunchHostFunc", (void *, void (*)(void *), void *), t.run.stream, block_stream, &b);
    assert_ok(trial_execute(&t, plan));
    assert_ok(trial_execute(&t, t.plan));
    assert_ok(brim_scale(fresh, &(brim_scaling){BRIM_SCALING_INIT, .count = 1}, x, t.run.stream));
    brim_plan_destroy(plan);
    brim_plan_destroy(t.plan);
    t.plan = NULL;
    brim_device_trim(suite.device);
    sem_post(&b.go_on);
    trial_collect(&t);
    trial_judge(&t);
    assert_false(b.gave_up);
    brim_free(fresh, x);
    brim_device_close(fresh);
    finish_trial(&t);
    leave_primary_context();
}

static void dropping_a_plan_spares_a_capture_that_the_default_stream_is_ordered_with(void **state)
{
    brim_stream stream;
    trial t;

    (void)state;
    skip_unless_on(TARGET_GPU);
    enter_primary_context();
    start_trial(&t, "c2c 1000");
    assert_true(trial_run(&t));
    assert_ok(brim_stream_create(suite.device, &stream));
    begin_capture(stream);
    brim_plan_destroy(t.plan);
    t.plan = NULL;
    brim_device_trim(suite.device);
    DRIVER("cuGraphExecDestroy", (void *), end_capture(stream));
    brim_stream_destroy(suite.device, stream);
    finish_trial(&t);
    leave_primary_context();
}

static void a_stream_of_a_green_context_runs_plans_that_have_larger_clusters(void **state)
{
    enum { MULTIPROCESSORS = 8, RESOURCE_WORDS = 64 };
    uint64_t whole[RESOURCE_WORDS] = {0};
    uint64_t part[RESOURCE_WORDS] = {0};
    void *description;
    void *green;
    trial t;

    (void)state;
    skip_unless_on(TARGET_GPU);
    if (!dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGreenCtxStreamCreate"))
        skip();
    enter_primary_context();
    DRIVER("cuDeviceGetDevResource", (int, void *, int), 0, whole, 1);
    DRIVER("cuDevSmResourceSplitByCount", (void *, unsigned *, void *, void *, unsigned, unsigned), part,
           &(unsigned){1}, whole, NULL, 0, MULTIPROCESSORS);
    DRIVER("cuDevResourceGenerateDesc", (void **, void *, unsigned), &description, part, 1);
    DRIVER("cuGreenCtxCreate", (void **, void *, int, unsigned), &green, description, 0, 1);
    start_trial(&t, "c2c 256x256 b3"); /* in clusters of 16 on Hopper */
    DRIVER("cuGreenCtxStreamCreate", (void **, void *, unsigned, int), &t.run.stream, green, 1, 0);
    trial_run(&t);
    trial_judge(&t);
    finish_trial(&t);
    DRIVER("cuGreenCtxDestroy", (void *), green);
    leave_primary_context();
}

static int64_t free_device_bytes(void)
{
    size_t available;
    size_t total;

    DRIVER("cuMemGetInfo_v2", (size_t *, size_t *), &available, &total);
    return (int64_t)available;
}

/* Other processes on the GPU would disturb it. */
static void device_memory_stays_flat_over_many_plans(void **state)
{
    (void)state;
    skip_unless_on(TARGET_GPU);
    enter_primary_context();
    plan_and_destroy(1, 100);

    const int64_t before = free_device_bytes();

    plan_and_destroy(100, 200);

    const int64_t grown = before - free_device_bytes();

    leave_primary_context();
    assert_true(grown <= KERNEL_CACHE_SLACK_BYTES);
}

int run_hardware_tests(void)
{
    const struct CMUnitTest hardware[] = {
        TEST(the_callers_context_is_left_as_it_was),
        TEST(a_captured_call_replays_after_its_plan_and_device_are_gone),
        TEST(memory_allocated_inside_a_capture_is_accepted),
        TEST(an_array_may_span_several_mappings_but_no_hole),
        TEST(dropping_a_plan_trimming_and_a_first_scaling_wait_for_no_queued_work),
        TEST(dropping_a_plan_spares_a_capture_that_the_default_stream_is_ordered_with),
        TEST(a_stream_of_a_green_context_runs_plans_that_have_larger_clusters),
        TEST(device_memory_stays_flat_over_many_plans),
    };

    return cmocka_run_group_tests(hardware, NULL, NULL);
}
