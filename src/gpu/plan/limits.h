/* All that a schedule knows of a GPU. */
#ifndef BRIM_GPU_PLAN_LIMITS_H
#define BRIM_GPU_PLAN_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

/* The same on every supported GPU. */
enum {
    GPU_WARP = 32,
    GPU_MAX_THREADS = 1024,
    GPU_MAX_BLOCKS = INT32_MAX,
    GPU_PORTABLE_CLUSTER = 8,    /* blocks, where there are clusters; a kernel must ask for more */
    GPU_REGISTERS = 65536,       /* 32-bit, in a multiprocessor */
    GPU_REGISTER_PARTITIONS = 4, /* a warp's registers lie in one quarter of a multiprocessor */
    GPU_REGISTER_GRAIN = 8,
    GPU_THREAD_REGISTERS = 255,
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
    int64_t memory_rate;           /* bytes a microsecond, at the peak */
    bool compiles_functions_apart; /* the driver can, on several threads, and calls them without saving registers */
} gpu_limits;

/* The most registers for each thread with which that many blocks fit on a multiprocessor. */
static inline int gpu_thread_registers(int threads, int blocks)
{
    const int warps = blocks * ((threads + GPU_WARP - 1) / GPU_WARP);
    const int in_partition = (warps + GPU_REGISTER_PARTITIONS - 1) / GPU_REGISTER_PARTITIONS;
    const int registers =
        GPU_REGISTERS / GPU_REGISTER_PARTITIONS / GPU_WARP / in_partition / GPU_REGISTER_GRAIN * GPU_REGISTER_GRAIN;

    return registers < GPU_THREAD_REGISTERS ? registers : GPU_THREAD_REGISTERS;
}

#endif
