/* Kinds of fault that FFT libraries are known to have shipped. */
#include "suite.h"

#include "heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fill_input(trial *t, double re)
{
    for (int64_t i = shape_elements(&t->scenario.in) - 1; i >= 0; i--)
        trial_set_input(t, i, re, 0);
}

static void assert_result_near(const trial *t, int64_t index, double re, double im, double tolerance)
{
    assert_true(hypotl(t->result[index].re - re, t->result[index].im - im) <= tolerance);
}

static void rare_lengths_are_right(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 3146 f64", "c2c 3718 f64", "c2c 4394 f64"));
}

static void the_chirp_index_does_not_overflow(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 65537", "c2c 100003"));
}

static void a_large_prime_works_inside_two_dimensions(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 606x606 forward", "c2c 606x606 inverse", "c2c 606x6 inverse"));
}

static void a_second_run_gives_the_same_bits(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 1000 b3 workspace twice", "c2r 48x50 b2 workspace twice",
                                "r2c 2053 workspace twice", "c2c 32768 workspace twice",
                                "c2c 512x512 b2 workspace twice"));
}

static void batches_beyond_16_bits_are_right(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 2 b65535", "c2c 3 b65536", "r2c 4 b65537", "c2r 5 b65537", "r2c 3 b178958",
                                "c2r 4 b178958", "c2c 2x3 b65537"));
}

static void a_real_round_trip_in_place_gives_the_input_times_the_size(void **state)
{
    const bool whole = fits((int64_t)512 * 510);
    brim_plan *back;
    trial t;

    (void)state;
    start_trial(&t, whole ? "r2c 512x510 inplace" : "r2c 32x30 inplace");

    brim_fft fft = t.scenario.fft;
    const int64_t points = shape_elements(&t.scenario.in);
    exact *input = trial_input(&t);
    long double noise = 0;
    long double signal = 0;

    fft.kind = BRIM_C2R;
    fft.direction = BRIM_INVERSE;
    assert_ok(brim_plan_fft(&back, suite.device, &fft));
    assert_true(trial_upload(&t));
    assert_ok(trial_execute(&t, t.plan));
    assert_ok(trial_execute(&t, back));
    assert_true(trial_collect(&t));
    for (int64_t i = 0; i < points; i++) {
        const int64_t scalar = shape_offset(&t.scenario.in, i);
        const exact pair = t.result[scalar / 2];

        noise += powl((scalar % 2 ? pair.im : pair.re) / points - input[i].re, 2);
        signal += powl(input[i].re, 2);
    }
    within_bound(&t.verdict, "the round trip", (double)sqrtl(noise / signal), 2 * error_bound(&fft));
    free(input);
    brim_plan_destroy(back);
    finish_trial(&t);
}

static void the_imaginary_parts_of_real_bins_are_ignored(void **state)
{
    trial t;

    (void)state;
    start_trial(&t, "c2r 8192");
    fill_input(&t, 0);
    trial_set_input(&t, 0, 1, 100);
    trial_set_input(&t, 4096, 0, 1e30);
    assert_true(trial_run(&t));
    for (int i = 0; i < 8192; i++)
        assert_result_near(&t, i, 1, 0, 4e-7);
    finish_trial(&t);
}

/* Every trial rejects a change to the input. */
static void c2r_leaves_its_input_alone(void **state)
{
    const double input[] = {6, -2, -4, 0};
    trial t;

    (void)state;
    start_trial(&t, "c2r 2x2");
    for (int i = 0; i < COUNT_OF(input); i++)
        trial_set_input(&t, i, input[i], 0);
    assert_true(trial_run(&t));
    for (int i = 0; i < COUNT_OF(input); i++)
        assert_result_near(&t, i, 4 * i, 0, 0);
    finish_trial(&t);
}

static void assert_item_stays_apart(const char *line, int64_t item, double intruder)
{
    trial t;

    start_trial(&t, line);
    assert_true(trial_run(&t));

    const int64_t items = t.scenario.fft.batch;
    const int64_t outputs = shape_elements(&t.scenario.out) / items;
    exact *clean = t.result;

    t.result = NULL;
    trial_set_input(&t, item * (shape_elements(&t.scenario.in) / items) + 1, intruder, intruder);
    assert_true(trial_run(&t));
    for (int64_t i = 0; i < items; i++)
        assert_int_equal(same_bits(clean + i * outputs, t.result + i * outputs, outputs), i != item);
    free(clean);
    finish_trial(&t);
}

static void a_nan_or_huge_value_in_one_item_changes_no_bit_of_another(void **state)
{
    static const char *const lines[] = {"c2r 256 b18", "r2c 256 b18", "r2c 45 b6",  "c2r 45 b6",
                                        "r2c 5x7 b6",  "c2r 3x9 b6",  "c2c 211 b6", "r2c 211 b6"};

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++) {
        assert_item_stays_apart(lines[i], 3, NAN);
        assert_item_stays_apart(lines[i], 4, 1e30);
    }
}

static void an_odd_slice_of_an_array_needs_no_more_alignment(void **state)
{
    const int64_t points = (int64_t)35 * 35 * 35;
    trial t;

    (void)state;
    start_trial(&t, "r2c 35x35x35 f64 misaligned"); /* as the second of two such cubes is */
    fill_input(&t, 1);
    assert_true(trial_run(&t));
    for (int64_t i = 0; i < shape_elements(&t.scenario.out); i++)
        assert_result_near(&t, i, i == 0 ? (double)points : 0, 0, 1e-15 * (double)points);
    finish_trial(&t);
}

