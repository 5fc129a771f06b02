#include "plan/pruned.h"

#include "core/footprint.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/normalize.h"
#include "core/status.h"
#include "core/workspace.h"
#include "plan/leaf.h"
#include "plan/loop.h"
#include "plan/sequence.h"

#include <stdlib.h>

static const char LAYOUT_WITH_MODES[] = "with modes, this layout";

/* The axes from `first` up to `end`. */
typedef struct axis_range {
    int first;
    int end;
} axis_range;

static int64_t elements_after_first_axis(const problem *p, const problem_array *array)
{
    int64_t elements = 1;

    for (int axis = 1; axis < p->rank; axis++)
        elements *= array->length[axis];
    return elements;
}

/* A real axis is next to the real array. In a tie, the first axis has the longer strides, and so gets fewer lines. */
static bool first_axis_leads(const problem *p)
{
    const int64_t leading = p->out.length[0] * elements_after_first_axis(p, &p->in);
    const int64_t following = p->in.length[0] * elements_after_first_axis(p, &p->out);

    if (axis_is_halved(&p->axes[p->rank - 1]))
        return problem_kind(p) == BRIM_C2R;
    return leading != following ? leading < following : p->out.length[0] > p->in.length[0];
}

/* What lies between the two halves, once the axes of `done` are transformed. */
static problem_array intermediate_of(const problem *p, axis_range done)
{
    int64_t length[BRIM_MAX_RANK];

    for (int axis = 0; axis < p->rank; axis++)
        length[axis] = (axis >= done.first && axis < done.end ? p->out : p->in).length[axis];
    return packed_array(p, length);
}

/* Keeps the axes of `kept`. The others have the same length in both arrays, and join the batch. */
static brim_status keep_axes(problem *p, axis_range kept)
{
    iodim batch[MAX_DIMENSIONS];
    int rank = 0;

    for (int i = 0; i < p->batch_rank; i++)
        batch[rank++] = problem_batch(p, i);
    for (int axis = 0; axis < p->rank; axis++)
        if (axis < kept.first || axis >= kept.end)
            batch[rank++] = problem_axis_as_batch(p, axis, p->in.length[axis]);
    p->rank = kept.end - kept.first;
    for (int axis = 0; axis < p->rank; axis++)
        problem_copy_axis(p, kept.first + axis, p, axis);
    TRY(problem_fit_batch(p, batch, rank, LAYOUT_WITH_MODES));
    problem_normalize(p);
    return BRIM_OK;
}

static brim_status split(brim_device *device, const problem *p, bool is_whole, plan_node **node);

/* Each axis brings its own window, padding and centring. The other steps stay with their array. */
OWN_STACK_FRAME static brim_status cut_half(problem *half, const problem_array *intermediate, axis_range axes,
                                            bool leads)
{
    half->aliasing = ALIASING_NONE;
    if (leads) {
        half->out = *intermediate;
        half->store.scale = 1;
        half->store.after = (factor_list){0};
        half->store.output = BRIM_OUTPUT_VALUES;
    } else {
        half->in = *intermediate;
        half->load.zero = 0;
        half->load.before = (factor_list){0};
    }
    return keep_axes(half, axes);
}

/* Its problem is on the heap, since this recurs for each axis. */
static brim_status add_half(brim_device *device, const problem *p, const problem_array *intermediate, axis_range axes,
                            bool leads, plan_node *sequence)
{
    problem *half = host_resized(NULL, 1, sizeof *half);

    if (!half)
        return BRIM_ERROR_MEMORY;
    *half = *p;

    brim_status status = cut_half(half, intermediate, axes, leads);

    if (status == BRIM_OK) {
        plan_node **slot = sequence_add(sequence, (sequence_link){.reads_buffer = !leads,
                                                                  .writes_buffer = leads,
                                                                  .batch_unit = half->batch[0] / p->batch[0]});

        status = needs_pruning(half) ? split(device, half, false, slot) : leaf_create(device, half, slot);
    }
    free(half);
    return status;
}

/* The contract has bins that are real by symmetry exactly so, but the first axis is a complex transform of its own. */
static bool has_real_bins(const problem *p)
{
    bool any = problem_kind(p) == BRIM_R2C && p->store.output == BRIM_OUTPUT_VALUES;

    for (int f = 0; f < p->store.after.count; f++)
        any &= !p->store.after.factor[f].complex;
    return any;
}

