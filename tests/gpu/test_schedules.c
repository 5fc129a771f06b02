/* Each kind of GPU schedule, on a simulated GPU so small that cheap cases reach it. A case first shows that it gets the
 * kind that it is here for: a change to the rules must not leave one untested. */
#include "convolution_trial.h"
#include "gpu/plan/costs.h"
#include "simulator/simulator.h"
#include "target.h"
#include "trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static brim_device *device;
static gpu_cost_table usual_costs;

static const char TWO_LONE_PASSES[] = "pass 2";
static const char LATE_TWIDDLES[] = "stages twiddle";

static void assert_real_bins_are_exact(const trial *t, const char *line)
{
    const brim_fft *fft = &t->scenario.fft;

    for (int64_t i = 0; i < shape_elements(&t->scenario.out); i++) {
        bool real = true;
        int64_t rest = i;

        for (int axis = fft->rank - 1; axis >= 0; rest /= bins_along(fft, axis--))
            real &= 2 * (rest % bins_along(fft, axis)) % fft->n[axis] == 0;
        if (real && t->result[i].im != 0)
            fail_msg("%s: bin %lld has the imaginary part %Lg", line, (long long)i, t->result[i].im);
    }
}

/* So that a case does not hang on the finer points of the estimate, it is planned as if the other ways were slow. */
static void set_costs_for(const char *words)
{
    gpu_costs = usual_costs;
    if (strstr(words, "through L2")) {
        gpu_costs.memory_share /= 100;
        gpu_costs.cluster_start *= 1e6;
        gpu_costs.cut_run = gpu_costs.ragged_cut = 0;
    }
    if (strstr(words, LATE_TWIDDLES))
        gpu_costs.cached_load_line *= 1e2;
    if (words == TWO_LONE_PASSES || strstr(words, "clusters") || strstr(words, "reorder"))
        gpu_costs.launch *= 1e3;
    if (words == TWO_LONE_PASSES)
        gpu_costs.cluster_start = gpu_costs.fused_start = 1e6;
}

/* Gives the workspace's size. */
static size_t assert_right_with(const char *line, const char *words)
{
    trial t;
    size_t workspace = 0;

    set_costs_for(words);
    if (trial_begin(&t, device, line) && trial_plan(&t)) {
        if (!strstr(brim_plan_describe(t.plan), words))
            fail_msg("'%s' is not in the plan of %s:\n%s", words, line, brim_plan_describe(t.plan));
        if (words == TWO_LONE_PASSES)
            assert_null(strstr(brim_plan_describe(t.plan), "pass 3"));
        workspace = brim_plan_workspace_size(t.plan);
        if (trial_complete(&t) && t.scenario.fft.kind == BRIM_R2C && !t.scenario.fft.steps)
            assert_real_bins_are_exact(&t, line);
    }

    const verdict v = trial_end(&t);

    if (v.failed)
        fail_msg("%s: %s", line, v.reason);
    return workspace;
}

static void fused_pairs_hand_over_in_the_output(void **state)
{
    (void)state;
    assert_right_with("c2c 63x75 b12 twice", "through L2");
    assert_right_with("c2c 63x75 b12 part=1 inplace", "through L2");
    assert_right_with("r2c 64x128 b12 splitout", "through L2");
    assert_right_with("c2c 67x67 b12", "through L2");
}

static void fused_pairs_work_beside_a_third_pass(void **state)
{
    (void)state;
    assert_right_with("c2c 45x63x75", "through L2");
    assert_right_with("r2c 45x63x150", "through L2");
}

/* No two of the axes fit a block together, so each pass must have a part of one. */
static void two_passes_share_an_axis_of_a_volume(void **state)
{
    (void)state;
    assert_right_with("c2c 48x48x48", TWO_LONE_PASSES);
    assert_right_with("r2c 48x48x96", TWO_LONE_PASSES);
    assert_right_with("c2r 48x48x96", TWO_LONE_PASSES);
    assert_right_with("c2c 48x48x48 cin cout before=1 after=2 inplace", TWO_LONE_PASSES);
}

static void a_c2r_takes_ragged_rows_as_one_run_and_twiddles_later(void **state)
{
    (void)state;
    assert_right_with("c2r 32x64x64", LATE_TWIDDLES);
    assert_right_with("c2r 32x64x64 f64 inplace", LATE_TWIDDLES);
    assert_right_with("c2r 32x64x45", LATE_TWIDDLES);
    assert_right_with("c2r 256x128 b5 part=3 splitin", LATE_TWIDDLES);
    assert_right_with("c2r 32x64x64 cin cout before=1 after=2", LATE_TWIDDLES);
}