static void check_with_shapes(const char *line, shape in, shape out)
{
    trial t;

    assert_true(trial_begin(&t, suite.device, line));
    t.scenario.in = in;
    t.scenario.out = out;
    scenario_use_shapes(&t.scenario);
    trial_complete(&t);
    finish_trial(&t);
}

static void real_rows_may_be_an_odd_distance_apart(void **state)
{
    const shape real = {2, {2, 4}, {5, 1}};
    const shape bins = {2, {2, 3}, {3, 1}};

    (void)state;
    check_with_shapes("r2c 4", real, bins);
    check_with_shapes("c2r 4", bins, real);
}

static void the_batch_may_be_innermost(void **state)
{
    const shape interleaved = {3, {4, 4, 4}, {1, 16, 4}};

    (void)state;
    check_with_shapes("c2c 4x4 inverse", interleaved, interleaved);
}

static void a_shorter_length_crops_the_input(void **state)
{
    trial t;

    (void)state;
    start_trial(&t, "r2c 4 b2 part=1");
    for (int i = 0; i < 8; i++)
        set_real(BRIM_FLOAT, t.buffers[0].before + t.buffers[0].origin, i, i);
    assert_true(trial_run(&t));
    assert_result_near(&t, 0, 6, 0, 0);
    assert_result_near(&t, 1, -2, 2, 0);
    assert_result_near(&t, 2, -2, 0, 0);
    finish_trial(&t);
}

/* Two items, and nothing between them is touched, so the CPU never commits the memory. */
static void offsets_beyond_32_bits_are_right(void **state)
{
    const int64_t distance = ((int64_t)1 << 29) + 3;
    const brim_layout *layout = LAYOUT(.in_stride = {1}, .out_stride = {1}, .batch_rank = 1, .batch = {2},
                                       .batch_in_stride = {distance}, .batch_out_stride = {distance});
    const float input[] = {1, 2, 4, 8};
    const float expected[] = {5, 10, -3, -6};
    float found[4];
    brim_plan *plan;
    void *memory;

    (void)state;
    if (suite.effort == EFFORT_QUICK || brim_alloc(suite.device, &memory, (size_t)(distance + 2) * 8) != BRIM_OK) {
        skip();
        return;
    }
    assert_ok(brim_plan_fft(&plan, suite.device, FFT(.n = {2}, .flags = BRIM_IN_PLACE, .layout = layout)));
    for (int64_t item = 0; item < 2; item++)
        assert_ok(brim_copy(suite.device, (float *)memory + 2 * item * distance, input, sizeof input));
    assert_ok(brim_execute(plan, memory, memory, NULL));
    for (int64_t item = 0; item < 2; item++) {
        assert_ok(brim_copy(suite.device, found, (float *)memory + 2 * item * distance, sizeof found));
        assert_memory_equal(found, expected, sizeof found);
    }
    brim_plan_destroy(plan);
    brim_free(suite.device, memory);
}

static void memory_stays_flat_over_many_plans(void **state)
{
    const int64_t plans = by_target(10000, 200, 200) / by_effort(10, 1, 1);

    (void)state;
    plan_and_destroy(1, plans / 2);

    const int64_t host = heap_live_bytes();
    const int64_t device = (int64_t)simulator_live_bytes();

    plan_and_destroy(plans / 2, plans);
    assert_true(heap_live_bytes() - host <= by_target(0, KERNEL_CACHE_SLACK_BYTES, KERNEL_CACHE_SLACK_BYTES));
    assert_true((int64_t)simulator_live_bytes() <= device);
}

/* The element at n/2 is its own partner wherever j and n - j are taken together. */
static void one_large_element_does_not_overflow(void **state)
{
    static const char *const lines[] = {"r2c 34", "c2c 34", "r2c 18", "c2c 18", "r2c 16"};
    trial t;

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int i = 0; i < COUNT_OF(lines); i++) {
        start_trial(&t, lines[i]);
        for (int64_t j = 0; j < t.scenario.fft.n[0]; j++)
            trial_set_input(&t, j, 2 * j == t.scenario.fft.n[0] ? 2e38 : 0, 0);
        trial_run(&t);
        trial_judge(&t);
        finish_trial(&t);
    }
}

int run_pitfall_tests(void)
{
    const struct CMUnitTest pitfalls[] = {
        TEST(one_large_element_does_not_overflow),
        TEST(rare_lengths_are_right),
        TEST(the_chirp_index_does_not_overflow),
        TEST(a_large_prime_works_inside_two_dimensions),
        TEST(a_second_run_gives_the_same_bits),
        TEST(batches_beyond_16_bits_are_right),
        TEST(a_real_round_trip_in_place_gives_the_input_times_the_size),
        TEST(the_imaginary_parts_of_real_bins_are_ignored),
        TEST(c2r_leaves_its_input_alone),
        TEST(a_nan_or_huge_value_in_one_item_changes_no_bit_of_another),
        TEST(an_odd_slice_of_an_array_needs_no_more_alignment),
        TEST(real_rows_may_be_an_odd_distance_apart),
        TEST(the_batch_may_be_innermost),
        TEST(a_shorter_length_crops_the_input),
        TEST(offsets_beyond_32_bits_are_right),
        TEST(memory_stays_flat_over_many_plans),
    };

    return cmocka_run_group_tests(pitfalls, NULL, NULL);
}
