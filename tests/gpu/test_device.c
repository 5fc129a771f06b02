/* The GPU device's dealings with its driver, on the simulator. */
#include "gpu/runtime/module.h"
#include "gpu/runtime/stream.h"
#include "simulator/simulator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_absent(const simulator_model *model, const char *name, const char *words)
{
    brim_device *device;

    simulator_install(model);
    assert_int_equal(brim_device_open(&device, name), BRIM_ERROR_NO_DEVICE);
    if (!strstr(brim_last_error(), words))
        fail_msg("\"%s\" lacks \"%s\"", brim_last_error(), words);
}

static brim_device *open_model(const simulator_model *model)
{
    brim_device *device;

    simulator_install(model);
    assert_int_equal(brim_device_open(&device, "cuda"), BRIM_OK);
    return device;
}

static void close_without_a_trace(brim_device *device)
{
    brim_device_close(device);
    assert_string_equal(simulator_take_fault(), "");
    assert_int_equal(simulator_live_objects(), 0);
}

static void an_unusable_driver_or_gpu_is_explained(void **state)
{
    simulator_model old_driver = SIMULATOR_H100;
    simulator_model old_gpu = SIMULATOR_TURING;
    simulator_model no_gpu = SIMULATOR_H100;

    (void)state;
    old_driver.driver_version = 11040;
    old_gpu.limits.architecture = 61;
    no_gpu.gpus = 0;
    assert_absent(&old_driver, "cuda", "too old: it supports CUDA 11.4, and 12.0 is needed");
    assert_int_equal(brim_device_count(), 1);
    assert_absent(&old_gpu, "cuda", "is sm_61, and sm_75 or later is needed");
    assert_absent(&no_gpu, "cuda", "no CUDA-capable device");
    assert_absent(&SIMULATOR_H100, "cuda:1", "shows 1 GPU");
}

static void only_an_installed_driver_or_gpu_that_is_unusable_counts_as_a_failure(void **state)
{
    simulator_model model = SIMULATOR_TURING;
    brim_device *device;
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};

    (void)state;
    simulator_install(&model);
    assert_null(brim_gpu_failure());
    model.gpus = 0;
    simulator_install(&model);
    assert_null(brim_gpu_failure());
    model.gpus = 1;
    model.driver_version = 11040;
    simulator_install(&model);
    assert_non_null(strstr(brim_gpu_failure(), "driver is too old"));
    model = SIMULATOR_TURING;
    model.limits.architecture = 61;
    simulator_install(&model);
    assert_non_null(strstr(brim_gpu_failure(), "is sm_61"));
    unsetenv("BRIMSTONE_DEVICE");
    assert_int_equal(brim_device_open(&device, NULL), BRIM_OK);
    assert_int_equal(brim_device_describe(device, &info), BRIM_OK);
    assert_int_equal(info.type, BRIM_DEVICE_CPU);
    brim_device_close(device);
}

static void the_real_driver_opens_or_says_why_not(void **state)
{
    brim_device *device;

    (void)state;
    simulator_remove();

    const brim_status status = brim_device_open(&device, "cuda");

    if (brim_device_count() == 1) {
        assert_int_equal(status, BRIM_ERROR_NO_DEVICE);
        assert_non_null(strstr(brim_last_error(), "NVIDIA driver"));
    } else {
        assert_int_equal(status, BRIM_OK);
    }
    brim_device_close(device);
}

static void limits_come_from_the_device(void **state)
{
    simulator_model partition = SIMULATOR_H100;

    (void)state;
    for (int cluster = 1; cluster <= 16; cluster += 3) {
        partition.limits.max_cluster = cluster;

        brim_device *device = open_model(&partition);
        const gpu_limits *limits = &gpu_of(device)->limits;

        assert_in_range(limits->max_cluster, cluster / 2 + 1, cluster);
        assert_int_equal(limits->max_cluster & (limits->max_cluster - 1), 0);
        partition.limits.max_cluster = limits->max_cluster;
        assert_memory_equal(limits, &partition.limits, sizeof *limits);
        close_without_a_trace(device);
    }
}

