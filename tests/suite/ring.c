/* How pipelines wait, refuse and fail. */
#include "heap.h"
#include "simulator/simulator.h"
#include "suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 16, FRAMES = 2, BLOCKS = 3 };

static brim_status create(brim_pipeline **pipeline, brim_device *device, brim_fold fold)
{
    const brim_pipeline_options options = {BRIM_PIPELINE_OPTIONS_INIT, .blocks = BLOCKS, .fold = fold,
                                           .fold_frames = fold ? 2 * FRAMES + 1 : 0};

    return brim_pipeline_create(pipeline, device,
                                FFT(.n = {N}, .batch = FRAMES, .steps = STEPS(.output = BRIM_OUTPUT_POWER)), &options);
}

static brim_status push(brim_pipeline *pipeline, brim_wait wait)
{
    brim_block block = {BRIM_BLOCK_INIT};
    const brim_status status = brim_pipeline_acquire(pipeline, &block, wait);

    if (status != BRIM_OK)
        return status;
    memset(block.data, 0, block.bytes);
    return brim_pipeline_submit(pipeline, block.count);
}

static brim_status pull(brim_pipeline *pipeline, brim_wait wait)
{
    return brim_pipeline_receive(pipeline, &(brim_block){BRIM_BLOCK_INIT}, wait);
}

/* Pushes or pulls on a thread of its own, until that is not BRIM_OK. */
typedef struct helper {
    pthread_t thread;
    brim_pipeline *pipeline;
    brim_status (*step)(brim_pipeline *pipeline, brim_wait wait);
    brim_status status;
    bool has_message;
} helper;

static void *help(void *argument)
{
    helper *h = argument;

    do
        h->status = h->step(h->pipeline, BRIM_WAIT);
    while (h->status == BRIM_OK);
    h->has_message = brim_last_error()[0] != '\0';
    return NULL;
}

static void start(helper *h, brim_pipeline *pipeline, brim_status (*step)(brim_pipeline *pipeline, brim_wait wait))
{
    *h = (helper){.pipeline = pipeline, .step = step};
    assert_int_equal(pthread_create(&h->thread, NULL, help, h), 0);
}

static void a_full_ring_holds_the_producer_back(void **state)
{
    brim_pipeline *pipeline;

    (void)state;
    assert_ok(create(&pipeline, suite.device, BRIM_FOLD_NONE));
    assert_fails(pull(pipeline, BRIM_NO_WAIT), BRIM_NOT_READY, "");
    for (int i = 0; i < BLOCKS; i++)
        assert_ok(push(pipeline, BRIM_NO_WAIT));
    assert_fails(push(pipeline, BRIM_NO_WAIT), BRIM_NOT_READY, "");
    assert_ok(pull(pipeline, BRIM_WAIT_IF_FULL));
    /* Those rows are still lent. */
    assert_fails(push(pipeline, BRIM_NO_WAIT), BRIM_NOT_READY, "");
    assert_ok(pull(pipeline, BRIM_WAIT));
    assert_ok(push(pipeline, BRIM_NO_WAIT));
    brim_pipeline_destroy(pipeline);
}

static void polling_alone_reaches_the_end(void **state)
{
    brim_pipeline *pipeline;
    brim_status status;
    int results = 0;

    (void)state;
    assert_ok(create(&pipeline, suite.device, BRIM_FOLD_MAX));
    for (int i = 0; i < BLOCKS; i++)
        assert_ok(push(pipeline, BRIM_NO_WAIT));
    assert_ok(brim_pipeline_finish(pipeline));
    while ((status = pull(pipeline, BRIM_NO_WAIT)) == BRIM_OK || status == BRIM_NOT_READY)
        results += status == BRIM_OK;
    assert_int_equal(results, 2);
    assert_fails(status, BRIM_END, "");
    assert_fails(pull(pipeline, BRIM_WAIT), BRIM_END, "");
    brim_pipeline_destroy(pipeline);
}

static void cancelling_wakes_whoever_waits(void **state)
{
    (void)state;
    for (int side = 0; side < 2; side++) {
        brim_pipeline *pipeline;
        helper h;

        assert_ok(create(&pipeline, suite.device, BRIM_FOLD_NONE));
        start(&h, pipeline, side ? push : pull);
        assert_ok(side ? pull(pipeline, BRIM_WAIT) : push(pipeline, BRIM_WAIT));
        brim_pipeline_cancel(pipeline);
        pthread_join(h.thread, NULL);
        assert_int_equal(h.status, BRIM_ERROR_CANCELLED);
        assert_fails(brim_pipeline_finish(pipeline), BRIM_ERROR_CANCELLED, "cancelled");
        brim_pipeline_destroy(pipeline);
    }
}

