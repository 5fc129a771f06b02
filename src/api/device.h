/* Devices, for the objects that outlive the caller's handle. */
#ifndef BRIM_API_DEVICE_H
#define BRIM_API_DEVICE_H

#include "core/device.h"

/* Takes a reference, which brim_device_close() gives up. Returns `device`. */
brim_device *device_retain(brim_device *device);

#endif
