#include "twins.h"

#include <stdlib.h>
#include <string.h>

#define AGREE_FROM(first, name, ...)                                                    \
    do {                                                                                \
        handle plan;                                                                    \
        fftwl_plan oracle;                                                              \
        ON_BOTH(plan = FFTW(plan_##name)(__VA_ARGS__, FFTW_PATIENT | FFTW_WISDOM_ONLY), \
                oracle = ORACLE(plan_##name)(__VA_ARGS__, FFTW_ESTIMATE));              \
        assert_plans_agree(plan, oracle, first);                                        \
    } while (0)
#define AGREE(...) AGREE_FROM(0, __VA_ARGS__)
#define INTS(...) ((const int[]){__VA_ARGS__})
#define KINDS(...) ((const r2r_kind[]){__VA_ARGS__})
#define DIMS(...) ((const iodim[]){__VA_ARGS__})
#define DIMS64(...) ((const iodim64[]){__VA_ARGS__})

static void basic_planners_pad_real_rows_in_place_alone(void **state)
{
    (void)state;
    for (int out = 0; out <= SECOND; out += SECOND) {
        AGREE(dft_1d, 30, AT(0), AT(out), FFTW_FORWARD);
        AGREE(dft_2d, 5, 6, AT(0), AT(out), FFTW_BACKWARD);
        AGREE(dft_3d, 3, 1, 8, AT(0), AT(out), FFTW_FORWARD);
        AGREE(dft_r2c_1d, 31, AT(0), AT(out));
        AGREE(dft_r2c_2d, 7, 1, AT(0), AT(out));
        AGREE(dft_r2c_3d, 3, 4, 6, AT(0), AT(out));
    }
    AGREE_FROM(SECOND, dft_c2r_1d, 30, AT(0), AT(SECOND));
    AGREE_FROM(SECOND, dft_c2r_2d, 5, 7, AT(0), AT(SECOND));
    AGREE_FROM(SECOND, dft_c2r_3d, 2, 5, 4, AT(0), AT(SECOND));
}

static void advanced_planners_embed_and_interleave(void **state)
{
    (void)state;
    AGREE(many_dft, 2, INTS(3, 4), 2, AT(0), INTS(0, 6), 2, 1, AT(SECOND), NULL, 1, 13, FFTW_FORWARD);
    AGREE(many_dft, 1, INTS(9), 3, AT(100), NULL, -1, 0, AT(SECOND + 400), NULL, 3, -40, FFTW_BACKWARD);
    AGREE(many_dft, 1, INTS(8), 2, AT(0), NULL, 1, 8, AT(0), NULL, 2, 1, FFTW_FORWARD);
    AGREE(many_dft, 1, INTS(8), 0, AT(0), NULL, 1, 8, AT(SECOND), NULL, 1, 8, FFTW_FORWARD);
    AGREE(many_dft_r2c, 2, INTS(3, 5), 2, AT(0), INTS(3, 7), 1, 30, AT(SECOND), INTS(3, 4), 2, 1);
    AGREE_FROM(SECOND, many_dft_c2r, 2, INTS(3, 6), 2, AT(0), NULL, 2, 1, AT(SECOND), INTS(3, 7), 1, 30);
}

static void guru_planners_take_split_arrays_however_they_lie(void **state)
{
    (void)state;
    AGREE(guru_dft, 1, DIMS({6, 4, 1}), 2, DIMS({2, 2, 12}, {2, 1, 6}), AT(0), AT(SECOND), FFTW_BACKWARD);
    AGREE(guru64_dft_r2c, 2, DIMS64({3, 1, 4}, {6, 3, 1}), 0, NULL, AT(0), AT(SECOND));
    AGREE(guru_split_dft, 1, DIMS({12, 1, 1}), 0, NULL, AT(0), AT(20), AT(60), AT(40));
    AGREE(guru_split_dft, 1, DIMS({12, 2, 2}), 0, NULL, AT(1), AT(0), AT(1), AT(0));
    AGREE(guru64_split_dft, 1, DIMS64({12, 1, 1}), 0, NULL, AT(0), AT(20), AT(0), AT(20));
    AGREE(guru_split_dft_r2c, 1, DIMS({12, 1, 1}), 0, NULL, AT(0), AT(20), AT(40));
    AGREE(guru_split_dft_r2c, 1, DIMS({12, 1, 2}), 1, DIMS({3, 14, 14}), AT(0), AT(0), AT(1));
    AGREE_FROM(SECOND, guru64_split_dft_c2r, 1, DIMS64({11, 1, 2}), 0, NULL, AT(0), AT(20), AT(SECOND));
}

static void every_real_to_real_kind_is_fftws(void **state)
{
    (void)state;
    for (r2r_kind kind = FFTW_R2HC; kind <= FFTW_RODFT11; kind++) {
        AGREE(r2r_1d, 10, AT(0), AT(0), kind);
        AGREE(r2r_2d, 5, 4, AT(0), AT(0), kind, FFTW_RODFT11 - kind);
        AGREE(r2r_3d, 3, kind == FFTW_REDFT00 ? 2 : 1, 4, AT(0), AT(0), FFTW_DHT, kind, FFTW_REDFT10);
    }
    AGREE(many_r2r, 1, INTS(7), 3, AT(0), NULL, 3, 1, AT(SECOND), NULL, 1, 8, KINDS(FFTW_RODFT10));
    AGREE(guru64_r2r, 1, DIMS64({1, 1, 1}), 1, DIMS64({5, 1, 2}), AT(0), AT(SECOND), KINDS(FFTW_REDFT11));
}

static void rank_zero_copies_and_transposes(void **state)
{
    (void)state;
    for (int out = 0; out <= SECOND; out += SECOND) {
        AGREE(guru_r2r, 0, NULL, 2, DIMS({30, 17, 1}, {17, 1, 30}), AT(0), AT(out), NULL);
        AGREE(guru_dft, 0, NULL, 3, DIMS({5, 21, 3}, {7, 3, 15}, {3, 1, 1}), AT(0), AT(out), FFTW_FORWARD);
        AGREE(dft_r2c, 0, NULL, AT(0), AT(out));
    }
    AGREE(guru_dft, 0, NULL, 1, DIMS({700, 1, 1}), AT(0), AT(SECOND), FFTW_FORWARD);
    AGREE(guru_dft, 0, NULL, 2, DIMS({9, -2, 1}, {0, 1, 9}), AT(99), AT(SECOND), FFTW_FORWARD);
    AGREE(guru_dft, 0, NULL, 2, DIMS({19, -2, 1}, {25, 40, 19}), AT(80), AT(SECOND + 50), FFTW_FORWARD);
    AGREE(guru_dft_c2r, 0, NULL, 1, DIMS({9, 1, 3}), AT(0), AT(SECOND));
}

/* Their sides lie around those of a vector and of a block, and squares in place trade blocks. */
static void transposes_of_ragged_sides_are_right(void **state)
{
    static const int sides[] = {1, 2, 3, 4, 5, 9, 32, 33, 70};
    enum { SIDES = sizeof sides / sizeof *sides, MOST_REALS = 2 * 3 * 70 * 71 };
    static real arrays[2][MOST_REALS];

    (void)state;
    for (int i = 0; i < SIDES * SIDES * 4; i++) {
        const int rows = sides[i % SIDES];
        const int columns = sides[i / SIDES % SIDES];
        const int parts = 1 + i / SIDES / SIDES % 2;
        const int gap = rows == columns;
        const int item = rows * (columns + gap);
        const iodim batch[] = {{3, item, item}, {rows, columns + gap, 1}, {columns, 1, rows + gap}};
        real *in = arrays[0];
        real *out = arrays[i / SIDES / SIDES / 2];
        handle plan = parts == 1 ? FFTW(plan_guru_r2r)(0, NULL, 3, batch, in, out, NULL, 0)
                                 : FFTW(plan_guru_dft)(0, NULL, 3, batch, (pair *)in, (pair *)out, FFTW_FORWARD, 0);

        for (int j = 0; j < MOST_REALS; j++)
            in[j] = (real)j;
        FFTW(execute)(plan);
        FFTW(destroy_plan)(plan);
        for (int j = 0; j < 3 * rows * columns * parts; j++) {
            const int column = j / parts % columns;
            const int row = j / parts / columns % rows;
            const int first = j / parts / columns / rows * item * parts + j % parts;

            assert_true(out[first + (column * (rows + gap) + row) * parts] ==
                        (real)(first + (row * (columns + gap) + column) * parts));
        }
    }
}

/* Along axes of two points, every kind here is the Walsh-Hadamard transform. */
static void rank_is_not_limited(void **state)
{
    (void)state;
    enum { RANK = 18, POINTS = 1 << RANK, SPIKE = 0x2b3a5 };
    static real in[POINTS], out[POINTS];
    static pair bins[POINTS];
    int n[RANK];
    r2r_kind kinds[RANK];

    for (int i = 0; i < RANK; i++) {
        n[i] = 2;
        kinds[i] = FFTW_DHT;
    }

    const handle plans[] = {FFTW(plan_dft_r2c)(RANK, n, in, bins, 0), FFTW(plan_dft_c2r)(RANK, n, bins, out, 0),
                            FFTW(plan_r2r)(RANK, n, out, out, kinds, 0)};

    in[SPIKE] = 1;
    for (int i = 0; i < 3; i++) {
        FFTW(execute)(plans[i]);
        FFTW(destroy_plan)(plans[i]);
    }
    for (int k = 0; k < POINTS; k++)
        assert_true(out[k] == (__builtin_parity(k & SPIKE) ? -POINTS : POINTS));
    assert_null(FFTW(plan_dft_c2r)(RANK, n, bins, out, FFTW_PRESERVE_INPUT));
}

static void new_arrays_need_not_be_placed_or_aligned_as_planned(void **state)
{
    (void)state;
    static const int outs[] = {1, 7, SECOND + 1}; /* in place, overlapping and apart */

    for (int i = 0; i < 6; i++) {
        const int out = outs[i % 3];
        handle plan = FFTW(plan_dft_1d)(199, NULL, i < 3 ? NULL : (pair *)ours, FFTW_FORWARD, FFTW_MEASURE);
        fftwl_plan oracle =
            fftwl_plan_dft_1d(199, (void *)(theirs + out), (void *)(theirs + out), FFTW_FORWARD, FFTW_ESTIMATE);

        fill_twins();
        FFTW(execute_dft)(plan, (pair *)(ours + 1), (pair *)(ours + out));
        memmove(theirs + out, theirs + 1, 199 * sizeof(fftwl_complex));
        fftwl_execute(oracle);
        assert_twins_agree(0, NUMBERS);
        FFTW(destroy_plan)(plan);
        fftwl_destroy_plan(oracle);
    }
}

static void planning_leaves_the_arrays_alone(void **state)
{
    (void)state;
    fill_twins();
    FFTW(destroy_plan)(FFTW(plan_dft_c2r_2d)(20, 30, (pair *)ours, ours + SECOND, FFTW_EXHAUSTIVE));
    for (int i = 0; i < NUMBERS; i++)
        assert_true(ours[i] == theirs[i]);
}

static void nonsense_gets_no_plan(void **state)
{
    (void)state;
    int twos[70];

    for (int i = 0; i < 70; i++)
        twos[i] = 2;
    assert_null(FFTW(plan_dft_1d)(0, NULL, NULL, FFTW_FORWARD, 0));
    assert_null(FFTW(plan_dft_r2c_2d)(-4, 4, NULL, NULL, 0));
    assert_null(FFTW(plan_dft)(-1, NULL, NULL, NULL, FFTW_FORWARD, 0));
    assert_null(FFTW(plan_dft)(70, twos, NULL, NULL, FFTW_FORWARD, 0));
    assert_null(FFTW(plan_dft_3d)(INT32_MAX, INT32_MAX, INT32_MAX, NULL, NULL, FFTW_FORWARD, 0));
    assert_null(FFTW(plan_many_dft)(1, twos, -1, NULL, NULL, 1, 2, NULL, NULL, 1, 2, FFTW_FORWARD, 0));
    assert_null(FFTW(plan_guru_dft)(1, DIMS({4, 1, 0}), 0, NULL, NULL, NULL, FFTW_FORWARD, 0));
    assert_null(FFTW(plan_r2r_2d)(1, 4, NULL, NULL, FFTW_REDFT00, FFTW_DHT, 0));
    assert_null(FFTW(plan_r2r_1d)(4, NULL, NULL, (r2r_kind)11, 0));
    assert_null(FFTW(alloc_complex)(SIZE_MAX / sizeof(pair) + 2));
    FFTW(destroy_plan)(NULL);
}

static void a_plan_describes_itself(void **state)
{
    (void)state;
    handle plan = FFTW(plan_dft_1d)(1024, NULL, NULL, FFTW_FORWARD, 0);
    char *text = FFTW(sprint_plan)(plan);
    double add, mul, fmas;

    FFTW(flops)(plan, &add, &mul, &fmas);
    assert_true(add + mul + 2 * fmas == 5 * 1024 * 10 && FFTW(cost)(plan) == 5 * 1024 * 10);
    assert_non_null(strstr(text, "c2c 1024"));
    free(text);
    FFTW(destroy_plan)(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basic_planners_pad_real_rows_in_place_alone),
        cmocka_unit_test(advanced_planners_embed_and_interleave),
        cmocka_unit_test(guru_planners_take_split_arrays_however_they_lie),
        cmocka_unit_test(every_real_to_real_kind_is_fftws),
        cmocka_unit_test(rank_zero_copies_and_transposes),
        cmocka_unit_test(transposes_of_ragged_sides_are_right),
        cmocka_unit_test(rank_is_not_limited),
        cmocka_unit_test(new_arrays_need_not_be_placed_or_aligned_as_planned),
        cmocka_unit_test(planning_leaves_the_arrays_alone),
        cmocka_unit_test(nonsense_gets_no_plan),
        cmocka_unit_test(a_plan_describes_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
