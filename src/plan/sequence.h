/* The node that runs its children in order, through a buffer at the start of the workspace. */
#ifndef BRIM_PLAN_SEQUENCE_H
#define BRIM_PLAN_SEQUENCE_H

#include "plan/node.h"

/* What a child is given in place of the call's own input, output and batch count. */
typedef struct sequence_link {
    bool reads_buffer;
    bool writes_buffer;
    bool reworks_output; /* in place, from `offset` bytes on */
    int64_t offset;
    bool first_item_only;
    int64_t batch_unit; /* the child's items for each of the call's; default 1 */
} sequence_link;

/* A buffer's array for the problem's batch, with these lengths. It is real for R2R, and otherwise complex. */
problem_array packed_array(const problem *p, const int64_t *length);

/* `purpose` is a line for the plan's description, and is not copied. */
brim_status sequence_create(size_t buffer_bytes, const char *purpose, plan_node **node);

/* Where the next child is to be created. */
plan_node **sequence_add(plan_node *node, sequence_link link);

#endif
