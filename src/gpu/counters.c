/* A kernel does it and not the driver's memset, since only between two kernels can a launch overlap the work before. */
#include "gpu/counters.h"

#include "core/integers.h"
#include "core/status.h"
#include "gpu/plan/schedule.h"
#include "gpu/runtime/module.h"

#include <stdio.h>

enum { COUNTERS, COUNT, PARAMETERS };

enum { CLEARING_THREADS = 256 };

static void build_clearing(ir_kernel *code, int variant)
{
    ir_builder *b = &code->body;
    const ir_access pair = {IR_GLOBAL, IR_I32, UNIT_COUNTER_BYTES / sizeof(int32_t), IR_CACHE_DEFAULT};
    const ir_value index = ir_mad(b, ir_block(b), CLEARING_THREADS, ir_thread(b, CLEARING_THREADS));
    const ir_value zero = ir_int(b, IR_I32, 0);

    (void)variant;
    ir_synchronize(b, IR_ADMIT_NEXT_KERNEL);
    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);
    ir_store(b, pair, ir_mad(b, index, UNIT_COUNTER_BYTES, ir_parameter(b, IR_I64, COUNTERS)),
             ir_less(b, index, ir_parameter(b, IR_I64, COUNT)), (ir_value[]){zero, zero});
    (void)snprintf(code->name, sizeof code->name, "brimstone_clear_counters");
    code->threads = CLEARING_THREADS;
    code->parameter_count = PARAMETERS;
}

brim_status gpu_counters_prepare(gpu_device *gpu)
{
    const gpu_kernel *kernel = NULL;

    return gpu_kernel_once(gpu, &gpu->clearing_kernel, 0, build_clearing, &kernel);
}

brim_status gpu_counters_clear(const gpu_queue *queue, void *counters, int64_t count)
{
    const uint64_t parameters[PARAMETERS] = {[COUNTERS] = (uintptr_t)counters, [COUNT] = (uint64_t)count};

    return gpu_launch(queue, queue->gpu->clearing_kernel, divide_up(count, CLEARING_THREADS), parameters);
}
