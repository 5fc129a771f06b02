#include "fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void calls_out_of_order_say_so(void **state)
{
    (void)state;
    void *memory;
    assert_int_equal(aclFinalize(), ACL_ERROR_UNINITIALIZE);
    assert_int_equal(aclrtSetDevice(0), ACL_ERROR_UNINITIALIZE);
    assert_ok(aclInit(NULL));
    assert_int_equal(aclInit(NULL), ACL_ERROR_REPEAT_INITIALIZE);
    assert_int_equal(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_UNINITIALIZE);
    assert_int_equal(aclrtCreateStream(&memory), ACL_ERROR_UNINITIALIZE);
    assert_invalid(aclrtResetDevice(0), "not been set");
    assert_ok(aclFinalize());
}

static void what_is_left_at_the_end_can_still_be_freed(void **state)
{
    (void)state;
    void *memory;
    aclrtStream stream;
    assert_ok(aclInit(NULL));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST));
    assert_ok(aclrtCreateStream(&stream));
    assert_ok(aclFinalize());
    assert_int_equal(aclrtSynchronizeDevice(), ACL_ERROR_UNINITIALIZE);
    assert_ok(aclrtFree(memory));
    assert_ok(aclrtDestroyStream(stream));
}

static void the_environment_overrides_the_device(void **state)
{
    (void)state;
    assert_ok(aclInit(NULL));
    setenv("BRIMSTONE_DEVICE", "abacus", 1);
    assert_invalid(aclrtSetDevice(0), "abacus");
    setenv("BRIMSTONE_DEVICE", "cpu", 1);
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclFinalize());
}

static void an_absent_device_is_refused(void **state)
{
    (void)state;
    uint32_t count = 0;
    assert_ok(aclrtGetDeviceCount(&count));
    assert_true(count >= 1);
    assert_invalid(aclrtSetDevice((int32_t)count), "deviceId");
    assert_invalid(aclrtSetDevice(-1), "-1");
    assert_invalid(aclrtGetDeviceCount(NULL), "count");
}

static void a_reset_undoes_one_setting(void **state)
{
    (void)state;
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtResetDevice(0));
    assert_ok(aclrtSynchronizeDevice());
}

static void *synchronize_device(void *outcome)
{
    *(aclError *)outcome = aclrtSynchronizeDevice();
    return NULL;
}

static void a_new_thread_uses_the_device_set_last(void **state)
{
    (void)state;
    pthread_t thread;
    aclError outcome = ACL_ERROR_INTERNAL_ERROR;
    assert_int_equal(pthread_create(&thread, NULL, synchronize_device, &outcome), 0);
    pthread_join(thread, NULL);
    assert_ok(outcome);
}

static void copies_run_in_stream_order(void **state)
{
    fixture *f = *state;
    const size_t bytes = sizeof f->a.before;
    void *pinned;
    assert_ok(aclrtMallocHost(&pinned, bytes));
    assert_ok(aclrtMemcpyAsync(f->b.device, bytes, f->a.device, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, f->stream));
    assert_ok(aclrtMemcpyAsync(pinned, bytes, f->b.device, bytes, ACL_MEMCPY_DEVICE_TO_HOST, f->stream));
    assert_ok(aclrtSynchronizeStream(f->stream));
    assert_ok(aclrtMemcpy(f->b.after, bytes, pinned, bytes, ACL_MEMCPY_HOST_TO_HOST));
    assert_memory_equal(f->b.after, f->a.before, bytes);
    assert_ok(aclrtFreeHost(pinned));
}

static void memset_sets_only_its_bytes(void **state)
{
    fixture *f = *state;
    assert_ok(aclrtMemset(f->a.device, 16, 0x5a, 7));
    memset(f->a.before, 0x5a, 7);
    assert_unchanged(&f->a);
}

static void a_bad_copy_writes_nothing(void **state)
{
    fixture *f = *state;
    assert_invalid(aclrtMemcpy(f->a.device, 8, f->b.before, 9, ACL_MEMCPY_HOST_TO_DEVICE), "dstCapacity");
    assert_invalid(aclrtMemcpyAsync(f->a.device, 8, f->b.before, 9, ACL_MEMCPY_HOST_TO_DEVICE, NULL), "dstCapacity");
    assert_invalid(aclrtMemcpy(f->a.device, 8, f->b.before, 8, (aclrtMemcpyKind)9), "kind");
    assert_invalid(aclrtMemcpy(f->a.device, 8, NULL, 8, ACL_MEMCPY_HOST_TO_DEVICE), "NULL");
    assert_invalid(aclrtMemset(f->a.device, 8, 0, 9), "dstCapacity");
    assert_unchanged(&f->a);
}

static void too_much_memory_is_a_lack_of_resources(void **state)
{
    void *memory = *state;
    assert_int_equal(aclrtMalloc(&memory, (size_t)1 << 60, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_BAD_ALLOC);
    assert_null(memory);
}

static void nothing_is_freed_twice_or_as_the_wrong_kind(void **state)
{
    const fixture *f = *state;
    void *memory;
    aclrtStream stream;
    assert_ok(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST));
    assert_invalid(aclrtFreeHost(memory), "aclrtMallocHost");
    assert_ok(aclrtFree(memory));
    assert_invalid(aclrtFree(memory), "devPtr");
    assert_ok(aclrtFree(NULL));

    assert_ok(aclrtCreateStream(&stream));
    assert_ok(aclrtDestroyStream(stream));
    assert_invalid(aclrtDestroyStream(stream), "destroyed");
    assert_invalid(aclrtSynchronizeStream(stream), "destroyed");
    assert_invalid(asdFftDestroy(f->stream), "asdFftCreate");
}

static void a_malformed_shape_makes_no_tensor(void **state)
{
    void *data = ((fixture *)*state)->a.device;
    const int64_t negative[] = {2, -1};
    const int64_t huge[] = {INT64_MAX, INT64_MAX};
    assert_null(aclCreateTensor(negative, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, data));
    assert_message_holds("viewDims[1] is -1");
    assert_null(aclCreateTensor(negative, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, huge, 2, data));
    assert_message_holds("storageDims");
    assert_null(aclCreateTensor(NULL, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, data));
    assert_null(aclCreateTensor(negative, 9, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, data));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_out_of_order_say_so),
        cmocka_unit_test(what_is_left_at_the_end_can_still_be_freed),
        SIP_TEST(an_absent_device_is_refused),
        SIP_TEST(a_reset_undoes_one_setting),
        SIP_TEST(a_new_thread_uses_the_device_set_last),
        SIP_TEST(copies_run_in_stream_order),
        SIP_TEST(memset_sets_only_its_bytes),
        SIP_TEST(a_bad_copy_writes_nothing),
        SIP_TEST(too_much_memory_is_a_lack_of_resources),
        SIP_TEST(nothing_is_freed_twice_or_as_the_wrong_kind),
        SIP_TEST(a_malformed_shape_makes_no_tensor),
        cmocka_unit_test(the_environment_overrides_the_device), /* last: it leaves the variable set */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
