/* A few small real-to-real items, as a product with the matrix of each axis in turn. That is more arithmetic than
 * passes do, but it needs no transposition, and fills its lanes however few lines there are. These plans are direct. */
#ifndef BRIM_CPU_MATRICES_H
#define BRIM_CPU_MATRICES_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* Where matrices_suit() holds. The plan is one block, for free(). */
brim_status matrices_create(const problem *p, const isa *widest, device_plan **plan);

void matrices_execute(const device_plan *plan, const device_call *call);
void matrices_describe(const device_plan *plan, text *description);

#endif
