/* Batches in the caller's host memory, what the device keeps between them, and registering that memory. */
#include "heap.h"
#include "recording.h"
#include "simulator/simulator.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* From ordinary arrays, and with either or both pinned. */
static void assert_host_batch(brim_fft *fft, int64_t samples, int ways)
{
    recording r = recording_make(fft, NULL, samples);

    fft->batch = r.frames;
    for (int way = 0; way < ways; way++) {
        recording_pin(&r, (pinning)way);
        memset(r.found, POISON, (size_t)(r.rows * r.row_bytes));
        assert_ok(brim_transform_host(suite.device, fft, r.samples, r.found));
        recording_judge(&r);
    }
    recording_release(&r);
}

static void a_host_batch_is_right_in_one_block_and_in_many(void **state)
{
    const int64_t many = by_target(100000, by_effort(300000, 1200000, 2200000), 9000000);

    (void)state;
    assert_host_batch(FFT(.kind = BRIM_C2R, .rank = 2, .n = {5, 12}, .steps = STEPS()), 35, PINNINGS);
    assert_host_batch(FFT(.rank = 1, .n = {16}, .steps = STEPS()), many, 1);
    assert_host_batch(FFT(.rank = 1, .n = {32}, .steps = STEPS(.input = BRIM_INPUT_INT16, .hop = 5)), 12000, PINNINGS);
}

/* The first has long results from few samples, and the second the reverse. */
static void items_that_outgrow_a_block_cross_in_pieces(void **state)
{
    enum { LONG = 1 << 17 };

    (void)state;
    if (suite.effort == EFFORT_QUICK)
        skip();
    assert_host_batch(FFT(.precision = BRIM_DOUBLE, .rank = 2, .n = {LONG / 128 + 16, 128},
                          .steps = STEPS(.input_length = {3, 50}, .hop = 7)),
                      164, by_target(1, 1, PINNINGS));
    assert_host_batch(FFT(.precision = BRIM_DOUBLE, .rank = 2, .n = {LONG / 128 + 16, 128},
                          .steps = STEPS(.output = BRIM_OUTPUT_POWER)),
                      by_target(1, 1, 5) * (LONG + 2048), PINNINGS);
}

static void a_host_batch_works_in_place(void **state)
{
    const int64_t lengths[] = {30, 30, by_target(1 << 12, 1 << 12, 1 << 20)};
    const int64_t items[] = {3, 20000, 3};

    (void)state;
    for (int i = 0; i < COUNT_OF(items); i++) {
        const int64_t n = lengths[i];
        const brim_fft *apart = FFT(.kind = BRIM_R2C, .rank = 1, .n = {n}, .steps = STEPS(.hop = n + 2));
        const brim_fft *in_place = FFT(.kind = BRIM_R2C, .n = {n}, .batch = items[i], .flags = BRIM_IN_PLACE);
        recording r = recording_make(apart, NULL, items[i] * (n + 2));

        for (pinning way = PIN_NEITHER; way <= PIN_ROWS; way += PIN_ROWS) {
            recording_pin(&r, way);
            memcpy(r.found, r.samples, (size_t)(r.rows * r.row_bytes));
            assert_ok(brim_transform_host(suite.device, in_place, r.found, r.found));
            recording_judge(&r);
        }
        recording_release(&r);
    }
}

static void items_that_grow_or_shrink_in_place_spare_one_another(void **state)
{
    enum { LENGTH = 32, MODES = 10, ITEMS = 1500 };

    (void)state;
    for (int grow = 0; grow < 2; grow++) {
        brim_fft *fft = FFT(.rank = 1, .n = {LENGTH}, .batch = ITEMS,
                            .steps = STEPS(.input_modes = {grow ? MODES : 0}, .output_modes = {grow ? 0 : MODES}));
        recording r = recording_make(fft, NULL, (int64_t)ITEMS * (grow ? MODES : LENGTH));
        brim_fft in_place = *fft;
        char *both = must_allocate((size_t)ITEMS * LENGTH, (size_t)r.sample_bytes);

        in_place.flags = BRIM_IN_PLACE;
        memcpy(both, r.samples, (size_t)(r.sample_count * r.sample_bytes));
        assert_ok(brim_transform_host(suite.device, &in_place, both, both));
        memcpy(r.found, both, (size_t)(r.rows * r.row_bytes));
        recording_judge(&r);
        recording_release(&r);
        free(both);
    }
}

