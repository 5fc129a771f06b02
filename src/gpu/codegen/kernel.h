/* A kernel's outermost level: which pass a block runs, on which tile, and what it waits for first. */
#ifndef BRIM_GPU_CODEGEN_KERNEL_H
#define BRIM_GPU_CODEGEN_KERNEL_H

#include "gpu/codegen/builder.h"

/* Builds the kernel that starts with pass `first`. Unless `aligned`, it assumes no more of the caller's arrays than a
 * scalar's alignment. Release `kernel->body` even if this fails. */
brim_status gpu_kernel_build(const gpu_schedule *s, int first, bool aligned, ir_kernel *kernel);

#endif