/* Its butterflies load the bins of mirrored rows too, whose exponents have another constant part. */
static void a_cluster_twiddles_mirrored_rows_late(void **state)
{
    const gpu_cost_table costs = usual_costs;

    (void)state;
    usual_costs.launch *= 1e3;
    usual_costs.fused_start = 1e6;
    usual_costs.mirrored_bins_twice = 0;
    usual_costs.cached_load_line *= 1e2;
    assert_right_with("c2r 128x256x42 f64", "stages twiddle 8");
    usual_costs = costs;
}

/* The last strip of the odd lengths is narrower, and some of its tiles lie beyond the array. */
static void the_passes_of_long_columns_meet_in_strips(void **state)
{
    (void)state;
    assert_right_with("c2c 59049 twice", "through L2, in strips");
    assert_right_with("c2c 243x729 splitout", "through L2, in strips");
    assert_right_with("r2c 98415 f64", "through L2, in strips");
    assert_right_with("c2r 400x1500 b2 part=1", "through L2, in strips");
}

static void a_ring_holds_a_few_items_of_any_batch(void **state)
{
    const size_t item_bytes = sizeof(float) * 8192;

    (void)state;
    assert_in_range(assert_right_with("r2c 8192 b24 twice workspace", "through L2"), item_bytes, 5 * item_bytes);
    assert_in_range(assert_right_with("c2c 4725 b24 inplace part=13", "through L2"), item_bytes, 5 * item_bytes);
    assert_in_range(assert_right_with("c2r 81x81 b24", "through L2"), item_bytes / 2, 5 * item_bytes);
}

static void an_even_c2r_needs_workspace_only_for_the_last_bin_of_each_row(void **state)
{
    const size_t bin_bytes = 2 * sizeof(float);

    (void)state;
    assert_in_range(assert_right_with("c2r 64x128 b12 twice", "through L2"), 1, 2 * bin_bytes * 64 * 12);
    assert_in_range(assert_right_with("c2r 90x64x100 misaligned", "through L2"), 1, 2 * bin_bytes * 90 * 64);
    assert_right_with("c2r 4096x6 b2 part=1 f64", "pass 2: out -> out");
    assert_right_with("c2r 134x30x22 splitin steps=3", "pass 2: out -> out");
}

static void clusters_share_rows_columns_and_real_data(void **state)
{
    (void)state;
    assert_right_with("c2c 4096", "clusters");
    assert_right_with("c2c 64x64 inplace", "clusters");
    assert_right_with("c2r 64x128", "clusters");
    assert_right_with("r2c 8192", "clusters");
    assert_right_with("c2c 3375 b5", "clusters of 3");
}

static void large_primes_are_stages_of_a_pass(void **state)
{
    (void)state;
    assert_right_with("c2c 199 b9", "199(Rader");
    assert_right_with("c2c 257 b3 f64", "257(Rader");
    assert_right_with("r2c 334 b5", "167(Bluestein");
    assert_right_with("c2r 167x6", "167(Bluestein");
}

static void short_primes_in_double_are_one_butterfly(void **state)
{
    (void)state;
    assert_right_with("c2c 37 b40 f64", " 37(in 2 teams) copy");
    assert_right_with("c2c 37 b400 f64", " 37 copy");
    assert_right_with("c2c 41x74 f64", " 41 ");
    assert_right_with("r2c 47 b400 f64", " 47(real) copy");
}

static void teams_share_the_butterflies_of_few_large_primes(void **state)
{
    static const char *const cases[] = {"c2c 23 b3",         "c2c 47 inplace",
                                        "c2c 59 b5 inverse", "c2c 94 b2",
                                        "r2c 43 b2",         "c2r 53 b2",
                                        "r2c 667",           "c2r 667",
                                        "r2c 46 b3",         "r2c 23x19",
                                        "c2r 19x23 inplace", "c2c 29x3 f64",
                                        "c2c 59 b3 f64",     "c2c 59x8 f64 inplace",
                                        "c2c 139 inverse",   "c2c 622 b2",
                                        "r2c 233 b2",        "c2r 277 b3"};
    static const char *const steps[] = {"", "steps=1", "steps=2", "cin cout", "before=1 after=2"};
    char line[SCENARIO_TEXT_BYTES];

    (void)state;
    for (int i = 0; i < COUNT_OF(cases) * COUNT_OF(steps); i++) {
        (void)snprintf(line, sizeof line, "%s %s", cases[i / COUNT_OF(steps)], steps[i % COUNT_OF(steps)]);
        assert_right_with(line, " teams)");
    }
}

