#include "plan/stft.h"

#include "core/integers.h"
#include "core/normalize.h"
#include "core/status.h"
#include "plan/leaf.h"
#include "plan/rules.h"

#include <string.h>

/* The frames that one child transforms. */
typedef struct frame_range {
    int64_t first;
    int64_t copied;     /* samples of each signal that it reads from the workspace, or 0 */
    int64_t batch_unit; /* the child's items for each of ours */
} frame_range;

typedef struct stft_node {
    plan_node node;
    stft_problem s;
    frame_range ranges[MAX_CHILDREN];
} stft_node;

static size_t sample_bytes(const problem *p)
{
    return (size_t)array_scalars(&p->in) * scalar_bytes(p->in.scalar);
}

/* The sample that stands for number `t`, or -1 for a zero. */
static int64_t source_of(const frame_padding *f, int64_t t)
{
    if (t >= 0 && t < f->samples)
        return t;
    if (f->mode == BRIM_PAD_REFLECT)
        return t < 0 ? -t : 2 * (f->samples - 1) - t;
    if (f->mode == BRIM_PAD_CIRCULAR)
        return t < 0 ? t + f->samples : t - f->samples;
    return f->mode == BRIM_PAD_ZEROS ? -1 : t < 0 ? 0 : f->samples - 1;
}

/* Gives the end of the copy. */
static char *copy_padded(const stft_problem *s, const char *signal, int64_t t, int64_t end, char *to)
{
    const size_t bytes = sample_bytes(&s->frame);
    const int64_t step = s->framing.stride * (int64_t)scalar_bytes(s->frame.in.scalar);

    for (int64_t count; t < end; t += count, to += (size_t)count * bytes) {
        const int64_t source = source_of(&s->framing, t);

        count = source == t && t >= 0 && step == (int64_t)bytes ? min64(end, s->framing.samples) - t : 1;
        if (source < 0)
            memset(to, 0, bytes);
        else
            memcpy(to, signal + source * step, (size_t)count * bytes);
    }
    return to;
}

static void copy_range(const stft_problem *s, const frame_range *range, const device_call *call)
{
    const problem *p = &s->frame;
    const int64_t first = range->first * s->framing.hop - s->framing.padding;
    char *to = call->workspace;

    for (int64_t item = 0; item < problem_items(p) / p->batch[0] * call->batch; item++) {
        int64_t scalars = 0;

        for (int64_t d = p->batch_rank - 1, rest = item; d >= 0; rest /= p->batch[d--])
            scalars += rest % p->batch[d] * p->in.batch_stride[d];
        to = copy_padded(s, (const char *)call->in[0] + scalars * (int64_t)scalar_bytes(p->in.scalar), first,
                         first + range->copied, to);
    }
}

static brim_status stft_execute(const plan_node *node, const device_call *call)
{
    const stft_problem *s = &((const stft_node *)node)->s;

    for (int i = 0; i < node->child_count; i++) {
        const frame_range *range = &((const stft_node *)node)->ranges[i];
        const int64_t in = (range->first * s->framing.hop - s->framing.padding) * s->framing.stride;
        const int64_t out = range->first * s->frames.out_stride;
        device_call child = *call;

        if (range->copied)
            copy_range(s, range, call);
        child.in[0] = range->copied ? call->workspace
                                    : (const char *)call->in[0] + in * (int64_t)scalar_bytes(s->frame.in.scalar);
        child.out[0] = (char *)call->out[0] + out * (int64_t)scalar_bytes(s->frame.out.scalar);
        child.batch = call->batch * range->batch_unit;
        child.workspace = workspace_from(call, node->workspace_bytes);
        TRY(node_execute(node->children[i], &child));
    }
    return BRIM_OK;
}

static void stft_describe(const plan_node *node, text *description)
{
    if (node->workspace_bytes)
        text_append(description, "with the frames over the signal's ends from padded copies\n");
}

static const node_kind STFT = {sizeof(stft_node), stft_execute, stft_describe, NULL, NULL};

/* The frames are its last batch dimension, or for a single signal the only one. */
static problem with_frames(problem p, iodim frames)
{
    iodim batch[BRIM_MAX_RANK];
    int rank = 0;

    for (; rank < p.batch_rank && problem_items(&p) > 1; rank++)
        batch[rank] = problem_batch(&p, rank);
    batch[rank] = frames.count > 1 ? frames : (iodim){.count = 1};
    problem_set_batch(&p, batch, rank + 1);
    return p;
}

static plan_node **add_child(stft_node *stft, const problem *p, int64_t first, int64_t copied)
{
    stft->ranges[stft->node.child_count] = (frame_range){first, copied, p->batch[0] / stft->s.frame.batch[0]};
    return node_add_child(&stft->node);
}

static brim_status add_range(brim_device *device, stft_node *stft, int64_t first, int64_t end, bool overhangs)
{
    problem p = stft->s.frame;
    iodim frames = stft->s.frames;
    const int64_t copied = overhangs ? (end - first - 1) * stft->s.framing.hop + p.axes[0].n : 0;

    if (first == end)
        return BRIM_OK;
    frames.count = end - first;
    if (overhangs) {
        int64_t scalars = copied * array_scalars(&p.in);

        p.in.stride[0] = p.axes[0].n > 1 ? array_scalars(&p.in) : 0;
        frames.in_stride = stft->s.framing.hop * array_scalars(&p.in);
        for (int d = p.batch_rank - 1; d >= 0; scalars *= p.batch[d--])
            p.in.batch_stride[d] = scalars;
        scalars = round_up(scalars * (int64_t)scalar_bytes(p.in.scalar), WORKSPACE_ALIGNMENT);
        stft->node.workspace_bytes = max_size(stft->node.workspace_bytes, (size_t)scalars);
    }
    p = with_frames(p, frames);
    problem_normalize_batch(&p);
    return tree_build(device, &p, add_child(stft, &p, first, copied));
}

brim_status stft_create(brim_device *device, const stft_problem *s, plan_node **node)
{
    const frame_padding *f = &s->framing;
    stft_node *stft = node_new(&STFT);

    if (!stft)
        return BRIM_ERROR_MEMORY;
    *node = &stft->node;
    stft->s = *s;
    if (f->padding > 0 && device->ops->pads_frames) {
        problem p = with_frames(s->frame, s->frames);

        p.load.framing = *f;
        return leaf_create(device, &p, add_child(stft, &p, 0, 0));
    }

    const int64_t last_start = f->samples + f->padding - s->frame.axes[0].n;
    const int64_t first_inner = min64(divide_up(f->padding, f->hop), s->frames.count);
    const int64_t end_inner = max64(first_inner, last_start < 0 ? 0 : last_start / f->hop + 1);

    TRY(add_range(device, stft, 0, first_inner, true));
    TRY(add_range(device, stft, first_inner, end_inner, false));
    return add_range(device, stft, end_inner, s->frames.count, true);
}