static void misuse_is_refused_and_does_no_harm(void **state)
{
    brim_block block = {BRIM_BLOCK_INIT};
    brim_pipeline *pipeline;

    (void)state;
    assert_ok(create(&pipeline, suite.device, BRIM_FOLD_NONE));
    assert_refused(brim_pipeline_submit(pipeline, 0), "brim_pipeline_acquire");
    assert_refused(brim_pipeline_acquire(NULL, &block, BRIM_WAIT), "pipeline is NULL");
    assert_refused(brim_pipeline_acquire(pipeline, &(brim_block){0}, BRIM_WAIT), "block.size is 0");
    assert_refused(pull(pipeline, (brim_wait)3), "wait is 3");
    assert_ok(brim_pipeline_acquire(pipeline, &block, BRIM_WAIT));
    assert_refused(brim_pipeline_submit(pipeline, N * FRAMES + 1), "samples is 33");
    assert_refused(brim_pipeline_submit(pipeline, -1), "samples is -1");
    assert_ok(push(pipeline, BRIM_WAIT));
    assert_ok(brim_pipeline_finish(pipeline));
    assert_refused(push(pipeline, BRIM_WAIT), "brim_pipeline_finish");
    assert_ok(pull(pipeline, BRIM_WAIT));
    brim_pipeline_destroy(pipeline);
}

static void processing_is_refused_without_room_or_before_earlier_results_are_received(void **state)
{
    float in[2][2 * N] = {{1}, {2}};
    float out[2][N] = {{0}};
    brim_pipeline *p;

    (void)state;
    assert_ok(create(&p, suite.device, BRIM_FOLD_NONE));
    assert_ok(push(p, BRIM_WAIT));
    assert_refused(brim_pipeline_process(p, in, N, out, sizeof out, NULL, BRIM_WAIT), "receive those first");
    assert_ok(pull(p, BRIM_WAIT));
    assert_refused(brim_pipeline_process(p, in, 2L * N, out, sizeof out - 1, NULL, BRIM_WAIT), "give 128 bytes");
    assert_refused(brim_pipeline_process(p, in, -1, out, sizeof out, NULL, BRIM_WAIT), "samples is -1");
    assert_refused(brim_pipeline_process(p, NULL, N, out, sizeof out, NULL, BRIM_WAIT), "in is NULL");
    assert_refused(brim_pipeline_process(p, in, N, in, sizeof out, NULL, BRIM_WAIT), "overlap");
    assert_refused(brim_pipeline_process(p, in, N, out, sizeof out, NULL, BRIM_NO_WAIT), "wait is 1");
    assert_ok(brim_pipeline_process(p, in, 2L * N, out, sizeof out, NULL, BRIM_WAIT_IF_FULL));
    assert_ok(brim_pipeline_process(p, NULL, 0, NULL, 0, NULL, BRIM_WAIT));
    assert_true(out[0][N - 1] == 1 && out[1][N - 1] == 4);
    assert_ok(brim_pipeline_finish(p));
    assert_refused(brim_pipeline_process(p, NULL, 0, NULL, 0, NULL, BRIM_WAIT), "brim_pipeline_finish");
    brim_pipeline_destroy(p);
}

static brim_status create_with(const brim_fft *fft, brim_pipeline_options options)
{
    brim_pipeline *pipeline;

    options.size = sizeof options;

    const brim_status status = brim_pipeline_create(&pipeline, suite.device, fft, &options);

    assert_null(pipeline);
    return status;
}

