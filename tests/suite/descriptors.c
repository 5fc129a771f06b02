/* What planning accepts and refuses. */
#include "suite.h"

#include <string.h>

/* The status of planning, which must leave a plan exactly when it succeeds. */
static brim_status planning(const void *fft)
{
    brim_plan *plan = (brim_plan *)&suite;
    const brim_status status = brim_plan_fft(&plan, suite.device, fft);

    assert_int_equal(plan != NULL, status == BRIM_OK);
    brim_plan_destroy(plan);
    return status;
}

static void assert_described_as(const brim_fft *fft, const char *words)
{
    brim_plan *plan;

    assert_ok(brim_plan_fft(&plan, suite.device, fft));
    assert_non_null(strstr(brim_plan_describe(plan), words));
    assert_non_null(strstr(brim_plan_describe(plan), "workspace: "));
    assert_true(brim_plan_memory_size(plan) > 0);
    brim_plan_destroy(plan);
}

static void zero_means_the_default(void **state)
{
    (void)state;
    assert_described_as(FFT(.n = {8}), "c2c 8 b1, float, forward, out of place");
    assert_described_as(FFT(.kind = BRIM_R2C, .n = {8}), "r2c 8 b1, float, forward");
    assert_described_as(FFT(.kind = BRIM_C2R, .n = {8}), "c2r 8 b1, float, inverse");
}

static void an_older_descriptor_gets_defaults_for_what_it_lacks(void **state)
{
    brim_fft older = {.size = offsetof(brim_fft, batch), .n = {8}, .batch = -1, .flags = ~0U};

    (void)state;
    assert_described_as(&older, "c2c 8 b1");
}

static void a_newer_descriptor_is_taken_unless_it_uses_new_fields(void **state)
{
    struct {
        brim_fft known;
        int64_t unknown;
    } newer = {.known = {.size = sizeof newer, .n = {8}}};

    (void)state;
    assert_ok(planning(&newer));
    newer.unknown = 1;
    assert_refused(planning(&newer), "knows only the first");
}

static void a_descriptor_without_its_size_is_refused(void **state)
{
    (void)state;
    assert_refused(planning(&(brim_fft){.n = {8}}), "fft.size is 0");
    assert_refused(planning(&(brim_fft){.size = 13, .n = {8}}), "fft.size is 13");
    assert_refused(planning(&(brim_fft){.size = 1 << 30, .n = {8}}), "fft.size is 1073741824");
    assert_refused(planning(FFT(.n = {8}, .layout = &(brim_layout){0})), "layout.size is 0");
    assert_refused(planning(FFT(.n = {8}, .steps = &(brim_steps){0})), "steps.size is 0");
}

static void missing_arguments_are_named(void **state)
{
    brim_plan *plan;

    (void)state;
    assert_refused(planning(NULL), "fft is NULL");
    assert_refused(brim_plan_fft(NULL, suite.device, FFT(.n = {8})), "plan is NULL");
    assert_refused(brim_plan_fft(&plan, NULL, FFT(.n = {8})), "device is NULL");
    assert_int_equal(brim_plan_workspace_size(NULL), 0);
    assert_string_equal(brim_plan_describe(NULL), "");
}

static void a_bad_field_is_named_with_its_value(void **state)
{
    (void)state;
    assert_refused(planning(FFT(.n = {0})), "fft.n[0] is 0");
    assert_refused(planning(FFT(.rank = 2, .n = {8, -3})), "fft.n[1] is -3");
    assert_refused(planning(FFT(.n = {8, 16})), "fft.n[1] is 16, but fft.rank is 0");
    assert_refused(planning(FFT(.n = {8}, .rank = -1)), "fft.rank is -1");
    assert_refused(planning(FFT(.n = {8}, .kind = (brim_kind)4)), "fft.kind is 4");
    assert_refused(planning(FFT(.n = {1}, .kind = BRIM_R2R, .r2r = {BRIM_DCT1})), "fft.n[0] is 1, but a DCT of type I");
    assert_refused(planning(FFT(.n = {8}, .kind = BRIM_R2R, .r2r = {(brim_r2r)12})), "fft.r2r[0] is 12");
    assert_refused(planning(FFT(.n = {8}, .r2r = {BRIM_DST1})), "fft.r2r[0] is 5, but fft.kind");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_ORTHOGONAL)), "with BRIM_ORTHOGONAL");
    assert_refused(planning(FFT(.n = {8}, .steps = STEPS(.storage = (brim_storage)3))), "steps.storage is 3");
    assert_refused(planning(FFT(.n = {8}, .precision = BRIM_DOUBLE, .steps = STEPS(.input = BRIM_INPUT_HALF))),
                   "steps.input is 6");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_IN_PLACE, .steps = STEPS(.storage = BRIM_STORE_HALF))),
                   "steps.storage is 1");
    assert_refused(planning(FFT(.n = {8}, .direction = (brim_direction)2)), "fft.direction is 2");
    assert_refused(planning(FFT(.n = {8}, .precision = (brim_precision)-1)), "fft.precision is -1");
    assert_refused(planning(FFT(.n = {8}, .batch = -2)), "fft.batch is -2");
    assert_refused(planning(FFT(.n = {8}, .flags = 8)), "fft.flags is 0x8");
    assert_refused(planning(FFT(.n = {8}, .batch = 2, .layout = LAYOUT(.out_stride = {1}))), "fft.batch is 2");
    assert_refused(planning(FFT(.n = {8}, .layout = LAYOUT(.batch_rank = -1))), "layout.batch_rank is -1");
    assert_refused(planning(FFT(.n = {8}, .layout = LAYOUT(.batch_rank = 1, .batch = {-1}))), "layout.batch[0] is -1");
    assert_refused(planning(FFT(.n = {8}, .steps = STEPS(.input = (brim_input)8))), "steps.input is 8");
    assert_refused(planning(FFT(.n = {8}, .steps = STEPS(.output = (brim_output)3))), "steps.output is 3");
    assert_refused(planning(FFT(.n = {8}, .steps = STEPS(.hop = -1))), "steps.hop is -1");
    assert_refused(planning(FFT(.n = {8}, .steps = STEPS(.input_length = {9}))), "steps.input_length[0] is 9");
    assert_refused(planning(FFT(.n = {8}, .kind = BRIM_C2R, .steps = STEPS(.input_length = {6}))), "from 0 to 5");
}

