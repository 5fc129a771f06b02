#include "plan/convolution_sum.h"

#include "core/footprint.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/normalize.h"
#include "core/status.h"
#include "plan/convolution.h"
#include "plan/leaf.h"
#include "plan/rules.h"

enum {
    MAX_RUN_TERMS = 128,            /* the rounding error of a running sum grows with it */
    BUSY_PROCESSOR_POINTS = 1 << 14 /* runs are no longer than leaves each processor this many inputs at a time */
};

typedef struct sum_node {
    plan_node node;
    size_t filter_bytes; /* start the workspace, if the first child needs them prepared; the terms follow */
    int64_t batch[2];    /* of each child */
} sum_node;

static brim_status sum_execute(const plan_node *node, const device_call *call)
{
    const sum_node *sum = (const sum_node *)node;
    char *terms = workspace_from(call, sum->filter_bytes);
    device_call child = {.in = {call->filter},
                         .out = {call->workspace},
                         .batch = sum->batch[0],
                         .workspace = workspace_from(call, node->workspace_bytes),
                         .stream = call->stream,
                         .filter = sum->filter_bytes ? call->workspace : call->filter};

    if (sum->filter_bytes)
        TRY(convolution_leaf_prepare(node->children[0], &child));
    child.in[0] = call->in[0];
    child.out[0] = node->child_count > 1 ? terms : call->out[0];
    TRY(node_execute(node->children[0], &child));
    if (node->child_count == 1)
        return BRIM_OK;
    return node_execute(
        node->children[1],
        &(device_call){{terms}, {call->out[0]}, sum->batch[1], child.workspace, .stream = call->stream});
}

static void sum_describe(const plan_node *node, text *description)
{
    if (node->child_count > 1)
        text_append(description, "terms into the workspace, and then their sum:\n");
}

static const node_kind SUM = {sizeof(sum_node), sum_execute, sum_describe, NULL, NULL};

static bool is_summed(const problem *p, int d)
{
    return p->out.batch_stride[d] == 0;
}

static int64_t term_count(const problem *p)
{
    int64_t count = 1;

    for (int d = 0; d < p->batch_rank; d++)
        count *= is_summed(p, d) ? p->batch[d] : 1;
    return count;
}

/* Takes runs out of the longest summed dimension, in a length that divides it. */
OWN_STACK_FRAME static convolution_problem in_runs(const brim_device *device, convolution_problem c)
{
    problem *p = &c.signal;
    int64_t room = problem_items(p);
    int longest = 0;

    for (int d = 0; d < p->batch_rank; d++)
        if (is_summed(p, d) && (!is_summed(p, longest) || p->batch[d] > p->batch[longest]))
            longest = d;
    for (int axis = 0; axis < p->rank; axis++)
        room *= p->in.length[axis];
    room /= (int64_t)device->info.threads * BUSY_PROCESSOR_POINTS;
    c.run.terms = is_summed(p, longest) ? max64(1, min64(room, MAX_RUN_TERMS)) : 1;
    while (p->batch[longest] % c.run.terms != 0)
        c.run.terms--;
    c.run.in_stride = p->in.batch_stride[longest];
    c.run.taps_stride = c.taps.batch_stride[longest];
    p->batch[longest] /= c.run.terms;
    p->in.batch_stride[longest] *= p->batch[longest] > 1 ? c.run.terms : 0;
    c.taps.batch_stride[longest] *= p->batch[longest] > 1 ? c.run.terms : 0;
    convolution_number_filters(&c);
    return c;
}