static void bad_descriptors_are_refused(void **state)
{
    const brim_pipeline_options usual = {0};
    const brim_fft *fft = FFT(.n = {N});
    const brim_factor factor = {BRIM_FACTOR_INIT};
    float x[4 * N];

    (void)state;
    assert_refused(create_with(FFT(.n = {N}, .flags = BRIM_IN_PLACE), usual), "fft.flags is 0x1");
    assert_refused(create_with(FFT(.n = {N}, .layout = LAYOUT(.in_stride = {1}, .out_stride = {1})), usual), "layout");
    assert_fails(create_with(FFT(.n = {N}, .steps = STEPS(.hop = INT64_MAX)), usual), BRIM_ERROR_LIMIT, "");
    assert_refused(create_with(fft, (brim_pipeline_options){.blocks = 1}), "options.blocks is 1");
    assert_refused(create_with(fft, (brim_pipeline_options){.fold = BRIM_FOLD_MEAN}), "needs power");
    assert_refused(create_with(fft, (brim_pipeline_options){.fold_frames = 2}), "options.fold_frames is 2");
    assert_refused(create_with(FFT(.n = {N}, .steps = STEPS(.before = {&factor})), usual), "steps.before has a factor");
    assert_refused(brim_transform_host(suite.device, FFT(.n = {N}, .steps = STEPS(.after = {&factor})), x, x + 2L * N),
                   "steps.after has a factor");
    assert_refused(brim_transform_host(suite.device, fft, NULL, x), "in is NULL");
    assert_refused(brim_transform_host(suite.device, fft, x, x + N), "overlap");
    assert_refused(brim_transform_host(suite.device, FFT(.n = {N}, .flags = BRIM_IN_PLACE), x, x + 2L * N), "equal");
    assert_refused(brim_transform_host(suite.device, FFT(.n = {N}, .flags = BRIM_SPLIT_INPUT), x, x + 2L * N), "flags");
}

/* ---- Injected failures ---- */

static brim_status stream_on_two_threads(brim_device *device, brim_fold fold)
{
    brim_pipeline *pipeline;
    brim_status status = create(&pipeline, device, fold);
    helper consumer;

    if (status != BRIM_OK)
        return status;
    start(&consumer, pipeline, pull);
    for (int i = 0; i < 2 * BLOCKS && status == BRIM_OK; i++)
        status = push(pipeline, BRIM_WAIT);
    if (status == BRIM_OK)
        brim_pipeline_finish(pipeline);
    pthread_join(consumer.thread, NULL);
    /* A failure is everyone's, and stays. */
    status = brim_pipeline_finish(pipeline);
    assert_int_equal(consumer.status, status == BRIM_OK ? BRIM_END : status);
    assert_int_equal(consumer.has_message, status != BRIM_OK);
    brim_pipeline_destroy(pipeline);
    return status;
}

static brim_status stream_plain(brim_device *device)
{
    return stream_on_two_threads(device, BRIM_FOLD_NONE);
}

static brim_status stream_folded(brim_device *device)
{
    return stream_on_two_threads(device, BRIM_FOLD_MEAN);
}

/* Frames this far apart make a block each. */
static brim_status transform_in_pieces(brim_device *device)
{
    enum { HOP = 1 << 21, ITEMS = 3 };
    static const int8_t in[ITEMS * HOP];
    float out[ITEMS * (N + 2)];

    const brim_status status = brim_transform_host(
        device, FFT(.kind = BRIM_R2C, .n = {N}, .batch = ITEMS, .steps = STEPS(.input = BRIM_INPUT_INT8, .hop = HOP)),
        in, out);

    brim_device_trim(device);
    return status;
}

/* Items that move in place cross together, as a large one does. */
static brim_status transform_as_one_item(brim_device *device)
{
    static float x[3][2 * N];
    const brim_fft *fft =
        FFT(.n = {N}, .batch = COUNT_OF(x), .flags = BRIM_IN_PLACE, .steps = STEPS(.output_modes = {5}));
    const brim_status status = brim_transform_host(device, fft, x, x);

    brim_device_trim(device);
    return status;
}

static brim_status process_registered(brim_device *device)
{
    static float in[2 * BLOCKS * FRAMES][2 * N];
    float out[COUNT_OF(in)][N];
    brim_pipeline *pipeline = NULL;
    brim_status status = brim_register_host(device, in, sizeof in);

    if (status != BRIM_OK)
        return status;
    status = create(&pipeline, device, BRIM_FOLD_NONE);
    if (status == BRIM_OK)
        status = brim_pipeline_process(pipeline, in, (int64_t)COUNT_OF(in) * N, out, sizeof out, NULL, BRIM_WAIT);
    brim_unregister_host(device, in);
    brim_pipeline_destroy(pipeline);
    return status;
}

static brim_status (*const JOBS[])(brim_device *device) = {stream_plain, stream_folded, transform_in_pieces,
                                                           transform_as_one_item, process_registered};

static void a_failure_of_any_driver_call_is_reported_without_a_hang_or_a_leak(void **state)
{
    (void)state;
    if (suite.target->kind != TARGET_SIMULATOR)
        skip();
    for (int job = 0; job < COUNT_OF(JOBS); job++) {
        assert_ok(JOBS[job](suite.device));

        const long live = simulator_live_objects();

        for (long call = 1, reached = true; reached; call++) {
            simulator_fail_call(call);

            const brim_status status = JOBS[job](suite.device);

            reached = !simulator_failure_pending();
            simulator_fail_call(0);
            assert_true(reached ? status == BRIM_ERROR_DEVICE || status == BRIM_ERROR_MEMORY : status == BRIM_OK);
            assert_int_equal(simulator_live_objects(), live);
        }
    }
}

