/* The benchmark's figures are worth only as much as its reading of a case and its measure of error. */
#include "accuracy.h"
#include "input.h"
#include "problem_string.h"
#include "support.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void a_problem_string_sets_every_field(void **state)
{
    (void)state;
    brim_fft fft;
    assert_true(problem_parse(" r2c 6x10 inverse f64 b3 inplace\n", &fft, NULL));
    assert_true(fft.kind == BRIM_R2C && fft.direction == BRIM_INVERSE && fft.precision == BRIM_DOUBLE);
    assert_true(fft.rank == 2 && fft.n[0] == 6 && fft.n[1] == 10 && fft.batch == 3 && fft.flags == BRIM_IN_PLACE);
    assert_int_equal(problem_input_bytes(&fft), 3 * 6 * 12 * sizeof(double));

    assert_true(problem_parse("c2r 9", &fft, NULL));
    assert_true(fft.direction == BRIM_INVERSE && fft.precision == BRIM_FLOAT && fft.batch == 1);
    assert_int_equal(problem_input_bytes(&fft), 10 * sizeof(float));
    assert_int_equal(problem_output_bytes(&fft), 9 * sizeof(float));
}

static void a_bad_problem_string_is_quoted(void **state)
{
    (void)state;
    static const char *const strings[][2] = {
        {"dct 8", "\"dct\""},
        {"c2c", "\"\""},
        {"c2c 8x", "\"8x\""},
        {"c2c 0", "\"0\""},
        {"c2c 8 b0", "\"b0\""},
        {"c2c 8 f8", "\"f8\""},
        {"c2c 8 b2 b3", "\"b3\""},
        {"c2c 99999999999999999999", "2^36"},
        {"c2c 99999999x99999999", "2^48"},
        {"c2c 1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1", "16 lengths"},
    };
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++) {
        brim_fft fft;
        problem_error error;
        assert_false(problem_parse(strings[i][0], &fft, &error));
        assert_non_null(strstr(error.message, strings[i][1]));
    }
}

/* Spoils the right result of each case, and expects the measured error within these multiples of the true one. */
static void check_estimates(size_t spoiled_step, double least, double most)
{
    static const char *const names[] = {"c2c 300 b200", "c2c 48x64x32 inverse", "r2c 99x100 b7", "c2r 75x64 b9",
                                        "c2c 1009 b3000"};
    brim_device *device;
    case_list list = {0};
    require(brim_device_open(&device, "cpu"));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cases_add(&list, names[i], true);
        const bench_case *c = &list.cases[i];
        const size_t count = c->out_bytes / sizeof(double);
        void *in = resize(NULL, c->in_bytes, 1);
        double *out = resize(NULL, count, sizeof *out);
        input_fill(c, in);
        require(brim_transform_host(device, &c->fft, in, out));
        assert_true(accuracy_error(c, out) < accuracy_limit(c));

        double wrong = 0;
        double whole = 0;
        for (size_t k = 0; k < count; k++) {
            const double sign = mix_bits(~k) & 1 ? 1 : -1;
            const double change = k % spoiled_step == spoiled_step / 2 ? sign * 1e-9 : 0;
            out[k] += change;
            wrong += change * change;
            whole += out[k] * out[k];
        }
        const double ratio = accuracy_error(c, out) / sqrt(wrong / whole);
        assert_true(ratio > least && ratio < most);
        free(in);
        free(out);
    }
    free(list.cases);
    brim_device_close(device);
}

static void spread_error_is_measured_within_five_percent(void **state)
{
    (void)state;
    check_estimates(1, 0.95, 1.05);
}

static void a_few_wrong_numbers_show(void **state)
{
    (void)state;
    check_estimates(40003, 0.5, 2);
}

/* The narrow result is the float one, rounded: an error of about a fifth of the type's last place. */
static void narrow_results_show_their_rounding(void **state)
{
    (void)state;
    enum { COUNT = 2 * 256 * 20 };
    static float in[COUNT], out[COUNT];
    static uint16_t narrow[COUNT];
    assert_true(widen_number(NUMBER_HALF, 0xfbff) == -65504 && widen_number(NUMBER_HALF, 1) == 0x1p-24);
    assert_true(narrow_number(NUMBER_HALF, 1.0 / 3) == 0x3555 && narrow_number(NUMBER_BFLOAT16, -1.0 / 3) == 0xbeab);

    brim_device *device;
    case_list list = {0};
    require(brim_device_open(&device, "cpu"));
    cases_add(&list, "c2c 256 b20 f16", false);
    cases_add(&list, "c2c 256 b20 bf16", false);
    for (const bench_case *c = list.cases; c < list.cases + list.count; c++) {
        input_fill(c, narrow);
        for (int i = 0; i < COUNT; i++)
            in[i] = (float)widen_number(c->numbers, narrow[i]);
        require(brim_transform_host(device, &(brim_fft){BRIM_FFT_INIT, .n = {256}, .batch = 20}, in, out));
        for (int i = 0; i < COUNT; i++)
            narrow[i] = narrow_number(c->numbers, out[i]);
        assert_true(accuracy_error(c, narrow) > accuracy_limit(c) / 4 && accuracy_error(c, narrow) < accuracy_limit(c));
        narrow[COUNT / 3] = 0;
        assert_true(accuracy_error(c, narrow) > accuracy_limit(c));
    }
    free(list.cases);
    brim_device_close(device);
}

static void real_to_real_error_is_measured_against_the_definition(void **state)
{
    (void)state;
    enum { ROWS = 3, COLUMNS = 5, ITEM = ROWS * COLUMNS };
    double out[2 * ITEM] = {0};
    case_list list = {0};
    cases_add(&list, "dct2,dst1 3x5 b2", true);
    for (int k = 0; k < 2 * ITEM; k++) {
        for (int j = 0; j < ITEM; j++) {
            const int row = j / COLUMNS, bin = k % ITEM / COLUMNS;
            out[k] += 4 * input_number(list.cases, k - k % ITEM + j) * cos(M_PI * (row + 0.5) * bin / ROWS) *
                      sin(M_PI * (j % COLUMNS + 1) * (k % COLUMNS + 1) / (COLUMNS + 1));
        }
    }
    assert_true(accuracy_error(list.cases, out) < 1e-14);
    out[2 * ITEM - 1] += 1e-9;
    assert_true(accuracy_error(list.cases, out) > 1e-12);
    free(list.cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_string_sets_every_field),
        cmocka_unit_test(a_bad_problem_string_is_quoted),
        cmocka_unit_test(spread_error_is_measured_within_five_percent),
        cmocka_unit_test(a_few_wrong_numbers_show),
        cmocka_unit_test(narrow_results_show_their_rounding),
        cmocka_unit_test(real_to_real_error_is_measured_against_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
