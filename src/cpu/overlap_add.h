/* The overlap-add entries of the CPU's device table. */
#ifndef BRIM_CPU_OVERLAP_ADD_H
#define BRIM_CPU_OVERLAP_ADD_H

#include "core/device.h"

extern const overlap_add_ops CPU_OVERLAP_ADD_OPS;

#endif