static void use_briefly(brim_device *device)
{
    const brim_scaling doubling = {BRIM_SCALING_INIT, .count = 4, .alpha = {2}};
    float x[] = {1, 2, 3, 4};
    void *memory;

    assert_int_equal(brim_alloc(device, &memory, sizeof x), BRIM_OK);
    assert_int_equal(brim_copy(device, memory, x, sizeof x), BRIM_OK);
    assert_int_equal(brim_scale(device, &doubling, memory, NULL), BRIM_OK);
    assert_int_equal(brim_scale(device, &doubling, x, NULL), BRIM_ERROR_ARGUMENT);
    assert_int_equal(brim_scale(device, &doubling, (float *)memory + 1, NULL), BRIM_ERROR_ARGUMENT);
    assert_int_equal(brim_copy(device, x, memory, sizeof x), BRIM_OK);
    assert_true(x[0] == 2 && x[3] == 8);
    brim_free(device, memory);
}

static void the_callers_context_and_capture_mode_stay_as_they_were(void **state)
{
    brim_device *device = open_model(&SIMULATOR_H100);
    const gpu_driver *driver = gpu_of(device)->driver;
    char foreign;
    void *const contexts[] = {NULL, &foreign, gpu_of(device)->context};

    (void)state;
    for (int i = 0; i < 3; i++) {
        void *current;
        int mode = 0;

        driver->context_push(contexts[i]);
        use_briefly(device);
        driver->context_pop(&current);
        assert_ptr_equal(current, contexts[i]);
        assert_int_not_equal(driver->context_pop(&current), DRIVER_SUCCESS);
        driver->exchange_capture_mode(&mode);
        assert_int_equal(mode, 0);
    }
    close_without_a_trace(device);
}

static void a_copy_beyond_an_allocation_is_the_callers_mistake(void **state)
{
    brim_device *device = open_model(&SIMULATOR_H100);
    char host[16] = {0};
    void *memory;

    (void)state;
    assert_int_equal(brim_alloc(device, &memory, sizeof host / 2), BRIM_OK);
    assert_int_equal(brim_copy(device, memory, host, sizeof host), BRIM_ERROR_ARGUMENT);
    assert_int_equal(brim_copy(device, host, memory, sizeof host), BRIM_ERROR_ARGUMENT);
    assert_non_null(strstr(brim_last_error(), "16 bytes"));
    brim_free(device, memory);
    close_without_a_trace(device);
}

/* Kernels that differ only in how they are launched. */
static gpu_kernel *load_numbered(brim_device *device, int number)
{
    ir_kernel code = {.name = "numbered", .threads = 32, .cluster = 1, .shared_bytes = 16 * (size_t)number};
    gpu_kernel *kernel = NULL;

    ir_synchronize(&code.body, IR_BARRIER);
    assert_int_equal(ir_finish(&code.body, NULL, 0), BRIM_OK);
    assert_int_equal(gpu_kernel_load(gpu_of(device), &code, &kernel), BRIM_OK);
    ir_release(&code.body);
    return kernel;
}

static void equal_kernels_compile_once(void **state)
{
    brim_device *device = open_model(&SIMULATOR_TURING);
    gpu_kernel *first = load_numbered(device, 1);

    (void)state;
    gpu_kernel_release(gpu_of(device), first);
    assert_ptr_equal(load_numbered(device, 1), first);
    assert_ptr_not_equal(load_numbered(device, 2), first);
    assert_int_equal(simulator_compilations(), GPU_SCALE_VARIANTS + 2);
    close_without_a_trace(device);
}

static void the_cache_is_bounded_and_spares_kernels_in_use(void **state)
{
    enum { KERNELS = 500, BOUND = 100 };
    brim_device *device = open_model(&SIMULATOR_TURING);
    gpu_kernel *held = load_numbered(device, 0);

    (void)state;
    for (int number = 1; number < KERNELS; number++) {
        gpu_kernel *kernel = load_numbered(device, number);

        assert_int_equal(gpu_launch_alone(gpu_of(device), kernel, 1, NULL, NULL), BRIM_OK);
        assert_true(gpu_fence(gpu_of(device)));
        gpu_kernel_release(gpu_of(device), kernel);
    }
    assert_in_range(simulator_live_objects(), 1, BOUND);
    assert_ptr_equal(load_numbered(device, 0), held);
    assert_int_equal(simulator_compilations(), GPU_SCALE_VARIANTS + KERNELS);
    close_without_a_trace(device);
}

