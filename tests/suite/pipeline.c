/* What pipelines compute, however they are driven. */
#include "recording.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define OPTIONS(...) (&(brim_pipeline_options){BRIM_PIPELINE_OPTIONS_INIT, __VA_ARGS__})

/* One recording on its way through a pipeline. */
typedef struct passage {
    const recording *recording;
    brim_pipeline *pipeline;
    bool ragged; /* blocks are filled to random counts, none included */
    generator generator;
    int64_t submitted;
    int64_t rows;
    brim_status produced;
} passage;

/* Submits one block, or finishes and returns BRIM_END. It asserts nothing, so another thread may run it. */
static brim_status feed(passage *p, brim_wait wait)
{
    const recording *r = p->recording;
    brim_block block = {BRIM_BLOCK_INIT};
    brim_status status = p->submitted < r->sample_count ? brim_pipeline_acquire(p->pipeline, &block, wait)
                                                        : brim_pipeline_finish(p->pipeline);

    if (status != BRIM_OK || !block.data)
        return status == BRIM_OK ? BRIM_END : status;
    if (block.first_sample != p->submitted || (int64_t)block.bytes != block.count * r->sample_bytes)
        return BRIM_ERROR_INTERNAL;

    const int64_t room = min64(block.count, r->sample_count - p->submitted);
    const int64_t count = p->ragged ? random_between(&p->generator, 0, room) : room;

    memset(block.data, POISON, block.bytes);
    memcpy(block.data, r->samples + p->submitted * r->sample_bytes, (size_t)(count * r->sample_bytes));
    p->submitted += count;
    return brim_pipeline_submit(p->pipeline, count);
}

/* Receives until that is not BRIM_OK. */
static brim_status drain(passage *p, brim_wait wait)
{
    const recording *r = p->recording;
    brim_block block = {BRIM_BLOCK_INIT};
    brim_status status;

    while ((status = brim_pipeline_receive(p->pipeline, &block, wait)) == BRIM_OK) {
        assert_in_range(block.count, 1, r->rows - p->rows);
        assert_int_equal(block.bytes, block.count * r->row_bytes);
        assert_int_equal(block.first_sample, p->rows * r->group * r->hop);
        assert_int_equal(block.frames, min64(block.count * r->group, r->frames - p->rows * r->group));
        memcpy(r->found + p->rows * r->row_bytes, block.data, block.bytes);
        p->rows += block.count;
    }
    return status;
}

static void *produce(void *argument)
{
    passage *p = argument;

    do
        p->produced = feed(p, BRIM_WAIT);
    while (p->produced == BRIM_OK);
    if (p->produced != BRIM_END)
        brim_pipeline_cancel(p->pipeline);
    return NULL;
}

static void stream(const recording *r, bool ragged, bool threaded)
{
    passage p = {.recording = r, .ragged = ragged, .generator = generator_from(7)};
    pthread_t producer;
    brim_status consumed = BRIM_NOT_READY;

    memset(r->found, POISON, (size_t)(r->rows * r->row_bytes));
    assert_ok(brim_pipeline_create(&p.pipeline, suite.device, r->fft, &r->options));
    if (threaded) {
        assert_int_equal(pthread_create(&producer, NULL, produce, &p), 0);
        consumed = drain(&p, BRIM_WAIT);
        pthread_join(producer, NULL);
    }
    /* After that receive, an acquire that may not wait must succeed. */
    while (p.produced == BRIM_OK && consumed == BRIM_NOT_READY) {
        p.produced = feed(&p, BRIM_NO_WAIT);
        consumed = drain(&p, BRIM_WAIT_IF_FULL);
    }
    assert_fails(p.produced, BRIM_END, "");
    assert_fails(consumed, BRIM_END, "");
    assert_int_equal(p.rows, r->rows);
    brim_pipeline_destroy(p.pipeline);
}

