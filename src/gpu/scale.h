/* Scaling a vector on a GPU. */
#ifndef BRIM_GPU_SCALE_H
#define BRIM_GPU_SCALE_H

#include "core/device.h"

/* Loads every variant of the kernel. Loading waits for all that the GPU is doing, which a first call should not. */
brim_status gpu_scale_prepare(brim_device *device);

brim_status gpu_scale(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream);

#endif