static void transform_with_borrowed_workspace(brim_device *device, const brim_fft *fft, size_t bytes)
{
    brim_plan *plan;
    void *x;

    assert_int_equal(brim_plan_fft(&plan, device, fft), BRIM_OK);
    assert_int_not_equal(brim_plan_workspace_size(plan), 0);
    assert_int_equal(brim_alloc(device, &x, bytes), BRIM_OK);
    assert_int_equal(brim_fill_async(device, x, 0, bytes, NULL), BRIM_OK);
    assert_int_equal(brim_execute(plan, x, x, NULL), BRIM_OK);
    brim_plan_destroy(plan);
    brim_free(device, x);
}

static void another_threads_graph_capture_survives(void **state)
{
    enum { N = 16384, EVICTING_KERNELS = 100 };
    static float samples[N][2];
    const brim_fft fft = {BRIM_FFT_INIT, .n = {N}, .flags = BRIM_IN_PLACE};
    brim_device *device;

    (void)state;
    simulator_install(&SIMULATOR_TURING);
    simulator_begin_capture();
    assert_int_equal(brim_device_open(&device, "cuda"), BRIM_OK);
    use_briefly(device);
    transform_with_borrowed_workspace(device, &fft, sizeof samples);
    assert_int_equal(brim_transform_host(device, &fft, samples, samples), BRIM_OK);
    for (int number = 0; number < EVICTING_KERNELS; number++)
        gpu_kernel_release(gpu_of(device), load_numbered(device, number));
    close_without_a_trace(device);
    assert_true(simulator_end_capture());
}

static void synchronising_the_device_ruins_a_graph_capture(void **state)
{
    brim_device *device = open_model(&SIMULATOR_TURING);

    (void)state;
    simulator_begin_capture();
    assert_int_equal(brim_device_synchronize(device), BRIM_OK);
    assert_false(simulator_end_capture());
    close_without_a_trace(device);
}

static void a_failure_while_opening_leaks_nothing(void **state)
{
    (void)state;
    simulator_install(&SIMULATOR_H100);
    for (long call = 1, reached = true; reached; call++) {
        brim_device *device;

        simulator_fail_call(call);

        const brim_status status = brim_device_open(&device, "cuda");

        reached = !simulator_failure_pending();
        simulator_fail_call(0);
        assert_int_equal(status != BRIM_OK, reached);
        close_without_a_trace(device);
    }
}

static void a_host_batch_may_be_larger_than_the_device(void **state)
{
    enum { N = 8, HOP = 1 << 16, ITEMS = 400 };
    static float in[ITEMS][HOP];
    static float out[ITEMS][N + 2];
    const brim_steps steps = {BRIM_STEPS_INIT, .hop = HOP};
    const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_R2C, .n = {N}, .batch = ITEMS, .steps = &steps};
    simulator_model small = SIMULATOR_TURING;

    (void)state;
    small.memory_bytes = sizeof in / 4;
    for (int i = 0; i < ITEMS; i++)
        in[i][0] = (float)i;

    brim_device *device = open_model(&small);

    assert_int_equal(brim_transform_host(device, &fft, in, out), BRIM_OK);
    for (int i = 0; i < ITEMS; i++)
        assert_true(out[i][0] == (float)i && out[i][N] == (float)i);
    close_without_a_trace(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unusable_driver_or_gpu_is_explained),
        cmocka_unit_test(only_an_installed_driver_or_gpu_that_is_unusable_counts_as_a_failure),
        cmocka_unit_test(the_real_driver_opens_or_says_why_not),
        cmocka_unit_test(limits_come_from_the_device),
        cmocka_unit_test(the_callers_context_and_capture_mode_stay_as_they_were),
        cmocka_unit_test(a_copy_beyond_an_allocation_is_the_callers_mistake),
        cmocka_unit_test(equal_kernels_compile_once),
        cmocka_unit_test(the_cache_is_bounded_and_spares_kernels_in_use),
        cmocka_unit_test(another_threads_graph_capture_survives),
        cmocka_unit_test(synchronising_the_device_ruins_a_graph_capture),
        cmocka_unit_test(a_failure_while_opening_leaks_nothing),
        cmocka_unit_test(a_host_batch_may_be_larger_than_the_device),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
