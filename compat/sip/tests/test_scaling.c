#include "fixture.h"

#include <complex.h>
#include <string.h>

static const float two = 2;
static const view pair = {.shape = {2}};
static asdBlasHandle planned;

static int set_up(void **state)
{
    size_t bytes = 1;
    fixture_set_up(state);
    assert_ok(asdBlasCreate(&planned));
    assert_ok(asdBlasMakeCalPlan(planned));
    assert_ok(asdBlasGetWorkspaceSize(planned, &bytes));
    assert_int_equal(bytes, 0);
    assert_ok(asdBlasSetWorkspace(planned, NULL));
    assert_ok(asdBlasSetStream(planned, ((fixture *)*state)->stream));
    return 0;
}

static int tear_down(void **state)
{
    assert_ok(asdBlasDestroy(planned));
    return fixture_tear_down(state);
}

/* The buffer starts with `expected`, and the rest is as it was. */
static void assert_starts_with(buffer *b, const float *expected, size_t count)
{
    assert_ok(asdBlasSynchronize(planned));
    memcpy(b->before, expected, count * sizeof *expected);
    assert_unchanged(b);
}

static void sscal_doubles_a_real_vector(void **state)
{
    buffer *x = &((fixture *)*state)->a;
    upload(x, (float[]){3, 4}, 2);
    assert_ok(asdBlasSscal(planned, 2, &two, tensor_on(x, ACL_FLOAT, pair), 1));
    assert_starts_with(x, (float[]){6, 8}, 2);
}

static void csscal_doubles_a_complex_vector(void **state)
{
    buffer *x = &((fixture *)*state)->a;
    upload(x, (float[]){3, 4, 4, 4}, 4);
    assert_ok(asdBlasCsscal(planned, 2, &two, tensor_on(x, ACL_COMPLEX64, pair), 1));
    assert_starts_with(x, (float[]){6, 8, 8, 8}, 4);
}

static void cscal_multiplies_by_a_complex_factor(void **state)
{
    buffer *x = &((fixture *)*state)->a;
    const float complex alpha = 3 + 4 * I;
    upload(x, (float[]){3, 4, 4, 4}, 4);
    assert_ok(asdBlasCscal(planned, 2, &alpha, tensor_on(x, ACL_COMPLEX64, pair), 1));
    assert_starts_with(x, (float[]){-7, 24, -4, 28}, 4);
}

static void strides_offsets_and_increments_pick_the_elements(void **state)
{
    buffer *x = &((fixture *)*state)->a;
    const view views[] = {
        {{30}, {3}, 5},       {{30}, {-2}, 70},        {{5, 6}, {12, 2}, 1}, {{5, 6}, {9, 1}, 0},
        {{5, 6}, {1, 5}, 11}, {{5, 6}, {-20, -3}, 99}, {{30, 1}, {4, 7}, 0}, {{1, 30}, {0, 2}, 0},
    };
    for (const view *v = views; v < views + sizeof views / sizeof *views; v++) {
        for (int64_t incx = 1; incx < 10; incx += 3) {
            const int64_t n = 28 / incx + 1;
            assert_ok(asdBlasSscal(planned, n, &two, tensor_on(x, ACL_FLOAT, *v), incx));
            for (int64_t i = 0; i < n; i++)
                x->before[view_position(v, i * incx)] *= two;
            assert_unchanged(x);
        }
    }
}

static void bad_arguments_write_nothing(void **state)
{
    buffer *x = &((fixture *)*state)->a;
    aclTensor *ten = tensor_on(x, ACL_FLOAT, (view){.shape = {10}});
    assert_ok(asdBlasSscal(planned, 0, &two, ten, 1));
    assert_invalid(asdBlasSscal(planned, 11, &two, ten, 1), "n is 11");
    assert_invalid(asdBlasSscal(planned, 6, &two, ten, 2), "n is 6");
    assert_invalid(asdBlasSscal(planned, 3, &two, ten, INT64_MAX), "n is 3");
    assert_invalid(asdBlasSscal(planned, -1, &two, ten, 1), "n is -1");
    assert_invalid(asdBlasSscal(planned, 2, &two, ten, 0), "incx is 0");
    assert_invalid(asdBlasSscal(planned, 2, &two, ten, -1), "incx is -1");
    assert_invalid(asdBlasSscal(planned, 2, NULL, ten, 1), "alpha is NULL");
    assert_invalid(asdBlasSscal(planned, 2, &two, NULL, 1), "x is NULL");
    assert_invalid(asdBlasCsscal(planned, 2, &two, ten, 1), "ACL_COMPLEX64");
    assert_invalid(asdBlasSscal(planned, 2, &two, tensor_on(x, ACL_COMPLEX64, pair), 1), "ACL_FLOAT");
    assert_invalid(asdBlasSscal(planned, 2, &two, tensor_on(x, ACL_FLOAT, (view){.shape = {2, 2, 2}}), 1),
                   "dimensions");
    assert_invalid(asdBlasSscal(planned, 4, &two, tensor_on(x, ACL_FLOAT, (view){{2, 2}, {1, 1}, 0}), 1), "overlap");
    assert_invalid(asdBlasSscal(planned, 2, &two, tensor_on(x, ACL_FLOAT, (view){{2}, {-1}, 0}), 1), "storage");
    assert_unchanged(x);
}

static void a_null_unplanned_or_destroyed_handle_writes_nothing(void **state)
{
    buffer *x = &((fixture *)*state)->a;
    aclTensor *tensor = tensor_on(x, ACL_FLOAT, pair);
    asdBlasHandle handle;
    assert_invalid(asdBlasSscal(NULL, 2, &two, tensor, 1), "handle is NULL");
    assert_ok(asdBlasCreate(&handle));
    assert_invalid(asdBlasSscal(handle, 2, &two, tensor, 1), "no plan");
    assert_ok(asdBlasDestroy(handle));
    assert_invalid(asdBlasMakeCalPlan(handle), "destroyed");
    assert_invalid(asdBlasSscal(handle, 2, &two, tensor, 1), "destroyed");
    assert_unchanged(x);
}

#define SCALING_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCALING_TEST(sscal_doubles_a_real_vector),
        SCALING_TEST(csscal_doubles_a_complex_vector),
        SCALING_TEST(cscal_multiplies_by_a_complex_factor),
        SCALING_TEST(strides_offsets_and_increments_pick_the_elements),
        SCALING_TEST(bad_arguments_write_nothing),
        SCALING_TEST(a_null_unplanned_or_destroyed_handle_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
