/* What is particular to the CPU's plans: their logarithm, their scale, their real bins and their memory. */
#include "core/integers.h"
#include "target.h"
#include "trial.h"

#include <float.h>
#include <malloc.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static brim_device *device;

/* Transforms of one point leave only the steps. */
static void measure(brim_precision precision, brim_output output, double scale, const void *numbers, void *results,
                    int count)
{
    const brim_steps steps = {BRIM_STEPS_INIT, .output = output};
    const brim_fft fft = {BRIM_FFT_INIT,  .precision = precision, .n = {1},
                          .batch = count, .scale = scale,         .steps = &steps};
    brim_plan *plan;

    assert_int_equal(brim_plan_fft(&plan, device, &fft), BRIM_OK);
    assert_int_equal(brim_execute(plan, numbers, results, NULL), BRIM_OK);
    brim_plan_destroy(plan);
}

static void assert_levels(brim_precision precision, double scale)
{
    enum { COUNT = 4001, MIDDLE = COUNT / 2 };
    static double numbers[2 * COUNT];
    static double levels[COUNT];
    const double epsilon = precision == BRIM_DOUBLE ? DBL_EPSILON : FLT_EPSILON;

    for (int i = 0; i < COUNT; i++) {
        const double spread = pow((double)(i - MIDDLE) / MIDDLE, 3); /* densest near a power of 1 */
        const double amplitude = exp2((precision == BRIM_DOUBLE ? 1090 : 160) * spread);

        set_real(precision, numbers, 2 * i + i % 2, i == 0 ? NAN : -amplitude);
        set_real(precision, numbers, 2 * i + 1 - i % 2, i % 3 ? amplitude / 3 : 0);
    }
    measure(precision, BRIM_OUTPUT_DECIBELS, scale, numbers, levels, COUNT);
    assert_true(isnan(real_at(precision, levels, 0)));
    for (int i = 1; i < COUNT; i++) {
        const long double amplitude =
            hypotl(real_at(precision, numbers, 2 * i), real_at(precision, numbers, 2 * i + 1));
        const long double wanted = 20 * log10l(amplitude * fabs(scale));
        const double level = real_at(precision, levels, i);

        if (isfinite(wanted) ? !(fabsl(level - wanted) <= 3 * epsilon * (fabsl(wanted) + 3)) : level != wanted)
            fail_msg("%Lg times %g gave %.18g dB, not %.18Lg", amplitude, scale, level, wanted);
    }
}

static void decibels_are_accurate_for_every_amplitude_and_scale(void **state)
{
    static const double scales[] = {1, -0.3, 1e-30, 1e60, 1e-320, 1e308};

    (void)state;
    for (int i = 0; i < COUNT_OF(scales); i++) {
        assert_levels(BRIM_FLOAT, scales[i]);
        assert_levels(BRIM_DOUBLE, scales[i]);
    }
}

static void a_scale_beyond_floats_range_still_counts(void **state)
{
    float result[2];

    (void)state;
    measure(BRIM_FLOAT, BRIM_OUTPUT_POWER, 0x3p-160, (float[]){0x3p120F, 0x4p120F}, result, 1);
    assert_true(result[0] == 225 * 0x1p-80F);
    measure(BRIM_FLOAT, BRIM_OUTPUT_POWER, 0x1p200, (float[]){0x3p-149F, 0x4p-149F}, result, 1);
    assert_true(result[0] == 25 * 0x1p102F);
    measure(BRIM_FLOAT, BRIM_OUTPUT_VALUES, 0x1p-250, (float[]){0x3p125F, 0}, result, 1);
    assert_true(result[0] == 0x3p-125F && result[1] == 0);
}

static void assert_symmetric_bins_real(const char *line)
{
    trial t;

    assert_true(trial_begin(&t, device, line) && trial_prepare(&t) && trial_run(&t));

    const brim_fft *fft = &t.scenario.fft;

    for (int64_t i = 0; i < shape_elements(t.out.shape); i++) {
        bool real = true;
        int64_t rest = i;

        for (int axis = fft->rank - 1; axis >= 0; rest /= bins_along(fft, axis--))
            real &= 2 * (rest % bins_along(fft, axis)) % fft->n[axis] == 0;
        if (real && t.result[i].im != 0)
            fail_msg("'%s': element %lld has an imaginary part of %Lg", line, (long long)i, t.result[i].im);
    }
    assert_false(trial_end(&t).failed);
}

static void bins_that_symmetry_makes_real_are_exactly_so(void **state)
{
    static const char *const lines[] = {"r2c 10007 b3 part=2", "r2c 258237",  "r2c 60903 leanest",
                                        "r2c 300x514 inplace", "r2c 512x512", "r2c 6x101x10x67 b2 layout=3 splitout"};
    char line[SCENARIO_TEXT_BYTES];

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_symmetric_bins_real(lines[i]);
    for (int n = 1; n <= 300; n++) {
        snprintf(line, sizeof line, "r2c %dx%d b%d%s", n, 1 + n * 7 % 109, 1 + n % 3, n % 5 ? "" : " f64");
        assert_symmetric_bins_real(line);
    }
}

static size_t memory_size(const char *line)
{
    trial t;

    assert_true(trial_begin(&t, device, line) && trial_plan(&t));

    const size_t bytes = brim_plan_memory_size(t.plan);

    trial_end(&t);
    return bytes;
}