/* The bounds are 1.2 times the error of cuFFT 12.0 on an H100. */
static void short_double_transforms_round_nearly_as_little_as_direct_sums(void **state)
{
    static const struct {
        const char *line;
        double bound;
    } cases[] = {{"c2c 59 b200 f64", 2.39e-16}, {"c2c 73 b200 f64", 2.61e-16},  {"c2c 83 b200 f64", 2.72e-16},
                 {"c2c 109 b200 f64", 3.1e-16}, {"c2c 37x37 b4 f64", 2.82e-16}, {"c2r 162 b200 f64", 2.23e-16}};

    (void)state;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        trial t;

        if (trial_begin(&t, device, cases[i].line) && trial_plan(&t))
            trial_complete(&t);

        const verdict v = trial_end(&t);

        if (v.failed || v.error > cases[i].bound)
            fail_msg("%s: error %g %s", cases[i].line, v.error, v.reason);
    }
}

static void real_butterflies_keep_half_of_their_bins(void **state)
{
    (void)state;
    assert_right_with("r2c 243 b70", "(real)");
    assert_right_with("c2r 243 b70 inplace", "(real)");
    assert_right_with("r2c 1125 b20 inplace", "(real)");
    assert_right_with("c2r 675 b20 f64 steps=3", "(real)");
    assert_right_with("r2c 201 b20 layout=7", "3(real) 67(Rader");
    assert_right_with("c2r 415 b9", "5(real)");
    assert_right_with("r2c 50625", "(real)");
    assert_right_with("c2r 7 b300 f64 inplace", "7(real) copy");
    assert_right_with("c2r 18 b300 inplace", "18(real) copy"); /* even, with an odd half */
}

static void a_prime_beyond_any_tile_is_convolved_along_its_whole_axis(void **state)
{
    (void)state;
    assert_right_with("c2c 1031 b3", "whole-axis Bluestein");
    /* Half of the bins need less padding than twice the length. */
    assert_in_range(assert_right_with("r2c 4099 f64 inplace", "whole-axis Bluestein"), 1, 2 * sizeof(double) * 7000);
    assert_right_with("c2c 4099 b20", "through L2");
    assert_right_with("c2c 4099 b2", "whole-axis Bluestein");
    assert_right_with("r2c 3x4099 inplace", "whole-axis Bluestein");
    assert_right_with("c2r 4099x4 f64", "whole-axis Bluestein");
}

static void a_long_axis_with_a_large_prime_needs_no_tables_of_its_length(void **state)
{
    const int64_t n = (int64_t)2048 * 4099;
    brim_device *large;
    brim_plan *plan;

    (void)state;
    set_costs_for("");
    assert_int_equal(target_open(target_named("sim"), &large), EXIT_SUCCESS);
    assert_int_equal(brim_plan_fft(&plan, large, &(brim_fft){BRIM_FFT_INIT, .n = {n}}), BRIM_OK);
    assert_in_range(brim_plan_memory_size(plan), 1, n / 4);
    brim_plan_destroy(plan);
    brim_device_close(large);
}

/* One cluster has too few multiprocessors to store runs of one bin at any speed. */
static void a_lone_long_line_is_spread_over_the_whole_gpu(void **state)
{
    brim_device *large;
    brim_plan *plan;

    (void)state;
    set_costs_for("");
    assert_int_equal(target_open(target_named("sim"), &large), EXIT_SUCCESS);
    assert_int_equal(brim_plan_fft(&plan, large, &(brim_fft){BRIM_FFT_INIT, .n = {65536}}), BRIM_OK);
    assert_null(strstr(brim_plan_describe(plan), "clusters"));
    brim_plan_destroy(plan);
    brim_device_close(large);
}

/* Warps that have no butterfly still start, and meet at every barrier. */
static void a_small_transform_gets_no_more_threads_than_it_can_use(void **state)
{
    brim_device *large;

    (void)state;
    set_costs_for("");
    assert_int_equal(target_open(target_named("sim"), &large), EXIT_SUCCESS);
    for (int64_t n = 256; n <= 2048; n *= 2) {
        brim_plan *plan;

        assert_int_equal(brim_plan_fft(&plan, large, &(brim_fft){BRIM_FFT_INIT, .n = {n}, .batch = 128}), BRIM_OK);

        const char *threads = strrchr(brim_plan_describe(plan), ';');

        assert_non_null(strstr(threads, " threads"));
        assert_in_range(strtol(threads + 1, NULL, 10), 32, n / 2);
        brim_plan_destroy(plan);
    }
    brim_device_close(large);
}

