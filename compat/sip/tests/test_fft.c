/* Transforms, against their definition summed directly in double precision. */
#include "fixture.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef struct trial {
    asdFftType type;
    asdFftDirection direction;
    view in, out;
    bool vertical, in_place;
} trial;

static int batch_axis(const trial *t)
{
    return t->vertical;
}

static int halved_axis(const trial *t)
{
    return t->vertical ? 0 : view_rank(&t->in) - 1;
}

static const int64_t *lengths(const trial *t)
{
    return t->type == ASCEND_FFT_C2R ? t->out.shape : t->in.shape;
}

static double complex element(const float *numbers, bool real, int64_t position)
{
    return real ? numbers[position] : numbers[2 * position] + I * numbers[2 * position + 1];
}

/* What input element `j` is multiplied by on its way to output element `k`. */
static double complex coefficient(const trial *t, int64_t j, int64_t k)
{
    double complex factor = 1;
    for (int axis = view_rank(&t->in) - 1; axis >= 0; j /= t->in.shape[axis], k /= t->out.shape[axis--]) {
        const int64_t from = j % t->in.shape[axis];
        const int64_t to = k % t->out.shape[axis];
        const int64_t n = lengths(t)[axis];
        const double sign = t->direction == ASCEND_FFT_FORWARD ? -1 : 1;
        factor *= axis == batch_axis(t) ? from == to : cexp(sign * 2 * M_PI * I * (double)(from * to) / (double)n);
        if (t->type == ASCEND_FFT_C2R && axis == halved_axis(t) && from > 0 && 2 * from < n)
            factor *= 2;
    }
    return factor;
}

/* Also holds that nothing outside the output view was written. */
static void assert_transformed(const trial *t, const buffer *in, buffer *out)
{
    const bool real_out = t->type == ASCEND_FFT_C2R;
    const size_t width = real_out ? 1 : 2;
    double wrong = 0;
    double whole = 0;
    download(out);
    for (int64_t k = 0; k < view_elements(&t->out); k++) {
        double complex sum = 0;
        for (int64_t j = 0; j < view_elements(&t->in); j++)
            sum += coefficient(t, j, k) * element(in->before, t->type == ASCEND_FFT_R2C, view_position(&t->in, j));
        const double complex exact = real_out ? creal(sum) : sum;
        const int64_t position = view_position(&t->out, k);
        wrong = hypot(wrong, cabs(element(out->after, real_out, position) - exact));
        whole = hypot(whole, cabs(exact));
        memcpy(&out->after[width * position], &out->before[width * position], width * sizeof(float));
    }
    assert_true(wrong <= 4e-7 * whole);
    if (!t->in_place)
        assert_memory_equal(out->after, out->before, sizeof out->after);
}

static asdFftHandle plan(const fixture *f, const trial *t)
{
    const int64_t *n = lengths(t);
    asdFftHandle handle;
    assert_ok(asdFftCreate(&handle));
    if (view_rank(&t->in) == 3)
        assert_ok(asdFftMakePlan2D(handle, n[1], n[2], t->type, t->direction, (int32_t)n[0]));
    else
        assert_ok(asdFftMakePlan1D(handle, n[halved_axis(t)], t->type, t->direction, n[batch_axis(t)],
                                   t->vertical ? ASCEND_FFT_VERTICAL : ASCEND_FFT_HORIZONTAL));
    assert_ok(asdFftSetStream(handle, f->stream));
    return handle;
}

static void run_and_check(fixture *f, asdFftHandle handle, const trial *t)
{
    buffer *out = t->in_place ? &f->a : &f->b;
    const aclTensor *input = tensor_on(&f->a, t->type == ASCEND_FFT_R2C ? ACL_FLOAT : ACL_COMPLEX64, t->in);
    const aclTensor *output = tensor_on(out, t->type == ASCEND_FFT_C2R ? ACL_FLOAT : ACL_COMPLEX64, t->out);
    if (t->type == ASCEND_FFT_C2C)
        assert_ok(asdFftExecC2C(handle, input, output));
    else
        assert_ok((t->type == ASCEND_FFT_R2C ? asdFftExecR2C : asdFftExecC2R)(handle, input, output));
    assert_ok(asdFftSynchronize(handle));
    assert_transformed(t, &f->a, out);
    if (!t->in_place)
        assert_unchanged(&f->a);
    upload(out, out->before, BUFFER_FLOATS);
}

/* Runs C2C between two views like `complex_side`, and R2C and C2R between it and `real_side`, in both directions. */
static void check_every_type(fixture *f, view real_side, view complex_side, bool vertical, bool in_place)
{
    for (asdFftDirection direction = ASCEND_FFT_FORWARD; direction <= ASCEND_FFT_INVERSE; direction++) {
        const trial trials[] = {
            {ASCEND_FFT_C2C, direction, complex_side, complex_side, vertical, in_place},
            {ASCEND_FFT_R2C, direction, real_side, complex_side, vertical, in_place},
            {ASCEND_FFT_C2R, direction, complex_side, real_side, vertical, in_place},
        };
        for (const trial *t = trials; t < trials + 3; t++) {
            asdFftHandle handle = plan(f, t);
            asdFftType type;
            assert_ok(asdFftGetType(handle, &type));
            assert_int_equal(type, t->type);
            run_and_check(f, handle, t);
            assert_ok(asdFftDestroy(handle));
        }
    }
}