/* In chunks of random sizes, from the recording's own arrays. A call's rows are looked at as soon as they are due. */
static void process(const recording *r, brim_wait wait)
{
    enum { MOST_BLOCKS = 8 };
    const int depth = wait == BRIM_WAIT ? 0 : r->options.blocks ? r->options.blocks : MOST_BLOCKS;
    const size_t all_bytes = (size_t)(r->rows * r->row_bytes);
    char *when_due = memset(must_allocate(all_bytes + 1, 1), POISON, all_bytes);
    passage p = {.recording = r, .generator = generator_from(11)};
    size_t ends[MOST_BLOCKS + 1] = {0}; /* of the rows of the latest calls */
    size_t due = 0;

    memset(r->found, POISON, all_bytes);
    assert_ok(brim_pipeline_create(&p.pipeline, suite.device, r->fft, &r->options));
    while (p.submitted < r->sample_count) {
        const int64_t most = one_in(&p.generator, 4) ? r->sample_count / 4 + 1 : min64(2 * r->hop, r->sample_count);
        const int64_t count = min64(r->sample_count - p.submitted, random_between(&p.generator, 0, most));
        brim_block rows = {BRIM_BLOCK_INIT};

        assert_ok(brim_pipeline_process(p.pipeline, r->samples + p.submitted * r->sample_bytes, count,
                                        r->found + ends[0], all_bytes - ends[0], &rows, wait));
        assert_int_equal(rows.first_sample,
                         r->options.fold && !r->options.fold_frames ? 0 : p.rows * r->group * r->hop);
        assert_int_equal(rows.frames, rows.count * r->group);
        assert_int_equal(rows.bytes, rows.count * r->row_bytes);
        p.submitted += count;
        p.rows += rows.count;
        memmove(ends + 1, ends, sizeof ends - sizeof *ends);
        ends[0] += rows.bytes;
        memcpy(when_due + due, r->found + due, ends[depth] - due);
        due = ends[depth];
    }
    assert_ok(brim_pipeline_finish(p.pipeline));
    assert_fails(drain(&p, BRIM_WAIT), BRIM_END, "");
    assert_int_equal(p.rows, r->rows);
    assert_int_equal(memcmp(when_due, r->found, due), 0);
    brim_pipeline_destroy(p.pipeline);
    free(when_due);
}

/* In whole and in ragged blocks, on one thread and on two, and from arrays that are pinned or not. */
static void assert_streams(const brim_fft *fft, const brim_pipeline_options *options, int64_t samples)
{
    recording r = recording_make(fft, options, samples);

    for (int way = 0; way < 4; way++) {
        stream(&r, way & 1, way & 2);
        recording_judge(&r);
    }
    for (int way = 0; way < PINNINGS; way++) {
        recording_pin(&r, (pinning)way);
        process(&r, way == PIN_SAMPLES || way == PIN_ROWS ? BRIM_WAIT : BRIM_WAIT_IF_FULL);
        recording_judge(&r);
    }
    recording_release(&r);
}

static void frames_arrive_in_order_with_a_partial_last_block(void **state)
{
    (void)state;
    assert_streams(FFT(.rank = 1, .n = {256}, .batch = 4, .steps = STEPS()), NULL, 256 * 43 + 100);
    assert_streams(FFT(.kind = BRIM_C2R, .rank = 1, .n = {30}, .batch = 1, .steps = STEPS()), OPTIONS(.blocks = 2),
                   500);
    assert_streams(FFT(.kind = BRIM_R2C, .rank = 2, .n = {6, 10}, .batch = 3, .steps = STEPS()), NULL, 2000);
}

static void default_blocks_work(void **state)
{
    (void)state;
    assert_streams(FFT(.rank = 1, .n = {256}, .steps = STEPS()), NULL, by_target(3000000, 10000, 3000000));
}

static void a_stream_shorter_than_a_frame_gives_nothing(void **state)
{
    const brim_fft *fft = FFT(.rank = 1, .n = {64}, .batch = 2, .steps = STEPS(.output = BRIM_OUTPUT_POWER));

    (void)state;
    assert_streams(fft, NULL, 0);
    assert_streams(fft, OPTIONS(.fold = BRIM_FOLD_MEAN), 63);
}

static void overlapping_frames_span_blocks(void **state)
{
    (void)state;
    assert_streams(FFT(.rank = 1, .n = {64}, .batch = 5, .steps = STEPS(.hop = 23)), NULL, 3000);
    assert_streams(FFT(.kind = BRIM_R2C, .rank = 1, .n = {100}, .batch = 2, .steps = STEPS(.hop = 3)),
                   OPTIONS(.blocks = 2), 400);
    /* Blocks this long are uploaded. */
    assert_streams(FFT(.rank = 1, .n = {64}, .batch = 1100, .steps = STEPS(.hop = 50)), NULL, 3000);
}

static void samples_between_frames_are_skipped(void **state)
{
    (void)state;
    assert_streams(FFT(.rank = 1, .n = {16}, .batch = 3, .steps = STEPS(.hop = 41)), NULL, 2000);
    assert_streams(FFT(.kind = BRIM_R2C, .rank = 1, .n = {16}, .steps = STEPS(.hop = 1200001)), NULL, 3700000);
}

static void fused_steps_apply_to_every_frame(void **state)
{
    double window[40];

    (void)state;
    for (int i = 0; i < COUNT_OF(window); i++)
        window[i] = 1 + random_real_at((uint64_t)i);
    assert_streams(FFT(.rank = 1, .n = {64}, .batch = 7, .scale = 1.0 / 128,
                       .steps = STEPS(.input = BRIM_INPUT_UINT8, .input_zero = 127.5, .input_length = {40}, .hop = 13,
                                      .window = {window}, .output = BRIM_OUTPUT_DECIBELS, .centered = 1)),
                   NULL, 2000);
}

