#include "plan/istft.h"

#include "core/memory.h"
#include "core/normalize.h"
#include "core/status.h"
#include "plan/leaf.h"
#include "plan/loop.h"
#include "plan/rules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The least sum of squared weights that a sample may have, where the window's peak is 1. It is PyTorch's. */
static const double LEAST_ENVELOPE = 1e-11;

typedef struct istft_node {
    plan_node node;
    brim_device *device;
    device_plan *plan;
    overlap_add sums;
    int64_t batch_unit; /* the child's items for each of ours, or 0 where its items are our frames */
} istft_node;

static int64_t first_frame_of(const overlap_add *o, int64_t row)
{
    return max64(row - overlap_depth(o) + 1, 0);
}

static brim_status istft_execute(const plan_node *node, const device_call *call)
{
    const istft_node *istft = (const istft_node *)node;
    const overlap_add *o = &istft->sums;
    const int64_t end_row = divide_up(o->end, o->hop);
    const int64_t frame_bytes = o->frame_stride * (int64_t)precision_bytes(o->precision);

    for (int64_t row = o->start / o->hop; row < end_row; row += o->slice_rows) {
        const int64_t first = first_frame_of(o, row);
        const int64_t frames = min64(min64(row + o->slice_rows, end_row), o->frames) - first;
        const overlap_add_slice slice = {call->workspace, call->out[0], call->batch, row, first, call->stream};
        device_call child = *call;

        child.in[0] = (const char *)call->in[0] + first * frame_bytes;
        child.out[0] = call->workspace;
        child.batch = istft->batch_unit ? call->batch * istft->batch_unit : frames;
        child.workspace = workspace_from(call, node->workspace_bytes);
        if (frames > 0)
            TRY(node_execute(node->children[0], &child));
        TRY(istft->device->ops->overlap_add->execute(istft->device, istft->plan, &slice));
    }
    return BRIM_OK;
}

static void istft_describe(const plan_node *node, text *description)
{
    text_append(description, "overlap-add of %" PRId64 " hops at a time, after\n",
                ((const istft_node *)node)->sums.slice_rows);
}

static void istft_release(plan_node *node)
{
    istft_node *istft = (istft_node *)node;

    if (istft->plan)
        istft->device->ops->overlap_add->destroy(istft->device, istft->plan);
}

static const node_kind ISTFT = {sizeof(istft_node), istft_execute, istft_describe, NULL, istft_release};

/* ---- The table ---- */

/* What the window is divided by, so that its square stays in range. */
static double window_peak(const istft_problem *s)
{
    const problem *p = &s->arrays;
    const double *window = p->load.window[1];
    double peak = 0;

    for (int64_t j = 0; window && j < p->axes[1].n; j++)
        peak = fmax(peak, fabs(window[j]));
    return peak > 0 && s->normalizes ? peak : 1;
}

/* `envelope` is laid out as the gains are. */
static brim_status check_envelope(const istft_problem *s, const overlap_add *o, const double *envelope)
{
    const int64_t end = min64(o->end, (o->frames - 1) * o->hop + o->n);
    int64_t whole_row = -1; /* the latest row of the envelope that has been checked from its start */

    for (int64_t at = o->start; at < end; at++) {
        if (at % o->hop == 0 && overlap_gain_row(o, at / o->hop) == whole_row)
            at = o->frames * o->hop - 1; /* the rest of the rows with every frame are the same */

        const int64_t row = overlap_gain_row(o, at / o->hop);

        if (at % o->hop == 0)
            whole_row = row;
        if (at < end && envelope[row * o->hop + at % o->hop] < LEAST_ENVELOPE)
            return FAIL(BRIM_ERROR_ARGUMENT,
                        "the window cannot be inverted with a hop of %" PRId64
                        ": every frame gives output sample %" PRId64 " a weight of zero, or nearly",
                        s->hop, (at - o->start) / o->parts);
    }
    return BRIM_OK;
}

/* `table` starts as zeros, and ends as numbers of the precision. */
static brim_status fill_table(const istft_problem *s, const overlap_add *o, double *table, int64_t count)
{
    const double *window = s->arrays.load.window[1];
    const double peak = window_peak(s);
    double *envelope = table + o->n;

    for (int64_t j = 0; j < o->n; j++)
        table[j] = window ? window[j / o->parts] / peak : 1;
    for (int64_t frame = 0; frame < o->frames - overlap_repeated_rows(o); frame++)
        for (int64_t j = 0; j < o->n; j++)
            envelope[frame * o->hop + j] += table[j] * table[j];
    if (s->normalizes)
        TRY(check_envelope(s, o, envelope));
    for (int64_t i = o->n; i < count; i++)
        table[i] = !s->normalizes ? 1 : table[i] < LEAST_ENVELOPE ? 0 : 1 / table[i];
    for (int64_t i = 0; i < count && o->precision == BRIM_FLOAT; i++)
        memcpy((char *)table + (size_t)i * sizeof(float), &(float){(float)table[i]}, sizeof(float));
    return BRIM_OK;
}