static void a_host_batch_may_be_pinned_but_not_on_the_device(void **state)
{
    enum { N = 8, BYTES = 2 * N * sizeof(float) };
    const brim_fft *fft = FFT(.n = {N});
    float ordinary[2 * N] = {1};
    void *on_device;
    void *pinned;

    (void)state;
    assert_ok(brim_alloc(suite.device, &on_device, BYTES));
    assert_ok(brim_alloc_host(suite.device, &pinned, BYTES));
    if (suite.target->kind != TARGET_CPU) {
        assert_refused(brim_transform_host(suite.device, fft, on_device, ordinary), "must be host memory");
        assert_refused(brim_transform_host(suite.device, fft, ordinary, on_device), "must be host memory");
        assert_refused(
            brim_transform_host(suite.device, FFT(.n = {N}, .steps = STEPS(.window = {on_device})), ordinary, pinned),
            "must be host memory");
        assert_refused(brim_register_host(suite.device, on_device, BYTES), "must be host memory");
    }
    assert_ok(brim_transform_host(suite.device, fft, ordinary, pinned));
    assert_true(((float *)pinned)[2 * N - 2] == 1);
    brim_free_host(suite.device, pinned);
    brim_free(suite.device, on_device);
}

static void arrays_that_are_registered_in_part_or_in_parts_work(void **state)
{
    enum { SAMPLES = 1 << 15, PART = SAMPLES * sizeof(float) };
    brim_fft *fft = FFT(.rank = 1, .n = {16}, .batch = SAMPLES / 16, .steps = STEPS());
    recording r = recording_make(fft, NULL, SAMPLES);

    (void)state;
    assert_ok(brim_register_host(suite.device, r.samples, PART));
    assert_ok(brim_register_host(suite.device, r.found, PART));
    assert_ok(brim_register_host(suite.device, r.found + PART, PART));
    if (suite.target->kind != TARGET_CPU)
        assert_refused(brim_register_host(suite.device, r.samples + PART / 2, PART), "pinned already");
    assert_refused(brim_register_host(suite.device, NULL, 1), "memory is NULL");
    assert_ok(brim_transform_host(suite.device, fft, r.samples, r.found));
    brim_unregister_host(suite.device, r.found + PART);
    brim_unregister_host(suite.device, r.found);
    brim_unregister_host(suite.device, r.samples);
    recording_judge(&r);
    recording_release(&r);
}

/* ---- What is kept between calls ---- */

enum { N = 8 };

/* The real part of the last bin of an impulse, which a failure makes NaN. */
static float impulse_response(brim_device *device, const brim_fft *fft)
{
    const float in[2 * N] = {1};
    float out[2 * N];

    return brim_transform_host(device, fft, in, out) == BRIM_OK ? out[2 * N - 2] : NAN;
}

static void tables_that_change_where_they_lie_are_read_anew(void **state)
{
    double window[N] = {0};
    float spectrum[2 * N] = {0};
    void *on_device;

    (void)state;
    assert_ok(brim_alloc(suite.device, &on_device, sizeof spectrum));
    for (int i = 1; i < 4; i++) {
        window[0] = i;
        spectrum[2 * N - 2] = (float)(10 * i);
        assert_ok(brim_copy(suite.device, on_device, spectrum, sizeof spectrum));
        assert_true(impulse_response(suite.device, FFT(.n = {N}, .steps = STEPS(.window = {window}))) == window[0]);
        assert_true(impulse_response(suite.device, FFT(.n = {N}, .scale = -i)) == -window[0]);
        for (int place = 0; place < 2; place++)
            assert_true(impulse_response(suite.device,
                                         FFT(.n = {N}, .steps = STEPS(.spectrum = place ? on_device : spectrum))) ==
                        spectrum[2 * N - 2]);
    }
    brim_free(suite.device, on_device);
}

