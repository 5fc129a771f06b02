/* Many sizes, layouts and steps against the oracle. */
#include "suite.h"

#include "core/factor.h"

#include <math.h>

static const char *const KINDS[] = {"c2c", "r2c", "c2r"};
static const char *const PRECISIONS[] = {"f32", "f64"};
static const char *const DIRECTIONS[] = {"forward", "inverse"};

/* Enough to fill the widest vector and leave a remainder, where the items are small. */
static int64_t draw_batch(generator *g, int64_t points)
{
    return random_between(g, 1, max64(1, min64(35, by_target(4096, 1024, 65536) / points)));
}

static void check_some_variant(generator *g, const char *kind, const char *precision, const char *direction, int64_t n)
{
    const int64_t batch = draw_batch(g, n);

    kind = kind ? kind : KINDS[random_between(g, 0, 2)];
    precision = precision ? precision : PRECISIONS[random_between(g, 0, 1)];
    direction = direction ? direction : DIRECTIONS[random_between(g, 0, 1)];
    check_scenario("%s %" PRId64 " b%" PRId64 " %s %s%s", kind, n, batch, precision, direction,
                   one_in(g, 4) ? " inplace" : "");
}

/* NULL draws a direction for each. */
static void check_every_kind(generator *g, const char *direction, int64_t n)
{
    for (int kind = 0; kind < COUNT_OF(KINDS); kind++)
        for (int precision = 0; precision < COUNT_OF(PRECISIONS); precision++)
            check_some_variant(g, KINDS[kind], PRECISIONS[precision], direction, n);
}

static void every_short_length_is_right(void **state)
{
    const int64_t longest = suite.effort == EFFORT_FULL ? by_target(10000, 256, 256) : by_effort(40, 512, 0);
    const bool sampled = suite.target->kind != TARGET_CPU && suite.effort != EFFORT_FULL;

    (void)state;
    for (int64_t n = 1; n <= longest; n++) {
        generator g = generator_from((uint64_t)n);

        if (!is_my_turn())
            continue;
        if (sampled) {
            if (n <= 8 || one_in(&g, (int)by_target(1, 2, 8)))
                check_some_variant(&g, NULL, NULL, NULL, n);
        } else if (suite.target->kind == TARGET_CPU) {
            check_every_kind(&g, "forward", n);
            check_every_kind(&g, "inverse", n);
        } else {
            check_every_kind(&g, NULL, n);
        }
    }
    assert_scenarios_passed();
}

/* On the CPU, one short line has kernels of its own. */
static void every_single_tiny_transform_is_right(void **state)
{
    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int64_t n = 1; n <= 130; n++)
        for (int i = is_my_turn() ? 0 : 12; i < 12; i++)
            check_scenario("%s %" PRId64 " %s %s %s", KINDS[i % 3], n, PRECISIONS[i / 3 % 2],
                           DIRECTIONS[(i / 6 + n) % 2], i < 6 ? "tight misaligned" : "inplace scale=0.3");
    assert_scenarios_passed();
}

static const char *maybe(generator *g, int chances, const char *word)
{
    return one_in(g, chances) ? word : "";
}

/* On the CPU, the commonest radices have kernels that do these steps. */
static void frames_are_converted_windowed_and_squared(void **state)
{
    static const int64_t radices[] = {4, 8, 16, 20, 25, 32};

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int64_t i = 0; i < by_effort(300, 2000, 20000); i++) {
        generator g = generator_from((uint64_t)i);
        const int kind = (int)random_between(&g, 0, 1);
        const int64_t rest = one_in(&g, 2) ? 1 << random_between(&g, 1, 8) : random_between(&g, 2, 70);
        const int64_t n = radices[random_between(&g, 0, COUNT_OF(radices) - 1)] * rest * (kind + 1);
        const char *rows = n < 200 ? maybe(&g, 3, one_in(&g, 2) ? "32x" : "40x") : "";
        const int64_t batch = one_in(&g, 2) || *rows ? 1 : draw_batch(&g, n);
        const bool in_place = one_in(&g, 8);
        const char *input = in_place ? "inplace" : maybe(&g, 2, "in=i16");
        const char *window = maybe(&g, 2, "window=1");
        const char *output = in_place || one_in(&g, 3) ? maybe(&g, 3, "spectrum=1") : "power";
        const char *centering = maybe(&g, 3, one_in(&g, 2) ? "cout" : "cin cout");
        const char *setting = maybe(&g, 2, one_in(&g, 2) ? "misaligned scale=0.3" : "layout=5");
        const char *precision = maybe(&g, 3, "f64");

        if (is_my_turn())
            check_scenario("%s %s%" PRId64 " b%" PRId64 " %s %s %s %s %s %s tight", KINDS[kind], rows, n, batch,
                           precision, input, window, output, centering, setting);
    }
    assert_scenarios_passed();
}

