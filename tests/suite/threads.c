/* The library among other threads and processes. */
#include "suite.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, MAX_JOBS = 16, SMALL_STACK_BYTES = 128 << 10, HANG_SECONDS = 120 };

/* Runs `function` on each of `count` arguments at once. A `stack_bytes` of 0 is the system's. */
static void run_threads(void *(*function)(void *), void *arguments, size_t argument_bytes, int count,
                        size_t stack_bytes)
{
    pthread_t threads[THREADS];
    pthread_attr_t attributes;

    assert_int_equal(pthread_attr_init(&attributes), 0);
    if (stack_bytes)
        assert_int_equal(pthread_attr_setstacksize(&attributes, stack_bytes), 0);
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, function, (char *)arguments + i * argument_bytes), 0);
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    pthread_attr_destroy(&attributes);
}

/* A scenario, run from planning to destruction, of which only the result is kept. */
typedef struct job {
    char line[SCENARIO_TEXT_BYTES];
    int extra_runs; /* without a pause, which wakes the workers */
    exact *result;
    int64_t count;
    verdict verdict;
} job;

static bool run_in_a_row(trial *t, int runs)
{
    bool ran = trial_upload(t);

    for (int i = 0; ran && i < runs; i++)
        ran = succeeded(&t->verdict, trial_execute(t, t->plan));
    return ran && trial_collect(t);
}

static void *run_job(void *argument)
{
    job *j = argument;
    trial t;

    if (trial_begin(&t, suite.device, j->line) && trial_prepare(&t) && run_in_a_row(&t, 1 + j->extra_runs)) {
        j->result = t.result;
        j->count = shape_elements(&t.scenario.out);
        t.result = NULL;
    }
    j->verdict = trial_end(&t);
    return NULL;
}

/* Runs `line` here and now, and frees both results. */
static void assert_same_as(job *done, const char *line)
{
    job again = {0};

    (void)snprintf(again.line, sizeof again.line, "%s", line);
    run_job(&again);
    if (done->verdict.failed || again.verdict.failed)
        fail_msg("%s: %s%s", done->line, done->verdict.reason, again.verdict.reason);
    if (!same_bits(done->result, again.result, done->count))
        fail_msg("'%s' gave other bits than '%s'", done->line, line);
    free(done->result);
    free(again.result);
}

static int jobs_per_thread(void)
{
    return (int)by_target(MAX_JOBS, 2, 4);
}

static void *run_jobs(void *argument)
{
    for (int i = 0; i < jobs_per_thread(); i++)
        run_job((job *)argument + i);
    return NULL;
}

static void threads_that_plan_run_and_destroy_get_the_serial_results(void **state)
{
    job(*jobs)[MAX_JOBS] = must_allocate(THREADS, sizeof *jobs);
    generator g = generator_from(1);

    (void)state;
    for (int t = 0; t < THREADS; t++)
        for (int i = 0; i < jobs_per_thread(); i++)
            (void)snprintf(jobs[t][i].line, SCENARIO_TEXT_BYTES, "%s %" PRId64 " b%" PRId64, i % 2 ? "r2c" : "c2c",
                           random_between(&g, 1000, 1999), by_target(i % 4 ? 1 : 40, 1, 8));
    run_threads(run_jobs, jobs, sizeof *jobs, THREADS, 0);
    for (int t = 0; t < THREADS; t++)
        for (int i = 0; i < jobs_per_thread(); i++)
            assert_same_as(&jobs[t][i], jobs[t][i].line);
    free(jobs);
}

typedef struct sharer {
    trial trial;
    const brim_plan *plan;
} sharer;

static void *run_shared_plan(void *argument)
{
    sharer *s = argument;

    for (int i = 0; i < by_target(8, 2, 50) && trial_upload(&s->trial); i++)
        if (succeeded(&s->trial.verdict, trial_execute(&s->trial, s->plan)))
            trial_collect(&s->trial);
    return NULL;
}

static void assert_plan_can_be_shared(const char *line)
{
    sharer sharers[2];

    for (int i = 0; i < COUNT_OF(sharers); i++) {
        start_trial(&sharers[i].trial, line);
        trial_set_input(&sharers[i].trial, 1, 3 * i, 0);
        sharers[i].trial.run.workspace = NULL; /* its own stream, but the device's pool */
        sharers[i].plan = sharers[0].trial.plan;
    }
    run_threads(run_shared_plan, sharers, sizeof sharers[0], COUNT_OF(sharers), 0);
    for (int i = 0; i < COUNT_OF(sharers); i++) {
        trial_judge(&sharers[i].trial);
        trial_repeat(&sharers[i].trial);
        finish_trial(&sharers[i].trial);
    }
}

static void one_plan_runs_on_two_streams_at_once(void **state)
{
    (void)state;
    assert_plan_can_be_shared("c2c 64 b4 inplace splitin workspace");
    assert_plan_can_be_shared(fits(1 << 18) ? "c2r 512x512 workspace" : "c2r 40x48 workspace");
}

static void a_small_stack_is_enough(void **state)
{
    job j = {.line = "c2c 65536"};

    (void)state;
    run_threads(run_job, &j, 0, 1, SMALL_STACK_BYTES);
    assert_same_as(&j, j.line);
}

