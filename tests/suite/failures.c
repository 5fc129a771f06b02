/* A failure at every allocation and every driver call, in turn. */
#include "suite.h"

#include "heap.h"

#include <string.h>

typedef struct injector {
    void (*arm)(int64_t nth);
    bool (*disarm)(void); /* whether the failure happened */
    const char *words;    /* in every report of one */
} injector;

static void arm_driver(int64_t nth)
{
    simulator_fail_call((long)nth);
}

static bool disarm_driver(void)
{
    const bool happened = !simulator_failure_pending();

    simulator_fail_call(0);
    return happened;
}

static void execute_and_judge(trial *t)
{
    const brim_status status = trial_execute(t, t->plan);
    verdict untouched = {0};

    if (succeeded(&t->verdict, status) && trial_collect(t))
        trial_judge(t);
    for (int i = 0; i < TRIAL_BUFFERS && status == BRIM_ERROR_MEMORY; i++)
        if (!buffer_download(&t->buffers[i], &untouched) ||
            !buffer_is_unchanged(&t->buffers[i], "a buffer", &untouched))
            fail_msg("after an allocation error: %s", untouched.reason);
}

static void scale_pinned_memory(brim_device *device, verdict *v)
{
    void *memory;

    if (!succeeded(v, brim_alloc_host(device, &memory, sizeof(float))))
        return;
    if (succeeded(v, brim_fill_async(device, memory, 0, sizeof(float), NULL)) &&
        succeeded(v, brim_scale(device, &(brim_scaling){BRIM_SCALING_INIT, .count = 1, .alpha = {2}}, memory, NULL)))
        succeeded(v, brim_device_synchronize(device));
    brim_free_host(device, memory);
}

/* From opening a device to closing it, stopping at the first failure. */
static verdict whole_life(const char *line)
{
    brim_device *device;
    verdict v = {0};
    trial t;

    if (!succeeded(&v, brim_device_open(&device, target_device_name(suite.target))))
        return v;
    if (trial_begin(&t, device, line) && trial_prepare(&t) && trial_upload(&t))
        execute_and_judge(&t);
    v = trial_end(&t);
    if (!v.failed)
        scale_pinned_memory(device, &v);
    brim_device_close(device);
    return v;
}

static verdict life_of_an_inverse_stft(const char *name)
{
    const brim_istft istft = {BRIM_ISTFT_INIT, .n = 66, .hop = strstr(name, "deep") ? 1 : 22, .frames = 5};
    brim_device *device;
    brim_plan *plan;
    verdict v = {0};

    if (!succeeded(&v, brim_device_open(&device, target_device_name(suite.target))))
        return v;
    succeeded(&v, brim_plan_istft(&plan, device, &istft));
    brim_plan_destroy(plan);
    brim_device_close(device);
    return v;
}

static void inject_everywhere(const injector *inject, verdict (*life)(const char *line), const char *line)
{
    int reported = 0;

    assert_false(life(line).failed); /* and what lasts as long as the process now exists */

    const int64_t host_bytes = heap_live_bytes();
    const long objects = simulator_live_objects();
    bool happened = true;

    for (int64_t nth = 1; happened; nth++) {
        inject->arm(nth);

        const verdict v = life(line);

        happened = inject->disarm();
        if (v.failed && (!happened || !strstr(v.reason, inject->words)))
            fail_msg("'%s', failure %" PRId64 ": %s", line, nth, v.reason);
        if (suite.target->kind == TARGET_SIMULATOR)
            assert_string_equal(simulator_take_fault(), "");
        if (heap_live_bytes() != host_bytes || simulator_live_objects() != objects)
            fail_msg("'%s', failure %" PRId64 " (%s) leaked %" PRId64 " bytes and %ld driver objects", line, nth,
                     v.reason, heap_live_bytes() - host_bytes, simulator_live_objects() - objects);
        reported += v.failed;
    }
    assert_true(reported > 0);
}

static void inject_into_each_kind_of_plan(const injector *inject)
{
    static const char *const lines[] = {"c2c 6 b2 inplace splitin steps=3",
                                        "r2c 12x10 steps=5 workspace",
                                        "c2r 211",
                                        "c2r 6x47 b2 sliced f64",
                                        "c2c 4096",
                                        "r2c 4096 b16 threads=2"};
    const int64_t count = by_effort(2, by_target(COUNT_OF(lines), 3, 1), by_target(COUNT_OF(lines), 5, 2));

    for (int i = 0; i < count; i++)
        inject_everywhere(inject, whole_life, lines[i]);
    inject_everywhere(inject, life_of_an_inverse_stft, "inverse STFT");
    inject_everywhere(inject, life_of_an_inverse_stft, "deep inverse STFT");
    if (suite.target->model == &SIMULATOR_TINY) /* where so short an axis keeps its DC and Nyquist bins apart */
        inject_everywhere(inject, whole_life, "c2r 2187 leanest steps=2");
}

static void every_failed_allocation_is_reported_and_leaks_nothing(void **state)
{
    (void)state;
    inject_into_each_kind_of_plan(&(injector){heap_fail_at, heap_stop_failing, "out of memory: out of host memory"});
}

static void every_failed_driver_call_is_reported_and_leaks_nothing(void **state)
{
    (void)state;
    if (suite.target->kind != TARGET_SIMULATOR)
        skip();
    inject_into_each_kind_of_plan(&(injector){arm_driver, disarm_driver, "driver"});
}

int run_failure_tests(void)
{
    const struct CMUnitTest failures[] = {
        TEST(every_failed_allocation_is_reported_and_leaks_nothing),
        TEST(every_failed_driver_call_is_reported_and_leaks_nothing),
    };

    return cmocka_run_group_tests(failures, NULL, NULL);
}
