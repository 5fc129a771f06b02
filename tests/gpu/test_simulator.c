/* The simulator catches each planted fault, passes the mended kernel, and counts as the hardware does. */
#include "core/integers.h"
#include "gpu/runtime/module.h"
#include "simulator/simulator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { THREADS = 64, WORDS = 256, SHARED_BYTES = 8192 };

/* The kernel's arrays of WORDS floats. The first two start as zeros, and the last unwritten. */
enum { DATA, COUNTERS, BLANK, ARRAYS };

typedef struct bench {
    ir_kernel code;
    ir_builder *b;
    ir_value thread;
    int64_t blocks;
    bool planted;
} bench;

static ir_access floats(ir_space space, int count)
{
    return (ir_access){.space = space, .element = IR_F32, .count = count};
}

static ir_value global_word(const bench *k, int array, ir_value index)
{
    return ir_mad(k->b, index, sizeof(float), ir_parameter(k->b, IR_I64, array));
}

static ir_value shared_word(const bench *k, ir_value index)
{
    return ir_times(k->b, index, sizeof(float));
}

static ir_value neighbour(const bench *k)
{
    return ir_rem(k->b, ir_plus(k->b, k->thread, 1), THREADS);
}

static ir_value own_place(const bench *k)
{
    return ir_mad(k->b, ir_block(k->b), THREADS, k->thread);
}

static void put(const bench *k, ir_space space, ir_value address)
{
    const ir_value one = ir_real(k->b, IR_F32, 1);

    ir_store(k->b, floats(space, 1), address, IR_NONE, &one);
}

/* Stores what it loaded, or the load would be dropped as dead. */
static void get(const bench *k, ir_space space, ir_value address)
{
    ir_value value = IR_NONE;

    ir_load(k->b, floats(space, 1), address, IR_NONE, &value);
    ir_store(k->b, floats(IR_GLOBAL, 1), global_word(k, BLANK, own_place(k)), IR_NONE, &value);
}

static void barrier_unless_planted(const bench *k)
{
    if (!k->planted)
        ir_synchronize(k->b, IR_BARRIER);
}

static void cluster_barrier(const bench *k, bool present)
{
    if (present) {
        ir_synchronize(k->b, IR_CLUSTER_ARRIVE);
        ir_synchronize(k->b, IR_CLUSTER_WAIT);
    }
}

static ir_value peer_word(bench *k)
{
    k->blocks = k->code.cluster = 2;
    return ir_peer(k->b, shared_word(k, k->thread), ir_rem(k->b, ir_plus(k->b, ir_block(k->b), 1), 2));
}

/* ---- Kernels that are right unless `planted` ---- */

static void global_overrun(bench *k)
{
    put(k, IR_GLOBAL, global_word(k, DATA, ir_plus(k->b, k->thread, WORDS - THREADS + k->planted)));
}

static void shared_underrun(bench *k)
{
    put(k, IR_SHARED, shared_word(k, ir_plus(k->b, k->thread, -(int64_t)k->planted)));
}

static void misaligned_vector(bench *k)
{
    const ir_value pair[] = {ir_real(k->b, IR_F32, 1), ir_real(k->b, IR_F32, 2)};
    const ir_value index = ir_plus(k->b, ir_times(k->b, k->thread, 2), k->planted);

    ir_store(k->b, floats(IR_GLOBAL, 2), global_word(k, DATA, index), IR_NONE, pair);
}

/* The product overflows from thread 2 on, which matters only if those threads use it. */
static void overflowing_index(bench *k)
{
    const ir_value large = ir_mul(k->b, k->thread, ir_int(k->b, IR_I32, 1 << 30));
    const ir_value one = ir_real(k->b, IR_F32, 1);

    ir_store(k->b, floats(IR_GLOBAL, 1), global_word(k, DATA, ir_div(k->b, large, 1 << 30)),
             ir_below(k->b, k->thread, 2 + k->planted), &one);
}

static void unwritten_global(bench *k)
{
    get(k, IR_GLOBAL, global_word(k, k->planted ? BLANK : DATA, k->thread));
}

static void shared_left_by_an_earlier_block(bench *k)
{
    k->blocks = 2;
    ir_if(k->b, ir_below(k->b, ir_block(k->b), k->planted ? 1 : 2));
    put(k, IR_SHARED, shared_word(k, k->thread));
    ir_end(k->b);
    get(k, IR_SHARED, shared_word(k, k->thread));
}

static void read_after_write(bench *k)
{
    put(k, IR_SHARED, shared_word(k, k->thread));
    barrier_unless_planted(k);
    get(k, IR_SHARED, shared_word(k, neighbour(k)));
}

static void write_after_write(bench *k)
{
    put(k, IR_SHARED, shared_word(k, k->thread));
    barrier_unless_planted(k);
    put(k, IR_SHARED, shared_word(k, neighbour(k)));
}

