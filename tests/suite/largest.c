/* The largest sizes. A test is reported as skipped if the device lacks the memory for any of its cases. */
#include "suite.h"

#include "huge.h"

static bool was_run(const char *what, verdict v)
{
    if (v.failed)
        fail_msg("%s: %s", what, v.reason);
    if (v.skipped)
        print_message("%s: not enough memory\n", what);
    else
        print_message("%s: error %.2g\n", what, v.error);
    return !v.skipped;
}

static void check_huge(const char *const *problems)
{
    bool all_ran = true;

    for (; *problems; problems++)
        all_ran &= was_run(*problems, huge_transform(suite.device, *problems));
    if (!all_ran)
        skip();
}

static void powers_of_two_to_the_27th_are_right(void **state)
{
    (void)state;
    check_huge(LINES("c2c 2097152 b3", "c2c 4194304 b2", "c2c 8388608", "c2c 16777216 b2", "c2c 33554432 inplace",
                     "c2c 67108864", "c2c 134217728", "r2c 134217728", "c2c 16777216 f64", "r2c 67108864 f64 inplace"));
}

static void long_odd_lengths_are_right(void **state)
{
    (void)state;
    check_huge(LINES("c2c 7880599", "r2c 14348907 inplace", "c2c 10000019", "c2c 39601x4096 b2"));
}

static void the_longest_axis_works_in_either_position(void **state)
{
    (void)state;
    check_huge(LINES("c2c 134217728x2", "c2c 2x134217728"));
}

static void one_transform_of_2_to_the_30_elements_is_right(void **state)
{
    (void)state;
    check_huge(LINES("c2c 32768x32768 inplace"));
}

static void a_real_batch_beyond_2_to_the_31_elements_is_right(void **state)
{
    (void)state;
    check_huge(LINES("r2c 4096 b524289 inplace"));
}

static void a_complex_batch_beyond_2_to_the_31_elements_is_right(void **state)
{
    (void)state;
    check_huge(LINES("c2c 256 b8388609 inplace"));
}

static void scaling_reaches_every_element_beyond_2_to_the_31(void **state)
{
    (void)state;
    if (!was_run("scaling", huge_scaling(suite.device, ((int64_t)1 << 31) + 5)))
        skip();
}

int run_huge_tests(void)
{
    const struct CMUnitTest huge[] = {
        TEST(powers_of_two_to_the_27th_are_right),
        TEST(long_odd_lengths_are_right),
        TEST(the_longest_axis_works_in_either_position),
        TEST(one_transform_of_2_to_the_30_elements_is_right),
        TEST(a_real_batch_beyond_2_to_the_31_elements_is_right),
        TEST(a_complex_batch_beyond_2_to_the_31_elements_is_right),
        TEST(scaling_reaches_every_element_beyond_2_to_the_31),
    };

    return cmocka_run_group_tests(huge, NULL, NULL);
}
