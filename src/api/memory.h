/* Reading the tables that a descriptor points at. */
#ifndef BRIM_API_MEMORY_H
#define BRIM_API_MEMORY_H

#include "core/device.h"

/* Refuses, as argument `name`, an address that the host cannot read. */
brim_status check_host_memory(brim_device *device, const char *name, const void *address);

/* Copies from host or device memory. */
brim_status copy_to_host(brim_device *device, void *to, const void *from, size_t bytes);

#endif