static void running_out_of_host_memory_leaks_nothing(void **state)
{
    brim_pipeline *pipeline;

    (void)state;
    assert_ok(stream_folded(suite.device));

    const int64_t live = heap_live_bytes();

    for (int64_t allocation = 1, reached = true; reached; allocation++) {
        heap_fail_at(allocation);

        const brim_status status = create(&pipeline, suite.device, BRIM_FOLD_MEAN);

        reached = heap_stop_failing();
        assert_int_equal(status, reached ? BRIM_ERROR_MEMORY : BRIM_OK);
        brim_pipeline_destroy(pipeline);
        assert_int_equal(heap_live_bytes(), live);
    }
}

/* Moving all of an unfinished frame for each few samples would take time in proportion to its square. */
static void an_unfinished_frame_is_appended_to_where_it_lies(void **state)
{
    enum { LONG = 64 };
    brim_block block = {BRIM_BLOCK_INIT};
    brim_pipeline *pipeline;
    const float *last = NULL;

    (void)state;
    assert_ok(brim_pipeline_create(&pipeline, suite.device, FFT(.kind = BRIM_R2C, .n = {LONG}, .batch = 1), NULL));
    for (int i = 0; i < LONG; i++, last = block.data) {
        assert_ok(brim_pipeline_acquire(pipeline, &block, BRIM_WAIT));
        assert_int_equal(block.count, LONG);
        if (i > 1)
            assert_ptr_equal(block.data, last + 1);
        *(float *)block.data = (float)i;
        assert_ok(brim_pipeline_submit(pipeline, 1));
    }
    assert_ok(brim_pipeline_receive(pipeline, &block, BRIM_WAIT));
    assert_true(*(float *)block.data == LONG * (LONG - 1) / 2.0F);
    brim_pipeline_destroy(pipeline);
}

/* 1 if the idle pipeline works and the busy one says that it was in use, 0 if it does not say so, else 2. */
static int use_inherited(brim_pipeline *idle, brim_pipeline *busy)
{
    const bool works = push(idle, BRIM_WAIT) == BRIM_OK && pull(idle, BRIM_WAIT) == BRIM_OK;
    const bool refused = pull(busy, BRIM_NO_WAIT) == BRIM_ERROR_CANCELLED && strstr(brim_last_error(), "forked");

    brim_pipeline_destroy(idle);
    brim_pipeline_destroy(busy);
    return works ? refused : 2;
}

static void a_child_of_fork_can_use_or_destroy_its_parents_pipelines(void **state)
{
    enum { HANG_SECONDS = 30, TRIES = 1000 };
    brim_pipeline *idle;
    brim_pipeline *busy;
    helper consumer;
    int status = 0;

    (void)state;
    skip_unless_on(TARGET_CPU);
    if (suite.effort == EFFORT_QUICK) /* neither ThreadSanitizer nor qemu suits the child of a threaded process */
        skip();
    assert_ok(create(&idle, suite.device, BRIM_FOLD_NONE));
    assert_ok(create(&busy, suite.device, BRIM_FOLD_NONE));
    start(&consumer, busy, pull);
    for (int i = 0; i < TRIES && status == 0; i++) { /* until the consumer has begun to wait */
        const pid_t child = fork();

        if (child == 0) {
            alarm(HANG_SECONDS);
            _exit(use_inherited(idle, busy));
        }
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_ok(brim_pipeline_finish(busy));
    pthread_join(consumer.thread, NULL);
    assert_int_equal(consumer.status, BRIM_END);
    brim_pipeline_destroy(idle);
    brim_pipeline_destroy(busy);
}

int run_ring_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_full_ring_holds_the_producer_back),
        TEST(polling_alone_reaches_the_end),
        TEST(cancelling_wakes_whoever_waits),
        TEST(an_unfinished_frame_is_appended_to_where_it_lies),
        TEST(a_child_of_fork_can_use_or_destroy_its_parents_pipelines),
        TEST(misuse_is_refused_and_does_no_harm),
        TEST(processing_is_refused_without_room_or_before_earlier_results_are_received),
        TEST(bad_descriptors_are_refused),
        TEST(a_failure_of_any_driver_call_is_reported_without_a_hang_or_a_leak),
        TEST(running_out_of_host_memory_leaks_nothing),
    };

    return cmocka_run_group_tests_name("ring", tests, NULL, NULL);
}
