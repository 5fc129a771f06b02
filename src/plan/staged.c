#include "plan/staged.h"

#include "core/footprint.h"
#include "core/memory.h"
#include "core/normalize.h"
#include "core/status.h"
#include "plan/leaf.h"
#include "plan/sequence.h"

/* The array of the problem's bins, packed. */
static problem_array packed_bins(const problem *p)
{
    return packed_array(p, problem_kind(p) == BRIM_C2R ? p->in.length : p->out.length);
}

static size_t packed_item_bytes(const problem *p)
{
    const problem_array packed = packed_bins(p);

    return array_item_bytes(p, &packed);
}

/* Turns a problem between two arrays of bins into their copying: a transform of length 1 with the axes as its batch. */
OWN_STACK_FRAME static brim_status as_copy(problem *p)
{
    iodim batch[MAX_DIMENSIONS];
    int rank = 0;

    for (int i = 0; i < p->batch_rank; i++)
        batch[rank++] = problem_batch(p, i);
    for (int i = 0; i < p->rank; i++)
        batch[rank++] = problem_axis_as_batch(p, i, p->in.length[i]);
    *p = (problem){.precision = p->precision,
                   .sign = p->sign,
                   .in = {p->in.scalar, p->in.form, .length = {1}},
                   .rank = 1,
                   .axes = {{.kind = problem_kind(p) == BRIM_R2R ? BRIM_R2R : BRIM_C2C, .n = 1, .r2r = BRIM_DHT}},
                   .store = {.scale = 1},
                   .out = {p->out.scalar, p->out.form, .length = {1}},
                   .max_workspace = p->max_workspace};
    return problem_fit_batch(p, batch, rank, "this in-place layout moves its lines and");
}

/* Adds the child that fills the copy, or the one that empties it. The copy holds bins, so C2R transforms while it
 * empties the copy, and the other kinds while they fill it. */
static brim_status add_half(brim_device *device, const problem *p, slicing slices, bool first_is_direct, bool fills,
                            plan_node *sequence)
{
    plan_node **const child = sequence_add(sequence, (sequence_link){.reads_buffer = !fills, .writes_buffer = fills});
    plan_node **slot = child;
    problem half = *p;

    half.aliasing = ALIASING_NONE;
    *(fills ? &half.out : &half.in) = packed_bins(p);
    TRY(loop_create(&half, slices, &slot));
    if (first_is_direct)
        loop_skip_first(*child, fills ? 0 : packed_item_bytes(p), fills ? packed_item_bytes(p) : 0);
    half = slice_of(&half, slices);
    if (fills == (problem_kind(p) == BRIM_C2R))
        TRY(as_copy(&half));
    return leaf_create(device, &half, slot);
}

brim_status staged_create(brim_device *device, const problem *p, slicing slices, bool first_is_direct, plan_node **node)
{
    const size_t copied_items = (size_t)(problem_items(p) - first_is_direct);
    problem first = slice_of(p, slices);

    first.aliasing = p->rank > 1 ? ALIASING_ANY : ALIASING_LINES;
    if (copied_items == 0)
        return leaf_create(device, &first, node);
    TRY(sequence_create(copied_items * packed_item_bytes(p),
                        first_is_direct ? "by way of a packed copy of all items but the first, since lines move"
                                        : "by way of a packed copy, since lines move",
                        node));
    TRY(add_half(device, p, slices, first_is_direct, true, *node));
    if (first_is_direct)
        TRY(leaf_create(device, &first, sequence_add(*node, (sequence_link){.first_item_only = true})));
    return add_half(device, p, slices, first_is_direct, false, *node);
}
