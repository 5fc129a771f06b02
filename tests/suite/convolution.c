/* Convolution plans. */
#include "convolution_trial.h"
#include "suite.h"

#include <math.h>
#include <string.h>

#define CONVOLUTION(...) (&(brim_convolution){BRIM_CONVOLUTION_INIT, __VA_ARGS__})

static brim_status planning(const brim_convolution *descriptor)
{
    brim_plan *plan;
    const brim_status status = brim_plan_convolution(&plan, suite.device, descriptor);

    brim_plan_destroy(plan);
    return status;
}

/* Of the signal 1, 2, 3, 4 and the taps 1, 10, 100. */
static void assert_gives(brim_mode mode, unsigned flags, const double *expected, int count)
{
    enum { TAPS = 4, OUT = 8, NUMBERS = 16 };
    brim_run run = {BRIM_RUN_INIT};
    brim_plan *plan;
    void *filter;
    void *memory;

    assert_ok(brim_plan_convolution(
        &plan, suite.device,
        CONVOLUTION(.mode = mode, .precision = BRIM_DOUBLE, .flags = flags, .n = {4}, .taps = {3})));
    assert_ok(brim_alloc(suite.device, &filter, brim_plan_filter_size(plan)));
    assert_ok(brim_alloc_host(suite.device, &memory, NUMBERS * sizeof(double)));

    double *numbers = memcpy(memory, (const double[NUMBERS]){1, 2, 3, 4, 1, 10, 100}, NUMBERS * sizeof(double));

    assert_refused(brim_execute(plan, numbers, numbers + OUT, NULL), "run.filter is NULL");
    assert_refused(brim_prepare_filter(plan, numbers + TAPS, numbers + TAPS, NULL), "lies within the span of taps");
    assert_ok(brim_prepare_filter(plan, numbers + TAPS, filter, NULL));
    run.filter = filter;
    assert_refused(brim_execute(plan, numbers, numbers, &run), "overlap");
    assert_ok(brim_execute(plan, numbers, numbers + OUT, &run));
    assert_ok(brim_device_synchronize(suite.device));
    for (int k = 0; k <= count; k++)
        assert_true(fabs(numbers[OUT + k] - (k < count ? expected[k] : 0)) < 1e-12);
    brim_free_host(suite.device, memory);
    brim_free(suite.device, filter);
    brim_plan_destroy(plan);
}

static void each_mode_gives_what_can_be_worked_out_by_hand(void **state)
{
    (void)state;
    assert_gives(BRIM_FULL, 0, (const double[]){1, 12, 123, 234, 340, 400}, 6);
    assert_gives(BRIM_SAME, 0, (const double[]){12, 123, 234, 340}, 4);
    assert_gives(BRIM_VALID, 0, (const double[]){123, 234}, 2);
    assert_gives(BRIM_CAUSAL, 0, (const double[]){1, 12, 123, 234}, 4);
    assert_gives(BRIM_CIRCULAR, 0, (const double[]){341, 412, 123, 234}, 4);
    assert_gives(BRIM_VALID, BRIM_CORRELATE, (const double[]){321, 432}, 2);
    assert_gives(BRIM_CIRCULAR, BRIM_CORRELATE, (const double[]){321, 432, 143, 214}, 4);
}