static void short_rows_are_right_in_any_number(void **state)
{
    enum { LENGTHS = 31, SHAPES = 3 * LENGTHS }; /* of each kind, from 2 points up */

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int64_t i = 0; i < by_effort(3, 16, 160) * 2 * SHAPES; i++) {
        generator g = generator_from((uint64_t)i);
        const int64_t column = random_between(&g, 2, 12);
        const int64_t batch = random_between(&g, 2, 70);
        const int64_t part = one_in(&g, 3) ? random_between(&g, 1, batch) : batch;
        const char *place = maybe(&g, 2, one_in(&g, 2) ? "inplace" : "misaligned");
        const char *direction = one_in(&g, 2) ? "inverse" : "forward";
        const char *setting = maybe(&g, 2, one_in(&g, 2) ? "scale=0.3" : "layout=5");
        char columns[32] = "";

        if (one_in(&g, 2))
            snprintf(columns, sizeof columns, one_in(&g, 3) ? "3x%" PRId64 "x" : "%" PRId64 "x", column);
        if (is_my_turn())
            check_scenario("%s %s%" PRId64 " b%" PRId64 " %s part=%" PRId64 " %s %s %s tight", KINDS[i % 3], columns,
                           2 + i / 3 % LENGTHS, batch, i / SHAPES % 2 ? "f64" : "f32", part, place, direction, setting);
    }
    assert_scenarios_passed();
}

static void a_few_tiny_lines_are_right(void **state)
{
    static const char *const columns[] = {"", "", "", "2x", "3x", "5x", "2x3x", "2x2x2x"};
    static const char *const settings[] = {"misaligned", "inplace", "scale=0.3", "layout=5", "inplace layout=9"};

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int64_t i = 0; i < by_effort(4, 20, 200) * 114; i++) {
        generator g = generator_from((uint64_t)i);
        const int64_t n = 2 + i / 6 % 19;
        const char *outer = i < 114 ? "" : columns[random_between(&g, 0, COUNT_OF(columns) - 1)];
        const int64_t batch = i < 114 ? 2 : random_between(&g, 1, *outer ? 2 : 1 + 30 / n);
        const int64_t part = one_in(&g, 3) ? random_between(&g, 1, batch) : batch;
        const char *direction = DIRECTIONS[random_between(&g, 0, 1)];
        const char *setting = settings[random_between(&g, 0, i < 114 ? 2 : COUNT_OF(settings) - 1)];

        if (is_my_turn())
            check_scenario("%s %s%" PRId64 " b%" PRId64 " %s part=%" PRId64 " %s %s tight", KINDS[i % 3], outer, n,
                           batch, PRECISIONS[i / 3 % 2], part, direction, setting);
    }
    assert_scenarios_passed();
}

/* On the CPU, their kernels are bound to their addresses when the plan is made. */
static void brief_calls_are_right(void **state)
{
    static const char *const settings[] = {"scale=0.3", "layout=5", "layout=9", "window=1", "cout", "spectrum=1"};

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int64_t i = 0; i < by_effort(600, 4000, 60000); i++) {
        generator g = generator_from((uint64_t)i);
        const int64_t rank = random_between(&g, 1, 4);
        const int64_t longest = rank == 1 ? 300 : 60 / (rank * rank);
        const int64_t row = one_in(&g, 3) ? 1 << random_between(&g, 1, 10 - 2 * rank) : random_between(&g, 2, longest);
        const int64_t batch = rank == 1 ? random_between(&g, 2, 40) : one_in(&g, 3) ? random_between(&g, 2, 5) : 1;
        const char *place = maybe(&g, 2, one_in(&g, 2) ? "inplace" : "misaligned");
        const int64_t last = COUNT_OF(settings) - (i % 3 == BRIM_C2R ? 2 : 1);
        const char *setting = one_in(&g, 2) ? settings[random_between(&g, 0, last)] : "";
        char columns[32] = "";

        for (int axis = 1, at = 0; axis < rank; axis++)
            at += snprintf(columns + at, sizeof columns - (size_t)at, "%" PRId64 "x", random_between(&g, 2, longest));
        if (is_my_turn())
            check_scenario("%s %s%" PRId64 " b%" PRId64 " %s %s %s %s tight", KINDS[i % 3], columns, row, batch,
                           PRECISIONS[i / 3 % 2], DIRECTIONS[i / 6 % 2], place, setting);
    }
    assert_scenarios_passed();
}