/* Sends several terms to a packed array, in which they are the slowest dimension. Gives the scalars of one. */
OWN_STACK_FRAME static int64_t pack_terms(problem *p)
{
    const problem given = *p;
    int64_t scalars = array_scalars(&p->out);
    int64_t term_scalars = 0;

    p->out.scalar = precision_scalar(p->precision);
    for (int axis = p->rank - 1; axis >= 0; scalars *= p->out.length[axis--])
        p->out.stride[axis] = p->out.length[axis] > 1 ? scalars : 0;
    for (int summed = 0; summed < 2; summed++) {
        term_scalars = scalars;
        for (int d = p->batch_rank - 1; d >= 0; d--) {
            if (is_summed(&given, d) == summed && p->batch[d] > 1) {
                p->out.batch_stride[d] = scalars;
                scalars *= p->batch[d];
            }
        }
    }
    return term_scalars;
}

/* `p` has the caller's output. */
OWN_STACK_FRAME static brim_status create_addition(brim_device *device, const problem *p, sum_node *sum)
{
    const int64_t terms = term_count(p);
    problem packed = *p;
    const int64_t term_scalars = pack_terms(&packed);
    iodim batch[MAX_DIMENSIONS + 1] = {{array_scalars(&p->out), 1, .out_stride = 1}};
    int rank = 1;

    for (int axis = 0; axis < p->rank; axis++)
        batch[rank++] = (iodim){p->out.length[axis], packed.out.stride[axis], .out_stride = p->out.stride[axis]};
    for (int d = 0; d < p->batch_rank; d++)
        if (!is_summed(p, d))
            batch[rank++] = (iodim){p->batch[d], packed.out.batch_stride[d], .out_stride = p->out.batch_stride[d]};
    rank = batch_normalize(batch, rank);
    if (rank > BRIM_MAX_RANK)
        return FAIL(BRIM_ERROR_LIMIT, "the output has %d separate dimensions, beyond BRIM_MAX_RANK", rank);

    problem addition = {.precision = p->precision,
                        .sign = BRIM_FORWARD,
                        .in = {packed.out.scalar, ELEMENT_REAL, .length = {terms}, .stride = {term_scalars}},
                        .rank = 1,
                        .axes = {{BRIM_R2R, terms, .r2r = BRIM_DCT2}},
                        .store = {.modes = {1}, .scale = 0.5},
                        .out = {p->out.scalar, ELEMENT_REAL, .length = {1}},
                        .max_workspace = SIZE_MAX};

    problem_set_batch(&addition, batch, rank);
    problem_normalize_batch(&addition);
    sum->batch[1] = addition.batch[0];
    sum->node.workspace_bytes +=
        (size_t)round_up(terms * term_scalars * (int64_t)precision_bytes(p->precision), WORKSPACE_ALIGNMENT);
    return tree_build(device, &addition, node_add_child(&sum->node));
}

OWN_STACK_FRAME static convolution_problem with_terms_apart(convolution_problem c)
{
    if (term_count(&c.signal) > 1)
        pack_terms(&c.signal);
    return c;
}

brim_status convolution_sum_create(brim_device *device, const convolution_problem *c, plan_node **node)
{
    const convolution_ops *ops = device->ops->convolution;
    const convolution_problem runs = in_runs(device, *c);
    convolution_problem apart = with_terms_apart(runs);
    sum_node *sum = node_new(&SUM);
    device_plan *fused = NULL;

    if (!sum)
        return BRIM_ERROR_MEMORY;
    *node = &sum->node;
    if (ops->create_runs)
        TRY(ops->create_runs(device, &apart, &fused));
    if (fused) {
        TRY(leaf_adopt(device, fused, node_add_child(*node)));
        c = &runs;
    } else {
        apart = with_terms_apart(*c);
        TRY(convolution_leaf_create(device, &apart, node_add_child(*node), &sum->filter_bytes));
        sum->filter_bytes = sum->node.workspace_bytes =
            (size_t)round_up((int64_t)sum->filter_bytes, WORKSPACE_ALIGNMENT);
    }
    sum->batch[0] = c->signal.batch[0];
    if (term_count(&c->signal) > 1)
        TRY(create_addition(device, &c->signal, sum));
    return node_compile(*node);
}
