/* Half precision and bfloat16 as storage. */
#include "suite.h"

#include <math.h>

static void common_shapes_are_right(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 1024 b9 f16", "c2c 16384 b2 f16", "c2c 256x256 bf16", "r2c 1000 b7 f16 inplace",
                                "c2r 64x50 f16 inplace", "c2c 10007 in=f16", "r2c 19683 out=bf16",
                                "c2c 65536 f16 inplace", "c2r 32x32x32 bf16", "c2c 1024x1024 f16",
                                "c2c 2048x2048 f16 inplace"));
}

static void random_kinds_layouts_and_steps_are_right(void **state)
{
    const int64_t count = by_effort(1, 4, 40) * by_target(100, 25, 5);

    (void)state;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t seed = ~(uint64_t)i - target_seed(suite.target);
        char line[SCENARIO_TEXT_BYTES];

        if (!is_my_turn())
            continue;
        scenario_random(line, seed, by_target(4096, 4096, 16384) * (i % 16 == 0 ? by_effort(4, 16, 64) : 1), i % 2);
        if (i % 3 == 0)
            scenario_make_r2r(line, seed);
        scenario_make_narrow(line, seed);
        check_scenario("%s", line);
    }
    assert_scenarios_passed();
}

/* Constant input sums to far more than a half holds, in every pass, and only the scale brings it back. */
static void only_a_result_that_does_not_fit_overflows(void **state)
{
    static const char *const lines[] = {"c2c 4096 f16", "c2c 128x128 f16 inplace", "r2c 64x32x16 f16", "c2c 65536 f16",
                                        "c2c 10007 f16"};
    trial t;

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++) {
        for (int scaled = 0; scaled < 2; scaled++) {
            assert_true(trial_begin(&t, suite.device, lines[i]));

            const int64_t points = shape_elements(&t.scenario.in);

            t.scenario.fft.scale = scaled ? 1.0 / (double)points : 1;
            assert_true(trial_prepare(&t));
            for (int64_t j = 0; j < points; j++)
                trial_set_input(&t, j, 60000, 0);
            assert_true(trial_run(&t));
            assert_true(t.result[0].re == (scaled ? 60000 : INFINITY));
            assert_true(fabsl(t.result[1].re) < (scaled ? 1 : 1000));
            finish_trial(&t);
        }
    }
}

/* A transform of one point only converts: every value of each type, and the floats midway between neighbours. */
static void conversion_is_exact_and_rounds_to_nearest_even(void **state)
{
    static const char *const lines[] = {"c2c 1 b32768 in=f16", "c2c 1 b32768 in=bf16", "c2c 1 b32768 out=f16",
                                        "c2c 1 b32768 out=bf16"};
    trial t;

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++) {
        const brim_input type = i % 2 ? BRIM_INPUT_BFLOAT16 : BRIM_INPUT_HALF;
        static double values[1 << 15];

        start_trial(&t, lines[i]);
        for (int bits = 0; bits < COUNT_OF(values); bits++) {
            const double value = narrow_value(type, (uint16_t)bits);
            const double next = narrow_value(type, (uint16_t)(bits + 1));

            values[bits] = i < 2 || !isfinite(next) ? value : (value + next) / 2;
            trial_set_input(&t, bits, values[bits], -values[bits]);
        }
        assert_true(trial_run(&t));
        for (int bits = 0; bits < COUNT_OF(values); bits++) {
            const double expected = narrow_value(type, narrow_bits(type, values[bits]));
            const exact found = t.result[bits];

            if (isnan(expected) ? !isnan(found.re) : found.re != expected || found.im != -expected)
                fail_msg("%s: %a gives %La, not %a", lines[i], values[bits], found.re, expected);
        }
        finish_trial(&t);
    }
}

int run_half_tests(void)
{
    const struct CMUnitTest half[] = {
        TEST(common_shapes_are_right),
        TEST(random_kinds_layouts_and_steps_are_right),
        TEST(only_a_result_that_does_not_fit_overflows),
        TEST(conversion_is_exact_and_rounds_to_nearest_even),
    };

    return cmocka_run_group_tests(half, NULL, NULL);
}
