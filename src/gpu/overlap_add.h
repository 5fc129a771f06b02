/* The overlap-add entries of the GPU's device table. */
#ifndef BRIM_GPU_OVERLAP_ADD_H
#define BRIM_GPU_OVERLAP_ADD_H

#include "core/device.h"

extern const overlap_add_ops GPU_OVERLAP_ADD_OPS;

#endif
