/* What queued work and captured graphs need stays alive, and releasing it never waits. On the simulator. */
#include "gpu/runtime/context.h"
#include "simulator/simulator.h"
#include "trial.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

/* It has tables, and borrows a workspace. */
static const char TWO_PASSES[] = "c2c 16384 inplace";

static const brim_scaling DOUBLING = {BRIM_SCALING_INIT, .count = 1, .alpha = {2}};

/* Plans are made on `device`, which a test may close. Arrays and streams come from `other`, as from another library. */
static brim_device *device;
static brim_device *other;

static int open_devices(void **state)
{
    simulator_model model = SIMULATOR_TINY;

    model.lacks_pools = *state != NULL;
    simulator_install(&model);
    return brim_device_open(&device, "cuda") != BRIM_OK || brim_device_open(&other, "cuda") != BRIM_OK;
}

static int close_without_a_trace(void **state)
{
    (void)state;
    brim_device_close(device);
    brim_device_close(other);
    assert_string_equal(simulator_take_fault(), "");
    assert_int_equal(simulator_live_objects(), 0);
    return 0;
}

static void close_device(void)
{
    brim_device_close(device);
    device = NULL;
}

static brim_plan *start(trial *t, const char *line)
{
    brim_plan *plan;

    assert_true(trial_begin(t, other, line) && trial_prepare(t) && trial_upload(t));
    assert_int_equal(brim_plan_fft(&plan, device, &t->scenario.fft), BRIM_OK);
    assert_int_equal(brim_stream_create(other, &t->run.stream), BRIM_OK);
    return plan;
}

static void judge(trial *t)
{
    trial_collect(t);
    trial_judge(t);

    const verdict v = trial_end(t);

    if (v.failed)
        fail_msg("%s", v.reason);
}

static void a_graph_outlives_its_plan_and_device(void **state)
{
    trial t;
    brim_plan *plan = start(&t, TWO_PASSES);

    (void)state;
    simulator_graph_begin(t.run.stream);
    assert_int_equal(trial_execute(&t, plan), BRIM_OK);

    simulator_graph *graph = simulator_graph_end(t.run.stream);

    brim_plan_destroy(plan);
    brim_device_trim(device);
    assert_int_equal(brim_device_synchronize(device), BRIM_OK);
    close_device();
    simulator_graph_launch(graph, t.run.stream);
    judge(&t);
    simulator_graph_destroy(graph);
}

static void a_graph_of_a_scaling_outlives_its_device(void **state)
{
    brim_stream stream;
    float *x;

    (void)state;
    assert_int_equal(brim_alloc_host(other, (void **)&x, sizeof *x), BRIM_OK);
    assert_int_equal(brim_stream_create(other, &stream), BRIM_OK);
    simulator_graph_begin(stream);
    assert_int_equal(brim_scale(device, &DOUBLING, x, stream), BRIM_OK);

    simulator_graph *graph = simulator_graph_end(stream);

    close_device();
    *x = 3;
    simulator_graph_launch(graph, stream);
    simulator_graph_destroy(graph);
    assert_true(*x == 6);
    brim_stream_destroy(other, stream);
    brim_free_host(other, x);
}

static void a_plan_may_be_dropped_during_a_capture_on_the_stream_that_ran_it(void **state)
{
    trial t;
    brim_plan *plan = start(&t, "c2c 1000");
    brim_stream foreign = t.run.stream;

    (void)state;
    assert_int_equal(brim_stream_create(device, &t.run.stream), BRIM_OK);
    assert_int_equal(trial_execute(&t, plan), BRIM_OK);
    simulator_graph_begin(t.run.stream);
    brim_plan_destroy(plan);
    simulator_graph_destroy(simulator_graph_end(t.run.stream));
    brim_stream_destroy(device, t.run.stream);
    t.run.stream = foreign;
    judge(&t);
}

static void dropping_trimming_and_closing_wait_for_no_queued_work(void **state)
{
    trial on_foreign;
    trial on_default;
    brim_plan *plans[] = {start(&on_foreign, TWO_PASSES), start(&on_default, "c2c 1000")};

    (void)state;
    brim_stream_destroy(other, on_default.run.stream);
    on_default.run.stream = NULL;
    simulator_set_busy(true);
    assert_int_equal(trial_execute(&on_foreign, plans[0]), BRIM_OK);
    assert_int_equal(trial_execute(&on_default, plans[1]), BRIM_OK);
    brim_plan_destroy(plans[0]);
    brim_device_trim(device);
    close_device();
    brim_plan_destroy(plans[1]);
    assert_int_equal(simulator_set_busy(false), 0);
    judge(&on_foreign);
    judge(&on_default);
}

