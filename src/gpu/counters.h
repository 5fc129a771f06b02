/* Clearing the counters of fused passes. */
#ifndef BRIM_GPU_COUNTERS_H
#define BRIM_GPU_COUNTERS_H

#include "gpu/runtime/lifetime.h"

/* Loads the kernel, so that gpu_counters_clear() never compiles. */
brim_status gpu_counters_prepare(gpu_device *gpu);

/* `counters` has UNIT_COUNTER_BYTES for each of `count`. */
brim_status gpu_counters_clear(const gpu_queue *queue, void *counters, int64_t count);

#endif
