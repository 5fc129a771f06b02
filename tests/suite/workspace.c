/* How much memory plans take, and caps on it. */
#include "suite.h"

#include "core/factor.h"
#include "heap.h"

#include <problem_string.h>
#include <stdio.h>
#include <string.h>

static brim_plan *planned(const char *line, brim_fft *fft)
{
    brim_plan *plan;

    assert_true(problem_parse(line, fft, NULL));
    assert_ok(brim_plan_fft(&plan, suite.device, fft));
    return plan;
}

/* Ends a trial that has only begun. */
static void assert_within_one_array_and_64_mb(trial *t)
{
    const scenario *s = &t->scenario;
    const int64_t array =
        shape_elements(s->fft.kind == BRIM_C2R ? &s->in : &s->out) * 2 * (int64_t)real_bytes(s->fft.precision);

    if (trial_plan(t) && (int64_t)brim_plan_workspace_size(t->plan) > array + 64000000)
        fail_msg("too much for an array of %" PRId64 " bytes:\n%s", array, brim_plan_describe(t->plan));
    finish_trial(t);
}

static void assert_lines_within_one_array_and_64_mb(const char *const *lines)
{
    trial t;

    for (int i = 0; lines[i] && (i == 0 || suite.effort != EFFORT_QUICK); i++) {
        assert_true(trial_begin(&t, suite.device, lines[i]));
        assert_within_one_array_and_64_mb(&t);
    }
}

static void workspace_is_at_most_one_array_and_64_mb(void **state)
{
    (void)state;
    assert_lines_within_one_array_and_64_mb(
        LINES("c2c 39601x4096 b2", "c2c 134217728", "c2c 134217728 inplace", "c2c 134217728x2", "r2c 134217728",
              "c2r 134217728", "c2r 16384x16384", "c2c 32768x32768 inplace", "r2c 129140163", "c2r 43046721 inplace",
              "c2r 512x512x512 b2 f64", "c2c 7880599 b16", "c2c 100003 b1000", "r2c 1549361265 inplace",
              "c2r 65536x16384 f64 inplace"));
}

/* Such as 67^5, of which no tile holds enough for the real factor's DC and Nyquist bins to be negligible. */
static void the_bound_holds_for_the_longest_real_axes(void **state)
{
    (void)state;
    assert_lines_within_one_array_and_64_mb(LINES("r2c 1350125107 f64", "c2r 1491124394", "r2c 1804229351 splitout",
                                                  "c2r 3136478402 f64 inplace", "r2c 131072x66856", "r2c 68719476736"));
}

static void the_bound_holds_for_long_odd_real_rows(void **state)
{
    (void)state;
    assert_lines_within_one_array_and_64_mb(LINES("c2r 3x43046721", "c2r 5x129140163 f64",
                                                  "c2r 2x57947133 f64 layout=74071", "c2r 40x14348907",
                                                  "c2r 2x2x20151121", "r2c 4x48461207 b2 inplace layout=31683 splitout",
                                                  "c2r 2x3285007223 f64", "r2c 1634756533 f64 inplace"));
}

/* A layout's two shapes, on top of the line. */
static void begin_with_shapes(trial *t, const char *line, shape in, shape out)
{
    assert_true(trial_begin(t, suite.device, line));
    t->scenario.in = in;
    t->scenario.out = out;
    scenario_use_shapes(&t->scenario);
}

/* C2R in place from interleaved items, each of which so lies on all the others, to packed ones with unpadded rows. */
static void begin_unweaving(trial *t, const char *words, int64_t items, int64_t rows, int64_t n)
{
    const int64_t bins = n / 2 + 1;
    char line[SCENARIO_TEXT_BYTES];

    (void)snprintf(line, sizeof line, "c2r %" PRId64 "x%" PRId64 " inplace %s", rows, n, words);
    begin_with_shapes(t, line, (shape){3, {items, rows, bins}, {1, bins * items, items}},
                      (shape){3, {items, rows, n}, {rows * n, n, 1}});
}