static void the_first_scaling_waits_for_nothing_and_freeing_follows_it(void **state)
{
    brim_stream foreign;
    void *x;

    (void)state;
    assert_int_equal(brim_stream_create(other, &foreign), BRIM_OK);
    assert_int_equal(brim_alloc(device, &x, sizeof(float)), BRIM_OK);
    simulator_set_busy(true);
    assert_int_equal(brim_fill_async(device, x, 0, sizeof(float), foreign), BRIM_OK);
    assert_int_equal(brim_scale(device, &DOUBLING, x, foreign), BRIM_OK);
    assert_int_equal(simulator_set_busy(false), 0);
    brim_free(device, x);
    brim_stream_destroy(other, foreign);
}

static void trimming_frees_all_that_no_plan_holds(void **state)
{
    const long objects = simulator_live_objects();
    trial t;
    brim_plan *plan = start(&t, TWO_PASSES);

    (void)state;
    assert_int_equal(trial_execute(&t, plan), BRIM_OK);
    brim_plan_destroy(plan);
    judge(&t);
    brim_device_trim(device);
    brim_device_trim(other);
    assert_int_equal(simulator_live_bytes(), 0);
    assert_int_equal(brim_device_synchronize(device), BRIM_OK);
    assert_int_equal(brim_device_synchronize(other), BRIM_OK);
    assert_int_equal(simulator_live_objects(), objects);
}

static void repeated_calls_borrow_no_more_memory(void **state)
{
    trial t;
    brim_plan *plan = start(&t, TWO_PASSES);

    (void)state;
    assert_int_equal(trial_execute(&t, plan), BRIM_OK);

    const size_t bytes = simulator_live_bytes();

    assert_true(trial_upload(&t));
    assert_int_equal(trial_execute(&t, plan), BRIM_OK);
    assert_int_equal(simulator_live_bytes(), bytes);
    brim_plan_destroy(plan);
    judge(&t);
}

static void memory_from_inside_a_capture_is_accepted_there_and_mallocs_is_not(void **state)
{
    brim_stream stream;
    float host = 0;
    void *x;

    (void)state;
    assert_int_equal(brim_stream_create(device, &stream), BRIM_OK);
    simulator_graph_begin(stream);
    assert_int_equal(other->ops->borrow(other, sizeof host, stream, &x), BRIM_OK);
    assert_int_equal(brim_scale(device, &DOUBLING, x, stream), BRIM_OK);
    assert_int_equal(brim_scale(device, &DOUBLING, &host, stream), BRIM_ERROR_ARGUMENT);
    other->ops->give_back(other, x, sizeof host, stream);

    simulator_graph *graph = simulator_graph_end(stream);

    assert_int_equal(brim_scale(device, &DOUBLING, x, stream), BRIM_ERROR_ARGUMENT);
    simulator_graph_destroy(graph);
    brim_stream_destroy(device, stream);
}

static void a_stream_without_room_for_clusters_runs_every_plan(void **state)
{
    static const char *const lines[] = {"c2c 4096 b2",          "c2c 4096 inplace",    "c2c 64x64 steps=1",
                                        "c2c 64x64 steps=2",    "c2c 4096 steps=3",    "c2c 4096 steps=4",
                                        "c2c 2048 f64 steps=5", "c2c 2048 f64 steps=6"};
    int clustered = 0;

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++) {
        trial t;
        brim_plan *plan = start(&t, lines[i]);

        clustered += strstr(brim_plan_describe(plan), "clusters of") != NULL;
        simulator_limit_stream(t.run.stream, 1);
        assert_int_equal(trial_execute(&t, plan), BRIM_OK);
        brim_plan_destroy(plan);
        judge(&t);
    }
    assert_int_equal(clustered, COUNT_OF(lines));
}

