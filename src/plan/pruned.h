/* A transform of several axes that reads or writes only low modes. It is a sequence of the first axis and the rest, in
 * the order that leaves less between them, so that lines which are all zero or will be dropped are never transformed.
 */
#ifndef BRIM_PLAN_PRUNED_H
#define BRIM_PLAN_PRUNED_H

#include "plan/node.h"

static inline bool needs_pruning(const problem *p)
{
    return p->rank > 1 && problem_has_modes(p);
}

/* In place, all of the input is read before any output is written. */
brim_status pruned_create(brim_device *device, const problem *p, plan_node **node);

#endif