static void frames_and_rows_may_be_low_modes(void **state)
{
    (void)state;
    assert_streams(FFT(.rank = 1, .n = {64}, .batch = 3, .steps = STEPS(.input_modes = {10}, .centered_input = 1)),
                   NULL, 205);
    assert_streams(FFT(.kind = BRIM_R2C, .rank = 2, .n = {12, 20}, .batch = 2,
                       .steps = STEPS(.output_modes = {5, 8}, .output = BRIM_OUTPUT_POWER)),
                   OPTIONS(.fold = BRIM_FOLD_MEAN, .fold_frames = 3), 2000);
}

static void folds_combine_groups_that_span_blocks(void **state)
{
    static const int64_t groups[] = {0, 1, 3, 8, 21, 1000};

    (void)state;
    for (int i = 0; i < COUNT_OF(groups); i++)
        for (brim_fold fold = BRIM_FOLD_MEAN; fold <= BRIM_FOLD_MAX; fold++)
            assert_streams(FFT(.kind = BRIM_R2C, .precision = (brim_precision)(i % 2), .rank = 1, .n = {70}, .batch = 8,
                               .steps = STEPS(.hop = 35, .output = i % 3 ? BRIM_OUTPUT_POWER : BRIM_OUTPUT_DECIBELS)),
                           OPTIONS(.blocks = i % 2 ? 2 : 0, .fold = fold, .fold_frames = groups[i]), 1500);
}

static void folds_take_long_rows_and_long_groups(void **state)
{
    const brim_steps *power = STEPS(.input = BRIM_INPUT_INT16, .output = BRIM_OUTPUT_POWER);

    (void)state;
    assert_streams(FFT(.rank = 1, .n = {2500}, .batch = 2, .steps = power),
                   OPTIONS(.fold = BRIM_FOLD_MAX, .fold_frames = 3), 18000);
    assert_streams(FFT(.rank = 1, .n = {8}, .batch = 700, .steps = power),
                   OPTIONS(.fold = BRIM_FOLD_MEAN, .fold_frames = 450), 13000);
}

static void a_fold_gives_the_same_bits_on_every_run(void **state)
{
    const brim_fft *fft =
        FFT(.precision = BRIM_DOUBLE, .rank = 1, .n = {32}, .batch = 50, .steps = STEPS(.output = BRIM_OUTPUT_POWER));
    recording r = recording_make(fft, OPTIONS(.fold = BRIM_FOLD_MEAN), 20000);
    double first[32];

    (void)state;
    stream(&r, false, false);
    memcpy(first, r.found, sizeof first);
    stream(&r, false, true);
    assert_memory_equal(first, r.found, sizeof first);
    recording_release(&r);
}

static void a_nan_stays_in_its_own_fold(void **state)
{
    enum { N = 4, GROUP = 5 };

    (void)state;
    for (brim_fold fold = BRIM_FOLD_MEAN; fold <= BRIM_FOLD_MAX; fold++) {
        const brim_fft *fft = FFT(.rank = 1, .n = {N}, .batch = 3, .steps = STEPS(.output = BRIM_OUTPUT_POWER));
        recording r = recording_make(fft, OPTIONS(.fold = fold, .fold_frames = GROUP), 3L * GROUP * N);

        set_real(BRIM_FLOAT, r.samples, 2L * N * (GROUP + 1), NAN);
        stream(&r, false, false);
        for (int64_t i = 0; i < 3L * N; i++)
            assert_int_equal(isnan(real_at(BRIM_FLOAT, r.found, i)) != 0, i / N == 1);
        recording_release(&r);
    }
}

/* Folds frames of one point each, a block for every two, into one number. */
static double fold_of(brim_precision precision, brim_fold fold, brim_output output, const double *amplitudes, int count)
{
    const brim_fft *fft =
        FFT(.precision = precision, .rank = 1, .n = {1}, .batch = 2, .steps = STEPS(.output = output));
    recording r = recording_make(fft, OPTIONS(.fold = fold), count);

    for (int64_t i = 0; i < count; i++) {
        set_real(precision, r.samples, 2 * i, 0.6 * amplitudes[i]);
        set_real(precision, r.samples, 2 * i + 1, -0.8 * amplitudes[i]);
    }
    stream(&r, false, false);

    const double result = (double)real_at(precision, r.found, 0);

    recording_release(&r);
    return result;
}

