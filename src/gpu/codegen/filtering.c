/* Real data goes by the right-angle convolution. With z[j] = (x[j] - i x[j + n]) exp(-i pi j / 2n) along the last axis,
 * a complex cyclic convolution of length n is a real one of 2n that wraps around with a minus sign. That sign does not
 * matter, as no output that a block keeps has wrapped. */
#include "gpu/codegen/filtering.h"

#include "core/integers.h"
#include "gpu/codegen/address.h"

static ir_value constant(const pass_builder *pb, int64_t value)
{
    return ir_plus(pb->b, ir_int(pb->b, IR_I32, 0), value);
}

/* Moves the index's constant part to the limit, so that a work item's values all compare the same register. */
static ir_value is_below(ir_builder *b, ir_value index, int64_t limit)
{
    const int64_t least = ir_at(b, index)->least;

    return ir_below(b, ir_plus(b, index, -least), limit - least);
}

static ir_value is_within(ir_builder *b, ir_value index, int64_t first, int64_t end)
{
    const ir_value started = ir_not(b, is_below(b, index, first));

    return ir_and(b, started, is_below(b, index, end));
}

static void move_to(const pass_builder *pb, element *e, int axis, ir_value index)
{
    move_element(pb, e, axis, ir_mad(pb->b, e->axis_index[axis], -1, index));
}

static ir_value index_in_block(const pass_builder *pb, const tile_index *index, int axis)
{
    int64_t weights[MAX_DIMS] = {0};

    for (int d = 0; d < pb->pass->dim_count; d++)
        if (pb->pass->dims[d].axis == axis && !pb->pass->dims[d].counts_blocks)
            weights[d] = pb->pass->dims[d].weight[SIDE_IN];
    return weighted_sum(pb, index, weights, constant(pb, 0));
}

/* Multiplies by exp(-i pi j / 2n). A work item's values share the root of j less its lower bound, and only that root
 * stays in registers from the load to the store. */
static ir_complex twisted(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    ir_builder *b = pb->b;
    const int last = pb->s->problem.rank - 1;
    const int64_t order = 4 * pb->s->problem.axes[last].n;
    const ir_value j = index_in_block(pb, index, last);
    const int64_t least = ir_at(b, j)->least;
    const ir_complex root = ir_root(b, pb->real, ir_plus(b, j, -least), order, -1);

    return ir_cmul(b, ir_rotate(b, value, -least, order), root);
}

/* How far the element lies past the value along an axis: n for the second of a real pair. */
static int64_t half_shift(const problem *p, int axis, bool second)
{
    return second && axis == p->rank - 1 ? p->axes[axis].n : 0;
}

/* How far along an axis this launch's first block lies, plus `shift`. */
static ir_value slice_start(const pass_builder *pb, int axis, int64_t shift)
{
    ir_builder *b = pb->b;
    const gpu_blocks *blocks = pb->s->filtering.blocks;

    if (blocks[axis].slices == 1)
        return constant(pb, shift);

    ir_value slice = ir_max(b, ir_parameter(b, IR_I32, PARAMETER_SLICE), constant(pb, 0));

    for (int inner = pb->s->problem.rank - 1; inner > axis; inner--)
        slice = ir_div(b, slice, blocks[inner].slices);
    return ir_mad(b, ir_rem(b, slice, blocks[axis].slices), blocks[axis].count * blocks[axis].hop, constant(pb, shift));
}

static ir_complex load_input(const pass_builder *pb, const tile_index *index, bool second)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    element e = element_at(pb, index, SIDE_IN);

    for (int axis = 0; axis < p->rank; axis++) {
        const gpu_blocks *blocks = &pb->s->filtering.blocks[axis];
        const int64_t n = p->in.length[axis];

        move_element(pb, &e, axis, slice_start(pb, axis, blocks->offset - blocks->lead + half_shift(p, axis, second)));

        const ir_value along = e.axis_index[axis];

        if (!pb->s->filtering.circular)
            e.guard = ir_and(b, e.guard, is_within(b, along, 0, n));
        else if (ir_at(b, along)->least < 0 || ir_at(b, along)->most >= n)
            move_to(pb, &e, axis, ir_rem(b, ir_plus(b, along, round_up(blocks->lead, n)), n));
    }
    return apply_load_steps(pb, &e, load_scalars(pb, index, (const element *[]){&e, &e}, array_scalars(&p->in)));
}

ir_complex load_from_block(const pass_builder *pb, const tile_index *index)
{
    const ir_complex first = load_input(pb, index, false);

    if (pb->s->problem.in.form != ELEMENT_REAL)
        return pb->s->filtering.conjugate ? ir_conjugate(pb->b, first) : first;
    return twisted(pb, index, (ir_complex){first.re, ir_neg(pb->b, load_input(pb, index, true).re)});
}

static void store_output(const pass_builder *pb, const tile_index *index, bool second, ir_complex value)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const int last = p->rank - 1;
    const int64_t step = pb->s->filtering.step;
    element e = element_at(pb, index, SIDE_OUT);

    for (int axis = 0; axis < p->rank; axis++) {
        const gpu_blocks *blocks = &pb->s->filtering.blocks[axis];
        const int64_t shift = half_shift(p, axis, second) - blocks->lead;

        move_element(pb, &e, axis, slice_start(pb, axis, shift));
        e.guard = ir_and(b, e.guard, ir_not(b, is_below(b, index_in_block(pb, index, axis), -shift)));
        e.guard = ir_and(b, e.guard, is_below(b, e.axis_index[axis], blocks->span));
    }
    if (step > 1) {
        const ir_value along = ir_max(b, e.axis_index[last], constant(pb, 0));

        e.guard = ir_and(b, e.guard, ir_is(b, ir_rem(b, along, step), 0));
        move_to(pb, &e, last, ir_div(b, along, step));
    }
    store_scalars(pb, index, (const element *[]){&e, &e}, array_scalars(&p->out), value);
}

void store_to_block(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    if (pb->s->problem.out.form != ELEMENT_REAL) {
        store_output(pb, index, false, value);
        return;
    }
    value = twisted(pb, index, ir_conjugate(pb->b, value));
    store_output(pb, index, false, value);
    store_output(pb, index, true, (ir_complex){value.im, IR_NONE});
}

/* It is no table, since the kernel just before may be the one that writes it. */
ir_complex load_filter(const pass_builder *pb, const tile_index *index)
{
    int64_t strides[MAX_DIMS] = {0};
    ir_value parts[2];

    for (int d = 0; d < pb->pass->dim_count; d++)
        strides[d] = pb->pass->dims[d].filter_stride * (int64_t)ir_type_bytes(pb->real);
    ir_load(pb->b, (ir_access){IR_GLOBAL, pb->real, 2, IR_CACHE_DEFAULT},
            weighted_sum(pb, index, strides, ir_parameter(pb->b, IR_I64, PARAMETER_FILTER)), index->guard, parts);
    return (ir_complex){parts[0], parts[1]};
}