static void shapes_that_do_not_fit_are_named(void **state)
{
    brim_plan *plan;

    (void)state;
    assert_refused(planning(CONVOLUTION(.mode = BRIM_VALID, .n = {4}, .taps = {5})),
                   "taps[0] is 5 and convolution.n[0] is 4");
    assert_refused(planning(CONVOLUTION(.n = {4}, .taps = {2}, .start = {3}, .length = {3})),
                   "start[0] is 3 and convolution.length[0] is 3, but the mode has 5 outputs");
    assert_refused(planning(CONVOLUTION(.n = {4})), "convolution.taps[0] is 0");
    assert_refused(planning(CONVOLUTION(.mode = (brim_mode)5, .n = {4}, .taps = {2})), "convolution.mode is 5");
    assert_refused(planning(CONVOLUTION(.flags = BRIM_IN_PLACE, .n = {4}, .taps = {2})), "convolution.flags is 0x1");
    assert_refused(planning(CONVOLUTION(.n = {4}, .taps = {2}, .taps_layout = LAYOUT())), "convolution.layout is NULL");
    assert_refused(planning(CONVOLUTION(.n = {4}, .taps = {2}, .layout = LAYOUT())), "output elements overlap");
    assert_fails(planning(CONVOLUTION(.n = {BRIM_MAX_LENGTH}, .taps = {2})), BRIM_ERROR_LIMIT, "BRIM_MAX_LENGTH");
    assert_ok(brim_plan_convolution(&plan, suite.device,
                                    CONVOLUTION(.n = {4}, .taps = {2}, .layout = LAYOUT(.batch_rank = 1))));
    assert_ok(brim_prepare_filter(plan, NULL, NULL, NULL));
    assert_ok(brim_execute(plan, NULL, NULL, NULL));
    brim_plan_destroy(plan);
    assert_ok(brim_plan_fft(&plan, suite.device, FFT(.n = {4})));
    assert_refused(brim_prepare_filter(plan, plan, plan, NULL), "no convolution");
    assert_refused(brim_execute(plan, &plan, &state, RUN(.filter = plan)), "no convolution");
    brim_plan_destroy(plan);
}

static void common_shapes_equal_their_direct_sums(void **state)
{
    static const struct {
        const char *line;
        int64_t points;
    } cases[] = {{"causal 256 256 b3 c5", 8000},
                 {"causal 3000 3000 b2 c2", 24000},
                 {"causal 16384 16384 c2 f16", 65536},
                 {"causal 65536 65536 c2", 262144},
                 {"causal 256 256 b1200 c2 correlate sum=1", 600000},
                 {"full 3000 3000 b6 c2 correlate range=1 sum=1", 72000},
                 {"causal 40000 40000 b3 sum=1", 240000},
                 {"circular 4096 4096 b2 complex", 8192},
                 {"circular 1009 1009 b2 f64", 4096},
                 {"circular 256x256 256x256 complex", 65536},
                 {"same 100000 257", 100000},
                 {"causal 100000 257 complex d10", 100000},
                 {"same 300000 4097 threads=3", 300000},
                 {"full 1000000 300000 f64", 3000000},
                 {"same 500x700 63x63", 500000},
                 {"valid 300x200 5x5 b3 correlate i16", 200000},
                 {"same 64x64x64 15x15x15", 400000}};

    (void)state;
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (fits(cases[i].points) && is_my_turn())
            check_scenario("%s", cases[i].line);
    assert_scenarios_passed();
}

static void random_convolutions_equal_their_direct_sums(void **state)
{
    (void)state;
    for (int64_t i = 0; i < by_effort(1, 4, 40) * by_target(80, 20, 5); i++) {
        char line[SCENARIO_TEXT_BYTES];

        convolution_random(line, (uint64_t)i + target_seed(suite.target),
                           i % 16 ? 2048 : by_effort(8192, 32768, 262144));
        if (is_my_turn())
            check_scenario("%s", line);
    }
    assert_scenarios_passed();
}

static size_t workspace_for(int64_t points)
{
    brim_plan *plan;

    assert_ok(brim_plan_convolution(&plan, suite.device, CONVOLUTION(.n = {points}, .taps = {33})));

    const size_t bytes = brim_plan_workspace_size(plan) + brim_plan_filter_size(plan);

    brim_plan_destroy(plan);
    return bytes;
}

static void a_short_filter_needs_no_memory_that_grows_with_the_signal(void **state)
{
    (void)state;
    assert_in_range(workspace_for((int64_t)1 << 32), 0, 2 * workspace_for(1 << 24));
}

int run_convolution_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_mode_gives_what_can_be_worked_out_by_hand),
        TEST(shapes_that_do_not_fit_are_named),
        TEST(common_shapes_equal_their_direct_sums),
        TEST(random_convolutions_equal_their_direct_sums),
        TEST(a_short_filter_needs_no_memory_that_grows_with_the_signal),
    };

    return cmocka_run_group_tests_name("convolution", tests, NULL, NULL);
}