static void the_bound_holds_in_place_when_lines_move(void **state)
{
    trial t;

    (void)state;
    assert_lines_within_one_array_and_64_mb(LINES("c2r 134217728 inplace splitin", "r2c 43046721 inplace splitout"));
    begin_unweaving(&t, "", 3, 1, 43046721);
    assert_within_one_array_and_64_mb(&t);
    begin_unweaving(&t, "", 1000, 512, 512);
    assert_within_one_array_and_64_mb(&t);
    for (int items = 1; items <= 2; items++) {
        begin_unweaving(&t, "", items, 16384, 16384);
        assert_within_one_array_and_64_mb(&t);
    }
}

static void the_bound_holds_for_random_large_plans(void **state)
{
    char line[SCENARIO_TEXT_BYTES];
    trial t;

    (void)state;
    if (suite.target->kind == TARGET_GPU)
        skip(); /* compiling so many plans would take minutes */
    for (int64_t i = 0; i < by_effort(10, 200, 2000); i++) {
        bool promised = true;

        scenario_random(line, (uint64_t)i + target_seed(suite.target), INT64_C(1) << 34, false);
        assert_true(trial_begin(&t, suite.device, line));
        for (int axis = 0; axis < t.scenario.fft.rank; axis++)
            promised &= largest_prime_factor(t.scenario.fft.n[axis]) <= 199;
        if (promised)
            assert_within_one_array_and_64_mb(&t);
        else
            finish_trial(&t);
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
    begin_with_shapes(t, line, (shape){4, {3, 7, 16, 20}, {2300, 320, 20, 1}},
                      (shape){4, {3, 7, 16, 20}, {2300, 320, 1, 16}});
}

static bool plan_says(const trial *t, const char *words)
{
    return t->plan && strstr(brim_plan_describe(t->plan), words);
}

static void assert_plan_says(const trial *t, const char *words)
{
    if (!plan_says(t, words))
        fail_msg("'%s' is not in the plan:\n%s", words, brim_plan_describe(t->plan));
}

static void a_cap_is_met_by_slicing_any_batch_dimension(void **state)
{
    bool sliced[2] = {false, false};
    trial t;

    (void)state;
    for (size_t cap = 0; !sliced[1]; cap = cap * 2 / 3) {
        begin_transposing(&t, "c2c 16x20 inplace workspace misaligned part=2");
        t.scenario.fft.max_workspace = cap;
        trial_complete(&t);
        sliced[0] |= plan_says(&t, "along batch dimension 0");
        sliced[1] |= plan_says(&t, "along batch dimension 1");
        cap = brim_plan_workspace_size(t.plan);
        finish_trial(&t);
    }
    assert_true(sliced[0]);
}

/* 2 by 5 interleaved items, of a length that fits no tile, so that a GPU needs workspace for each. */
static void items_that_trade_places_reach_the_device_in_slices(void **state)
{
    const int64_t n = 30011;
    size_t cap = 0;
    trial t;

    (void)state;
    if (suite.target->kind == TARGET_CPU)
        skip(); /* its workspace does not grow with the batch */
    for (int capped = 0; capped < 2; capped++) {
        begin_with_shapes(&t, "c2c 30011 f64 inplace workspace", (shape){3, {2, 5, n}, {1, 2, 10}},
                          (shape){3, {2, 5, n}, {6 * n, n, 1}});
        t.scenario.fft.max_workspace = cap;
        if (capped && trial_complete(&t))
            assert_plan_says(&t, "in slices of 3 along batch dimension 1");
        trial_plan(&t);
        cap = brim_plan_workspace_size(t.plan) * 3 / 5;
        finish_trial(&t);
    }
}

static void the_first_item_can_do_without_the_copy(void **state)
{
    static const char *const words[] = {"leanest workspace tight", "leanest workspace splitin part=2"};
    trial t;

    (void)state;
    for (int rows = 1; rows <= 6; rows += 5) {
        for (int i = 0; i < COUNT_OF(words); i++) {
            begin_unweaving(&t, words[i], 3, rows, (2 + i) * by_target(9375, 375, 9375));
            if (trial_complete(&t))
                assert_plan_says(&t, "all items but the first");
            finish_trial(&t);
        }
    }
}

/* Each names its threads, whose scratch could outweigh what folding saves. */
static void odd_real_lines_can_lie_halfcomplex_between_passes(void **state)
{
    static const char *const lines[] = {"r2c 59049 threads=1",
                                        "c2r 59049 b3 threads=1",
                                        "r2c 2x30375 layout=5 splitout threads=1",
                                        "c2r 2x3x59049 threads=1",
                                        "c2r 3x177147 f64 threads=1",
                                        "r2c 531441 steps=3 threads=1",
                                        "c2r 531441 inplace threads=1",
                                        "r2c 3x177147 inplace splitout threads=1",
                                        "c2r 2x531441 threads=2",
                                        "r2c 1594323 f64 threads=2",
                                        "c2r 2x2x59049 layout=8 threads=1"};
    char line[SCENARIO_TEXT_BYTES];
    trial t;

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int i = 0; i < (suite.effort == EFFORT_QUICK ? 4 : COUNT_OF(lines)); i++) {
        (void)snprintf(line, sizeof line, "%s leanest workspace", lines[i]);
        assert_true(trial_begin(&t, suite.device, line));
        if (trial_complete(&t))
            assert_plan_says(&t, "(half-complex)");
        finish_trial(&t);
    }
}

