/* From a schedule to kernels. */
#ifndef BRIM_GPU_FFT_KERNEL_H
#define BRIM_GPU_FFT_KERNEL_H

#include "gpu/fft/schedule.h"
#include "ir/ir.h"

/* Every kernel takes these. The first three follow gpu_buffer. */
typedef enum kernel_parameter {
    PARAMETER_IN = BUFFER_IN,
    PARAMETER_OUT = BUFFER_OUT,
    PARAMETER_WORK = BUFFER_WORK,
    PARAMETER_IN_IMAGINARY,
    PARAMETER_OUT_IMAGINARY,
    PARAMETER_TABLES,
    PARAMETER_COUNTERS,
    PARAMETER_BATCH,
    PARAMETER_ROUNDS, /* tiles; for a fused pair, units */
    PARAMETER_SCALE,
    PARAMETER_SCALE_REST,
    PARAMETER_COUNT
} kernel_parameter;

/* The value of PARAMETER_SCALE + `part`, for part 0 or 1. */
double gpu_scale_parameter(const problem *p, int part);

/* Builds the kernel that starts with pass `first`. Unless `aligned`, it assumes no more of the caller's arrays than a
 * scalar's alignment. Release `kernel->body` even if this fails. */
brim_status gpu_kernel_build(const gpu_schedule *s, int first, bool aligned, ir_kernel *kernel);

#endif