/* On the CPU, kernels for the steps go around the bare plan of a small array, or of a slice of a longer batch. */
static void tiny_items_take_their_steps_in_any_number(void **state)
{
    static const char *const steps[] = {"cin", "cout", "cin cout", "window=1", "in=i16", "power", "spectrum=1"};

    (void)state;
    skip_unless_on(TARGET_CPU);
    for (int64_t i = 0; i < by_effort(400, 3000, 40000); i++) {
        generator g = generator_from((uint64_t)i);
        const brim_kind kind = (brim_kind)(i % 3);
        const int64_t rank = random_between(&g, 1, 3);
        const int64_t last_step = COUNT_OF(steps) - (kind == BRIM_C2R ? 3 : 1);
        const bool in_place = one_in(&g, 5);
        int64_t points = 1;
        char sides[32] = "", factors[48] = "";

        for (int axis = 0, at = 0; axis < rank; axis++) {
            const int64_t n = random_between(&g, 2, 32 / (rank * rank) + 3);

            at += snprintf(sides + at, sizeof sides - (size_t)at, "%s%" PRId64, axis ? "x" : "", n);
            points *= n;
        }
        if (one_in(&g, 2))
            snprintf(factors, sizeof factors, "%s=%" PRId64, one_in(&g, 2) ? "before" : "after", 1 + i);

        const int64_t batch = random_between(&g, 1, 1 + (one_in(&g, 3) ? 12000 : 600) / points);
        const int64_t part = one_in(&g, 3) ? random_between(&g, 1, batch) : batch;
        const char *step = *factors && one_in(&g, 2) ? "" : steps[random_between(&g, 0, in_place ? 3 : last_step)];
        const char *place = in_place ? "inplace" : maybe(&g, 3, "misaligned");

        if (is_my_turn())
            check_scenario("%s %s b%" PRId64 " %s part=%" PRId64 " %s %s %s threads=2 tight", KINDS[kind], sides, batch,
                           PRECISIONS[i / 3 % 2], part, step, factors, place);
    }
    assert_scenarios_passed();
}

static void every_prime_to_199_works_as_a_factor(void **state)
{
    const int sample = suite.effort == EFFORT_FULL ? 1 : (int)(by_effort(4, 1, 1) * by_target(1, 1, 5));

    (void)state;
    for (int64_t prime = 2; prime <= 199; prime++) {
        generator g = generator_from((uint64_t)prime);

        if (largest_prime_factor(prime) != prime || !one_in(&g, sample) || !is_my_turn())
            continue;

        const int64_t n = prime * random_between(&g, 2, 24);

        check_some_variant(&g, NULL, NULL, NULL, n);
        check_scenario("%s %" PRId64 "x%" PRId64 " %s", KINDS[prime % 3], 2 * prime, 3 + prime % 16,
                       PRECISIONS[prime / 2 % 2]);
        if (fits(4 * prime * prime))
            check_some_variant(&g, NULL, NULL, NULL, prime * prime);
    }
    assert_scenarios_passed();
}

static void sampled_long_lengths_are_right(void **state)
{
    const int64_t count = suite.effort == EFFORT_FULL ? 300 : by_effort(1, 8, 0) * by_target(6, 4, 2);
    const double octaves = (double)by_effort(5, 8, 10);

    (void)state;
    for (int64_t i = 0; i < count; i++) {
        generator g = generator_from((uint64_t)i);
        const int64_t n = llround(256 * exp2(octaves * (random_real(&g) + 1) / 2));

        if (is_my_turn())
            check_some_variant(&g, NULL, NULL, NULL, one_in(&g, 3) ? next_smooth(n, 13) : n);
    }
    assert_scenarios_passed();
}

/* The huge tests go on from 2^21. */
static void powers_of_two_are_right(void **state)
{
    (void)state;
    for (int64_t n = 512; n <= 1 << 20 && fits(4 * n); n *= 2) {
        generator g = generator_from((uint64_t)n);

        if (!is_my_turn())
            continue;
        if (suite.effort == EFFORT_FULL || (suite.target->kind == TARGET_CPU && fits(32 * n)))
            check_every_kind(&g, NULL, n);
        else
            check_some_variant(&g, NULL, NULL, NULL, n);
    }
    assert_scenarios_passed();
}

static void common_shapes_are_right(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES(
        "c2c 64x64 b2", "c2r 128x128 b2", "r2c 128x128 b3", "c2c 256 b128", "c2c 1000 b9", "c2c 15000 b2",
        "c2c 4199 b3", "c2c 10007 b2", "c2c 256x256", "r2c 512x512", "c2c 512x512 inplace", "r2c 1024x1024",
        "c2c 1080x1920", "r2c 1024x4096 b2", "c2r 2048x2048", "c2c 32x32x32 b2", "r2c 64x64x64 f64", "c2r 30x42x50",
        "c2c 128x128x128", "c2c 4096 b4 f64", "c2c 64x64 b300", "c2c 1024 b1100", "r2c 4096 b300", "c2c 65536 b20"));
}

