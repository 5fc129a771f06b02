/* Convolution on the CPU. Each block is loaded into a thread's own buffer, transformed, multiplied and transformed back
 * there, and its outputs stored. Blocks are chosen to fit the cache where the filter allows, and the arrays then cross
 * memory once. */
#ifndef BRIM_CPU_CONVOLUTION_CONVOLUTION_H
#define BRIM_CPU_CONVOLUTION_CONVOLUTION_H

#include "core/device.h"
#include "cpu/kernels/tile_kernels.h"

/* These are the CPU's convolution_ops. The transforms are plans of `device`. */
brim_status cpu_convolution_create(brim_device *device, const kernel_set *kernels, const convolution_problem *c,
                                   device_plan **plan, size_t *filter_bytes);
void cpu_convolution_describe(const device_plan *plan, text *description);
void cpu_convolution_destroy(brim_device *device, device_plan *plan);
brim_status cpu_convolution_prepare(brim_device *device, const device_plan *plan, const device_call *call);
brim_status cpu_convolution_execute(brim_device *device, const device_plan *plan, const device_call *call);

#endif