/* The writer's own read comes last, and must not hide its neighbour's. */
static void write_after_read(bench *k)
{
    get(k, IR_GLOBAL, global_word(k, DATA, neighbour(k)));
    get(k, IR_GLOBAL, global_word(k, DATA, k->thread));
    barrier_unless_planted(k);
    put(k, IR_GLOBAL, global_word(k, DATA, k->thread));
}

static void blocks_share_an_output(bench *k)
{
    k->blocks = 2;
    put(k, IR_GLOBAL, global_word(k, DATA, k->planted ? k->thread : own_place(k)));
}

static void divergent_barrier(bench *k)
{
    ir_if(k->b, ir_below(k->b, k->thread, THREADS - k->planted));
    ir_synchronize(k->b, IR_BARRIER);
    ir_end(k->b);
}

static void peer_not_started(bench *k)
{
    cluster_barrier(k, !k->planted);
    put(k, IR_CLUSTER, peer_word(k));
    cluster_barrier(k, true);
}

static void peer_gone(bench *k)
{
    put(k, IR_SHARED, shared_word(k, k->thread));
    cluster_barrier(k, true);
    get(k, IR_CLUSTER, peer_word(k));
    cluster_barrier(k, !k->planted);
}

static void peer_overwrites_what_is_being_read(bench *k)
{
    put(k, IR_SHARED, shared_word(k, k->thread));
    cluster_barrier(k, true);
    get(k, IR_SHARED, shared_word(k, k->thread));
    cluster_barrier(k, !k->planted);
    put(k, IR_CLUSTER, peer_word(k));
    cluster_barrier(k, true);
}

static void peer_never_arrives(bench *k)
{
    k->blocks = k->code.cluster = 2;
    ir_if(k->b, ir_below(k->b, ir_block(k->b), k->planted ? 1 : 2));
    cluster_barrier(k, true);
    ir_end(k->b);
}

/* All blocks write the same words. It may await those with lower tickets, but not those with lower indices. */
static void awaits_a_later_block(bench *k)
{
    const ir_value counter = ir_parameter(k->b, IR_I64, COUNTERS);
    const ir_value leader = ir_is(k->b, k->thread, 0);
    const ir_value ticket = ir_ticket(k->b, ir_plus(k->b, counter, sizeof(int32_t)), leader);

    k->blocks = 3;
    ir_await(k->b, counter, k->planted ? ir_block(k->b) : ticket, leader);
    ir_synchronize(k->b, IR_BARRIER);
    put(k, IR_GLOBAL, global_word(k, DATA, k->thread));
    ir_synchronize(k->b, IR_BARRIER);
    ir_signal(k->b, counter, leader);
}

static void overtakes_the_previous_kernel(bench *k)
{
    if (k->planted)
        get(k, IR_GLOBAL, global_word(k, DATA, k->thread));
    ir_synchronize(k->b, IR_AWAIT_PREVIOUS_KERNEL);
    put(k, IR_GLOBAL, global_word(k, DATA, k->thread));
}

static void too_much_shared_memory(bench *k)
{
    k->code.shared_bytes = (size_t)SIMULATOR_H100.limits.shared_per_block + k->planted;
}

static void too_many_threads(bench *k)
{
    k->code.threads = GPU_MAX_THREADS + k->planted;
}

static void too_large_a_cluster(bench *k)
{
    k->blocks = k->code.cluster = SIMULATOR_H100.limits.max_cluster + k->planted;
}

static void part_of_a_cluster(bench *k)
{
    k->code.cluster = 2;
    k->blocks = 2 + k->planted;
}

/* ---- Running them ---- */

static brim_status run_on(brim_device *device, const bench *k)
{
    void *arrays[ARRAYS];
    uint64_t parameters[ARRAYS];
    gpu_kernel *kernel = NULL;

    for (int i = 0; i < ARRAYS; i++) {
        assert_int_equal(device->ops->alloc(device, MEMORY_DEVICE, WORDS * sizeof(float), &arrays[i]), BRIM_OK);
        assert_int_equal(device->ops->fill(device, arrays[i], 0, i == BLANK ? 0 : WORDS * sizeof(float), NULL),
                         BRIM_OK);
        parameters[i] = (uintptr_t)arrays[i];
    }

    brim_status status = gpu_kernel_load(gpu_of(device), &k->code, &kernel);

    if (status == BRIM_OK)
        status = gpu_launch_alone(gpu_of(device), kernel, k->blocks, parameters, NULL);
    if (status == BRIM_OK)
        status = device->ops->synchronize(device);
    gpu_kernel_release(gpu_of(device), kernel);
    for (int i = 0; i < ARRAYS; i++)
        device->ops->free(device, MEMORY_DEVICE, arrays[i]);
    return status;
}

