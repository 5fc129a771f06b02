#include "plan/node.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

void *node_new(const node_kind *kind)
{
    plan_node *node = host_zeroed(1, kind->struct_bytes);

    if (node)
        *node = (plan_node){.kind = kind, .memory_bytes = kind->struct_bytes};
    return node;
}

plan_node **node_add_child(plan_node *node)
{
    return &node->children[node->child_count++];
}

size_t node_workspace_bytes(const plan_node *node)
{
    size_t most = 0;

    for (int i = 0; i < node->child_count; i++)
        most = max_size(most, node_workspace_bytes(node->children[i]));
    return node->workspace_bytes + most;
}

size_t node_memory_bytes(const plan_node *node)
{
    size_t bytes = node->memory_bytes;

    for (int i = 0; i < node->child_count; i++)
        bytes += node_memory_bytes(node->children[i]);
    return bytes;
}

brim_status node_compile(plan_node *node)
{
    for (int i = 0; i < node->child_count; i++)
        TRY(node_compile(node->children[i]));
    return node->kind->compile ? node->kind->compile(node) : BRIM_OK;
}

void node_describe(const plan_node *node, text *description)
{
    node->kind->describe(node, description);
    for (int i = 0; i < node->child_count; i++)
        node_describe(node->children[i], description);
}

void node_destroy(plan_node *node)
{
    if (!node)
        return;
    for (int i = 0; i < node->child_count; i++)
        node_destroy(node->children[i]);
    if (node->kind->release)
        node->kind->release(node);
    free(node);
}
