/* What kernels and plans need from an open GPU. Every function makes the device's context current for its own
 * duration only. */
#ifndef BRIM_GPU_RUNTIME_H
#define BRIM_GPU_RUNTIME_H

#include "core/device.h"
#include "gpu/limits.h"
#include "ir/ir.h"

/* A compiled kernel. */
typedef struct gpu_kernel gpu_kernel;

const gpu_limits *gpu_device_limits(const brim_device *device);

/* Compiles finished code, or finds it in the device's bounded cache. `code` stays the caller's. */
brim_status gpu_kernel_load(brim_device *device, const ir_kernel *code, gpu_kernel **kernel);

/* Launches that are still queued complete. NULL does nothing. */
void gpu_kernel_release(brim_device *device, gpu_kernel *kernel);

/* An estimate of the memory that the kernel holds. */
size_t gpu_kernel_bytes(const gpu_kernel *kernel);

/* The parameter from which a kernel reads `value` in that precision. */
uint64_t gpu_real_parameter(double value, brim_precision precision);

/* `blocks` is a multiple of the cluster size, and at most GPU_MAX_BLOCKS. */
brim_status gpu_launch(brim_device *device, const gpu_kernel *kernel, int64_t blocks, const uint64_t *parameters,
                       brim_stream stream);

/* Copies a table into new device memory. It is ready for every stream on return. */
brim_status gpu_table_upload(brim_device *device, const void *table, size_t bytes, void **memory);

/* Launches that are still queued complete. NULL does nothing. */
void gpu_table_release(brim_device *device, void *memory);

#endif