static void a_tight_cap_keeps_the_dc_and_nyquist_bins_apart(void **state)
{
    static const char *const shapes[] = {"32768", "6561 f64", "3x8978", "2x3x4489"};
    char line[SCENARIO_TEXT_BYTES];

    (void)state;
    for (int i = 0; i < 4 * COUNT_OF(shapes); i++) {
        (void)snprintf(line, sizeof line, "%s %s leanest workspace tight scale=0.3 steps=%d %s", i % 2 ? "r2c" : "c2r",
                       shapes[i / 4], i + 1, i / 2 % 2 ? "inplace" : "");
        assert_right_with(line, "apart from the rest");
    }
    assert_in_range(assert_right_with("r2c 32768 leanest", "apart"), 1, 32768 * sizeof(float) + 512);
    assert_right_with("c2r 6561 b3 inplace splitin leanest", "apart");
}

/* The last pass of these runs along the first axis, with the other axes merged into one loop. */
static void real_bins_are_found_in_merged_dimensions(void **state)
{
    (void)state;
    assert_right_with("r2c 134x30x22", "pass 2");
    assert_right_with("r2c 90x6x10x14 b2", "pass 2");
    assert_right_with("r2c 4099x6x6", "whole-axis Bluestein");
    assert_right_with("r2c 6x6x4099 f64", "whole-axis Bluestein");
    assert_right_with("r2c 6x8978 leanest", "apart");
}

static void a_centred_transform_needs_no_work_array(void **state)
{
    (void)state;
    assert_int_equal(assert_right_with("c2c 135x30x22 cin cout leanest", "pass 2"), 0);
    assert_int_equal(assert_right_with("c2c 64x64 cin cout inplace", "clusters"), 0);
    assert_int_equal(assert_right_with("r2c 135x30x22 cin cout inplace leanest", "pass 2"), 0);
    assert_int_equal(assert_right_with("c2r 135x30x22 cin cout inplace leanest", "pass 2"), 0);
    assert_int_equal(assert_right_with("c2c 16384x3 cin cout", "pass 2"), 0);
}

static void passes_that_meet_in_real_rows_centre_them(void **state)
{
    (void)state;
    assert_right_with("c2r 47x280 cin cout leanest", "out -> out");
    assert_right_with("c2r 48x280 b2 cin cout leanest", "out -> out");
}

static void passes_meet_in_real_rows_that_have_gaps(void **state)
{
    (void)state;
    assert_right_with("c2r 48x280 layout=486 leanest tight", "out -> out");
    assert_right_with("c2r 12x20x96 b2 layout=1089 cin cout leanest misaligned", "out -> out");
    assert_right_with("c2r 64x190 b2 layout=155 f64 leanest part=1", "out -> out");
}

static void a_shift_that_leaves_its_tile_meets_in_the_work_array(void **state)
{
    (void)state;
    assert_right_with("c2c 6561 cout", "work -> out");
    assert_right_with("c2c 6561 cin inplace", "work -> out");
    assert_right_with("r2c 5x32768 cin cout", "work -> out");
    assert_right_with("c2c 4099x6 cin cout inplace", "whole-axis Bluestein");
    assert_right_with("dct2 75x144 cin inplace", "work -> out");
}

static void modes_and_factors_reach_every_kind_of_pass(void **state)
{
    static const char *const cases[][2] = {{"c2c 4096 modesin=1 modesout", "clusters"},
                                           {"c2c 257 b3 modesin=2 modesout", "Rader"},
                                           {"c2c 4725 b24 part=13 modesout", "through L2"},
                                           {"c2c 4099 modesin=3 modesout", "whole-axis Bluestein"},
                                           {"r2c 32768 leanest modesout", "apart from the rest"},
                                           {"c2r 32768 leanest modesin", "apart from the rest"},
                                           {"r2c 6561 f64 leanest modesout", "apart from the rest"},
                                           {"c2r 6561 f64 leanest modesin", "apart from the rest"},
                                           {"dct2 8192 modesin=4 modesout", "reorder"}};
    char line[SCENARIO_TEXT_BYTES];

    (void)state;
    for (int i = 0; i < 4 * COUNT_OF(cases); i++) {
        (void)snprintf(line, sizeof line, "%s=%d before=%d after=%d tight %s", cases[i / 4][0], i % 4 + 1, i + 1, i + 2,
                       i % 2 ? "cin cout" : "");
        assert_right_with(line, cases[i / 4][1]);
    }
}

