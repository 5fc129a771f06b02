/* Cuts a batch into slices: the problem of one, and the call for each. */
#ifndef BRIM_CORE_SLICING_H
#define BRIM_CORE_SLICING_H

#include "core/device.h"

/* Batch dimensions before `dimension` run an item at a time, that one `width` items at a time, and the rest whole. */
typedef struct slicing {
    int dimension;
    int64_t width;
} slicing;

/* What a plan for one slice is to solve. */
problem slice_of(const problem *p, slicing s);

/* A batch dimension, with its strides in bytes. */
iodim batch_in_bytes(const problem *p, int dimension);

/* That many steps along such a dimension. */
device_call call_advanced(const device_call *call, const iodim *along, int64_t steps);

#endif
