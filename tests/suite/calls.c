/* What execution accepts and refuses. */
#include "suite.h"

#include <stdlib.h>
#include <string.h>

/* A prepared trial whose calls are expected to fail. */
typedef struct call_site {
    trial trial;
    const brim_plan *plan;
    char *in;
    char *out;
} call_site;

static void open_site(call_site *c, const char *line)
{
    start_trial(&c->trial, line);
    assert_true(trial_upload(&c->trial));
    c->plan = c->trial.plan;
    c->in = buffer_address(c->trial.in.buffers[0]);
    c->out = buffer_address(c->trial.out.buffers[0]);
}

/* Nothing was written, and the plan still works. */
static void close_site(call_site *c)
{
    trial *t = &c->trial;

    for (int i = 0; i < TRIAL_BUFFERS; i++)
        if (buffer_download(&t->buffers[i], &t->verdict))
            buffer_is_unchanged(&t->buffers[i], "a buffer of a refused call", &t->verdict);
    trial_run(t);
    trial_judge(t);
    finish_trial(t);
}

static brim_status executing_with(const call_site *c, const void *const *before, const void *const *after)
{
    return brim_execute(c->plan, c->in, c->out, &(brim_run){BRIM_RUN_INIT, .before = before, .after = after});
}

static void missing_stray_and_overlapping_factors_are_refused(void **state)
{
    call_site c;

    (void)state;
    open_site(&c, "c2c 8 before=2");
    assert_non_null(c.trial.run.before);
    assert_refused(brim_execute(c.plan, c.in, c.out, NULL), "run.before is NULL");
    assert_refused(executing_with(&c, c.trial.run.before, c.trial.run.before), "run.after is set");
    assert_refused(executing_with(&c, (const void *[BRIM_MAX_FACTORS]){NULL}, NULL), "run.before[0] is NULL");
    assert_refused(executing_with(&c, (const void *[BRIM_MAX_FACTORS]){c.in + 1}, NULL), "not aligned");
    assert_refused(executing_with(&c, (const void *[BRIM_MAX_FACTORS]){c.out}, NULL), "overlap");
    close_site(&c);
}

static void a_factor_may_touch_the_output_but_not_reach_into_it(void **state)
{
    enum { N = 8, REALS = 2 * N };
    const brim_factor mask = {BRIM_FACTOR_INIT, .rank = 1, .shape = {N}};
    brim_plan *plan;
    float *x;

    (void)state;
    assert_ok(brim_alloc(suite.device, (void **)&x, sizeof(float[3][REALS])));
    assert_ok(brim_fill_async(suite.device, x, 0, sizeof(float[3][REALS]), NULL));
    assert_ok(brim_plan_fft(&plan, suite.device, FFT(.n = {N}, .steps = STEPS(.after = {&mask}))));

    float *out = x + REALS;

    for (int at = -N; at <= REALS; at++) {
        const brim_run run = {BRIM_RUN_INIT, .after = (const void *[]){out + at}};

        if (at == -N || at == REALS)
            assert_ok(brim_execute(plan, x, out, &run));
        else
            assert_refused(brim_execute(plan, x, out, &run), "overlap");
    }
    assert_ok(brim_device_synchronize(suite.device));
    brim_plan_destroy(plan);
    brim_free(suite.device, x);
}

static void bad_pointers_are_refused_before_anything_is_written(void **state)
{
    call_site c;

    (void)state;
    open_site(&c, "c2c 16 b2");
    assert_refused(brim_execute(NULL, c.in, c.out, NULL), "plan is NULL");
    assert_refused(brim_execute(c.plan, NULL, c.out, NULL), "in is NULL");
    assert_refused(brim_execute(c.plan, c.in, NULL, NULL), "out is NULL");
    assert_refused(brim_execute(c.plan, c.in + 2, c.out, NULL), "not aligned to its 4-byte scalars");
    assert_refused(brim_execute(c.plan, c.in, c.out + 1, NULL), "out is 0x");
    assert_refused(brim_execute(c.plan, c.in, c.out, &(brim_run){0}), "run.size is 0");
    assert_refused(brim_execute(c.plan, c.in, c.out, RUN(.batch = 3)), "run.batch is 3");
    assert_refused(brim_execute(c.plan, c.in, c.out, RUN(.batch = -1)), "run.batch is -1");
    close_site(&c);
}

static void overlapping_input_and_output_are_refused(void **state)
{
    call_site c;

    (void)state;
    open_site(&c, "c2c 16 b2");
    assert_refused(brim_execute(c.plan, c.in, c.in, NULL), "BRIM_IN_PLACE");
    assert_refused(brim_execute(c.plan, c.in, c.in + 252, NULL), "overlap");
    assert_refused(brim_execute(c.plan, c.in, c.in - 252, NULL), "overlap");
    close_site(&c);

    open_site(&c, "r2c 16 b2 inplace");
    assert_refused(brim_execute(c.plan, c.in, c.in + 8, NULL), "must be equal");
    close_site(&c);
}