/* A real transform of one point, in place, zeroes the imaginary part of bin 0 or m/2 along every axis. */
OWN_STACK_FRAME static brim_status add_real_bins(brim_device *device, const problem *p, plan_node *sequence)
{
    problem bins = {.precision = p->precision,
                    .sign = p->sign,
                    .in = {p->out.scalar, ELEMENT_REAL, .length = {1}},
                    .rank = 1,
                    .axes = {{.kind = BRIM_R2C, .n = 1}},
                    .store = {.scale = 1},
                    .out = {p->out.scalar, p->out.form, .length = {1}},
                    .aliasing = ALIASING_LINES,
                    .max_workspace = p->max_workspace};
    iodim batch[MAX_DIMENSIONS];
    int64_t offset = 0;
    int rank = 0;

    for (int i = 0; i < p->batch_rank; i++)
        batch[rank++] = (iodim){p->batch[i], p->out.batch_stride[i], .out_stride = p->out.batch_stride[i]};
    for (int axis = 0; axis < p->rank; axis++) {
        const int64_t m = p->store.modes[axis] ? p->store.modes[axis] : p->axes[axis].n;
        const int64_t half = m / 2 * p->out.stride[axis];

        if (m % 2 == 0)
            batch[rank++] = (iodim){2, half, .out_stride = half};
        else if (p->store.centered[axis])
            offset += half * (int64_t)scalar_bytes(p->out.scalar);
    }
    TRY(problem_fit_batch(&bins, batch, rank, LAYOUT_WITH_MODES));
    problem_normalize(&bins);

    const sequence_link link = {.reworks_output = true, .offset = offset, .batch_unit = bins.batch[0] / p->batch[0]};

    return leaf_create(device, &bins, sequence_add(sequence, link));
}

static bool has_table_along_batch(const problem *p, const factor_list *list)
{
    bool any = false;

    for (const factor_array *f = list->factor; f < list->factor + list->count; f++)
        for (int d = 0; f->table && d < p->batch_rank; d++)
            any |= f->batch_stride[d] != 0;
    return any;
}

/* A loop cannot move through a table that a leaf holds. */
static bool can_slice(const problem *p)
{
    return !problem_in_place(p) && !has_table_along_batch(p, &p->load.before) &&
           !has_table_along_batch(p, &p->store.after);
}

/* Slices of even width, of at most `items` items. */
static slicing slices_within(const problem *p, int64_t items)
{
    int d = p->batch_rank - 1;

    for (; d > 0 && p->batch[d] <= items; d--)
        items /= p->batch[d];
    return (slicing){d, divide_up(p->batch[d], divide_up(p->batch[d], items))};
}

/* In a low-memory plan, one axis's intermediate array may already take an item's share of the promised workspace. */
static int64_t intermediate_bytes(brim_device *device, const problem *p)
{
    const int64_t fastest = device->ops->intermediate_bytes(device);

    return p->max_workspace == 0 ? min64(fastest, WORKSPACE_SPARE_BYTES / 2) : fastest;
}

static brim_status split(brim_device *device, const problem *p, bool is_whole, plan_node **node)
{
    const axis_range first = {0, 1};
    const axis_range rest = {1, p->rank};
    const bool first_leads = first_axis_leads(p);
    problem_array intermediate = intermediate_of(p, first_leads ? first : rest);
    const int64_t item_bytes = (int64_t)array_item_bytes(p, &intermediate);
    const int64_t items = max64(intermediate_bytes(device, p) / item_bytes, 1);
    const slicing slices = slices_within(p, can_slice(p) ? items : problem_items(p));
    const problem slice = slice_of(p, slices);

    intermediate = packed_array(&slice, intermediate.length);
    TRY(loop_create(p, slices, &node));
    TRY(sequence_create((size_t)(item_bytes * problem_items(&slice)),
                        first_leads ? "the first axis and then the rest, on the low modes' lines alone"
                                    : "the later axes and then the first, on the low modes' lines alone",
                        node));
    TRY(add_half(device, &slice, &intermediate, first_leads ? first : rest, true, *node));
    TRY(add_half(device, &slice, &intermediate, first_leads ? rest : first, false, *node));
    return is_whole && has_real_bins(p) ? add_real_bins(device, &slice, *node) : BRIM_OK;
}

brim_status pruned_create(brim_device *device, const problem *p, plan_node **node)
{
    return split(device, p, true, node);
}
