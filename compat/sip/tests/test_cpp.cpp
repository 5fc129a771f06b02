// What differs in C++: the namespace, qualified names, and references in place of pointers.
#include "fixture.h"

#include <type_traits>

using namespace AsdSip;

static_assert(std::is_same<AsdSip::AspbStatus, int>::value, "a status is an int");
static_assert(AsdSip::ErrorType::ACL_SUCCESS == 0, "success has a qualified name");
static_assert(ACL_SUCCESS == 0, "and a plain one, which the namespace does not make ambiguous");
static_assert(ErrorType::ACL_ERROR_INVALID_PARAM == 100000, "programs compare with the number");

static void results_come_back_through_references(void **state)
{
    auto *f = static_cast<fixture *>(*state);
    const float samples[] = {0, 1, 0, 0};
    upload(&f->a, samples, 4);

    asdFftHandle handle = nullptr;
    asdFftType type = asdFftType::ASCEND_FFT_C2C;
    size_t bytes = SIZE_MAX;
    assert_ok(asdFftCreate(handle));
    assert_ok(asdFftMakePlan1D(handle, 4, asdFftType::ASCEND_FFT_R2C, asdFftDirection::ASCEND_FFT_FORWARD, 1,
                               asdFft1dDimType::ASCEND_FFT_HORIZONTAL));
    assert_ok(asdFftGetType(handle, type));
    assert_ok(asdFftGetWorkspaceSize(handle, bytes));
    assert_ok(asdFftExecR2C(handle, tensor_on(&f->a, aclDataType::ACL_FLOAT, {{1, 4}, {}, 0}),
                            tensor_on(&f->b, aclDataType::ACL_COMPLEX64, {{1, 3}, {}, 0})));
    assert_ok(asdFftDestroy(handle));

    download(&f->b);
    assert_int_equal(type, ASCEND_FFT_R2C);
    assert_true(bytes < SIZE_MAX);
    assert_float_equal(f->b.after[2], 0, 1e-7);
    assert_float_equal(f->b.after[3], -1, 1e-7);
}

static void factors_go_in_through_references(void **state)
{
    buffer *x = &static_cast<fixture *>(*state)->a;
    const float number[] = {1, 2};
    upload(x, number, 2);
    aclTensor *tensor = tensor_on(x, ACL_COMPLEX64, {{1}, {}, 0});

    asdBlasHandle handle = nullptr;
    assert_ok(asdBlasCreate(handle));
    assert_ok(asdBlasMakeCalPlan(handle));
    assert_ok(asdBlasCsscal(handle, 1, 3.0F, tensor, 1));
    assert_ok(asdBlasCscal(handle, 1, std::complex<float>(0, 1), tensor, 1));
    assert_ok(asdBlasDestroy(handle));

    download(x);
    assert_true(x->after[0] == -6 && x->after[1] == 3);
}

int main()
{
    const CMUnitTest tests[] = {
        SIP_TEST(results_come_back_through_references),
        SIP_TEST(factors_go_in_through_references),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