static void split_arrays_must_match_the_plan(void **state)
{
    call_site c;

    (void)state;
    open_site(&c, "c2c 16 splitout");
    assert_refused(brim_execute(c.plan, c.in, c.out, NULL), "brim_execute_split");
    assert_refused(brim_execute_split(c.plan, c.in, NULL, c.out, NULL, NULL), "out_imaginary is NULL");
    assert_refused(brim_execute_split(c.plan, c.in, c.in, c.out, c.out + 64, NULL), "in_imaginary is 0x");
    assert_refused(brim_execute_split(c.plan, c.in, NULL, c.out, c.out + 60, NULL), "overlap");
    assert_refused(brim_execute_split(c.plan, c.in, NULL, c.out, c.in, NULL), "overlap");
    close_site(&c);
}

/* A short plan checks its pointers in a few instructions of their own. */
static void each_of_four_split_arrays_is_checked(void **state)
{
    enum { N = 16, PARTS = 4, FIRST_OUTPUT = 2 };
    brim_plan *plan;
    void *memory;

    (void)state;
    assert_ok(brim_alloc_host(suite.device, &memory, sizeof(float[2 * PARTS + 1][N])));
    assert_ok(brim_plan_fft(&plan, suite.device, FFT(.n = {N}, .flags = BRIM_SPLIT_INPUT | BRIM_SPLIT_OUTPUT)));
    for (ptrdiff_t bad = 0; bad < PARTS; bad++) {
        float *at[PARTS];

        for (ptrdiff_t i = 0; i < PARTS; i++)
            at[i] = (float *)memory + (2 * i + 1) * N;
        for (int output = FIRST_OUTPUT; output < PARTS; output++) {
            for (int shift = 1 - N; shift < N && output != bad; shift += N - 1) {
                at[bad] = at[output] + shift;
                assert_refused(brim_execute_split(plan, at[0], at[1], at[2], at[3], NULL), "overlap");
            }
        }
        at[bad] = NULL;
        assert_refused(brim_execute_split(plan, at[0], at[1], at[2], at[3], NULL), "is NULL");
        at[bad] = (float *)((char *)((float *)memory + (2 * bad + 1) * N) + 1);
        assert_refused(brim_execute_split(plan, at[0], at[1], at[2], at[3], NULL), "aligned");
    }
    brim_plan_destroy(plan);
    brim_free_host(suite.device, memory);
}

static void a_bad_workspace_is_refused(void **state)
{
    call_site c;

    (void)state;
    open_site(&c, "c2c 16 inplace splitin workspace"); /* needs a packed copy on every device */

    brim_run run = c.trial.run;
    const void *imaginary = buffer_address(c.trial.in.buffers[1]);

    run.workspace_bytes--;
    assert_refused(brim_execute_split(c.plan, c.in, imaginary, c.out, NULL, &run), "run.workspace_bytes");
    run.workspace_bytes++;
    run.workspace = c.out + 8;
    assert_refused(brim_execute_split(c.plan, c.in, imaginary, c.out, NULL, &run), "run.workspace is 0x");
    close_site(&c);
}

static void a_gpu_refuses_host_memory_and_carries_on(void **state)
{
    const brim_scaling scaling = {BRIM_SCALING_INIT, .count = 16, .alpha = {2}};
    call_site c;

    (void)state;
    if (suite.target->kind == TARGET_CPU)
        skip();

    float *host = must_allocate(32, sizeof *host);

    open_site(&c, "c2c 16");
    assert_refused(brim_execute(c.plan, host, c.out, NULL), "in ");
    assert_refused(brim_execute(c.plan, c.in, host, NULL), "out ");
    assert_refused(brim_scale(suite.device, &scaling, host, NULL), "x ");
    close_site(&c);
    free(host);
}

/* Runs a plan of 4 points on one array of 16 floats, in pinned memory so that every device can use it as it is. */
static void assert_transforms_within(const brim_fft *fft, const int offsets[4], const float before[16],
                                     const float after[16])
{
    brim_plan *plan;
    void *memory;
    float *at[4];

    assert_ok(brim_alloc_host(suite.device, &memory, 16 * sizeof(float)));
    memcpy(memory, before, 16 * sizeof(float));
    for (int i = 0; i < 4; i++)
        at[i] = offsets[i] < 0 ? NULL : (float *)memory + offsets[i];
    assert_ok(brim_plan_fft(&plan, suite.device, fft));
    assert_ok(brim_execute_split(plan, at[0], at[1], at[2], at[3], NULL));
    assert_ok(brim_device_synchronize(suite.device));
    for (int i = 0; i < 16; i++)
        assert_float_equal(((float *)memory)[i], after[i], 1e-6F);
    brim_plan_destroy(plan);
    brim_free_host(suite.device, memory);
}

