/* The caller's device and pinned memory. These are entries of the device table. */
#ifndef BRIM_GPU_RUNTIME_MEMORY_H
#define BRIM_GPU_RUNTIME_MEMORY_H

#include "core/device.h"

brim_status gpu_alloc(brim_device *device, memory_space space, size_t bytes, void **memory);
void gpu_free(brim_device *device, memory_space space, void *memory);
brim_status gpu_register_host(brim_device *device, void *memory, size_t bytes);
brim_status gpu_copy(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream);
brim_status gpu_fill(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream);
brim_status gpu_check_range(brim_device *device, const char *name, const void *first, size_t bytes, brim_stream stream);
brim_status gpu_check_host(brim_device *device, const char *name, const void *first, size_t bytes, bool *pinned);

#endif