static void assert_folds_to(brim_precision precision, brim_fold fold, brim_output output, const double *amplitudes,
                            double expected)
{
    const double found = fold_of(precision, fold, output, amplitudes, 5);

    if (found != expected && !(fabs(found / expected - 1) < (precision == BRIM_DOUBLE ? 2e-15 : 8e-7)))
        fail_msg("%.17g, not %.17g, for amplitudes from %g", found, expected, amplitudes[0]);
}

static void a_fold_neither_overflows_nor_underflows_where_its_result_fits(void **state)
{
    static const int exponents[2][6] = {{-36, -23, -10, 10, 25, 37}, {-300, -170, -120, 120, 170, 307}};

    (void)state;
    for (brim_precision precision = BRIM_FLOAT; precision <= BRIM_DOUBLE; precision++) {
        const double huge = precision == BRIM_DOUBLE ? 2e154 : 3e19; /* its square overflows, but a fifth of that not */

        for (int i = 0; i < COUNT_OF(exponents[0]); i++) {
            const double level = 20 * exponents[precision][i];
            const double a = pow(10, exponents[precision][i]);
            const double rising[] = {0, 0, a, 3 * a, 0};
            const double falling[] = {a, a, a / 1e30, 0, 0};

            assert_folds_to(precision, BRIM_FOLD_MEAN, BRIM_OUTPUT_DECIBELS, rising, level + 10 * log10(2));
            assert_folds_to(precision, BRIM_FOLD_MEAN, BRIM_OUTPUT_DECIBELS, falling, level + 10 * log10(0.4));
            assert_folds_to(precision, BRIM_FOLD_MAX, BRIM_OUTPUT_DECIBELS, rising, level + 10 * log10(9));
        }
        assert_folds_to(precision, BRIM_FOLD_MEAN, BRIM_OUTPUT_POWER, (double[]){1, 1, huge, 1, 1}, huge / 5 * huge);
        assert_folds_to(precision, BRIM_FOLD_MAX, BRIM_OUTPUT_DECIBELS, (double[5]){0}, -INFINITY);
    }
}

/* Every frame is an impulse, whose power is the same in each bin and is no short binary fraction. A sum in float would
 * stall long before the end. The producer never receives, and fills each of the ring's blocks just once. */
static void a_mean_stays_accurate_over_a_billion_samples(void **state)
{
    enum { N = 64, BLOCKS = 3, HEIGHT = 77 };
    const int64_t samples = by_target(by_effort(1 << 20, 1000000000, 1000000000), 1 << 16, 1000000000);
    const brim_fft *fft = FFT(.rank = 1, .n = {N}, .batch = by_target(512, 128, 16384), .scale = 0.1,
                              .steps = STEPS(.input = BRIM_INPUT_INT8, .output = BRIM_OUTPUT_POWER));
    brim_block block = {BRIM_BLOCK_INIT};
    brim_pipeline *pipeline;

    (void)state;
    assert_ok(brim_pipeline_create(&pipeline, suite.device, fft, OPTIONS(.blocks = BLOCKS, .fold = BRIM_FOLD_MEAN)));
    for (int64_t done = 0; done < samples; done += block.count) {
        assert_ok(brim_pipeline_acquire(pipeline, &block, BRIM_WAIT));
        for (size_t i = 0; done < BLOCKS * block.count && i < block.bytes; i++)
            ((int8_t *)block.data)[i] = i % (2L * N) ? 0 : HEIGHT;
        assert_ok(brim_pipeline_submit(pipeline, min64(block.count, samples - done)));
    }
    assert_ok(brim_pipeline_finish(pipeline));
    assert_ok(brim_pipeline_receive(pipeline, &block, BRIM_WAIT));
    assert_int_equal(block.frames, samples / N);
    for (int i = 0; i < N; i++)
        assert_true(fabs(real_at(BRIM_FLOAT, block.data, i) / (0.01 * HEIGHT * HEIGHT) - 1) < error_bound(fft));
    brim_pipeline_destroy(pipeline);
}

int run_pipeline_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(frames_arrive_in_order_with_a_partial_last_block),
        TEST(default_blocks_work),
        TEST(a_stream_shorter_than_a_frame_gives_nothing),
        TEST(overlapping_frames_span_blocks),
        TEST(samples_between_frames_are_skipped),
        TEST(fused_steps_apply_to_every_frame),
        TEST(frames_and_rows_may_be_low_modes),
        TEST(folds_combine_groups_that_span_blocks),
        TEST(folds_take_long_rows_and_long_groups),
        TEST(a_fold_gives_the_same_bits_on_every_run),
        TEST(a_nan_stays_in_its_own_fold),
        TEST(a_fold_neither_overflows_nor_underflows_where_its_result_fits),
        TEST(a_mean_stays_accurate_over_a_billion_samples),
    };

    return cmocka_run_group_tests_name("pipeline", tests, NULL, NULL);
}
