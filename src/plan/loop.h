/* The node that runs one child over slices of the batch, so that the workspace is that of one slice. */
#ifndef BRIM_PLAN_LOOP_H
#define BRIM_PLAN_LOOP_H

#include "core/slicing.h"
#include "plan/node.h"

/* Creates a loop over p's batch in `**slot`, and points `*slot` to where its child goes. If one slice is the whole
 * batch it does neither, and the child takes the loop's place. */
brim_status loop_create(const problem *p, slicing s, plan_node ***slot);

/* Makes a loop over single items leave out the first. One of its two arrays has no room for that item, and so starts
 * with the second. */
void loop_skip_first(plan_node *node, size_t missing_in_bytes, size_t missing_out_bytes);

#endif
