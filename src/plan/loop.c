#include "plan/loop.h"

#include "core/integers.h"
#include "core/status.h"

#include <inttypes.h>

typedef struct loop_node {
    plan_node node;
    slicing slicing;
    iodim dimensions[BRIM_MAX_RANK]; /* with strides in bytes */
    bool skips_first;
    iodim origin; /* as one step */
} loop_node;

/* Runs the slices of batch dimension `d` and those inside it, but for the very first if `skip`. */
static brim_status run_from(const loop_node *loop, const device_call *call, int d, bool skip)
{
    const iodim *along = &loop->dimensions[d];
    const int64_t count = d == 0 ? call->batch : along->count;
    const int64_t width = d == loop->slicing.dimension ? loop->slicing.width : 1;

    for (int64_t first = 0; first < count; first += width, skip = false) {
        device_call slice = call_advanced(call, along, first);

        slice.batch = min64(width, count - first);
        if (d < loop->slicing.dimension)
            TRY(run_from(loop, &slice, d + 1, skip));
        else if (!skip)
            TRY(node_execute(loop->node.children[0], &slice));
    }
    return BRIM_OK;
}

static brim_status loop_execute(const plan_node *node, const device_call *call)
{
    const loop_node *loop = (const loop_node *)node;
    const device_call start = call_advanced(call, &loop->origin, 1);

    return run_from(loop, &start, 0, loop->skips_first);
}

static void loop_describe(const plan_node *node, text *description)
{
    const loop_node *loop = (const loop_node *)node;

    text_append(description, "in slices of %" PRId64 " along batch dimension %d%s\n", loop->slicing.width,
                loop->slicing.dimension, loop->skips_first ? ", but for the first" : "");
}

static const node_kind LOOP = {sizeof(loop_node), loop_execute, loop_describe, NULL, NULL};

brim_status loop_create(const problem *p, slicing s, plan_node ***slot)
{
    if (s.dimension == 0 && s.width == p->batch[0])
        return BRIM_OK;

    loop_node *loop = node_new(&LOOP);

    if (!loop)
        return BRIM_ERROR_MEMORY;
    loop->slicing = s;
    for (int d = 0; d <= s.dimension; d++)
        loop->dimensions[d] = batch_in_bytes(p, d);
    **slot = &loop->node;
    *slot = node_add_child(&loop->node);
    return BRIM_OK;
}

void loop_skip_first(plan_node *node, size_t missing_in_bytes, size_t missing_out_bytes)
{
    loop_node *loop = (loop_node *)node;

    loop->skips_first = true;
    loop->origin = (iodim){.in_stride = -(int64_t)missing_in_bytes, .out_stride = -(int64_t)missing_out_bytes};
}
