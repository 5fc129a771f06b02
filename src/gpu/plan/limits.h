/* All that a schedule knows of a GPU. */
#ifndef BRIM_GPU_PLAN_LIMITS_H
#define BRIM_GPU_PLAN_LIMITS_H

#include <stdint.h>

/* The same on every supported GPU. */
enum {
    GPU_WARP = 32,
    GPU_MAX_THREADS = 1024,
    GPU_MAX_BLOCKS = INT32_MAX,
    GPU_REGISTERS = 65536, /* 32-bit, in a multiprocessor */
    GPU_SECTOR_BYTES = 32,
    GPU_LINE_BYTES = 128
};

typedef struct gpu_limits {
    int architecture; /* 90 for compute capability 9.0 */
    int multiprocessors;
    int threads_per_multiprocessor;
    int max_cluster;          /* 1 where there are no clusters */
    int64_t shared_per_block; /* bytes, after opting in */
    int64_t shared_per_multiprocessor;
    int64_t l2_bytes;
    int64_t memory_rate; /* bytes a microsecond, at the peak */
} gpu_limits;

#endif
