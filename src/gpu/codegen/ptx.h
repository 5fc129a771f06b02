/* Prints a finished kernel as PTX. */
#ifndef BRIM_GPU_CODEGEN_PTX_H
#define BRIM_GPU_CODEGEN_PTX_H

#include "ir/ir.h"

/* Appends a module whose one entry is `kernel->name`, for `architecture` (75, 90, ...) and later. Its shared memory is
 * dynamic, and its cluster size is part of the entry. From 9.0, launch a kernel that has IR_AWAIT_PREVIOUS_KERNEL with
 * programmatic stream serialisation; before that the operation prints as nothing. */
void ptx_print(const ir_kernel *kernel, int architecture, text *out);

/* How many IR_IF_FUNCTION regions it has. They need a driver for CUDA 13.0, and compute capability 9.0. */
int ptx_function_count(const ir_kernel *kernel);

#endif
