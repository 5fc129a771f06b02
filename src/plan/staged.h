/* A problem by way of a packed copy, for an in-place layout whose output lands on other lines' input. It is a sequence:
 * all of the copy is written before any of it is read. */
#ifndef BRIM_PLAN_STAGED_H
#define BRIM_PLAN_STAGED_H

#include "plan/loop.h"

/* Fills and empties the copy in `slices` of the batch. With `first_is_direct` those are single items, and the first
 * stays out of the copy, which leaves its room to the device: it runs once the others' input has been read, and before
 * their output is written. */
brim_status staged_create(brim_device *device, const problem *p, slicing slices, bool first_is_direct,
                          plan_node **node);

#endif
