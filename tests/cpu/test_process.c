/* The CPU device in its process: limits, environment variables, workers, signals and fork. */
#include "cpu/run/limits.h"
#include "cpu/run/sharing.h"

#include <brimstone.h>

#include <dirent.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static int clear_environment(void **state)
{
    (void)state;
    return unsetenv("BRIMSTONE_ISA") | unsetenv("BRIMSTONE_THREADS") | unsetenv("OMP_NUM_THREADS");
}

static brim_device_info describe_cpu(void)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};

    assert_int_equal(brim_device_list(0, &info), BRIM_OK);
    return info;
}

static void assert_setting_refused(const char *name, const char *value)
{
    brim_device *device;

    assert_int_equal(setenv(name, value, 1), 0);
    assert_int_equal(brim_device_open(&device, "cpu"), BRIM_ERROR_ARGUMENT);
    assert_non_null(strstr(brim_last_error(), name));
    assert_non_null(strstr(brim_last_error(), value));
}

static int pin_this_thread(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one);
}

static void the_thread_count_follows_the_affinity_mask(void **state)
{
    affinity_mask all;

    (void)state;
    assert_true(process_affinity(all));
    assert_int_equal(pin_this_thread(), 0);

    const int threads = describe_cpu().threads;

    assert_int_equal(sched_setaffinity(0, sizeof all, all), 0);
    assert_int_equal(threads, 1);
}

/* Plans and runs a batch of impulses on three threads. True if their spectra are flat. */
static bool transforms_on_workers(void)
{
    enum { N = 1009, BATCH = 64 };
    const brim_fft fft = {BRIM_FFT_INIT, .n = {N}, .batch = BATCH, .flags = BRIM_IN_PLACE};
    float(*x)[N][2] = calloc(BATCH, sizeof *x);
    brim_device *device = NULL;
    brim_plan *plan = NULL;

    for (int i = 0; x && i < BATCH; i++)
        x[i][0][0] = 1;

    bool right = brim_device_open(&device, "cpu") == BRIM_OK && brim_device_set_threads(device, 3) == BRIM_OK &&
                 brim_plan_fft(&plan, device, &fft) == BRIM_OK && x && brim_execute(plan, x, x, NULL) == BRIM_OK;

    for (int i = 0; right && i < BATCH; i++)
        right = x[i][i][0] > 0.999F && x[i][i][0] < 1.001F;
    brim_plan_destroy(plan);
    brim_device_close(device);
    free(x);
    return right;
}

static void *transform_pinned(void *info)
{
    return pin_this_thread() == 0 && brim_device_list(0, info) == BRIM_OK && transforms_on_workers() ? info : NULL;
}

/* How many threads but the main one have exactly this line in their status. */
static int threads_with(const char *wanted)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        const long id = strtol(task->d_name, NULL, 10);
        char line[4096];

        snprintf(line, sizeof line, "/proc/self/task/%ld/status", id);

        FILE *status = id == getpid() ? NULL : fopen(line, "r");

        while (status && fgets(line, sizeof line, status))
            count += strcmp(line, wanted) == 0;
        if (status)
            fclose(status);
    }
    if (tasks)
        closedir(tasks);
    return count;
}

/* The main thread's line of status that starts with `name`. */
static const char *own_status(const char *name)
{
    static char line[4096];
    FILE *status = fopen("/proc/self/status", "r");

    assert_non_null(status);
    while (fgets(line, sizeof line, status) && strncmp(line, name, strlen(name)) != 0)
        continue;
    fclose(status);
    return line;
}

/* This is the first test to start workers. */
static void a_pinned_caller_limits_neither_the_count_nor_the_workers(void **state)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    pthread_t caller;
    void *result;

    (void)state;
    assert_int_equal(pthread_create(&caller, NULL, transform_pinned, &info), 0);
    assert_int_equal(pthread_join(caller, &result), 0);
    assert_non_null(result);
    assert_int_equal(info.threads, describe_cpu().threads);
    assert_true(threads_with(own_status("Cpus_allowed:")) >= 2);
}

