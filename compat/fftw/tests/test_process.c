/* Threads, forks and the report. */
#include "twins.h"

#include <dirent.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, PRIME = 1009, MORE_THAN_CACHED = 300 };

/* Whether the plan turns a constant into its sum. It needs a workspace if `n` is a large prime. */
static bool sums(handle plan, int n, real constant)
{
    pair *data = FFTW(alloc_complex)((size_t)n);

    for (int i = 0; i < n; i++) {
        data[i][0] = constant;
        data[i][1] = 0;
    }
    FFTW(execute_dft)(plan, data, data);

    const double sum = (double)constant * n;
    const bool is_right = fabs(data[0][0] / sum - 1) < 1e-5 && fabs(data[n - 1][0] / sum) < 1e-5;

    FFTW(free)(data);
    return is_right;
}

static handle plan_line(int n)
{
    return FFTW(plan_dft_1d)(n, NULL, NULL, FFTW_FORWARD, FFTW_ESTIMATE);
}

static bool plans_and_sums(int n)
{
    handle plan = plan_line(n);
    const bool is_right = sums(plan, n, 1);

    FFTW(destroy_plan)(plan);
    return is_right;
}

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    while (tasks && readdir(tasks))
        count++;
    if (tasks)
        closedir(tasks);
    return count;
}

static void threads_start_only_when_asked_for(void **state)
{
    (void)state;
    const int before = count_threads();

    assert_true(FFTW(init_threads)());
    assert_true(plans_and_sums(1 << 19));
    assert_int_equal(count_threads(), before);
    FFTW(plan_with_nthreads)(2);
    assert_int_equal(FFTW(planner_nthreads)(), 2);
    assert_true(plans_and_sums(1 << 19));
    assert_true(count_threads() > before);
    FFTW(cleanup_threads)();
    assert_int_equal(FFTW(planner_nthreads)(), 1);
}

static void *plan_and_share(void *shared)
{
    bool is_right = true;

    for (int n = 2; n < MORE_THAN_CACHED; n++)
        is_right = plans_and_sums(n) && sums(shared, PRIME, (real)n) && is_right;
    return is_right ? shared : NULL;
}

static void threads_plan_at_once_and_share_a_plan_that_outlives_the_cache(void **state)
{
    (void)state;
    handle shared = FFTW(plan_dft_1d)(PRIME, NULL, (pair *)ours, FFTW_FORWARD, 0);
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, plan_and_share, shared), 0);
    FFTW(cleanup)();
    for (int i = 0; i < THREADS; i++) {
        void *result;

        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    FFTW(destroy_plan)(shared);
}

static bool succeeds(pid_t child)
{
    int status;

    return waitpid(child, &status, 0) == child && status == 0;
}

static void a_child_forked_during_planning_can_plan_and_execute(void **state)
{
    (void)state;
    handle shared = plan_line(PRIME);
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, plan_and_share, shared), 0);
    for (int i = 0; i < 10; i++) {
        const pid_t child = fork();

        if (child == 0)
            _exit(!(plans_and_sums(500 + i) && sums(shared, PRIME, 1)));
        assert_true(succeeds(child));
    }
    pthread_join(thread, NULL);
    FFTW(destroy_plan)(shared);
}

static int be_reported(void)
{
    static handle inherited;

    inherited = plan_line(12);
    if (plan_line(0) || !plans_and_sums(12) || !plans_and_sums(12) || !plans_and_sums(20))
        return EXIT_FAILURE;

    const pid_t child = fork();

    return !(child == 0 ? sums(inherited, 12, 1) : succeeds(child));
}

static void each_process_reports_its_own_calls(void **state)
{
    (void)state;
    static const char *const lines[][2] = {{"served\tFFTW\tc2c 12 ", "\t1\n"},
                                           {"served\tFFTW\tc2c 12 ", "\t2\n"},
                                           {"refused\tFFTW\ta length below 1", "\t1\n"},
                                           {"served\tFFTW\tc2c 20 ", "\t1\n"}};
    char path[] = "reportXXXXXX";
    char line[200];
    FILE *report = fdopen(mkstemp(path), "r");
    const pid_t child = fork();

    if (child == 0) {
        setenv("BRIMSTONE_REPORT", path, 1);
        _exit(execl("/proc/self/exe", "test", "be reported", NULL));
    }
    assert_true(succeeds(child));
    unlink(path);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_ptr_equal(fgets(line, sizeof line, report), line);
        assert_ptr_equal(strstr(line, lines[i][0]), line);
        assert_string_equal(strrchr(line, '\t'), lines[i][1]);
    }
    assert_int_equal(getc(report), EOF);
    (void)fclose(report);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_start_only_when_asked_for),
        cmocka_unit_test(threads_plan_at_once_and_share_a_plan_that_outlives_the_cache),
        cmocka_unit_test(a_child_forked_during_planning_can_plan_and_execute),
        cmocka_unit_test(each_process_reports_its_own_calls),
    };

    (void)argv;
    return argc > 1 ? be_reported() : cmocka_run_group_tests(tests, NULL, NULL);
}
