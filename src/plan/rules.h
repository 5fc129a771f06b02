/* The rules that build a plan's tree, and so keep the workspace promise of core/workspace.h. */
#ifndef BRIM_PLAN_RULES_H
#define BRIM_PLAN_RULES_H

#include "plan/node.h"

/* Builds the fastest tree within p->max_workspace, or within the promise where that is SIZE_MAX. The tree is yet to be
 * compiled. Destroy it even after a failure. */
brim_status tree_build(brim_device *device, const problem *p, plan_node **tree);

/* What to ask of a caller, whose workspace may start anywhere. */
size_t tree_workspace_bytes(const plan_node *tree);

#endif
