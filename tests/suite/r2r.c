/* Real-to-real transforms against the oracle. */
#include "recording.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const PRECISIONS[] = {"f32", "f64"};

static void check_length(generator *g, int kind, int64_t n, const char *words)
{
    const int64_t batch = random_between(g, 1, max64(1, min64(35, by_target(2048, 512, 65536) / n)));
    const char *place = one_in(g, 4) ? "inplace" : "";

    if (n > 1 || kind + 1 != BRIM_DCT1)
        check_scenario("%s %" PRId64 " b%" PRId64 " %s %s %s", R2R_NAMES[kind], n, batch, words, place,
                       one_in(g, 4) ? "ortho" : "");
}

/* The CPU takes every kind in both precisions at each length, and a GPU, which is slower to plan, a sample. */
static void every_length_to_2000_equals_its_direct_sum(void **state)
{
    const bool full = suite.effort == EFFORT_FULL;
    const int64_t longest = full ? 2000 : by_effort(20, 160, 0);

    (void)state;
    for (int64_t n = 1; n <= longest; n++) {
        generator g = generator_from((uint64_t)n);
        const int sample = n <= 8 ? 1 : (int)(full ? by_target(1, 11, 11) : by_target(1, 11, 44));

        for (int i = is_my_turn() ? 0 : 2 * R2R_KINDS; i < 2 * R2R_KINDS; i++)
            if (one_in(&g, sample))
                check_length(&g, i / 2, n, i % 2 ? "f64 direct" : "direct");
    }
    assert_scenarios_passed();
}

/* Type I is an FFT of twice n - 1 or n + 1 points, so the neighbours of each length count too. */
static void long_lengths_and_primes_are_right(void **state)
{
    static const int64_t lengths[] = {199, 1000, 1024, 2187, 4096, 4099, 10007, 30030, 65536, 65537, 100003, 1 << 20};

    (void)state;
    for (int i = 0; i < COUNT_OF(lengths) && fits(8 * lengths[i]); i++) {
        generator g = generator_from((uint64_t)i);

        for (int kind = 0; kind < R2R_KINDS; kind++) {
            const int64_t n = lengths[i] + (kind + 1 == BRIM_DCT1) - (kind + 1 == BRIM_DST1);

            if (is_my_turn() && (suite.effort == EFFORT_FULL || one_in(&g, (int)by_target(1, 3, 6))))
                check_length(&g, kind, one_in(&g, 3) ? lengths[i] : n, PRECISIONS[random_between(&g, 0, 1)]);
        }
    }
    assert_scenarios_passed();
}

static void a_long_prime_equals_its_direct_sum(void **state)
{
    (void)state;
    for (int kind = 0; kind < (suite.effort == EFFORT_FULL ? R2R_KINDS : 2); kind++)
        if (is_my_turn())
            check_scenario("%s %" PRId64 " f64 direct", R2R_NAMES[kind], by_effort(401, 4099, 20011));
    assert_scenarios_passed();
}

static void common_shapes_are_right(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("dct2 8x8 b300", "dct3 8x8 b33 ortho inplace", "dct2 1024 b70", "dct3 1000 b70",
                                "dct2 256x256", "dct2 108x192 b2", "dct2 32x32x32 f64", "dst1 63x127 f64",
                                "dct1 65x129", "r2hc,dct2,dst1 16x24x31 f64", "hc2r,dct3,dst1 16x24x31 f64 inplace",
                                "dct4 512 b40", "dht 45x75", "dct2 8192x3", "dst3 3x16384", "dct4 10007x2 inplace",
                                "dct2 1080x1920", "dct2 2048x2048", "dct3 128x128x128 f64",
                                "dct2,dst1,dct4,dst3 1x1x1x1 b3 ortho"));
}

