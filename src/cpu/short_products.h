/* A single short line with a window or a spectrum, as products around the plan for the line without them. That plan is
 * little more than its kernels, and passes with steps would take several times as long. */
#ifndef BRIM_CPU_SHORT_PRODUCTS_H
#define BRIM_CPU_SHORT_PRODUCTS_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* They do if the bare line's plan is direct. This reads no table. */
brim_status short_products_suit(const problem *p, const isa *widest, bool *suit);

/* The plan is direct too. */
brim_status short_products_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan);

/* NULL for any other plan. Such a plan is destroyed by destroying this one, and then free(). */
device_plan *wrapped_line(const device_plan *plan);

#endif
