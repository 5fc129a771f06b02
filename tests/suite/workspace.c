/* How much memory plans take, and caps on it. */
#include "suite.h"

#include "heap.h"

#include <problem_string.h>
#include <string.h>

static brim_plan *planned(const char *problem, brim_fft *fft)
{
    brim_plan *plan;

    assert_true(problem_parse(problem, fft, NULL));
    assert_ok(brim_plan_fft(&plan, suite.device, fft));
    return plan;
}

static void workspace_is_at_most_one_array_and_64_mb(void **state)
{
    static const char *const problems[] = {
        "c2c 39601x4096 b2",    "c2c 134217728",           "c2c 134217728 inplace",
        "c2c 134217728x2",      "r2c 134217728",           "c2r 134217728",
        "c2r 16384x16384",      "c2c 32768x32768 inplace", "r2c 129140163",
        "c2r 43046721 inplace", "c2r 512x512x512 b2 f64",  "c2c 7880599 b16",
        "c2c 100003 b1000",     "r2c 1549361265 inplace",  "c2r 65536x16384 f64 inplace"};
    brim_fft fft;

    (void)state;
    for (int i = 0; i < by_effort(1, COUNT_OF(problems), COUNT_OF(problems)); i++) {
        brim_plan *plan = planned(problems[i], &fft);
        const int64_t array = max64((int64_t)problem_input_bytes(&fft), (int64_t)problem_output_bytes(&fft));

        if ((int64_t)brim_plan_workspace_size(plan) > array + 64000000)
            fail_msg("too much for an array of %" PRId64 " bytes:\n%s", array, brim_plan_describe(plan));
        brim_plan_destroy(plan);
    }
}

static void tables_grow_with_the_root_of_a_long_smooth_length(void **state)
{
    static const char *const problems[] = {"c2c 134217728", "r2c 134217728 f64", "c2r 100000000", "c2c 129140163"};
    brim_fft fft;

    (void)state;
    for (int i = 0; i < COUNT_OF(problems); i++) {
        brim_plan *plan = planned(problems[i], &fft);

        /* A table of every root would take a gigabyte. */
        assert_in_range(brim_plan_memory_size(plan), 1, 16 << 20);
        brim_plan_destroy(plan);
    }
}

/* In-place items, 3 by 7 of them, that are transposed as they go: every device needs a packed copy for that. */
static void begin_transposing(trial *t, const char *line)
{
    assert_true(trial_begin(t, suite.device, line));
    t->scenario.in = (shape){.rank = 4, .count = {3, 7, 16, 20}, .stride = {2300, 320, 20, 1}};
    t->scenario.out = (shape){.rank = 4, .count = {3, 7, 16, 20}, .stride = {2300, 320, 1, 16}};
    scenario_use_shapes(&t->scenario);
}

static void a_cap_is_met_by_slicing_any_batch_dimension(void **state)
{
    bool sliced[2] = {false, false};
    trial t;

    (void)state;
    for (size_t cap = 0;; cap = cap * 2 / 3) {
        begin_transposing(&t, "c2c 16x20 inplace workspace misaligned part=2");
        t.scenario.fft.max_workspace = cap;
        if (!trial_prepare(&t))
            break;
        trial_run(&t);
        trial_judge(&t);
        sliced[0] |= strstr(brim_plan_describe(t.plan), "along batch dimension 0") != NULL;
        sliced[1] |= strstr(brim_plan_describe(t.plan), "along batch dimension 1") != NULL;
        cap = brim_plan_workspace_size(t.plan);
        finish_trial(&t);
    }

    const verdict refusal = trial_end(&t);

    assert_non_null(strstr(refusal.reason, "beyond a limit: fft.max_workspace is"));
    assert_true(sliced[0] && sliced[1]);
}

static void items_that_trade_places_are_never_sliced(void **state)
{
    const brim_layout *layout = LAYOUT(.in_stride = {1}, .out_stride = {64}, .batch_rank = 1, .batch = {64},
                                       .batch_in_stride = {64}, .batch_out_stride = {1});
    brim_plan *plan;

    (void)state;
    assert_fails(brim_plan_fft(&plan, suite.device,
                               FFT(.n = {64}, .flags = BRIM_IN_PLACE, .layout = layout, .max_workspace = 30000)),
                 BRIM_ERROR_LIMIT, "fft.max_workspace is 30000");
}

static void the_devices_own_workspace_can_be_capped(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2r 24x20 b5 sliced workspace", "c2c 211 b9 sliced layout=3", "c2r 256x256 b3 sliced",
                                "c2c 10007 b5 sliced workspace part=4", "c2c 262144 b3 sliced inplace"));
}

static void a_call_with_a_workspace_allocates_nothing(void **state)
{
    static const char *const lines[] = {"c2c 64 b3 workspace", "c2r 64x64 b2 workspace", "c2c 4099 workspace",
                                        "c2c 16 inplace splitin workspace", "c2c 1024 b32 workspace threads=2"};
    trial t;

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++) {
        start_trial(&t, lines[i]);
        assert_true(trial_upload(&t));
        heap_fail_at(1);

        const brim_status status = trial_execute(&t, t.plan);

        assert_false(heap_stop_failing());
        assert_ok(status);
        trial_collect(&t);
        trial_judge(&t);
        finish_trial(&t);
    }
}

int run_workspace_tests(void)
{
    const struct CMUnitTest workspace[] = {
        TEST(workspace_is_at_most_one_array_and_64_mb),    TEST(tables_grow_with_the_root_of_a_long_smooth_length),
        TEST(a_cap_is_met_by_slicing_any_batch_dimension), TEST(items_that_trade_places_are_never_sliced),
        TEST(the_devices_own_workspace_can_be_capped),     TEST(a_call_with_a_workspace_allocates_nothing),
    };

    return cmocka_run_group_tests(workspace, NULL, NULL);
}