static void the_thread_count_decides_neither_whether_a_cap_is_met_nor_any_bit(void **state)
{
    static const char *const lines[] = {"c2r 16x74x39 f64", "c2c 16x74x39 f64", "r2c 3x6561 b2",
                                        "c2c 10007 b4 steps=5"};
    char line[SCENARIO_TEXT_BYTES];
    trial t[2];

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int i = 0; i < COUNT_OF(lines); i++) {
        for (size_t cap = 12500; cap < 2000000; cap *= 4) {
            for (int many = 0; many < 2; many++) {
                (void)snprintf(line, sizeof line, "%s cap=%zu threads=%d", lines[i], cap, many ? 4 : 1);
                assert_true(trial_begin(&t[many], suite.device, line));
                trial_complete(&t[many]);
            }
            assert_string_equal(t[0].verdict.reason, t[1].verdict.reason);
            assert_true(t[0].plan ? !t[0].verdict.failed : strstr(t[0].verdict.reason, "max_workspace") != NULL);
            assert_true(!t[0].plan || same_bits(t[0].result, t[1].result, shape_elements(t[0].out.shape)));
            trial_end(&t[0]);
            trial_end(&t[1]);
        }
    }
}

static void random_plans_are_right_under_the_least_cap(void **state)
{
    (void)state;
    for (int64_t i = 0; i < by_effort(1, 4, 20) * by_target(50, 15, 3); i++) {
        generator g = generator_from((uint64_t)i + target_seed(suite.target));
        const int64_t kind = random_between(&g, 0, 2);
        static const char *const kinds[] = {"c2c", "r2c", "c2r"};
        static const char *const splits[] = {"splitin", "splitout", "splitin"};
        const int64_t rows = one_in(&g, 2) ? 1 : random_between(&g, 2, 40);
        const int64_t n = random_between(&g, 1, 4000 / rows);
        const int64_t items = random_between(&g, 1, 3);

        check_scenario("%s %" PRId64 "x%" PRId64 " b%" PRId64 " inplace leanest workspace layout=%" PRId64
                       " steps=%" PRId64 " %s",
                       kinds[kind], rows, n, items, i + 1, i + 1, one_in(&g, 2) ? splits[kind] : "");
    }
    assert_scenarios_passed();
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
        TEST(workspace_is_at_most_one_array_and_64_mb),
        TEST(the_bound_holds_for_the_longest_real_axes),
        TEST(the_bound_holds_for_long_odd_real_rows),
        TEST(odd_real_lines_can_lie_halfcomplex_between_passes),
        TEST(the_bound_holds_in_place_when_lines_move),
        TEST(the_bound_holds_for_random_large_plans),
        TEST(tables_grow_with_the_root_of_a_long_smooth_length),
        TEST(a_cap_is_met_by_slicing_any_batch_dimension),
        TEST(items_that_trade_places_are_never_sliced),
        TEST(items_that_trade_places_reach_the_device_in_slices),
        TEST(the_first_item_can_do_without_the_copy),
        TEST(the_thread_count_decides_neither_whether_a_cap_is_met_nor_any_bit),
        TEST(random_plans_are_right_under_the_least_cap),
        TEST(the_devices_own_workspace_can_be_capped),
        TEST(a_call_with_a_workspace_allocates_nothing),
    };

    return cmocka_run_group_tests(workspace, NULL, NULL);
}