static brim_status run(void (*build)(bench *k), bool planted)
{
    bench k = {.code = {.name = "probe", THREADS, 1, .shared_bytes = SHARED_BYTES, .parameter_count = ARRAYS},
               .blocks = 1,
               .planted = planted};
    brim_device *device = NULL;

    k.b = &k.code.body;
    k.thread = ir_thread(k.b, THREADS);
    build(&k);
    assert_int_equal(ir_finish(k.b, NULL, 0), BRIM_OK);
    assert_int_equal(gpu_device_open(0, &device), BRIM_OK);

    const brim_status status = run_on(device, &k);

    device->ops->close(device);
    ir_release(k.b);
    return status;
}

static void every_planted_fault_is_caught_and_named(void **state)
{
    static const struct {
        void (*build)(bench *k);
        const char *words;
    } faults[] = {
        {global_overrun, "out of bounds"},
        {shared_underrun, "out of bounds"},
        {misaligned_vector, "misaligned"},
        {overflowing_index, "overflowed"},
        {unwritten_global, "unwritten"},
        {shared_left_by_an_earlier_block, "unwritten"},
        {read_after_write, "reads after a write"},
        {write_after_write, "writes after a write"},
        {write_after_read, "writes after a read"},
        {blocks_share_an_output, "writes after a write"},
        {divergent_barrier, "only 63 of 64 threads"},
        {peer_not_started, "may not have started"},
        {peer_gone, "may still be using"},
        {peer_overwrites_what_is_being_read, "races"},
        {peer_never_arrives, "never arrives"},
        {awaits_a_later_block, "earlier blocks have not reached"},
        {overtakes_the_previous_kernel, "before the previous kernel"},
        {too_much_shared_memory, "more shared memory"},
        {too_many_threads, "threads are beyond"},
        {too_large_a_cluster, "cluster's blocks are beyond"},
        {part_of_a_cluster, "whole number of clusters"},
    };

    (void)state;
    for (int i = 0; i < COUNT_OF(faults); i++) {
        if (run(faults[i].build, false) != BRIM_OK)
            fail_msg("mended kernel %d failed: %s", i, brim_last_error());
        if (run(faults[i].build, true) != BRIM_ERROR_DEVICE || !strstr(brim_last_error(), faults[i].words))
            fail_msg("fault %d was not reported as '%s': %s", i, faults[i].words, brim_last_error());
    }
    assert_int_equal(simulator_live_objects(), 0);
}

/* ---- Counts. `planted` doubles the stride ---- */

static void global_words(bench *k)
{
    put(k, IR_GLOBAL, global_word(k, DATA, ir_times(k->b, k->thread, 1 + k->planted)));
}

static void shared_vectors(const bench *k, int count)
{
    const ir_value one = ir_real(k->b, IR_F32, 1);
    const ir_value index = ir_times(k->b, k->thread, (int64_t)count * (1 + k->planted));

    ir_store(k->b, floats(IR_SHARED, count), shared_word(k, index), IR_NONE, (ir_value[]){one, one, one, one});
}

static void shared_of_each_width(bench *k)
{
    for (int count = 1; count <= IR_MAX_VECTOR; count *= 2) {
        shared_vectors(k, count);
        ir_synchronize(k->b, IR_BARRIER);
    }
}

static simulator_counts count(void (*build)(bench *k), bool planted)
{
    simulator_start_counting();
    assert_int_equal(run(build, planted), BRIM_OK);
    return simulator_stop_counting();
}

static void a_stride_of_two_doubles_the_sectors(void **state)
{
    const long sectors = THREADS * sizeof(float) / GPU_SECTOR_BYTES;

    (void)state;
    assert_int_equal(count(global_words, false).store_sectors, sectors);
    assert_int_equal(count(global_words, true).store_sectors, 2 * sectors);
    assert_int_equal(count(global_words, true).ideal_store_sectors, sectors);
}

static void a_stride_of_two_conflicts_once_in_each_wavefront(void **state)
{
    const long wavefronts = (1L + 2 + 4) * THREADS / GPU_WARP;
    const simulator_counts dense = count(shared_of_each_width, false);
    const simulator_counts sparse = count(shared_of_each_width, true);

    (void)state;
    assert_int_equal(dense.shared_wavefronts, wavefronts);
    assert_int_equal(dense.bank_conflicts, 0);
    assert_int_equal(dense.barriers, 3);
    assert_int_equal(sparse.shared_wavefronts, 2 * wavefronts);
    assert_int_equal(sparse.bank_conflicts, wavefronts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_planted_fault_is_caught_and_named),
        cmocka_unit_test(a_stride_of_two_doubles_the_sectors),
        cmocka_unit_test(a_stride_of_two_conflicts_once_in_each_wavefront),
    };

    simulator_install(&SIMULATOR_H100);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
