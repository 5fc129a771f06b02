/* A long batch of small items, in slices that are small enough for a method other than passes. */
#ifndef BRIM_CPU_SLICES_H
#define BRIM_CPU_SLICES_H

#include "core/device.h"
#include "cpu/kernels/sets.h"

/* This reads no table. */
brim_status slices_suit(const problem *p, const isa *widest, bool *suit);

/* The plan is a wrapper, and direct too. */
brim_status slices_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan);

void slices_execute(const device_plan *plan, const device_call *call);

#endif