static void rows_are_transformed(void **state)
{
    check_every_type(*state, (view){.shape = {3, 20}}, (view){.shape = {3, 11}}, false, false);
    check_every_type(*state, (view){.shape = {1, 199}}, (view){.shape = {1, 100}}, false, false);
}

static void vertical_plans_transform_columns(void **state)
{
    check_every_type(*state, (view){.shape = {15, 4}}, (view){.shape = {8, 4}}, true, false);
}

static void images_are_transformed(void **state)
{
    check_every_type(*state, (view){.shape = {2, 6, 8}}, (view){.shape = {2, 6, 5}}, false, false);
}

static void strides_and_offsets_are_honoured(void **state)
{
    check_every_type(*state, (view){{2, 5, 9}, {1, -40, 3}, 201}, (view){{2, 5, 5}, {-100, 2, 13}, 107}, false, false);
}

static void views_at_one_address_run_in_place(void **state)
{
    check_every_type(*state, (view){{2, 6, 8}, {60, 10, 1}, 6}, (view){{2, 6, 5}, {30, 5, 1}, 3}, false, true);
    check_every_type(*state, (view){.shape = {3, 16}}, (view){.shape = {3, 9}}, false, true);
}

static void one_handle_serves_more_layouts_than_it_keeps(void **state)
{
    trial t = {ASCEND_FFT_C2C, ASCEND_FFT_FORWARD, .in = {.shape = {2, 4, 6}}, .out = {.shape = {2, 4, 6}}};
    asdFftHandle handle = plan(*state, &t);
    size_t bytes;
    void *workspace;
    assert_ok(asdFftGetWorkspaceSize(handle, &bytes));
    assert_ok(aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    assert_ok(asdFftSetWorkspace(handle, workspace));
    for (int64_t i = 0; i < 14; i++) {
        t.in = (view){{2, 4, 6}, {100, 6 + i % 11, 1}, 0};
        t.in_place = i == 13;
        run_and_check(*state, handle, &t);
    }
    assert_ok(asdFftDestroy(handle));
    assert_ok(aclrtFree(workspace));
}

static void handle_and_tensors_may_go_while_work_is_queued(void **state)
{
    fixture *f = *state;
    const trial t = {ASCEND_FFT_C2C, ASCEND_FFT_INVERSE, .in = {.shape = {1, 32}}, .out = {.shape = {1, 32}}};
    const int64_t n = 32; /* without the axis of the batch of 1 */
    aclTensor *input = aclCreateTensor(&n, 1, ACL_COMPLEX64, NULL, 0, ACL_FORMAT_ND, &n, 1, f->a.device);
    aclTensor *output = aclCreateTensor(&n, 1, ACL_COMPLEX64, NULL, 0, ACL_FORMAT_ND, NULL, 0, f->b.device);
    asdFftHandle handle = plan(f, &t);
    assert_ok(asdFftExecC2C(handle, input, output));
    assert_ok(asdFftDestroy(handle));
    assert_ok(aclDestroyTensor(input));
    assert_ok(aclDestroyTensor(output));
    assert_transformed(&t, &f->a, &f->b);
}

static void an_empty_batch_succeeds(void **state)
{
    (void)state;
    const int64_t shape[] = {0, 8};
    aclTensor *empty = aclCreateTensor(shape, 2, ACL_COMPLEX64, NULL, 0, ACL_FORMAT_ND, shape, 2, NULL);
    asdFftHandle handle;
    assert_ok(asdFftCreate(&handle));
    assert_ok(asdFftMakePlan1D(handle, 8, ASCEND_FFT_C2C, ASCEND_FFT_FORWARD, 0, ASCEND_FFT_HORIZONTAL));
    assert_ok(asdFftExecC2C(handle, empty, empty));
    assert_ok(asdFftDestroy(handle));
    assert_ok(aclDestroyTensor(empty));
}

static void the_largest_documented_sizes_can_be_planned(void **state)
{
    (void)state;
    asdFftHandle handle;
    assert_ok(asdFftCreate(&handle));
    assert_ok(asdFftMakePlan2D(handle, (int64_t)199 * 199, 4096, ASCEND_FFT_C2C, ASCEND_FFT_FORWARD, 2));
    assert_ok(asdFftMakePlan2D(handle, 8, 1 << 27, ASCEND_FFT_R2C, ASCEND_FFT_FORWARD, 1));
    assert_ok(asdFftDestroy(handle));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIP_TEST(rows_are_transformed),
        SIP_TEST(vertical_plans_transform_columns),
        SIP_TEST(images_are_transformed),
        SIP_TEST(strides_and_offsets_are_honoured),
        SIP_TEST(views_at_one_address_run_in_place),
        SIP_TEST(one_handle_serves_more_layouts_than_it_keeps),
        SIP_TEST(handle_and_tensors_may_go_while_work_is_queued),
        SIP_TEST(an_empty_batch_succeeds),
        SIP_TEST(the_largest_documented_sizes_can_be_planned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
