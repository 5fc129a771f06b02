/* What only the CPU device has: its environment variables, and its own logarithm. */
#include <brimstone.h>

#include <float.h>
#include <math.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static int clear_environment(void **state)
{
    (void)state;
    return unsetenv("BRIMSTONE_ISA") | unsetenv("BRIMSTONE_THREADS");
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

static void the_thread_count_follows_the_affinity_mask(void **state)
{
    cpu_set_t all;
    cpu_set_t one;

    (void)state;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);

    const int threads = describe_cpu().threads;

    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(threads, 1);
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

static void the_environment_forces_an_instruction_set(void **state)
{
    (void)state;
    assert_int_equal(setenv("BRIMSTONE_ISA", "baseline", 1), 0);
    assert_string_equal(describe_cpu().architecture, "baseline");
    assert_setting_refused("BRIMSTONE_ISA", "mmx");
}

/* Transforms of one real point leave only the step to decibels. */
static void take_decibels(brim_precision precision, const void *amplitudes, void *levels, int count)
{
    const brim_steps steps = {BRIM_STEPS_INIT, .output = BRIM_OUTPUT_DECIBELS};
    const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_R2C, .precision = precision,
                          .n = {1},      .batch = count,   .steps = &steps};
    brim_device *device;
    brim_plan *plan;

    assert_int_equal(brim_device_open(&device, "cpu"), BRIM_OK);
    assert_int_equal(brim_plan_fft(&plan, device, &fft), BRIM_OK);
    assert_int_equal(brim_execute(plan, amplitudes, levels, NULL), BRIM_OK);
    brim_plan_destroy(plan);
    brim_device_close(device);
}

static void assert_level(long double level, long double power, long double epsilon)
{
    const long double wanted = 10 * log10l(power);

    if (isfinite(wanted) ? !(fabsl(level - wanted) <= 3 * epsilon * fabsl(wanted)) : level != wanted)
        fail_msg("a power of %Lg gave %.18Lg dB, not %.18Lg", power, level, wanted);
}

static void decibels_are_accurate_from_underflow_to_overflow(void **state)
{
    enum { COUNT = 4001, MIDDLE = COUNT / 2 };
    static float floats[2][COUNT];
    static double doubles[2][COUNT];

    (void)state;
    for (int i = 0; i < COUNT; i++) {
        const double spread = pow((double)(i - MIDDLE) / MIDDLE, 3); /* densest near a power of 1 */

        floats[0][i] = (float)exp2(80 * spread);
        doubles[0][i] = exp2(550 * spread);
    }
    doubles[0][0] = floats[0][0] = NAN;
    take_decibels(BRIM_FLOAT, floats[0], floats[1], COUNT);
    take_decibels(BRIM_DOUBLE, doubles[0], doubles[1], COUNT);
    assert_true(isnan(floats[1][0]) && isnan(doubles[1][0]));
    for (int i = 1; i < COUNT; i++) {
        assert_level(floats[1][i], floats[0][i] * floats[0][i], FLT_EPSILON);
        assert_level(doubles[1][i], doubles[0][i] * doubles[0][i], DBL_EPSILON);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_thread_count_follows_the_affinity_mask, clear_environment),
        cmocka_unit_test_setup(the_environment_sets_the_thread_count, clear_environment),
        cmocka_unit_test_setup(the_environment_forces_an_instruction_set, clear_environment),
        cmocka_unit_test_setup(decibels_are_accurate_from_underflow_to_overflow, clear_environment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