static void a_repeated_call_plans_nothing_and_trimming_or_closing_frees_what_was_kept(void **state)
{
    brim_device *device;

    (void)state;
    skip_unless_on(TARGET_CPU);

    const int64_t before_opening = heap_live_bytes();

    assert_ok(brim_device_open(&device, "cpu"));

    const int64_t opened = heap_live_bytes();

    assert_true(impulse_response(device, FFT(.n = {N})) == 1);
    heap_fail_at(2); /* the first is the key */
    assert_true(impulse_response(device, FFT(.n = {N})) == 1);
    assert_false(heap_stop_failing());
    brim_device_trim(device);
    assert_true(heap_live_bytes() <= opened);
    assert_true(impulse_response(device, FFT(.n = {N})) == 1);
    brim_device_close(device);
    assert_true(heap_live_bytes() <= before_opening);
}

static void what_is_kept_is_bounded(void **state)
{
    enum { SCALES = 40 };
    long live[2];

    (void)state;
    skip_unless_on(TARGET_SIMULATOR);
    for (int half = 0; half < 2; half++) {
        for (int i = half * SCALES + 2; i < (half + 1) * SCALES + 2; i++)
            assert_true(impulse_response(suite.device, FFT(.n = {N}, .steps = STEPS(.window = {(double[N]){i}}))) ==
                        (float)i);
        assert_ok(brim_device_synchronize(suite.device));
        live[half] = simulator_live_objects();
    }
    assert_true(live[1] <= live[0]);
    brim_device_trim(suite.device);
    assert_ok(brim_device_synchronize(suite.device));
    assert_true(simulator_live_objects() < live[1] - SCALES);
}

static void *call_and_trim(void *wrong)
{
    for (int i = 0; i < 30; i++) {
        *(int *)wrong += impulse_response(suite.device, FFT(.n = {N}, .scale = 1 + i % 3)) != (float)(1 + i % 3);
        if (i % 11 == 10)
            brim_device_trim(suite.device);
    }
    return NULL;
}

static void threads_may_make_the_same_calls_at_once(void **state)
{
    pthread_t threads[4];
    int wrong[COUNT_OF(threads)] = {0};

    (void)state;
    for (int i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_and_trim, &wrong[i]), 0);
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_memory_equal(wrong, (int[COUNT_OF(threads)]){0}, sizeof wrong);
}

static void a_child_of_fork_can_call_whatever_its_parents_threads_were_doing(void **state)
{
    enum { HANG_SECONDS = 30, FORKS = 10 };

    (void)state;
    skip_unless_on(TARGET_CPU);
    if (suite.effort == EFFORT_QUICK) /* neither ThreadSanitizer nor qemu suits the child of a threaded process */
        skip();
    for (int i = 0; i < FORKS; i++) {
        pthread_t other;
        int wrong = 0;
        int status = 0;

        assert_int_equal(pthread_create(&other, NULL, call_and_trim, &wrong), 0);

        const pid_t child = fork();

        if (child == 0) {
            alarm(HANG_SECONDS);
            _exit(impulse_response(suite.device, FFT(.n = {N}, .scale = 2)) != 2);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        pthread_join(other, NULL);
        assert_int_equal(status, 0);
        assert_int_equal(wrong, 0);
    }
}

int run_host_array_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_host_batch_is_right_in_one_block_and_in_many),
        TEST(items_that_outgrow_a_block_cross_in_pieces),
        TEST(a_host_batch_works_in_place),
        TEST(items_that_grow_or_shrink_in_place_spare_one_another),
        TEST(a_host_batch_may_be_pinned_but_not_on_the_device),
        TEST(arrays_that_are_registered_in_part_or_in_parts_work),
        TEST(tables_that_change_where_they_lie_are_read_anew),
        TEST(a_repeated_call_plans_nothing_and_trimming_or_closing_frees_what_was_kept),
        TEST(what_is_kept_is_bounded),
        TEST(threads_may_make_the_same_calls_at_once),
        TEST(a_child_of_fork_can_call_whatever_its_parents_threads_were_doing),
    };
    const int failures = cmocka_run_group_tests_name("host", tests, NULL, NULL);

    brim_device_trim(suite.device);
    return failures;
}
