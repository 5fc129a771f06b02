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
        {"c2c 8 f16", "\"f16\""},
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_string_sets_every_field),
        cmocka_unit_test(a_bad_problem_string_is_quoted),
        cmocka_unit_test(spread_error_is_measured_within_five_percent),
        cmocka_unit_test(a_few_wrong_numbers_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