/* On a GPU, only a pass over some 20 MB has stages that are functions. */
static void large_batches_with_steps_are_right(void **state)
{
    static const char *const shapes[] = {"1000 b3000", "4096 b750", "2187 b1400", "96x100 b320", "30x32x36 b90"};
    static const char *const settings[] = {"window=1", "cin cout", "layout=5", "inplace scale=0.3", "misaligned"};

    (void)state;
    skip_unless_on(TARGET_GPU);
    for (int i = 0; i < COUNT_OF(KINDS) * COUNT_OF(shapes); i++)
        if (is_my_turn())
            check_scenario("%s %s f64 %s", KINDS[i % 3], shapes[i % 5],
                           settings[i % 3 == BRIM_C2R ? 2 + i / 3 % 3 : i / 3]);
    assert_scenarios_passed();
}

static void long_axes_work_in_any_position(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 16384x2", "c2c 2x16384 inplace", "r2c 8192x3", "c2r 8192x4 inplace", "c2r 2x32768",
                                "r2c 19683", "c2r 15625 inplace", "c2c 2x6000x2 f64", "c2c 10007x2",
                                "r2c 2x10007 inplace", "c2r 4099x6 f64", "c2r 20014", "c2c 39601x4", "r2c 131072x2",
                                "c2c 3x177147 f64", "r2c 177147 inplace", "c2r 262144 f64", "c2c 65537x2x2",
                                "c2r 3x99991", "c2c 1048576x2"));
}

static void high_ranks_and_unit_axes_are_right(void **state)
{
    (void)state;
    assert_scenarios_pass(LINES("c2c 1x1x1 b3", "r2c 5x1 b2", "c2r 6x1 b2 inplace", "c2r 1x7x1x4", "r2c 3x4x5x6 f64",
                                "c2r 3x2x4x3x5", "c2c 2x3x2x1x3x2x2 inplace",
                                "r2c 2x1x2x2x1x2x2x1x2x2x1x2x2x1x2x3 layout=1", "c2c 2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2"));
}

typedef enum variety { BARE, WITH_STEPS, SPECTRAL } variety;

/* Centring, modes and factors, alone and with every other step, kind and type. */
static void make_spectral(char line[SCENARIO_TEXT_BYTES], uint64_t seed, int64_t points)
{
    scenario_random(line, seed, points, seed % 3 == 0);
    if (seed % 5 == 0)
        scenario_make_r2r(line, seed);
    if (seed % 7 == 0)
        scenario_make_narrow(line, seed);
    scenario_make_spectral(line, seed);
}

static void check_random_scenarios(variety kind)
{
    const int64_t count = by_effort(1, 8, 40) * by_target(100, 40, 5);

    for (int64_t i = 0; i < count; i++) {
        /* Mostly small, for variety; sometimes large enough for several passes. */
        const int64_t points = by_target(4096, 4096, 16384) * (i % 16 == 0 ? by_effort(4, 16, 64) : 1);
        char line[SCENARIO_TEXT_BYTES];

        if (!is_my_turn())
            continue;
        if (kind == SPECTRAL)
            make_spectral(line, ~((uint64_t)i + target_seed(suite.target)), points);
        else
            scenario_random(line, (uint64_t)(2 * i + kind) + target_seed(suite.target), points, kind == WITH_STEPS);
        check_scenario("%s%s", line, i % 4 == 1 ? " twice" : "");
    }
    assert_scenarios_passed();
}

static void random_layouts_are_right_and_write_only_their_output(void **state)
{
    (void)state;
    check_random_scenarios(BARE);
}

static void random_fused_steps_are_right(void **state)
{
    (void)state;
    check_random_scenarios(WITH_STEPS);
}

static void random_centring_modes_and_factors_are_right(void **state)
{
    (void)state;
    check_random_scenarios(SPECTRAL);
}

int run_sweep_tests(void)
{
    const struct CMUnitTest sweeps[] = {
        TEST(every_short_length_is_right),
        TEST(every_single_tiny_transform_is_right),
        TEST(frames_are_converted_windowed_and_squared),
        TEST(short_rows_are_right_in_any_number),
        TEST(a_few_tiny_lines_are_right),
        TEST(brief_calls_are_right),
        TEST(tiny_items_take_their_steps_in_any_number),
        TEST(every_prime_to_199_works_as_a_factor),
        TEST(sampled_long_lengths_are_right),
        TEST(powers_of_two_are_right),
        TEST(common_shapes_are_right),
        TEST(large_batches_with_steps_are_right),
        TEST(long_axes_work_in_any_position),
        TEST(high_ranks_and_unit_axes_are_right),
        TEST(random_layouts_are_right_and_write_only_their_output),
        TEST(random_fused_steps_are_right),
        TEST(random_centring_modes_and_factors_are_right),
    };

    return cmocka_run_group_tests(sweeps, NULL, NULL);
}