static void short_real_to_real_axes_share_one_pass(void **state)
{
    (void)state;
    assert_right_with("dct2 8x8 b300", "in -> out, 8 real points of axis 0, 8 real points of axis 1");
    assert_right_with("dst1,dct4,hc2r 7x9x10 b40 f64 inplace", "in -> out, 7 real points of axis 0, 9 real");
    /* Lines of more than 64 points, by the half-length method. */
    assert_right_with("dct2,dct3 70x16 b40", "in -> out, 70 real points of axis 0, 16 real");
    assert_right_with("dst3,dct1 72x36 b40 ortho", "in -> out, 72 real points of axis 0, 36 real");
}

static void interleaved_lines_are_reordered_in_the_tile(void **state)
{
    (void)state;
    assert_right_with("dct2 256 b9", "stages reorder");
    assert_right_with("dst3 250 b9 misaligned", "reorder;");
    assert_right_with("dst4 334 b3 f64 inplace", "reorder;");
    assert_right_with("dct3 8192", "reorder;");
}

static void real_to_real_axes_meet_in_l2(void **state)
{
    (void)state;
    assert_right_with("dct2 75x144 b12 twice", "through L2");
    assert_right_with("dst1,dct3 71x134 b12 f16", "through L2");
    assert_right_with("dht 4725 b24 inplace part=13", "through L2");
}

static void a_long_type_one_axis_keeps_no_more_than_its_line(void **state)
{
    const size_t line_bytes = sizeof(float) * 16384;

    (void)state;
    assert_in_range(assert_right_with("dct1 16385 leanest", "pass 2"), line_bytes, line_bytes * 9 / 8);
    assert_in_range(assert_right_with("dst1 16383 leanest", "pass 2"), line_bytes, line_bytes * 9 / 8);
    assert_right_with("dst1,dct2 8191x6 f16 inplace", "work -> work");
}

static void assert_convolution_is_right(const char *line)
{
    const verdict v = convolution_check(device, line, false, true);

    if (v.failed)
        fail_msg("%s: %s", line, v.reason);
}

/* Gives the workspace's size. */
static size_t assert_convolution_has(brim_convolution descriptor, const char *words)
{
    brim_plan *plan;

    set_costs_for(words);
    assert_int_equal(brim_plan_convolution(&plan, device, &descriptor), BRIM_OK);
    if (!strstr(brim_plan_describe(plan), words))
        fail_msg("'%s' is not in the plan:\n%s", words, brim_plan_describe(plan));

    const size_t workspace = brim_plan_workspace_size(plan);

    brim_plan_destroy(plan);
    return workspace;
}

static void a_pass_that_filters_is_fused_with_both_neighbours(void **state)
{
    (void)state;
    assert_convolution_has((brim_convolution){BRIM_CONVOLUTION_INIT, .mode = BRIM_CIRCULAR, .flags = BRIM_COMPLEX,
                                              .rank = 2, .n = {63, 75}, .taps = {63, 75}, .batch = 24},
                           "through L2\npass 3: out -> out");
    assert_convolution_is_right("circular 63x75 63x75 b24 complex");
    assert_convolution_is_right("circular 63x75 63x75 b24 complex part=1");
    assert_convolution_is_right("circular 6000 6000 b8 c3 complex f16");
}

static void a_convolutions_workspace_grows_with_neither_batch_nor_signal(void **state)
{
    const size_t bound = 6 * (size_t)SIMULATOR_TINY.limits.l2_bytes;

    (void)state;
    for (int64_t times = 1; times <= 16; times *= 4) {
        const brim_convolution jobs[] = {
            {BRIM_CONVOLUTION_INIT, .mode = BRIM_CAUSAL, .n = {9000}, .taps = {9000}, .batch = 5 * times,
             .channels = 4},
            {BRIM_CONVOLUTION_INIT, .mode = BRIM_CAUSAL, .n = {9000}, .taps = {9000}, .batch = 2,
             .channels = 19 * times},
            {BRIM_CONVOLUTION_INIT, .mode = BRIM_SAME, .n = {400000 * times}, .taps = {9000}},
            {BRIM_CONVOLUTION_INIT, .mode = BRIM_SAME, .rank = 2, .n = {700 * times, 650 * times}, .taps = {60, 60}},
            {BRIM_CONVOLUTION_INIT, .mode = BRIM_FULL, .rank = 3, .n = {90 * times, 90 * times, 90 * times},
             .taps = {9, 9, 9}}};

        for (int i = 0; i < COUNT_OF(jobs); i++)
            assert_in_range(assert_convolution_has(jobs[i], "in slices"), 1, bound);
    }
}

