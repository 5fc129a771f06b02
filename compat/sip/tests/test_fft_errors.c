/* Each test makes its mistakes with a C2C plan for (2, 4, 8). Afterwards nothing is written, and the plan still runs.
 */
#include "fixture.h"

static const view whole = {.shape = {2, 4, 8}};
static asdFftHandle planned;
static aclTensor *input, *output;

static int set_up(void **state)
{
    fixture_set_up(state);
    const fixture *f = *state;
    input = tensor_on(&f->a, ACL_COMPLEX64, whole);
    output = tensor_on(&f->b, ACL_COMPLEX64, whole);
    assert_ok(asdFftCreate(&planned));
    assert_ok(asdFftMakePlan2D(planned, 4, 8, ASCEND_FFT_C2C, ASCEND_FFT_FORWARD, 2));
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    assert_unchanged(&f->a);
    assert_unchanged(&f->b);
    assert_ok(asdFftExecC2C(planned, input, output));
    assert_ok(asdFftDestroy(planned));
    return fixture_tear_down(state);
}

static void assert_handle_is_refused(asdFftHandle handle, const char *words)
{
    size_t bytes;
    asdFftType type;
    assert_invalid(asdFftExecC2C(handle, input, output), words);
    assert_invalid(asdFftGetWorkspaceSize(handle, &bytes), words);
    assert_invalid(asdFftSetWorkspace(handle, NULL), words);
    assert_invalid(asdFftGetType(handle, &type), words);
    assert_invalid(asdFftSynchronize(handle), words);
}

static void a_null_unplanned_or_destroyed_handle_is_refused(void **state)
{
    (void)state;
    asdFftHandle handle;
    asdFftHandle successor;
    assert_handle_is_refused(NULL, "handle is NULL");
    assert_invalid(asdFftCreate(NULL), "handle is NULL");
    assert_ok(asdFftCreate(&handle));
    assert_handle_is_refused(handle, "no plan");
    assert_ok(asdFftDestroy(handle));
    assert_ok(asdFftCreate(&successor));
    assert_handle_is_refused(handle, "destroyed");
    assert_invalid(asdFftSetStream(handle, NULL), "destroyed");
    assert_invalid(asdFftDestroy(handle), "destroyed");
    assert_ok(asdFftDestroy(successor));
}

static void a_bad_plan_is_refused(void **state)
{
    (void)state;
    const asdFftType c2c = ASCEND_FFT_C2C;
    const asdFftDirection forward = ASCEND_FFT_FORWARD;
    assert_invalid(asdFftMakePlan2D(planned, 0, 8, c2c, forward, 2), "fftSize is 0");
    assert_invalid(asdFftMakePlan2D(planned, 4, -8, c2c, forward, 2), "fftSize is -8");
    assert_invalid(asdFftMakePlan2D(planned, 4, 8, c2c, forward, -1), "batchSize is -1");
    assert_invalid(asdFftMakePlan2D(planned, INT64_MAX, INT64_MAX, c2c, forward, 1), "2^48");
    assert_invalid(asdFftMakePlan2D(planned, 4, 8, (asdFftType)3, forward, 2), "fftType is 3");
    assert_invalid(asdFftMakePlan2D(planned, 4, 8, c2c, (asdFftDirection)1, 2), "direction is 1");
    assert_invalid(asdFftMakePlan1D(planned, 4, c2c, forward, 2, (asdFft1dDimType)0), "dimType is 0");
}

static void the_wrong_plan_kind_is_refused(void **state)
{
    const fixture *f = *state;
    assert_invalid(asdFftExecR2C(planned, tensor_on(&f->a, ACL_FLOAT, whole), output), "planned for C2C, not R2C");
    assert_invalid(asdFftExecC2R(planned, input, tensor_on(&f->b, ACL_FLOAT, whole)), "planned for C2C, not C2R");
}

static void a_wrong_type_format_or_shape_is_refused(void **state)
{
    const fixture *f = *state;
    aclTensor *tiled = aclCreateTensor(whole.shape, 3, ACL_COMPLEX64, NULL, 0, (aclFormat)3, NULL, 0, f->a.device);
    assert_invalid(asdFftExecC2C(planned, tiled, output), "format");
    assert_ok(aclDestroyTensor(tiled));
    assert_invalid(asdFftExecC2C(planned, tensor_on(&f->a, ACL_FLOAT, whole), output), "input has data type 0");
    assert_invalid(asdFftExecC2C(planned, input, tensor_on(&f->b, ACL_COMPLEX64, (view){.shape = {2, 8, 4}})),
                   "dimension 1 of output is 8");
    assert_invalid(asdFftExecC2C(planned, input, tensor_on(&f->b, ACL_COMPLEX64, (view){.shape = {4, 8}})),
                   "output has 2 dimensions");
}

static void a_view_outside_its_storage_is_refused(void **state)
{
    const fixture *f = *state;
    const view views[] = {
        {{2, 4, 8}, {32, 8, 1}, BUFFER_FLOATS / 2 - 63},
        {{2, 4, 8}, {32, 8, 1}, -1},
        {{2, 4, 8}, {32, 8, -1}, 6},
        {{2, 4, 8}, {32, INT64_MAX, 1}, 0},
    };
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        assert_invalid(asdFftExecC2C(planned, input, tensor_on(&f->b, ACL_COMPLEX64, views[i])), "outside its storage");
}

static void overlap_is_refused(void **state)
{
    const fixture *f = *state;
    const view shifted = {.shape = {2, 4, 8}, .offset = 1};
    const view overlapping = {{2, 4, 8}, {0, 8, 1}, 0};
    assert_invalid(asdFftExecC2C(planned, input, tensor_on(&f->a, ACL_COMPLEX64, shifted)), "overlap");
    assert_int_equal(asdFftExecC2C(planned, input, tensor_on(&f->b, ACL_COMPLEX64, overlapping)),
                     ACL_ERROR_INVALID_PARAM);
}

static void a_missing_tensor_or_stream_is_refused(void **state)
{
    (void)state;
    aclTensor *hollow = aclCreateTensor(whole.shape, 3, ACL_COMPLEX64, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL);
    assert_invalid(asdFftExecC2C(planned, NULL, output), "input is NULL");
    assert_invalid(asdFftExecC2C(planned, hollow, output), "data of input is NULL");
    assert_ok(aclDestroyTensor(hollow));
    assert_invalid(asdFftExecC2C(planned, hollow, output), "destroyed");

    aclrtStream stream;
    assert_ok(aclrtCreateStream(&stream));
    assert_ok(asdFftSetStream(planned, stream));
    assert_ok(aclrtDestroyStream(stream));
    assert_invalid(asdFftExecC2C(planned, input, output), "destroyed");
    assert_invalid(asdFftSetStream(planned, stream), "destroyed");
    assert_ok(asdFftSetStream(planned, NULL));
}

#define ERROR_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ERROR_TEST(a_null_unplanned_or_destroyed_handle_is_refused),
        ERROR_TEST(a_bad_plan_is_refused),
        ERROR_TEST(the_wrong_plan_kind_is_refused),
        ERROR_TEST(a_wrong_type_format_or_shape_is_refused),
        ERROR_TEST(a_view_outside_its_storage_is_refused),
        ERROR_TEST(overlap_is_refused),
        ERROR_TEST(a_missing_tensor_or_stream_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
