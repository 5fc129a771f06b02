/* Pipelines that filter a stream. */
#include "suite.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FILTERING(...) (&(brim_filtering){BRIM_FILTERING_INIT, __VA_ARGS__})

enum { SUMMED_OUTPUTS = 300 };

static int parts_of(const brim_filtering *f)
{
    return f->flags & BRIM_COMPLEX ? 2 : 1;
}

static long double complex number_at(const brim_filtering *f, const void *array, int64_t i)
{
    return parts_of(f) == 1 ? real_at(f->precision, array, i)
                            : (real_at(f->precision, array, 2 * i) + I * real_at(f->precision, array, 2 * i + 1));
}

/* Whole numbers, which every input type holds. */
static double part_of_stream(int64_t index)
{
    return round(100 * random_real_at((uint64_t)index));
}

static long double complex direct_sum(const brim_filtering *f, int64_t position)
{
    long double complex sum = 0;

    for (int64_t t = max64(0, position - f->tap_count + 1); t <= position; t++) {
        const long double complex x =
            parts_of(f) == 1 ? part_of_stream(t) : (part_of_stream(2 * t) + I * part_of_stream(2 * t + 1));

        sum += number_at(f, f->taps, position - t) * x *
               (f->shift != 0 ? cexpl(2 * acosl(-1) * I * remainderl((long double)f->shift * t, 1)) : 1);
    }
    return sum;
}

static void fill_samples(const brim_filtering *f, void *samples, int64_t first, int64_t count)
{
    for (int64_t i = 0; i < count * parts_of(f); i++) {
        if (f->input == BRIM_INPUT_INT16)
            ((int16_t *)samples)[i] = (int16_t)part_of_stream(first * parts_of(f) + i);
        else
            set_real(f->precision, samples, i, part_of_stream(first * parts_of(f) + i));
    }
}

static void submit_some(brim_pipeline *pipeline, const brim_filtering *f, generator *g, int64_t *done, int64_t samples)
{
    brim_block block = {BRIM_BLOCK_INIT};

    assert_ok(brim_pipeline_acquire(pipeline, &block, BRIM_NO_WAIT));

    const int64_t count =
        min64(samples - *done, random_between(g, 0, one_in(g, 2) ? block.count : min64(block.count, 700)));

    memset(block.data, POISON, block.bytes);
    fill_samples(f, block.data, *done, count);
    assert_ok(brim_pipeline_submit(pipeline, count));
    *done += count;
}

/* In chunks of random sizes, none included. Returns the outputs. */
static char *filtered(const brim_filtering *f, int64_t samples, int64_t outputs)
{
    const size_t bytes = (size_t)parts_of(f) * real_bytes(f->precision);
    char *found = must_allocate((size_t)outputs, bytes);
    generator g = generator_from((uint64_t)samples);
    brim_block block = {BRIM_BLOCK_INIT};
    brim_status status = BRIM_NOT_READY;
    brim_pipeline *pipeline;
    int64_t received = 0;

    assert_ok(brim_pipeline_create_filter(&pipeline, suite.device, f));
    for (int64_t done = 0; status == BRIM_NOT_READY;) {
        if (done < samples)
            submit_some(pipeline, f, &g, &done, samples);
        else
            assert_ok(brim_pipeline_finish(pipeline));
        for (; (status = brim_pipeline_receive(pipeline, &block, BRIM_WAIT_IF_FULL)) == BRIM_OK;
             received += block.count) {
            assert_in_range(block.count, 1, outputs - received);
            assert_int_equal(block.first_sample, received * max64(f->decimation, 1));
            assert_int_equal(block.bytes, (size_t)block.count * bytes);
            memcpy(found + (size_t)received * bytes, block.data, block.bytes);
        }
    }
    assert_int_equal(status, BRIM_END);
    assert_int_equal(received, outputs);
    brim_pipeline_destroy(pipeline);
    return found;
}

/* The same from arrays, where each call gives all the outputs of its chunk, and stores nothing after them. */
static char *processed(const brim_filtering *f, int64_t samples, int64_t outputs, bool pinned)
{
    const size_t bytes = (size_t)parts_of(f) * real_bytes(f->precision);
    const size_t sample_bytes = f->input == BRIM_INPUT_INT16 ? (size_t)parts_of(f) * sizeof(int16_t) : bytes;
    char *in = must_allocate((size_t)samples + 1, sample_bytes);
    char *found = memset(must_allocate((size_t)outputs + 1, bytes), POISON, (size_t)(outputs + 1) * bytes);
    generator g = generator_from((uint64_t)samples);
    brim_block block = {BRIM_BLOCK_INIT};
    brim_pipeline *pipeline;

    fill_samples(f, in, 0, samples);
    assert_ok(brim_register_host(suite.device, in, pinned * (size_t)(samples + 1) * sample_bytes));
    assert_ok(brim_register_host(suite.device, found, pinned * (size_t)(outputs + 1) * bytes));
    assert_ok(brim_pipeline_create_filter(&pipeline, suite.device, f));
    for (int64_t done = 0, stored = 0, count; done < samples; done += count) {
        count = min64(samples - done, random_between(&g, 0, one_in(&g, 2) ? samples / 2 + 1 : one_in(&g, 2) ? 700 : 2));
        assert_ok(brim_pipeline_process(pipeline, in + (size_t)done * sample_bytes, count,
                                        found + (size_t)stored * bytes, (size_t)(outputs - stored) * bytes, &block,
                                        BRIM_WAIT));
        assert_int_equal(block.first_sample, stored * max64(f->decimation, 1));
        stored += block.count;
        assert_int_equal(stored, divide_up(done + count, max64(f->decimation, 1)));
        assert_true(block.count == 0 || isfinite(creall(number_at(f, found, stored - 1))));
        assert_true(isnan(creall(number_at(f, found, stored))));
    }
    brim_pipeline_destroy(pipeline);
    brim_unregister_host(suite.device, pinned ? in : NULL);
    brim_unregister_host(suite.device, pinned ? found : NULL);
    free(in);
    return found;
}

