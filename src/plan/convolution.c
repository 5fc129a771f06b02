#include "plan/convolution.h"

#include "core/status.h"

typedef struct convolution_leaf {
    plan_node node;
    brim_device *device;
    const convolution_ops *ops;
    device_plan *plan;
} convolution_leaf;

static brim_status convolution_execute(const plan_node *node, const device_call *call)
{
    const convolution_leaf *leaf = (const convolution_leaf *)node;

    return leaf->ops->execute(leaf->device, leaf->plan, call);
}

brim_status convolution_leaf_prepare(const plan_node *node, const device_call *call)
{
    const convolution_leaf *leaf = (const convolution_leaf *)node;

    return leaf->ops->prepare(leaf->device, leaf->plan, call);
}

static void convolution_describe(const plan_node *node, text *description)
{
    const convolution_leaf *leaf = (const convolution_leaf *)node;

    leaf->ops->describe(leaf->plan, description);
}

static void convolution_release(plan_node *node)
{
    convolution_leaf *leaf = (convolution_leaf *)node;

    if (leaf->plan)
        leaf->ops->destroy(leaf->device, leaf->plan);
}

static const node_kind CONVOLUTION = {sizeof(convolution_leaf), convolution_execute, convolution_describe, NULL,
                                      convolution_release};

brim_status convolution_leaf_create(brim_device *device, const convolution_problem *c, plan_node **node,
                                    size_t *filter_bytes)
{
    convolution_leaf *leaf = node_new(&CONVOLUTION);

    if (!leaf)
        return BRIM_ERROR_MEMORY;
    *node = &leaf->node;
    leaf->device = device;
    leaf->ops = device->ops->convolution;
    TRY(leaf->ops->create(device, c, &leaf->plan, filter_bytes));
    leaf->node.workspace_bytes = leaf->plan->workspace_bytes;
    leaf->node.memory_bytes += leaf->plan->memory_bytes;
    return BRIM_OK;
}