static void steps_and_flags_that_cannot_apply_are_refused(void **state)
{
    const float spectrum[16] = {0};
    const brim_steps *power = STEPS(.output = BRIM_OUTPUT_POWER);

    (void)state;
    assert_refused(planning(FFT(.n = {8}, .kind = BRIM_R2C, .flags = BRIM_SPLIT_INPUT)), "the input is real");
    assert_refused(planning(FFT(.n = {8}, .kind = BRIM_C2R, .flags = BRIM_SPLIT_OUTPUT)), "the output is real");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_SPLIT_OUTPUT, .steps = power)), "the output is real");
    assert_refused(planning(FFT(.n = {8}, .kind = BRIM_C2R, .steps = power)), "steps.output is 1");
    assert_refused(planning(FFT(.n = {8}, .kind = BRIM_C2R, .steps = STEPS(.spectrum = spectrum))), "steps.spectrum");
    assert_refused(planning(FFT(.n = {8}, .steps = STEPS(.input_zero = 127.5))), "steps.input_zero is 127.5");
    assert_refused(planning(FFT(.n = {8}, .layout = LAYOUT(.out_stride = {1}), .steps = STEPS(.hop = 4))), "hop is 4");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_IN_PLACE, .steps = power)), "in place");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_IN_PLACE, .steps = STEPS(.hop = 4))), "in place");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_IN_PLACE, .steps = STEPS(.input = BRIM_INPUT_INT8))),
                   "in place");
    assert_refused(planning(FFT(.n = {8}, .flags = BRIM_IN_PLACE, .steps = STEPS(.input_length = {4}))), "cannot pad");
}

#define FACTOR(...) (&(brim_factor){BRIM_FACTOR_INIT, __VA_ARGS__})

static brim_status planning_6x8(brim_kind kind, const brim_steps *steps)
{
    return planning(FFT(.kind = kind, .rank = 2, .n = {6, 8}, .batch = 3, .steps = steps));
}

static void modes_and_factors_that_do_not_fit_are_refused_with_both_shapes(void **state)
{
    const float values[8] = {0};
    const brim_factor *row = FACTOR(.rank = 1, .shape = {8});
    const brim_factor *held = FACTOR(.values = values);

    (void)state;
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.input_modes = {4, 9})), "(4, 9), which does not fit in fft.n (6, 8)");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.output_modes = {-1})), "steps.output_modes is (-1, 0)");
    assert_refused(planning_6x8(BRIM_R2C, STEPS(.input_modes = {4})), "real samples");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.input_modes = {4}, .input_length = {3})), "has input_modes");
    assert_refused(planning(FFT(.kind = BRIM_R2R, .n = {8}, .r2r = {BRIM_DHT}, .steps = STEPS(.input_modes = {4}))),
                   "DHT");
    assert_refused(planning_6x8(BRIM_R2C, STEPS(.after = {row})),
                   "steps.after[0] has the shape (8), which does not broadcast to the output's (3, 6, 5)");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.before = {row, FACTOR(.rank = 4, .shape = {2, 3, 6, 8})})),
                   "steps.before[1] has the shape (2, 3, 6, 8)");
    assert_refused(planning_6x8(BRIM_R2C, STEPS(.before = {FACTOR(.flags = BRIM_COMPLEX)})), "the input is real");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.before = {FACTOR(.rank = 33)})), "rank is 33");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.before = {NULL, row})), "the one before it is NULL");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.before = {held, row})), "come last");
    assert_refused(planning_6x8(BRIM_C2C, STEPS(.after = {FACTOR(.rank = 3, .shape = {3, 1, 1}, .values = values)})),
                   "cannot vary along batch dimension 0");
    assert_fails(
        planning_6x8(BRIM_C2C, STEPS(.after = {FACTOR(.rank = 1, .shape = {8}, .stride = (int64_t[]){INT64_MIN})})),
        BRIM_ERROR_LIMIT, "steps.after[0].stride[0]");
}