static void workers_block_signals(void **state)
{
    sigset_t blocked;
    sigset_t before;
    const struct timespec patience = {.tv_sec = 10};

    (void)state;
    assert_true(transforms_on_workers());
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    kill(getpid(), SIGTERM); /* a worker that took it would end the process */
    assert_int_equal(sigtimedwait(&blocked, NULL, &patience), SIGTERM);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void *transform_until(void *stop)
{
    while (!atomic_load((atomic_bool *)stop))
        transforms_on_workers();
    return NULL;
}

/* Each child also exits while a thread of its own is transforming. */
static void a_child_transforms_whatever_its_parent_was_doing(void **state)
{
    enum { FORKS = 20, PATIENCE_SECONDS = 60 };
    static atomic_bool stop;
    pthread_t busy;

    (void)state;
    assert_int_equal(pthread_create(&busy, NULL, transform_until, &stop), 0);
    for (int i = 0; i < FORKS; i++) {
        int status = -1;

        fflush(NULL);

        const pid_t child = fork();

        if (child == 0) {
            alarm(PATIENCE_SECONDS);
            exit(pthread_create(&busy, NULL, transform_until, &stop) != 0 || !transforms_on_workers());
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    atomic_store(&stop, true);
    pthread_join(busy, NULL);
}

static void the_environment_sets_the_thread_count(void **state)
{
    (void)state;
    assert_int_equal(setenv("BRIMSTONE_THREADS", "5", 1), 0);
    assert_int_equal(describe_cpu().threads, 5);
    assert_setting_refused("BRIMSTONE_THREADS", "0");
    assert_setting_refused("BRIMSTONE_THREADS", "-2");
    assert_setting_refused("BRIMSTONE_THREADS", "4 or so");
}

static int threads_under_openmp(const char *setting)
{
    assert_int_equal(setenv("OMP_NUM_THREADS", setting, 1), 0);
    return describe_cpu().threads;
}

static void openmps_variable_lowers_the_thread_count(void **state)
{
    const int all = describe_cpu().threads;

    (void)state;
    assert_int_equal(threads_under_openmp("1"), 1);
    assert_int_equal(threads_under_openmp(" 1 , 4"), 1);
    assert_int_equal(threads_under_openmp("4,1"), all < 4 ? all : 4);
    assert_int_equal(threads_under_openmp("100000"), all);
    assert_int_equal(threads_under_openmp("0"), all);
    assert_int_equal(threads_under_openmp("1st"), all);
    assert_int_equal(setenv("BRIMSTONE_THREADS", "5", 1), 0);
    assert_int_equal(threads_under_openmp("1"), 5);
}

/* Each folder of cgroups/ stands for the root of a file system. */
static void the_least_quota_of_nested_cgroups_counts(void **state)
{
    (void)state;
    assert_int_equal(cgroup_processors(CGROUPS "/v2"), 3);
    assert_int_equal(cgroup_processors(CGROUPS "/v1_container"), 2);
    assert_int_equal(cgroup_processors(CGROUPS "/absent"), MAX_THREADS);
}

static void the_environment_forces_an_instruction_set(void **state)
{
    (void)state;
    assert_int_equal(setenv("BRIMSTONE_ISA", "baseline", 1), 0);
    assert_string_equal(describe_cpu().architecture, "baseline");
    assert_setting_refused("BRIMSTONE_ISA", "mmx");
}

/* The mean of made-up times, where the first call of each way takes twice as long. With 0, no worker helps. */
static double mean_time(sharing_record *record, int calls, int64_t with_threads, int64_t alone)
{
    bool was_alone = record->alone;
    int64_t total = 0;

    for (int i = 0; i < calls; i++) {
        const bool is_alone = record->alone != record->in_trial;
        const bool helped = !is_alone && with_threads > 0;
        const int64_t time = (helped ? with_threads : alone) * (is_alone == was_alone ? 1 : 2);

        sharing_note(record, (sharing_turn){is_alone, record->in_trial, .helped = helped}, time);
        total += time;
        was_alone = is_alone;
    }
    return (double)total / calls;
}

static void a_plan_keeps_to_its_faster_way_and_loses_little_by_trials(void **state)
{
    (void)state;
    for (int64_t with_threads = 500; with_threads <= 2000; with_threads += 150) {
        for (int starts_alone = 0; starts_alone < 2; starts_alone++) {
            sharing_record record = {.alone = starts_alone};

            mean_time(&record, 100, with_threads, 1000);
            assert_true(mean_time(&record, 10000, with_threads, 1000) < 1.03 * (double)min64(with_threads, 1000));
        }
    }
}

static void a_plan_leaves_threads_soon_after_they_slow_down(void **state)
{
    sharing_record record = {0};

    (void)state;
    mean_time(&record, 200, 500, 1000);
    assert_false(record.alone);
    mean_time(&record, 16, 1500, 1000);
    assert_true(record.alone);
}

static void a_passing_delay_starts_no_trial(void **state)
{
    sharing_record record = {0};

    (void)state;
    mean_time(&record, 100, 500, 1000);
    mean_time(&record, 4, 5000, 1000);
    assert_true(mean_time(&record, 20, 500, 1000) == 500);
}

static void calls_that_no_worker_helps_decide_nothing(void **state)
{
    sharing_record record = {0};

    (void)state;
    assert_true(mean_time(&record, 200, 0, 1000) == 1000);
    assert_false(record.alone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_thread_count_follows_the_affinity_mask, clear_environment),
        cmocka_unit_test_setup(a_pinned_caller_limits_neither_the_count_nor_the_workers, clear_environment),
        cmocka_unit_test_setup(workers_block_signals, clear_environment),
        cmocka_unit_test_setup(a_child_transforms_whatever_its_parent_was_doing, clear_environment),
        cmocka_unit_test_setup(the_environment_sets_the_thread_count, clear_environment),
        cmocka_unit_test_setup(openmps_variable_lowers_the_thread_count, clear_environment),
        cmocka_unit_test_setup(the_environment_forces_an_instruction_set, clear_environment),
        cmocka_unit_test(the_least_quota_of_nested_cgroups_counts),
        cmocka_unit_test(a_plan_keeps_to_its_faster_way_and_loses_little_by_trials),
        cmocka_unit_test(a_plan_leaves_threads_soon_after_they_slow_down),
        cmocka_unit_test(a_passing_delay_starts_no_trial),
        cmocka_unit_test(calls_that_no_worker_helps_decide_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
