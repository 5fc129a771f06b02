/* An entry of the device table. */
#ifndef BRIM_GPU_ROTATION_H
#define BRIM_GPU_ROTATION_H

#include "core/device.h"

brim_status gpu_rotate(brim_device *device, const device_rotation *rotation, brim_stream stream);

#endif
