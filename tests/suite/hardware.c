/* What only a real driver can show. The tests call it themselves, as a CUDA program would. */
#include "suite.h"

#include <dlfcn.h>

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

static void assert_replays_from_a_graph(const char *line)
{
    void *graph;
    void *runnable;
    trial t;

    start_trial(&t, line);
    DRIVER("cuStreamBeginCapture_v2", (void *, int), t.run.stream, CAPTURE_GLOBAL);
    assert_ok(trial_execute(&t, t.plan));
    DRIVER("cuStreamEndCapture", (void *, void **), t.run.stream, &graph);
    DRIVER("cuGraphInstantiateWithFlags", (void **, void *, unsigned long long), &runnable, graph, 0);
    for (int replay = 0; replay < 2; replay++) {
        trial_set_input(&t, 0, replay, 1);
        assert_true(trial_upload(&t));
        DRIVER("cuGraphLaunch", (void *, void *), runnable, t.run.stream);
        trial_collect(&t);
        trial_judge(&t);
    }
    trial_repeat(&t);
    DRIVER("cuGraphExecDestroy", (void *), runnable);
    DRIVER("cuGraphDestroy", (void *), graph);
    finish_trial(&t);
}

static void a_call_with_a_workspace_can_be_captured_into_a_graph(void **state)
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
        TEST(a_call_with_a_workspace_can_be_captured_into_a_graph),
        TEST(device_memory_stays_flat_over_many_plans),
    };

    return cmocka_run_group_tests(hardware, NULL, NULL);
}