/* ---- The two methods ---- */

static overlap_add sums_of(const istft_problem *s)
{
    const problem *p = &s->arrays;
    const int parts = array_scalars(&p->out);

    return (overlap_add){.precision = p->precision,
                         .parts = parts,
                         .n = p->axes[1].n * parts,
                         .hop = s->hop * parts,
                         .frames = p->in.length[0],
                         .frame_stride = p->in.stride[0],
                         .start = s->start * parts,
                         .end = (s->start + p->out.length[0]) * parts,
                         .out_stride = p->out.stride[0],
                         .out_item_stride = p->out.batch_stride[p->batch_rank - 1]};
}

/* Slices run along the last batch dimension. */
static void choose_slices(const problem *p, int64_t slice_bytes, overlap_add *o)
{
    const int64_t shared = overlap_depth(o) - 1;
    const int64_t fit = slice_bytes / (o->n * (int64_t)precision_bytes(o->precision));
    const int64_t rows = overlap_stored_rows(o);
    const int64_t slices = divide_up(rows, max64(fit - shared, 2 * shared + 1));
    const int64_t items = p->batch[p->batch_rank - 1];

    o->slice_rows = divide_up(rows, slices);
    o->slice_items = divide_up(items, divide_up(items, max64(fit / (rows + shared), 1)));
    o->slice_frames = min64(o->slice_rows + shared,
                            min64(divide_up(o->end, o->hop), o->frames) - first_frame_of(o, o->start / o->hop));
}

/* The transform of each item's first frame, to packed samples. */
static problem frame_problem(const istft_problem *s)
{
    const problem *p = &s->arrays;
    problem frame = *p;

    frame.rank = 1;
    problem_copy_axis(p, 1, &frame, 0);
    frame.load.window[0] = NULL;
    frame.store.scale /= window_peak(s);
    frame.out.length[0] = frame.axes[0].n;
    frame.out.stride[0] = frame.axes[0].n > 1 ? array_scalars(&p->out) : 0;
    return frame;
}

static brim_status create_sliced(brim_device *device, problem frames, overlap_add o, plan_node **node)
{
    const int64_t scalar = (int64_t)precision_bytes(o.precision);
    const int last = frames.batch_rank - 1;

    choose_slices(&frames, device->ops->overlap_add->slice_bytes(device), &o);
    TRY(loop_create(&frames, (slicing){last, o.slice_items}, &node));

    iodim batch[] = {problem_batch(&frames, last), {o.slice_frames, o.frame_stride, .out_stride = o.n}};
    istft_node *istft = node_new(&ISTFT);

    if (!istft)
        return BRIM_ERROR_MEMORY;
    batch[0].count = o.slice_items;
    batch[0].out_stride = o.slice_frames * o.n;
    problem_set_batch(&frames, batch, COUNT_OF(batch));
    problem_normalize(&frames);
    *node = &istft->node;
    istft->device = device;
    istft->sums = o;
    istft->batch_unit = o.slice_items > 1 ? frames.batch[0] / o.slice_items : 0;
    istft->node.workspace_bytes = (size_t)round_up(o.slice_items * o.slice_frames * o.n * scalar, WORKSPACE_ALIGNMENT);
    TRY(device->ops->overlap_add->create(device, &o, &istft->plan));
    istft->node.memory_bytes += istft->plan->memory_bytes;
    return tree_build(device, &frames, node_add_child(&istft->node));
}

static brim_status create_either(brim_device *device, const problem *frame, const overlap_add *o, plan_node **node)
{
    device_plan *whole = NULL;

    if (device->ops->overlap_add->create_whole)
        TRY(device->ops->overlap_add->create_whole(device, frame, o, &whole));
    return whole ? leaf_adopt(device, whole, node) : create_sliced(device, *frame, *o, node);
}

brim_status istft_create(brim_device *device, const istft_problem *s, plan_node **node)
{
    const problem frame = frame_problem(s);
    overlap_add o = sums_of(s);
    const size_t count = overlap_table_bytes(&o) / precision_bytes(o.precision);
    double *table = host_zeroed(count, sizeof *table);
    brim_status status = table ? fill_table(s, &o, table, (int64_t)count) : BRIM_ERROR_MEMORY;

    o.table = table;
    if (status == BRIM_OK)
        status = create_either(device, &frame, &o, node);
    free(table);
    return status;
}
