/* A pipeline's fold on a GPU: the mean or maximum of each bin over a group of frames. */
#ifndef BRIM_GPU_FOLD_H
#define BRIM_GPU_FOLD_H

#include "core/device.h"

brim_status gpu_fold(brim_device *device, const device_fold *fold, brim_stream stream);

#endif