/* Rows of every width beside a vector's, in batches from one item to several slices. */
static void small_packed_images_and_volumes_are_right(void **state)
{
    const int64_t count = by_effort(1, 8, 40) * by_target(100, 5, 5);

    (void)state;
    for (int64_t i = 0; i < count; i++) {
        generator g = generator_from((uint64_t)i + target_seed(suite.target));
        const int64_t batch = random_between(&g, 1, one_in(&g, 4) ? 100 : 4);
        const int64_t part = one_in(&g, 2) ? batch : random_between(&g, 1, batch);
        const int rank = (int)random_between(&g, 2, 3);
        char line[SCENARIO_TEXT_BYTES] = "c2c";
        char *end = strchr(line, 0);

        for (int a = 0; a < rank; a++)
            end += sprintf(end, "%c%" PRId64, a ? 'x' : ' ', random_between(&g, 2, one_in(&g, 4 - a) ? 20 : 8));
        sprintf(end, " b%" PRId64 " part=%" PRId64, batch, part);
        scenario_make_r2r(line, (uint64_t)i);
        if (is_my_turn())
            check_scenario("%s %s %s tight", line, PRECISIONS[i % 2], one_in(&g, 3) ? "inplace" : "scale=3");
    }
    assert_scenarios_passed();
}

static void random_kinds_layouts_and_steps_are_right(void **state)
{
    const int64_t count = by_effort(1, 8, 40) * by_target(100, 25, 5);

    (void)state;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t seed = (uint64_t)i + target_seed(suite.target);
        char line[SCENARIO_TEXT_BYTES];

        if (!is_my_turn())
            continue;
        scenario_random(line, seed, by_target(4096, 4096, 16384) * (i % 16 == 0 ? by_effort(4, 16, 64) : 1), i % 2);
        scenario_make_r2r(line, seed);
        check_scenario("%s%s", line, i % 4 == 1 ? " twice" : i % 8 == 2 ? " leanest" : "");
    }
    assert_scenarios_passed();
}

/* Two real lines fit one complex transform, but not if they belong to different items. */
static void a_nan_changes_no_bit_of_another_item(void **state)
{
    static const char *const lines[] = {"dct2 15 b6", "dct3 64 b6",  "dst1 31 b6",          "dct4 21 b6",
                                        "dht 7x9 b6", "dct2 8x8 b6", "r2hc 101 b6 layout=3"};
    trial t;

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++) {
        start_trial(&t, lines[i]);
        assert_true(trial_run(&t));

        const int64_t item = shape_elements(t.in.shape) / 6;
        exact *clean = t.result;

        t.result = NULL;
        trial_set_input(&t, 2 * item, NAN, 0);
        assert_true(trial_run(&t));
        assert_true(same_bits(clean, t.result, 2 * item));
        assert_true(same_bits(clean + 3 * item, t.result + 3 * item, 3 * item));
        free(clean);
        finish_trial(&t);
    }
}

static void frames_stream_from_host_memory(void **state)
{
    const brim_fft *fft = FFT(.kind = BRIM_R2R, .r2r = {BRIM_DCT4}, .rank = 1, .n = {48}, .batch = 100,
                              .flags = BRIM_ORTHOGONAL, .steps = STEPS(.input = BRIM_INPUT_INT16, .hop = 24));
    recording r = recording_make(fft, NULL, 99 * 24 + 48);

    (void)state;
    assert_ok(brim_transform_host(suite.device, fft, r.samples, r.found));
    recording_judge(&r);
    recording_release(&r);
}

int run_r2r_tests(void)
{
    const struct CMUnitTest r2r[] = {
        TEST(every_length_to_2000_equals_its_direct_sum), TEST(long_lengths_and_primes_are_right),
        TEST(a_long_prime_equals_its_direct_sum),         TEST(common_shapes_are_right),
        TEST(small_packed_images_and_volumes_are_right),  TEST(random_kinds_layouts_and_steps_are_right),
        TEST(a_nan_changes_no_bit_of_another_item),       TEST(frames_stream_from_host_memory),
    };

    return cmocka_run_group_tests(r2r, NULL, NULL);
}
