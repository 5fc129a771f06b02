#include "plan/sequence.h"

#include "core/integers.h"
#include "core/status.h"

typedef struct sequence_node {
    plan_node node;
    const char *purpose;
    sequence_link links[MAX_CHILDREN];
} sequence_node;

static brim_status sequence_execute(const plan_node *node, const device_call *call)
{
    for (int i = 0; i < node->child_count; i++) {
        const sequence_link *link = &((const sequence_node *)node)->links[i];
        device_call child = *call;

        if (link->reads_buffer) {
            child.in[0] = call->workspace;
            child.in[1] = NULL;
        }
        if (link->writes_buffer) {
            child.out[0] = call->workspace;
            child.out[1] = NULL;
        }
        for (int part = 0; part < 2 && link->reworks_output; part++)
            child.out[part] = call->out[part] ? (char *)call->out[part] + link->offset : NULL;
        if (link->reworks_output) {
            child.in[0] = child.out[0];
            child.in[1] = NULL;
        }
        child.batch = link->first_item_only ? 1 : call->batch * max64(link->batch_unit, 1);
        child.workspace = workspace_from(call, node->workspace_bytes);
        TRY(node_execute(node->children[i], &child));
    }
    return BRIM_OK;
}

static void sequence_describe(const plan_node *node, text *description)
{
    text_append(description, "%s\n", ((const sequence_node *)node)->purpose);
}

static const node_kind SEQUENCE = {sizeof(sequence_node), sequence_execute, sequence_describe, NULL, NULL};

problem_array packed_array(const problem *p, const int64_t *length)
{
    problem_array packed = {.scalar = precision_scalar(p->precision),
                            .form = problem_kind(p) == BRIM_R2R ? ELEMENT_REAL : ELEMENT_INTERLEAVED};

    for (int i = 0; i < p->rank; i++)
        packed.length[i] = length[i];
    pack_strides(p, &packed);
    return packed;
}

brim_status sequence_create(size_t buffer_bytes, const char *purpose, plan_node **node)
{
    sequence_node *sequence = node_new(&SEQUENCE);

    if (!sequence)
        return BRIM_ERROR_MEMORY;
    *node = &sequence->node;
    sequence->node.workspace_bytes = (size_t)round_up((int64_t)buffer_bytes, WORKSPACE_ALIGNMENT);
    sequence->purpose = purpose;
    return BRIM_OK;
}

plan_node **sequence_add(plan_node *node, sequence_link link)
{
    ((sequence_node *)node)->links[node->child_count] = link;
    return node_add_child(node);
}