static void disjoint_views_of_one_buffer_are_accepted(void **state)
{
    const float before[16] = {1, 0, 9, 9, 2, 0, 9, 9, 3, 0, 9, 9, 4, 0, 9, 9};
    const float after[16] = {1, 0, 10, 0, 2, 0, -2, 2, 3, 0, -2, 0, 4, 0, -2, -2};
    const unsigned split = BRIM_SPLIT_INPUT | BRIM_SPLIT_OUTPUT;

    (void)state;
    assert_transforms_within(FFT(.n = {4}, .layout = LAYOUT(.in_stride = {2}, .out_stride = {2})),
                             (const int[]){0, -1, 2, -1}, before, after);
    assert_transforms_within(FFT(.n = {4}, .flags = split, .layout = LAYOUT(.in_stride = {4}, .out_stride = {4})),
                             (const int[]){0, 1, 2, 3}, before, after);
}

static void an_empty_batch_succeeds_and_does_nothing(void **state)
{
    brim_plan *plan;

    (void)state;
    for (int64_t first = 0; first <= 2; first += 2) {
        const brim_layout *layout = LAYOUT(.batch_rank = 2, .batch = {first, 2 - first});

        assert_ok(brim_plan_fft(&plan, suite.device, FFT(.kind = BRIM_R2C, .n = {16}, .layout = layout)));
        assert_int_equal(brim_plan_workspace_size(plan), 0);
        assert_ok(brim_execute(plan, NULL, NULL, NULL));
        assert_ok(brim_execute(plan, NULL, NULL, RUN(.batch = first)));
        brim_plan_destroy(plan);
    }
}

static void a_smaller_batch_counts_the_first_dimension_even_when_it_merges(void **state)
{
    trial t;

    (void)state;
    assert_true(trial_begin(&t, suite.device, "c2c 8 b4 part=3"));
    t.scenario.in = t.scenario.out = (shape){.rank = 3, .count = {4, 5, 8}, .stride = {40, 8, 1}};
    scenario_use_shapes(&t.scenario);
    trial_complete(&t);
    finish_trial(&t);
}

static void a_spectrum_may_lie_on_the_device_and_is_copied(void **state)
{
    const float factors[8] = {1, 2, -1, 0.5F, 0, 1, 3, -2};
    void *on_device;
    trial t;

    (void)state;
    assert_ok(brim_alloc(suite.device, &on_device, sizeof factors));
    assert_ok(brim_copy(suite.device, on_device, factors, sizeof factors));
    assert_true(trial_begin(&t, suite.device, "c2c 4 b3"));
    t.scenario.fft.steps = STEPS(.spectrum = on_device);
    t.scenario.steps.spectrum = memcpy(must_allocate(1, sizeof factors), factors, sizeof factors);
    trial_prepare(&t);
    assert_ok(brim_fill_async(suite.device, on_device, POISON, sizeof factors, NULL));
    trial_run(&t);
    trial_judge(&t);
    finish_trial(&t);
    brim_free(suite.device, on_device);
}

static void a_gpu_refuses_a_window_in_device_memory(void **state)
{
    void *on_device;
    brim_plan *plan;

    (void)state;
    if (suite.target->kind == TARGET_CPU)
        skip();
    assert_ok(brim_alloc(suite.device, &on_device, 8 * sizeof(double)));
    assert_refused(brim_plan_fft(&plan, suite.device, FFT(.n = {8}, .steps = STEPS(.window = {on_device}))),
                   "must be host memory");
    brim_free(suite.device, on_device);
}

int run_call_tests(void)
{
    const struct CMUnitTest calls[] = {
        TEST(missing_stray_and_overlapping_factors_are_refused),
        TEST(a_factor_may_touch_the_output_but_not_reach_into_it),
        TEST(bad_pointers_are_refused_before_anything_is_written),
        TEST(overlapping_input_and_output_are_refused),
        TEST(split_arrays_must_match_the_plan),
        TEST(each_of_four_split_arrays_is_checked),
        TEST(a_bad_workspace_is_refused),
        TEST(a_gpu_refuses_host_memory_and_carries_on),
        TEST(disjoint_views_of_one_buffer_are_accepted),
        TEST(an_empty_batch_succeeds_and_does_nothing),
        TEST(a_smaller_batch_counts_the_first_dimension_even_when_it_merges),
        TEST(a_spectrum_may_lie_on_the_device_and_is_copied),
        TEST(a_gpu_refuses_a_window_in_device_memory),
    };

    return cmocka_run_group_tests(calls, NULL, NULL);
}
