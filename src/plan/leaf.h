/* The node for one problem that a device takes whole, as a list of passes. */
#ifndef BRIM_PLAN_LEAF_H
#define BRIM_PLAN_LEAF_H

#include "plan/node.h"

/* The leaf's workspace may exceed p->max_workspace, if the device can do no better. The problem's tables must last
 * until the leaf is compiled. As with every node, destroy `*node` even after a failure. */
brim_status leaf_create(brim_device *device, const problem *p, plan_node **node);

/* A leaf that owns a plan which is made already. It does so even if this fails. */
brim_status leaf_adopt(brim_device *device, device_plan *plan, plan_node **node);

/* The device's plan if `node` is a compiled leaf, else NULL. */
const device_plan *leaf_plan(const plan_node *node);

/* Lets every leaf of a tree that is yet to be compiled spend `bytes` more workspace, if that makes it faster. */
void leaves_grant(plan_node *tree, size_t bytes);

#endif
