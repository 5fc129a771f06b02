/* The transform and convolution entries of the GPU's device table. */
#ifndef BRIM_GPU_FFT_H
#define BRIM_GPU_FFT_H

#include "core/device.h"

brim_status gpu_plan_measure(brim_device *device, const problem *p, size_t *workspace_bytes, device_plan **draft);
brim_status gpu_plan_create(brim_device *device, const problem *p, device_plan **plan);
void gpu_plan_describe(const device_plan *plan, text *description);
void gpu_plan_destroy(brim_device *device, device_plan *plan);
brim_status gpu_plan_execute(brim_device *device, const device_plan *plan, const device_call *call);

/* The three above serve these plans too. */
brim_status gpu_convolution_create(brim_device *device, const convolution_problem *c, device_plan **plan,
                                   size_t *filter_bytes);
brim_status gpu_convolution_prepare(brim_device *device, const device_plan *plan, const device_call *call);

/* And these; see convolution_ops.create_runs and overlap_add_ops.create_whole. */
brim_status gpu_term_runs_create(brim_device *device, const convolution_problem *c, device_plan **plan);
brim_status gpu_frame_runs_create(brim_device *device, const problem *frame, const overlap_add *o, device_plan **plan);

#endif
