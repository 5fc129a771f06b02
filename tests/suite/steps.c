/* Fused steps on cases small enough to work out by hand. The sweeps combine them at random. */
#include "suite.h"

#include <math.h>
#include <string.h>

enum { ROOM_BYTES = 256 };

static void assert_gives(const brim_fft *fft, const void *input, size_t input_bytes, const float *expected, int count)
{
    brim_plan *plan;
    void *memory;

    assert_ok(brim_alloc_host(suite.device, &memory, 2 * ROOM_BYTES));
    memcpy(memset(memory, POISON, 2 * ROOM_BYTES), input, input_bytes);

    float *out = (float *)((char *)memory + ROOM_BYTES);

    assert_ok(brim_plan_fft(&plan, suite.device, fft));
    assert_ok(brim_execute(plan, memory, out, NULL));
    assert_ok(brim_device_synchronize(suite.device));
    for (int i = 0; i < count; i++)
        if (out[i] != expected[i] && !(fabsf(out[i] - expected[i]) <= 4e-7F * fmaxf(1, fabsf(out[i]))))
            fail_msg("number %d is %.9g, not %.9g", i, out[i], expected[i]);
    assert_true(isnan(out[count]));
    brim_plan_destroy(plan);
    brim_free_host(suite.device, memory);
}

#define ASSERT_GIVES(fft, input, ...) \
    assert_gives(fft, input, sizeof(input), (const float[]){__VA_ARGS__}, COUNT_OF(((const float[]){__VA_ARGS__})))

static void integers_are_converted_over_their_whole_range(void **state)
{
    const uint8_t u8[] = {0, 128, 255, 127};
    const int8_t i8[] = {INT8_MIN, INT8_MAX};
    const uint16_t u16[] = {UINT16_MAX, 1};
    const int16_t i16[] = {INT16_MIN, INT16_MAX};
    const int32_t i32[] = {INT32_MIN, 1 << 30};

    (void)state;
    ASSERT_GIVES(FFT(.n = {1}, .batch = 2, .steps = STEPS(.input = BRIM_INPUT_UINT8, .input_zero = 127.5)), u8, -127.5F,
                 0.5F, 127.5F, -0.5F);
    ASSERT_GIVES(FFT(.n = {1}, .steps = STEPS(.input = BRIM_INPUT_INT8)), i8, -128, 127);
    ASSERT_GIVES(FFT(.n = {1}, .steps = STEPS(.input = BRIM_INPUT_UINT16)), u16, 65535, 1);
    ASSERT_GIVES(FFT(.n = {1}, .steps = STEPS(.input = BRIM_INPUT_INT16)), i16, -32768, 32767);
    ASSERT_GIVES(FFT(.n = {1}, .steps = STEPS(.input = BRIM_INPUT_INT32)), i32, -0x1p31F, 0x1p30F);
}

static void padding_adds_zeros_after_the_offset_is_taken(void **state)
{
    const uint8_t input[] = {11, 12};
    const brim_steps *steps = STEPS(.input = BRIM_INPUT_UINT8, .input_zero = 10, .input_length = {2});

    (void)state;
    ASSERT_GIVES(FFT(.kind = BRIM_R2C, .n = {4}, .steps = steps), input, 3, 0, 1, -2, -1, 0);
}

static void overlapping_frames_each_get_the_window(void **state)
{
    const float input[] = {1, 2, 3, 4};
    const double window[] = {1, 10};

    (void)state;
    ASSERT_GIVES(FFT(.kind = BRIM_R2C, .n = {2}, .batch = 3, .steps = STEPS(.hop = 1, .window = {window})), input, 21,
                 0, -19, 0, 32, 0, -28, 0, 43, 0, -37, 0);
}

static void power_is_taken_after_the_scale_and_the_spectrum(void **state)
{
    const float input[] = {3, 1};
    const float spectrum[] = {0, 1, 3, 4};
    const brim_steps *steps = STEPS(.spectrum = spectrum, .output = BRIM_OUTPUT_POWER);

    (void)state;
    ASSERT_GIVES(FFT(.kind = BRIM_R2C, .n = {2}, .scale = 0.5, .steps = steps), input, 4, 25);
}

static void silence_is_minus_infinity_in_decibels(void **state)
{
    const float input[] = {50, 50};

    (void)state;
    ASSERT_GIVES(FFT(.kind = BRIM_R2C, .n = {2}, .steps = STEPS(.output = BRIM_OUTPUT_DECIBELS)), input, 40, -INFINITY);
}

/* An impulse has its own height in every bin. */
static void assert_level_of_impulse(const char *problem, double height, double scale, brim_output output, double level)
{
    trial t;

    assert_true(trial_begin(&t, suite.device, problem));
    t.scenario.steps.output = output;
    t.scenario.fft.steps = &t.scenario.steps;
    t.scenario.fft.scale = scale;
    assert_true(trial_prepare(&t));
    for (int64_t i = 0; i < shape_elements(t.in.shape); i++)
        trial_set_input(&t, i, i == 0 ? height : 0, 0);
    assert_true(trial_run(&t));
    for (int64_t i = 0; i < shape_elements(t.out.shape); i++)
        if (!(fabsl(t.result[i].re / level - 1) <= 2 * error_bound(&t.scenario.fft)))
            fail_msg("%s of height %g gives %.17Lg, not %.17g", problem, height, t.result[i].re, level);
    finish_trial(&t);
}

