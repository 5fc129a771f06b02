/* What making a GPU plan and launching it share. */
#ifndef BRIM_GPU_FFT_PLAN_H
#define BRIM_GPU_FFT_PLAN_H

#include "core/device.h"
#include "gpu/plan/schedule.h"
#include "gpu/runtime/lifetime.h"
#include "gpu/runtime/module.h"
#include "gpu/step_tables.h"

typedef struct pass_kernels {
    gpu_kernel_slot aligned;
    gpu_kernel_slot unaligned; /* rarely wanted, so compiled by the first call that needs it */
} pass_kernels;

typedef struct gpu_plan {
    device_plan base;
    gpu_resource resource; /* only in the plan that the caller holds, which owns the others */
    gpu_schedule schedule;
    void *tables;
    step_tables steps;                      /* those of the plan that the caller holds */
    uint64_t scale[2];                      /* as kernel parameters */
    pass_kernels *kernels;                  /* by the pass that a kernel starts with */
    struct gpu_plan *dc_nyquist;            /* for bins that the schedule keeps apart, or NULL */
    struct gpu_plan *preparation;           /* of a convolution's filter, or NULL */
    _Atomic(struct gpu_plan *) clusterless; /* made by the first call on a stream that has no room for our clusters */
} gpu_plan;

/* Each adds what few calls need, and may run on several threads at once. */
brim_status gpu_plan_add_unaligned(gpu_device *gpu, const gpu_plan *plan);
brim_status gpu_plan_add_clusterless(gpu_device *gpu, gpu_plan *plan);

#endif