static void assert_beyond_limit(const brim_fft *fft, const char *words)
{
    assert_fails(planning(fft), BRIM_ERROR_LIMIT, words);
}

static void sizes_beyond_the_limits_are_refused_without_overflow(void **state)
{
    const int64_t big = (int64_t)1 << 32;

    (void)state;
    assert_beyond_limit(FFT(.n = {8}, .rank = BRIM_MAX_RANK + 1), "fft.rank is 17");
    assert_beyond_limit(FFT(.n = {BRIM_MAX_LENGTH + 1}), "fft.n[0] is 68719476737");
    assert_beyond_limit(FFT(.n = {INT64_MAX}), "BRIM_MAX_LENGTH");
    assert_beyond_limit(FFT(.rank = 2, .n = {big, big}), "fft.n[1] is 4294967296");
    assert_beyond_limit(FFT(.n = {2}, .batch = INT64_MAX), "fft.batch is 9223372036854775807");
    assert_beyond_limit(FFT(.n = {8}, .batch = 3, .steps = STEPS(.hop = INT64_MAX)), "steps.hop");
    assert_beyond_limit(FFT(.n = {8}, .layout = LAYOUT(.batch_rank = BRIM_MAX_RANK + 1)), "layout.batch_rank is 17");
    assert_beyond_limit(FFT(.n = {1}, .layout = LAYOUT(.batch_rank = 2, .batch = {big, big})), "layout.batch[1]");
    assert_beyond_limit(FFT(.n = {8}, .layout = LAYOUT(.in_stride = {INT64_MIN}, .out_stride = {1})), "in_stride[0]");
    assert_beyond_limit(FFT(.n = {8}, .layout = LAYOUT(.out_stride = {BRIM_MAX_ELEMENTS / 6})), "out_stride[0]");
}

static void an_output_that_overlaps_itself_is_refused(void **state)
{
    brim_layout layout = {BRIM_LAYOUT_INIT, .in_stride = {1}, .batch_rank = 1, .batch = {3}};
    const brim_fft *fft = FFT(.n = {4}, .layout = &layout);

    (void)state;
    layout.batch_out_stride[0] = 4;
    assert_refused(planning(fft), "layout.out_stride is 0 and layout.batch_out_stride is 4");
    layout.out_stride[0] = 2;
    assert_refused(planning(fft), "output elements overlap");
    layout.out_stride[0] = 3; /* 0 3 6 9, 4 7 10 13, 8 11 14 17: woven together, but distinct */
    assert_ok(planning(fft));
}

static void fast_lengths_are_the_next_smooth_ones(void **state)
{
    (void)state;
    assert_int_equal(brim_next_fast_length(1, BRIM_R2C), 1);
    assert_int_equal(brim_next_fast_length(11, BRIM_C2C), 12);
    assert_int_equal(brim_next_fast_length(1024, BRIM_C2R), 1024);
    assert_int_equal(brim_next_fast_length(1025, BRIM_C2C), 1029);
    assert_int_equal(brim_next_fast_length(1025, BRIM_R2C), 1050);
    assert_int_equal(brim_next_fast_length(BRIM_MAX_LENGTH - 1, BRIM_C2C), BRIM_MAX_LENGTH);
    assert_int_equal(brim_next_fast_length(BRIM_MAX_LENGTH + 1, BRIM_C2C), 0);
    assert_int_equal(brim_next_fast_length(0, BRIM_C2C), 0);
}

int run_descriptor_tests(void)
{
    const struct CMUnitTest descriptors[] = {
        TEST(zero_means_the_default),
        TEST(an_older_descriptor_gets_defaults_for_what_it_lacks),
        TEST(a_newer_descriptor_is_taken_unless_it_uses_new_fields),
        TEST(a_descriptor_without_its_size_is_refused),
        TEST(missing_arguments_are_named),
        TEST(a_bad_field_is_named_with_its_value),
        TEST(steps_and_flags_that_cannot_apply_are_refused),
        TEST(modes_and_factors_that_do_not_fit_are_refused_with_both_shapes),
        TEST(sizes_beyond_the_limits_are_refused_without_overflow),
        TEST(an_output_that_overlaps_itself_is_refused),
        TEST(fast_lengths_are_the_next_smooth_ones),
    };

    return cmocka_run_group_tests(descriptors, NULL, NULL);
}
