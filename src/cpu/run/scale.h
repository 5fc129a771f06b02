/* Scaling a vector, on as many threads as repay it. */
#ifndef BRIM_CPU_RUN_SCALE_H
#define BRIM_CPU_RUN_SCALE_H

#include "cpu/kernels/tile_kernels.h"

void cpu_scale(scale_kernel *kernel, int threads, const brim_scaling *scaling, void *x);

#endif