/* Frees `found`. */
static void assert_outputs(const brim_filtering *f, char *found, int64_t outputs)
{
    long double noise = 0;
    long double signal = 0;

    for (int64_t i = 0, count = min64(outputs, SUMMED_OUTPUTS); i < count; i++) {
        const int64_t k = i * (outputs - 1) / max64(count - 1, 1);
        const long double complex wanted = direct_sum(f, k * max64(f->decimation, 1));

        noise += powl(cabsl(number_at(f, found, k) - wanted), 2);
        signal += powl(cabsl(wanted), 2);
    }
    assert_true(sqrtl(noise) <= sqrtl(signal) * (f->precision == BRIM_DOUBLE ? 3e-15 : 1e-6));
    free(found);
}

static void assert_filters(brim_filtering *f, int64_t samples)
{
    const int64_t outputs = divide_up(samples, max64(f->decimation, 1));
    void *taps = must_allocate(2 * (size_t)f->tap_count, sizeof(double));

    for (int64_t i = 0; i < 2 * f->tap_count; i++)
        set_real(f->precision, taps, i, random_real_at(~(uint64_t)i));
    f->taps = taps;
    assert_outputs(f, filtered(f, samples, outputs), outputs);
    assert_outputs(f, processed(f, samples, outputs, false), outputs);
    assert_outputs(f, processed(f, samples, outputs, true), outputs);
    free(taps);
}

static void chunks_of_any_size_give_what_one_call_would(void **state)
{
    (void)state;
    assert_filters(FILTERING(.tap_count = 33), by_target(300000, 20000, 3000000));
    assert_filters(FILTERING(.tap_count = 1, .precision = BRIM_DOUBLE, .blocks = 2), 9000);
    assert_filters(FILTERING(.tap_count = 700, .flags = BRIM_COMPLEX, .input = BRIM_INPUT_INT16), 30000);
}

static void a_stream_shorter_than_the_filter_or_a_whole_number_of_frames_comes_out_whole(void **state)
{
    (void)state;
    assert_filters(FILTERING(.tap_count = 97), 0);
    assert_filters(FILTERING(.tap_count = 97), 40);
    assert_filters(FILTERING(.tap_count = 97), 8000);
    assert_filters(FILTERING(.tap_count = 97), 8001);
}

/* The shift has few enough bits that long double holds its product with a position. */
static void a_band_is_shifted_and_decimated(void **state)
{
    (void)state;
    assert_filters(FILTERING(.tap_count = 121, .flags = BRIM_COMPLEX, .decimation = 7, .shift = -0.1234), 25003);
    assert_filters(FILTERING(.tap_count = 64, .flags = BRIM_COMPLEX, .precision = BRIM_DOUBLE, .shift = 0x1.3579bdfp-3),
                   by_target(500000, 10000, 500000));
    assert_filters(FILTERING(.tap_count = 50, .decimation = 5000), 200001 / by_target(1, 4, 1));
}

static void bad_descriptors_are_refused(void **state)
{
    const float tap = 1;
    brim_pipeline *p;

    (void)state;
    assert_refused(brim_pipeline_create_filter(&p, suite.device, FILTERING(.taps = &tap)), "tap_count is 0");
    assert_refused(brim_pipeline_create_filter(&p, suite.device, FILTERING(.tap_count = 1)), "taps is NULL");
    assert_refused(
        brim_pipeline_create_filter(&p, suite.device, FILTERING(.tap_count = 1, .taps = &tap, .shift = 0.25)),
        "shift is 0.25");
    assert_null(p);
}

int run_filtering_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(chunks_of_any_size_give_what_one_call_would),
        TEST(a_stream_shorter_than_the_filter_or_a_whole_number_of_frames_comes_out_whole),
        TEST(a_band_is_shifted_and_decimated),
        TEST(bad_descriptors_are_refused),
    };

    return cmocka_run_group_tests_name("filtering", tests, NULL, NULL);
}
