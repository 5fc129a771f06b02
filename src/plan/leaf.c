#include "plan/leaf.h"

#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

typedef struct leaf_node {
    plan_node node;
    brim_device *device;
    device_plan *plan; /* until compiled, NULL or a draft */
    problem *problem;  /* until compiled */
} leaf_node;

static brim_status leaf_execute(const plan_node *node, const device_call *call)
{
    const leaf_node *leaf = (const leaf_node *)node;

    return leaf->device->ops->plan_execute(leaf->device, leaf->plan, call);
}

static void leaf_describe(const plan_node *node, text *description)
{
    const leaf_node *leaf = (const leaf_node *)node;

    leaf->device->ops->plan_describe(leaf->plan, description);
}

static brim_status leaf_compile(plan_node *node)
{
    leaf_node *leaf = (leaf_node *)node;

    TRY(leaf->device->ops->plan_create(leaf->device, leaf->problem, &leaf->plan));
    free(leaf->problem);
    leaf->problem = NULL;
    node->workspace_bytes = leaf->plan->workspace_bytes;
    node->memory_bytes += leaf->plan->memory_bytes;
    return BRIM_OK;
}

static void leaf_release(plan_node *node)
{
    leaf_node *leaf = (leaf_node *)node;

    free(leaf->problem);
    if (leaf->plan)
        leaf->device->ops->plan_destroy(leaf->device, leaf->plan);
}

static const node_kind LEAF = {sizeof(leaf_node), leaf_execute, leaf_describe, leaf_compile, leaf_release};
static const node_kind COMPILED_LEAF = {sizeof(leaf_node), leaf_execute, leaf_describe, NULL, leaf_release};

brim_status leaf_create(brim_device *device, const problem *p, plan_node **node)
{
    leaf_node *leaf = node_new(&LEAF);

    if (!leaf)
        return BRIM_ERROR_MEMORY;
    *node = &leaf->node;
    leaf->device = device;
    leaf->problem = host_resized(NULL, 1, sizeof *p);
    if (!leaf->problem)
        return BRIM_ERROR_MEMORY;
    *leaf->problem = *p;
    return device->ops->plan_measure(device, p, &leaf->node.workspace_bytes, &leaf->plan);
}

brim_status leaf_adopt(brim_device *device, device_plan *plan, plan_node **node)
{
    leaf_node *leaf = node_new(&COMPILED_LEAF);

    if (!leaf) {
        device->ops->plan_destroy(device, plan);
        return BRIM_ERROR_MEMORY;
    }
    *node = &leaf->node;
    leaf->device = device;
    leaf->plan = plan;
    leaf->node.workspace_bytes = plan->workspace_bytes;
    leaf->node.memory_bytes += plan->memory_bytes;
    return BRIM_OK;
}

const device_plan *leaf_plan(const plan_node *node)
{
    return node->kind == &LEAF ? ((const leaf_node *)node)->plan : NULL;
}

void leaves_grant(plan_node *tree, size_t bytes)
{
    if (tree->kind == &LEAF)
        ((leaf_node *)tree)->problem->max_workspace = tree->workspace_bytes + bytes;
    for (int i = 0; i < tree->child_count; i++)
        leaves_grant(tree->children[i], bytes);
}
