/* A small array whose rows are strided or split, by way of a packed copy on the stack and a direct plan for that.
 * Passes would convert it a tile at a time, and spend longer on starting each than on its numbers. */
#ifndef BRIM_CPU_REPACKING_H
#define BRIM_CPU_REPACKING_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* Whether that can solve `p`, a slice of its batch at a time if need be, and is faster than passes. */
brim_status repacking_outruns_passes(const problem *p, const isa *widest, bool *outruns);

/* Whether the whole batch fits one plan, too. */
brim_status repacking_suits(const problem *p, const isa *widest, bool *suit);

/* The plan is a wrapper, and direct too. */
brim_status repacking_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan);

/* Has it prefetch for a call whose arrays lie that far on. */
void repacking_look_ahead(device_plan *plan, ptrdiff_t in_bytes, ptrdiff_t out_bytes);

void repacking_execute(const device_plan *plan, const device_call *call);

#endif