static void power_and_decibels_neither_overflow_nor_underflow_where_they_fit(void **state)
{
    static const char *const problems[2][3] = {{"c2c 1", "r2c 48", "c2c 6x35"},
                                               {"c2c 1 f64", "r2c 48 f64", "c2c 6x35 f64"}};
    static const int exponents[2][4] = {{-35, -23, 25, 36}, {-300, -170, 170, 305}};

    (void)state;
    for (int wide = 0; wide < 2; wide++) {
        for (int i = 0; i < COUNT_OF(problems[0]); i++) {
            const char *problem = problems[wide][i];
            const double root = wide ? 1e170 : 1e25; /* of a power that only the scale brings into range */

            for (int e = 0; e < COUNT_OF(exponents[0]); e++)
                assert_level_of_impulse(problem, pow(10, exponents[wide][e]), 1, BRIM_OUTPUT_DECIBELS,
                                        20 * exponents[wide][e]);
            assert_level_of_impulse(problem, root, 1e3 / root, BRIM_OUTPUT_POWER, 1e6);
            assert_level_of_impulse(problem, 1 / root, 1e3 * root, BRIM_OUTPUT_DECIBELS, 60);
        }
    }
}

static void centring_moves_bin_zero_as_fftshift_does(void **state)
{
    const float ones[] = {1, 1, 1, 1, 1, 1};
    const brim_steps *steps = STEPS(.output = BRIM_OUTPUT_POWER, .centered = 1);

    (void)state;
    ASSERT_GIVES(FFT(.n = {3}, .steps = steps), ones, 0, 18, 0);
    ASSERT_GIVES(FFT(.kind = BRIM_R2C, .rank = 2, .n = {3, 2}, .steps = steps), ones, 0, 0, 36, 0, 0, 0);
}

static void the_inverse_of_a_centred_constant_is_a_centred_impulse(void **state)
{
    const float ones[] = {1, 0, 1, 0, 1, 0, 1, 0};
    const brim_steps *steps = STEPS(.centered_input = 1, .centered = 1);

    (void)state;
    ASSERT_GIVES(FFT(.direction = BRIM_INVERSE, .n = {4}, .steps = steps), ones, 0, 0, 0, 0, 4, 0, 0, 0);
    ASSERT_GIVES(FFT(.kind = BRIM_C2R, .n = {5}, .steps = steps), ones, 0, 0, 5, 0, 0);
}

static void modes_keep_negative_frequencies_and_share_the_nyquist_bin(void **state)
{
    const float minus_one[] = {0, 0, 0, 0, 1, 0};
    const float nyquist[] = {0, 0, 1, 0};
    const float wave[] = {1, 1, -1, -1}; /* a cosine and a sine, of which two points see only the first */

    (void)state;
    ASSERT_GIVES(FFT(.direction = BRIM_INVERSE, .n = {4}, .steps = STEPS(.input_modes = {3})), minus_one, 1, 0, 0, -1,
                 -1, 0, 0, 1);
    ASSERT_GIVES(FFT(.direction = BRIM_INVERSE, .n = {4}, .steps = STEPS(.input_modes = {2})), nyquist, 1, 0, 0, 0, -1,
                 0, 0, 0);
    ASSERT_GIVES(FFT(.kind = BRIM_C2R, .n = {4}, .steps = STEPS(.input_modes = {2})), nyquist, 1, 0, -1, 0);
    ASSERT_GIVES(FFT(.kind = BRIM_R2C, .n = {4}, .steps = STEPS(.output_modes = {2})), wave, 0, 0, 4, 0);
}

static void a_factor_of_i_k_gives_the_derivative(void **state)
{
    const float cosine[] = {0, 0, 0.5F, 0, 0, 0};
    const brim_factor ik = {BRIM_FACTOR_INIT, .flags = BRIM_COMPLEX, .rank = 1, .shape = {3},
                            .values = (const float[]){0, 0, 0, 1, 0, 2}};

    (void)state;
    ASSERT_GIVES(FFT(.kind = BRIM_C2R, .n = {4}, .steps = STEPS(.before = {&ik})), cosine, 0, -1, 0, 1);
}

static void a_plan_keeps_its_own_copy_of_a_window(void **state)
{
    double window[] = {1, 2, 3, 4, 5};
    trial t;

    (void)state;
    assert_true(trial_begin(&t, suite.device, "c2c 5 b2"));
    t.scenario.fft.steps = STEPS(.window = {window});
    t.scenario.steps.window[0] = memcpy(must_allocate(1, sizeof window), window, sizeof window);
    trial_prepare(&t);
    memset(window, POISON, sizeof window);
    trial_run(&t);
    trial_judge(&t);
    finish_trial(&t);
}

int run_step_tests(void)
{
    const struct CMUnitTest steps[] = {
        TEST(integers_are_converted_over_their_whole_range),
        TEST(padding_adds_zeros_after_the_offset_is_taken),
        TEST(overlapping_frames_each_get_the_window),
        TEST(power_is_taken_after_the_scale_and_the_spectrum),
        TEST(silence_is_minus_infinity_in_decibels),
        TEST(centring_moves_bin_zero_as_fftshift_does),
        TEST(power_and_decibels_neither_overflow_nor_underflow_where_they_fit),
        TEST(the_inverse_of_a_centred_constant_is_a_centred_impulse),
        TEST(modes_keep_negative_frequencies_and_share_the_nyquist_bin),
        TEST(a_factor_of_i_k_gives_the_derivative),
        TEST(a_plan_keeps_its_own_copy_of_a_window),
    };

    return cmocka_run_group_tests(steps, NULL, NULL);
}