/* Its one tap delays the signal. Either stream may prepare the filter that the other uses. */
static void a_filter_serves_plans_with_and_without_clusters(void **state)
{
    enum { N = 4096, DELAY = 77, SCALARS = 2 * N };
    const brim_convolution descriptor = {BRIM_CONVOLUTION_INIT, .mode = BRIM_CIRCULAR, .flags = BRIM_COMPLEX, .n = {N},
                                         .taps = {N}};
    brim_stream streams[2];
    brim_plan *plan;
    void *filter;
    float(*arrays)[SCALARS]; /* the taps, the input and the output */

    (void)state;
    assert_int_equal(brim_plan_convolution(&plan, device, &descriptor), BRIM_OK);
    assert_non_null(strstr(brim_plan_describe(plan), "clusters of"));
    assert_int_equal(brim_alloc(other, &filter, brim_plan_filter_size(plan)), BRIM_OK);
    assert_int_equal(brim_alloc_host(other, (void **)&arrays, 3 * sizeof *arrays), BRIM_OK);
    for (int i = 0; i < SCALARS; i++) {
        arrays[0][i] = (float)(i == 2 * DELAY);
        arrays[1][i] = (float)random_real_at((uint64_t)i);
    }
    for (int i = 0; i < 2; i++)
        assert_int_equal(brim_stream_create(other, &streams[i]), BRIM_OK);
    simulator_limit_stream(streams[0], 1);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(brim_prepare_filter(plan, arrays[0], filter, &(brim_run){BRIM_RUN_INIT, .stream = streams[i]}),
                         BRIM_OK);
        assert_int_equal(brim_stream_synchronize(other, streams[i]), BRIM_OK);
        assert_int_equal(brim_execute(plan, arrays[1], arrays[2],
                                      &(brim_run){BRIM_RUN_INIT, .stream = streams[!i], .filter = filter}),
                         BRIM_OK);
        assert_int_equal(brim_stream_synchronize(other, streams[!i]), BRIM_OK);
        for (int k = 0; k < SCALARS; k++)
            assert_true(fabsf(arrays[2][(k + 2 * DELAY) % SCALARS] - arrays[1][k]) < 1e-5);
    }
    brim_plan_destroy(plan);
    for (int i = 0; i < 2; i++)
        brim_stream_destroy(other, streams[i]);
    brim_free_host(other, arrays);
    brim_free(other, filter);
}

static bool child_is_refused(const trial *t, brim_plan *plan)
{
    brim_plan *another;
    const bool refused = trial_execute(t, plan) == BRIM_ERROR_DEVICE && strstr(brim_last_error(), "forked") &&
                         brim_plan_fft(&another, device, &t->scenario.fft) == BRIM_ERROR_DEVICE &&
                         brim_device_count() == 1 && strstr(brim_gpu_failure(), "forked");

    brim_plan_destroy(plan);
    brim_stream_destroy(device, t->run.stream);
    brim_device_trim(device);
    close_device();
    return refused;
}

static void a_forked_child_is_told_why_and_can_drop_its_handles(void **state)
{
    enum { PATIENCE_SECONDS = 60 };
    trial t;
    brim_plan *plan = start(&t, "c2c 1000");
    int status = -1;

    (void)state;
    pthread_mutex_lock(&gpu_of(device)->lock); /* as another thread might hold it */

    const pid_t child = fork();

    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!child_is_refused(&t, plan));
    }
    pthread_mutex_unlock(&gpu_of(device)->lock);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(trial_execute(&t, plan), BRIM_OK);
    brim_plan_destroy(plan);
    judge(&t);
}

static atomic_bool compiling;

/* Stands for the handlers that the driver's compiler registers. */
static void fail_if_compiling(void)
{
    _exit(compiling);
}

static void *compile_until_refused(void *unused)
{
    while (gpu_driver_begin_compiling()) {
        compiling = true;
        usleep(20000);
        compiling = false;
        gpu_driver_end_compiling();
    }
    return unused;
}

static void exit_waits_for_a_compilation_on_another_thread(void **state)
{
    int status = -1;
    pthread_t thread;

    (void)state;

    const pid_t child = fork();

    if (child == 0) {
        simulator_install(&SIMULATOR_TINY); /* a driver of the child's own */
        if (!gpu_driver_begin_compiling() || atexit(fail_if_compiling) != 0)
            _exit(EXIT_FAILURE);
        gpu_driver_end_compiling();
        pthread_create(&thread, NULL, compile_until_refused, NULL);
        while (!compiling)
            usleep(100);
        exit(EXIT_FAILURE);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_devices, close_without_a_trace)
#define WITHOUT_POOLS(function)                                                            \
    {                                                                                      \
#function "_without_pools", function, open_devices, close_without_a_trace, &device \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_graph_outlives_its_plan_and_device),
        WITHOUT_POOLS(a_graph_outlives_its_plan_and_device),
        TEST(a_graph_of_a_scaling_outlives_its_device),
        TEST(a_plan_may_be_dropped_during_a_capture_on_the_stream_that_ran_it),
        TEST(dropping_trimming_and_closing_wait_for_no_queued_work),
        WITHOUT_POOLS(dropping_trimming_and_closing_wait_for_no_queued_work),
        TEST(the_first_scaling_waits_for_nothing_and_freeing_follows_it),
        TEST(trimming_frees_all_that_no_plan_holds),
        WITHOUT_POOLS(trimming_frees_all_that_no_plan_holds),
        WITHOUT_POOLS(repeated_calls_borrow_no_more_memory),
        TEST(memory_from_inside_a_capture_is_accepted_there_and_mallocs_is_not),
        TEST(a_stream_without_room_for_clusters_runs_every_plan),
        TEST(a_filter_serves_plans_with_and_without_clusters),
        TEST(a_forked_child_is_told_why_and_can_drop_its_handles),
        cmocka_unit_test(exit_waits_for_a_compilation_on_another_thread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