static void slices_join_to_the_whole_convolution(void **state)
{
    (void)state;
    assert_convolution_is_right("causal 9000 9000 b7 c4 part=5");
    assert_convolution_is_right("causal 9000 9000 b2 c19 f16 layout=3");
    assert_convolution_is_right("same 400000 9000 d3");
    assert_convolution_is_right("circular 500x450 60x60 complex");
}

static void every_shape_of_convolution_schedule_is_right(void **state)
{
    static const char *const lines[] = {"causal 256 256 b3 c2",
                                        "same 9000 33 d3 i16",
                                        "same 150x140 5x7 complex",
                                        "circular 4096 4096 b2 complex correlate",
                                        "circular 101x67 31x67 c2 f64",
                                        "causal 9000 9000 b12 part=7",
                                        "circular 64x128 64x128 b12 complex",
                                        "same 200000 9000",
                                        "full 30x40x50 9x9x9 f16"};

    (void)state;
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_convolution_is_right(lines[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_pairs_hand_over_in_the_output),
        cmocka_unit_test(fused_pairs_work_beside_a_third_pass),
        cmocka_unit_test(two_passes_share_an_axis_of_a_volume),
        cmocka_unit_test(a_c2r_takes_ragged_rows_as_one_run_and_twiddles_later),
        cmocka_unit_test(a_cluster_twiddles_mirrored_rows_late),
        cmocka_unit_test(the_passes_of_long_columns_meet_in_strips),
        cmocka_unit_test(a_ring_holds_a_few_items_of_any_batch),
        cmocka_unit_test(an_even_c2r_needs_workspace_only_for_the_last_bin_of_each_row),
        cmocka_unit_test(clusters_share_rows_columns_and_real_data),
        cmocka_unit_test(large_primes_are_stages_of_a_pass),
        cmocka_unit_test(short_primes_in_double_are_one_butterfly),
        cmocka_unit_test(teams_share_the_butterflies_of_few_large_primes),
        cmocka_unit_test(short_double_transforms_round_nearly_as_little_as_direct_sums),
        cmocka_unit_test(real_butterflies_keep_half_of_their_bins),
        cmocka_unit_test(a_prime_beyond_any_tile_is_convolved_along_its_whole_axis),
        cmocka_unit_test(a_tight_cap_keeps_the_dc_and_nyquist_bins_apart),
        cmocka_unit_test(real_bins_are_found_in_merged_dimensions),
        cmocka_unit_test(a_centred_transform_needs_no_work_array),
        cmocka_unit_test(passes_that_meet_in_real_rows_centre_them),
        cmocka_unit_test(passes_meet_in_real_rows_that_have_gaps),
        cmocka_unit_test(a_shift_that_leaves_its_tile_meets_in_the_work_array),
        cmocka_unit_test(modes_and_factors_reach_every_kind_of_pass),
        cmocka_unit_test(short_real_to_real_axes_share_one_pass),
        cmocka_unit_test(interleaved_lines_are_reordered_in_the_tile),
        cmocka_unit_test(real_to_real_axes_meet_in_l2),
        cmocka_unit_test(a_long_type_one_axis_keeps_no_more_than_its_line),
        cmocka_unit_test(a_pass_that_filters_is_fused_with_both_neighbours),
        cmocka_unit_test(a_convolutions_workspace_grows_with_neither_batch_nor_signal),
        cmocka_unit_test(slices_join_to_the_whole_convolution),
        cmocka_unit_test(every_shape_of_convolution_schedule_is_right),
        /* These come last, since they change the simulator's model. */
        cmocka_unit_test(a_long_axis_with_a_large_prime_needs_no_tables_of_its_length),
        cmocka_unit_test(a_lone_long_line_is_spread_over_the_whole_gpu),
        cmocka_unit_test(a_small_transform_gets_no_more_threads_than_it_can_use),
    };

    usual_costs = gpu_costs;
    if (target_open(target_named("sim-tiny"), &device) != EXIT_SUCCESS)
        return EXIT_FAILURE;

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    brim_device_close(device);
    return failures;
}
