/* Calls each planner as a Fortran compiler would: by name, with every argument by reference. */
#include "twins.h"

#define AGREE_FROM(first, name, ...)                                                              \
    do {                                                                                          \
        extern void FORTRAN_NAME(plan_##name##_)(void *, ...), lfftw_plan_##name##_(void *, ...); \
        handle plan;                                                                              \
        fftwl_plan oracle;                                                                        \
        ON_BOTH(FORTRAN_NAME(plan_##name##_)(&plan, __VA_ARGS__, N(FFTW_MEASURE)),                \
                lfftw_plan_##name##_(&oracle, __VA_ARGS__, N(FFTW_ESTIMATE)));                    \
        assert_plans_agree(plan, oracle, first);                                                  \
    } while (0)
#define N(...) ((const int[]){__VA_ARGS__})
#define AGREE(...) AGREE_FROM(SECOND, __VA_ARGS__)

#define APART AT(0), AT(SECOND)
#define LIST N(3), N(4, 5, 6), APART
#define MANY N(2), N(4, 5), N(2), AT(0), N(6, 7), N(1), N(50), AT(SECOND), N(8, 9), N(2), N(1)
#define GURU N(2), N(4, 5), N(1, 4), N(5, 1), N(2), N(2, 3), N(20, 40), N(60, 20)

static void complex_planners_order_their_lists_as_fftws_do(void **state)
{
    (void)state;
    AGREE(dft_1d, N(6), APART, N(FFTW_BACKWARD));
    AGREE(dft_2d, N(4), N(6), APART, N(FFTW_FORWARD));
    AGREE(dft_3d, N(4), N(5), N(6), APART, N(FFTW_FORWARD));
    AGREE(dft, LIST, N(FFTW_FORWARD));
    AGREE(many_dft, MANY, N(FFTW_FORWARD));
    AGREE(guru_dft, GURU, APART, N(FFTW_FORWARD));
    AGREE(guru_split_dft, GURU, AT(0), AT(500), AT(SECOND), AT(SECOND + 500));
}

static void real_planners_halve_the_axis_that_fftws_do(void **state)
{
    (void)state;
    AGREE(dft_r2c_1d, N(6), APART);
    AGREE(dft_r2c_2d, N(4), N(6), APART);
    AGREE(dft_r2c_3d, N(4), N(5), N(6), APART);
    AGREE(dft_r2c, LIST);
    AGREE(many_dft_r2c, MANY);
    AGREE(guru_dft_r2c, GURU, APART);
    AGREE(guru_split_dft_r2c, GURU, AT(0), AT(SECOND), AT(SECOND + 500));
    AGREE(dft_c2r_1d, N(6), APART);
    AGREE(dft_c2r_2d, N(4), N(6), APART);
    AGREE(dft_c2r_3d, N(4), N(5), N(6), APART);
    AGREE(dft_c2r, LIST);
    AGREE(many_dft_c2r, MANY);
    AGREE(guru_dft_c2r, GURU, APART);
    AGREE(guru_split_dft_c2r, GURU, AT(0), AT(500), AT(SECOND));
}

static void real_to_real_planners_order_their_kinds_as_fftws_do(void **state)
{
    (void)state;
    AGREE(r2r_1d, N(6), APART, N(FFTW_RODFT01));
    AGREE(r2r_2d, N(4), N(6), APART, N(FFTW_DHT), N(FFTW_REDFT10));
    AGREE(r2r_3d, N(4), N(5), N(6), APART, N(FFTW_DHT), N(FFTW_REDFT10), N(FFTW_RODFT00));
    AGREE(r2r, LIST, N(FFTW_DHT, FFTW_REDFT10, FFTW_RODFT00));
    AGREE(many_r2r, MANY, N(FFTW_DHT, FFTW_REDFT10));
    AGREE(guru_r2r, GURU, APART, N(FFTW_DHT, FFTW_REDFT10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(complex_planners_order_their_lists_as_fftws_do),
        cmocka_unit_test(real_planners_halve_the_axis_that_fftws_do),
        cmocka_unit_test(real_to_real_planners_order_their_kinds_as_fftws_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
