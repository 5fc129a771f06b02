#include "plan/loop.h"

#include "core/integers.h"
#include "core/status.h"

#include <inttypes.h>

/* Byte offsets into the two arrays. */
typedef struct offsets {
    int64_t in;
    int64_t out;
} offsets;

typedef struct loop_node {
    plan_node node;
    slicing slicing;
    iodim dimensions[BRIM_MAX_RANK]; /* with strides in bytes */
    bool skips_first;
    offsets origin;
} loop_node;

static brim_status run_slice(const loop_node *loop, const device_call *call, offsets at, int64_t width)
{
    device_call slice = *call;

    for (int part = 0; part < 2; part++) {
        slice.in[part] = call->in[part] ? (const char *)call->in[part] + at.in : NULL;
        slice.out[part] = call->out[part] ? (char *)call->out[part] + at.out : NULL;
    }
    slice.batch = width;
    return node_execute(loop->node.children[0], &slice);
}

/* Runs the slices of batch dimension `d` and those inside it, but for the very first if `skip`. */
static brim_status run_from(const loop_node *loop, const device_call *call, int d, offsets at, bool skip)
{
    const iodim *along = &loop->dimensions[d];
    const int64_t count = d == 0 ? call->batch : along->count;
    const int64_t width = d == loop->slicing.dimension ? loop->slicing.width : 1;

    for (int64_t first = 0; first < count; first += width, skip = false) {
        const offsets here = {at.in + first * along->in_stride, at.out + first * along->out_stride};

        if (d < loop->slicing.dimension)
            TRY(run_from(loop, call, d + 1, here, skip));
        else if (!skip)
            TRY(run_slice(loop, call, here, min64(width, count - first)));
    }
    return BRIM_OK;
}

static brim_status loop_execute(const plan_node *node, const device_call *call)
{
    const loop_node *loop = (const loop_node *)node;

    return run_from(loop, call, 0, loop->origin, loop->skips_first);
}

static void loop_describe(const plan_node *node, text *description)
{
    const loop_node *loop = (const loop_node *)node;

    text_append(description, "in slices of %" PRId64 " along batch dimension %d%s\n", loop->slicing.width,
                loop->slicing.dimension, loop->skips_first ? ", but for the first" : "");
}

static const node_kind LOOP = {sizeof(loop_node), loop_execute, loop_describe, NULL, NULL};

problem slice_of(const problem *p, slicing s)
{
    iodim batch[BRIM_MAX_RANK];
    problem slice = *p;

    for (int d = s.dimension; d < p->batch_rank; d++)
        batch[d] = problem_batch(p, d);
    batch[s.dimension].count = s.width;
    if (s.width == 1)
        batch[s.dimension] = (iodim){.count = 1};
    problem_set_batch(&slice, batch + s.dimension, p->batch_rank - s.dimension);
    return slice;
}

brim_status loop_create(const problem *p, slicing s, plan_node ***slot)
{
    if (s.dimension == 0 && s.width == p->batch[0])
        return BRIM_OK;

    loop_node *loop = node_new(&LOOP);

    if (!loop)
        return BRIM_ERROR_MEMORY;
    loop->slicing = s;
    for (int d = 0; d <= s.dimension; d++)
        loop->dimensions[d] = (iodim){p->batch[d], p->in.batch_stride[d] * (int64_t)scalar_bytes(p->in.scalar),
                                      p->out.batch_stride[d] * (int64_t)scalar_bytes(p->out.scalar)};
    **slot = &loop->node;
    *slot = node_add_child(&loop->node);
    return BRIM_OK;
}

void loop_skip_first(plan_node *node, size_t missing_in_bytes, size_t missing_out_bytes)
{
    loop_node *loop = (loop_node *)node;

    loop->skips_first = true;
    loop->origin = (offsets){-(int64_t)missing_in_bytes, -(int64_t)missing_out_bytes};
}
