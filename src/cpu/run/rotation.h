/* An entry of the device table. */
#ifndef BRIM_CPU_RUN_ROTATION_H
#define BRIM_CPU_RUN_ROTATION_H

#include "core/device.h"

brim_status cpu_rotate(brim_device *device, const device_rotation *rotation, brim_stream stream);

#endif