/* Over many plans, since the allocator's caches of freed blocks count as in use. */
static void assert_memory_size_is_true(const brim_fft *fft)
{
    enum { PLANS = 100 };
    brim_plan *plans[PLANS];
    const struct mallinfo2 before = mallinfo2();
    size_t claimed = 0;

    for (int i = 0; i < PLANS; i++) {
        assert_int_equal(brim_plan_fft(&plans[i], device, fft), BRIM_OK);
        claimed += brim_plan_memory_size(plans[i]);
    }

    const struct mallinfo2 after = mallinfo2();
    const size_t held = after.uordblks + after.hblkhd - before.uordblks - before.hblkhd;

    for (int i = 0; i < PLANS; i++)
        brim_plan_destroy(plans[i]);
    if (held == 0)
        skip(); /* a sanitizer has replaced the allocator */
    assert_in_range(claimed, held - held / 10, held + held / 10);
}

static void an_image_ignores_even_nans_in_the_imaginary_parts_of_its_real_bins(void **state)
{
    enum { LONGEST = 128 };
    static float bins[LONGEST * (LONGEST + 2)];
    static float clean[LONGEST * LONGEST];
    static float out[LONGEST * LONGEST];

    (void)state;
    for (int64_t n = 16; n <= LONGEST; n *= 2) {
        const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_C2R, .rank = 2, .n = {n, n}};
        brim_plan *plan;

        for (int i = 0; i < COUNT_OF(bins); i++)
            bins[i] = (float)random_real_at((uint64_t)i);
        assert_int_equal(brim_plan_fft(&plan, device, &fft), BRIM_OK);
        assert_int_equal(brim_execute(plan, bins, clean, NULL), BRIM_OK);
        for (int64_t row = 0; row < n; row += n / 2)
            bins[row * (n + 2) + 1] = bins[row * (n + 2) + n + 1] = NAN;
        assert_int_equal(brim_execute(plan, bins, out, NULL), BRIM_OK);
        assert_memory_equal(out, clean, (size_t)(n * n) * sizeof *out);
        brim_plan_destroy(plan);
    }
}

static void a_plan_says_what_the_allocator_holds_for_it(void **state)
{
    (void)state;
    assert_memory_size_is_true(&(brim_fft){BRIM_FFT_INIT, .n = {8}});
    assert_memory_size_is_true(&(brim_fft){BRIM_FFT_INIT, .n = {10007}});
    assert_memory_size_is_true(&(brim_fft){BRIM_FFT_INIT, .kind = BRIM_R2C, .rank = 3, .n = {30, 101, 74}});
}

static void a_short_transform_has_a_small_plan(void **state)
{
    (void)state;
    assert_in_range(memory_size("c2c 8"), 1, 20 << 10);
}

static void a_large_prime_factor_needs_no_table_as_long_as_the_axis(void **state)
{
    (void)state;
    assert_in_range(memory_size("c2c 8394752"), 1, 2 << 20); /* 2048 * 4099 */
    assert_in_range(memory_size("r2c 8394752 f64"), 1, 4 << 20);
    assert_in_range(memory_size("c2r 16850989"), 1, 4 << 20);      /* 4099 * 4111 */
    assert_in_range(memory_size("c2c 16777472 f64"), 1, 32 << 20); /* 256 * 65537 */
}

static void calls_that_try_one_thread_give_the_same_bits(void **state)
{
    enum { POINTS = 1 << 17, CALLS = 140 }; /* beyond a second trial */
    static float in[2 * POINTS], first[2 * POINTS], out[2 * POINTS];
    const brim_fft fft = {BRIM_FFT_INIT, .n = {POINTS}};
    brim_plan *plan;

    (void)state;
    for (int i = 0; i < 2 * POINTS; i++)
        in[i] = (float)(i % 1021);
    assert_int_equal(brim_device_set_threads(device, 2), BRIM_OK);
    assert_int_equal(brim_plan_fft(&plan, device, &fft), BRIM_OK);
    assert_non_null(strstr(brim_plan_describe(plan), "2 threads"));
    assert_int_equal(brim_execute(plan, in, first, NULL), BRIM_OK);
    for (int call = 1; call < CALLS; call++) {
        memset(out, 0, sizeof out);
        assert_int_equal(brim_execute(plan, in, out, NULL), BRIM_OK);
        assert_memory_equal(out, first, sizeof out);
    }
    brim_plan_destroy(plan);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decibels_are_accurate_for_every_amplitude_and_scale),
        cmocka_unit_test(a_scale_beyond_floats_range_still_counts),
        cmocka_unit_test(bins_that_symmetry_makes_real_are_exactly_so),
        cmocka_unit_test(an_image_ignores_even_nans_in_the_imaginary_parts_of_its_real_bins),
        cmocka_unit_test(a_plan_says_what_the_allocator_holds_for_it),
        cmocka_unit_test(a_short_transform_has_a_small_plan),
        cmocka_unit_test(a_large_prime_factor_needs_no_table_as_long_as_the_axis),
        cmocka_unit_test(calls_that_try_one_thread_give_the_same_bits),
    };
    const target *isa = target_named(argc > 1 ? argv[1] : "cpu");
    const int status = isa ? target_open(isa, &device) : 1;
    const int failures = status == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : status;

    brim_device_close(device);
    return failures;
}
