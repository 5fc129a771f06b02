/* Devices, memory and streams. */
#include "suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static brim_device_info described(const brim_device *device)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};

    assert_ok(brim_device_describe(device, &info));
    return info;
}

static void assert_opens_as(const char *name, const char *expected)
{
    brim_device *device;

    assert_ok(brim_device_open(&device, name));

    const brim_device_info info = described(device);

    assert_string_equal(info.name, expected);
    brim_device_close(device);
}

static void the_version_matches_the_header(void **state)
{
    char version[32];

    (void)state;
    (void)snprintf(version, sizeof version, "%d.%d.%d", BRIM_VERSION_MAJOR, BRIM_VERSION_MINOR, BRIM_VERSION_PATCH);
    assert_string_equal(brim_version(), version);
}

static void every_listed_device_opens_by_its_name(void **state)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};

    (void)state;
    for (int i = 0; i < brim_device_count(); i++) {
        assert_ok(brim_device_list(i, &info));
        assert_int_equal(info.type, i == 0 ? BRIM_DEVICE_CPU : BRIM_DEVICE_CUDA);
        assert_true(info.threads > 0 && info.memory_bytes > 0 && info.architecture[0] && info.model[0]);
        assert_opens_as(info.name, info.name);
    }
    assert_refused(brim_device_list(brim_device_count(), &info), "index is");
    assert_refused(brim_device_list(-1, &info), "index is -1");
    assert_refused(brim_device_list(0, NULL), "info is NULL");
}

static void an_older_info_is_filled_only_as_far_as_it_goes(void **state)
{
    brim_device_info info = {.size = offsetof(brim_device_info, name), .name = "untouched"};

    (void)state;
    assert_ok(brim_device_describe(suite.device, &info));
    assert_int_equal(info.size, offsetof(brim_device_info, name));
    assert_true(info.memory_bytes > 0);
    assert_string_equal(info.name, "untouched");
}

static void the_default_device_follows_the_environment(void **state)
{
    brim_device *device;

    (void)state;
    assert_int_equal(setenv("BRIMSTONE_DEVICE", "cpu", 1), 0);
    assert_opens_as(NULL, "cpu");
    assert_int_equal(setenv("BRIMSTONE_DEVICE", "abacus", 1), 0);
    assert_refused(brim_device_open(&device, ""), "BRIMSTONE_DEVICE is \"abacus\"");
    assert_opens_as("cpu", "cpu");
    assert_int_equal(unsetenv("BRIMSTONE_DEVICE"), 0);
    assert_opens_as(NULL, brim_device_count() > 1 ? "cuda:0" : "cpu");
}

static void an_absent_or_misspelt_device_is_an_error(void **state)
{
    static const char *const misspelt[] = {"gpu", "cuda:", "cuda:-1", "cuda:0x", "cuda:99999999999999999999", "cpu:0"};
    brim_device *device = suite.device;

    (void)state;
    assert_fails(brim_device_open(&device, "cuda:9999"), BRIM_ERROR_NO_DEVICE, "");
    assert_null(device);
    for (int i = 0; i < COUNT_OF(misspelt); i++)
        assert_refused(brim_device_open(&device, misspelt[i]), misspelt[i]);
}

static void the_thread_count_can_be_set_and_restored(void **state)
{
    const int usual = described(suite.device).threads;

    (void)state;
    assert_refused(brim_device_set_threads(suite.device, -1), "threads is -1");
    assert_ok(brim_device_set_threads(suite.device, 3));
    assert_int_equal(described(suite.device).threads, suite.target->kind == TARGET_CPU ? 3 : usual);
    assert_ok(brim_device_set_threads(suite.device, 0));
    assert_int_equal(described(suite.device).threads, usual);
}

static void a_plan_outlives_the_handle_of_its_device(void **state)
{
    const brim_device_info info = described(suite.device);
    brim_device *other;
    brim_plan *plan;
    trial t;

    (void)state;
    start_trial(&t, "r2c 12x10");
    assert_ok(brim_device_open(&other, info.name));
    assert_ok(brim_plan_fft(&plan, other, &t.scenario.fft));
    brim_device_close(other);
    brim_plan_destroy(t.plan);
    t.plan = plan;
    trial_run(&t);
    trial_judge(&t);
    finish_trial(&t);
}

static void fills_and_copies_run_in_order_on_a_stream(void **state)
{
    const char expected[8] = {1, 1, 1, 2, 2, 1, 1, 1};
    brim_stream stream;
    void *on_device;
    void *pinned;

    (void)state;
    assert_ok(brim_stream_create(suite.device, &stream));
    assert_ok(brim_alloc(suite.device, &on_device, sizeof expected));
    assert_ok(brim_alloc_host(suite.device, &pinned, sizeof expected));
    assert_int_equal((uintptr_t)on_device % 64, 0);
    assert_ok(brim_fill_async(suite.device, on_device, 1, sizeof expected, stream));
    assert_ok(brim_fill_async(suite.device, (char *)on_device + 3, 2, 2, stream));
    assert_ok(brim_copy_async(suite.device, pinned, on_device, sizeof expected, stream));
    assert_ok(brim_stream_synchronize(suite.device, stream));
    assert_memory_equal(pinned, expected, sizeof expected);
    assert_refused(brim_copy(suite.device, on_device, (char *)on_device + 3, 4), "overlap");
    assert_refused(brim_copy(suite.device, NULL, on_device, 4), "to is NULL");
    brim_free_host(suite.device, pinned);
    brim_free(suite.device, on_device);
    brim_stream_destroy(suite.device, stream);
}

static void no_bytes_need_no_memory(void **state)
{
    void *memory = &memory;

    (void)state;
    assert_ok(brim_alloc(suite.device, &memory, 0));
    assert_null(memory);
    assert_ok(brim_copy(suite.device, NULL, NULL, 0));
    assert_ok(brim_fill_async(suite.device, NULL, 0, 0, NULL));
}

static void an_impossible_allocation_is_an_error(void **state)
{
    void *memory = &memory;

    (void)state;
    assert_fails(brim_alloc(suite.device, &memory, SIZE_MAX - 1), BRIM_ERROR_MEMORY, "memory");
    assert_null(memory);
}

int run_device_tests(void)
{
    const struct CMUnitTest devices[] = {
        TEST(the_version_matches_the_header),
        TEST(every_listed_device_opens_by_its_name),
        TEST(an_older_info_is_filled_only_as_far_as_it_goes),
        TEST(the_default_device_follows_the_environment),
        TEST(an_absent_or_misspelt_device_is_an_error),
        TEST(the_thread_count_can_be_set_and_restored),
        TEST(a_plan_outlives_the_handle_of_its_device),
        TEST(fills_and_copies_run_in_order_on_a_stream),
        TEST(no_bytes_need_no_memory),
        TEST(an_impossible_allocation_is_an_error),
    };

    return cmocka_run_group_tests(devices, NULL, NULL);
}