/* Plans around other plans nest deepest. Sanitizers, which take the quick run, need larger frames. */
static void a_small_stack_is_enough_for_any_layout_and_steps(void **state)
{
    (void)state;
    for (int64_t i = 0; i < by_effort(0, 1, 10) * by_target(600, 0, 0); i++) {
        job j = {0};

        scenario_random(j.line, (uint64_t)i, 300, i % 2);
        if (i % 3 == 0)
            scenario_make_spectral(j.line, (uint64_t)i);
        else if (i % 5 == 0)
            scenario_make_r2r(j.line, (uint64_t)i);
        run_threads(run_job, &j, 0, 1, SMALL_STACK_BYTES);
        assert_same_as(&j, j.line);
    }
}

static void *fail_with_length(void *argument)
{
    job *j = argument;
    brim_plan *plan;

    j->verdict.failed = brim_last_error()[0] != '\0';
    (void)brim_plan_fft(&plan, suite.device, FFT(.n = {j->count}));
    (void)snprintf(j->line, sizeof j->line, "%s", brim_last_error());
    return NULL;
}

static void each_thread_has_its_own_message(void **state)
{
    job jobs[2] = {{.count = -1}, {.count = -2}};

    (void)state;
    assert_refused(brim_device_synchronize(NULL), "device is NULL");
    run_threads(fail_with_length, jobs, sizeof jobs[0], COUNT_OF(jobs), 0);
    assert_false(jobs[0].verdict.failed || jobs[1].verdict.failed);
    assert_non_null(strstr(jobs[0].line, "is -1"));
    assert_non_null(strstr(jobs[1].line, "is -2"));
    assert_string_equal(brim_last_error(), "device is NULL");
}

static void assert_thread_count_is_invisible(const char *problem, int threads)
{
    char serial[SCENARIO_TEXT_BYTES];
    job j = {.extra_runs = 20};

    (void)snprintf(serial, sizeof serial, "%s threads=1", problem);
    (void)snprintf(j.line, sizeof j.line, "%s threads=%d", problem, threads);
    run_job(&j);
    assert_same_as(&j, serial);
}

static void the_thread_count_changes_no_bit(void **state)
{
    static const char *const problems[] = {"c2c 256 b301", "r2c 600x512", "c2c 262144",       "c2r 1000 b131",
                                           "c2c 10007 b7", "r2c 295245",  "c2r 40x48x50 f64", "c2c 64x64 b19 steps=1"};

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int i = 0; i < by_effort(3, COUNT_OF(problems), COUNT_OF(problems)); i++)
        assert_thread_count_is_invisible(problems[i], 2 + i % 4);
}

/* The tiles of a column, and so each thread's share, move with its alignment. */
static void an_arrays_alignment_changes_no_bit(void **state)
{
    static const char *const problems[] = {"c2c 128x256", "c2c 32x512 f64 inplace", "c2c 512x320 scale=3",
                                           "c2c 199x136"};

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int i = 0; i < COUNT_OF(problems); i++) {
        job aligned = {0};
        char line[SCENARIO_TEXT_BYTES];

        (void)snprintf(aligned.line, sizeof aligned.line, "%s threads=1", problems[i]);
        (void)snprintf(line, sizeof line, "%s threads=3 skew=%d", problems[i], i % 2 ? 48 : 16);
        run_job(&aligned);
        assert_same_as(&aligned, line);
    }
}

static void workers_take_on_the_callers_rounding_mode(void **state)
{
    (void)state;
    skip_unless_on(TARGET_CPU);
    assert_thread_count_is_invisible("c2c 256 b512", 4); /* the workers now exist, in the usual mode */
    assert_int_equal(fesetround(FE_UPWARD), 0);
    assert_thread_count_is_invisible("c2c 256 b512", 4);

    const int mode = fegetround();

    assert_int_equal(fesetround(FE_TONEAREST), 0);
    assert_int_equal(mode, FE_UPWARD);
    assert_thread_count_is_invisible("c2c 256 b512", 4);
}

static void a_threaded_plan_works_after_fork(void **state)
{
    int status;
    trial t;

    (void)state;
    skip_unless_on(TARGET_CPU);
    if (suite.effort == EFFORT_QUICK) /* neither ThreadSanitizer nor qemu lets such a child start threads */
        skip();
    start_trial(&t, "c2c 512x512 threads=3");
    assert_true(trial_run(&t));

    const pid_t child = fork();

    if (child == 0) {
        alarm(HANG_SECONDS);
        _exit(trial_repeat(&t) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS);
    trial_repeat(&t);
    finish_trial(&t);
}

int run_thread_tests(void)
{
    const struct CMUnitTest threads[] = {
        TEST(threads_that_plan_run_and_destroy_get_the_serial_results),
        TEST(one_plan_runs_on_two_streams_at_once),
        TEST(a_small_stack_is_enough),
        TEST(a_small_stack_is_enough_for_any_layout_and_steps),
        TEST(each_thread_has_its_own_message),
        TEST(the_thread_count_changes_no_bit),
        TEST(an_arrays_alignment_changes_no_bit),
        TEST(workers_take_on_the_callers_rounding_mode),
        TEST(a_threaded_plan_works_after_fork),
    };

    return cmocka_run_group_tests(threads, NULL, NULL);
}
