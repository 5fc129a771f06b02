/* A plan is a small tree. Its leaves are problems that a device takes whole, and its other nodes say on which parts of
 * the arrays, and in which order, their children run. Everything that is done to a plan is a walk of the tree.
 *
 * A new tree knows its workspace but has no tables or code yet, so it is cheap to build one and throw it away. */
#ifndef BRIM_PLAN_NODE_H
#define BRIM_PLAN_NODE_H

#include "core/device.h"

enum { MAX_CHILDREN = 3 };

typedef struct plan_node plan_node;

/* What differs between kinds of node. The walks below see to the children. */
typedef struct node_kind {
    size_t struct_bytes;
    brim_status (*execute)(const plan_node *node, const device_call *call);
    void (*describe)(const plan_node *node, text *description);
    /* These two may be NULL. */
    brim_status (*compile)(plan_node *node);
    void (*release)(plan_node *node);
} node_kind;

/* Each kind's own struct starts with this. */
struct plan_node {
    const node_kind *kind;
    size_t workspace_bytes; /* for itself, beside the most that any child needs */
    size_t memory_bytes;    /* that it holds itself */
    int child_count;
    plan_node *children[MAX_CHILDREN];
};

/* A zeroed node of that kind without children. NULL, with the message set, if there is no memory. */
void *node_new(const node_kind *kind);

/* Where the node's next child is to be created. A child that was never created stays NULL. */
plan_node **node_add_child(plan_node *node);

size_t node_workspace_bytes(const plan_node *node);
size_t node_memory_bytes(const plan_node *node);

/* Makes the leaves' tables and code. The two functions after it need that. */
brim_status node_compile(plan_node *node);

void node_describe(const plan_node *node, text *description);

static inline brim_status node_execute(const plan_node *node, const device_call *call)
{
    return node->kind->execute(node, call);
}

/* The call's workspace from `offset` on. A tree that needs none has NULL. */
static inline void *workspace_from(const device_call *call, size_t offset)
{
    return call->workspace ? (char *)call->workspace + offset : NULL;
}

/* Also takes NULL, and a tree that was built or compiled only in part. */
void node_destroy(plan_node *node);

#endif
