#include "gpu/codegen/global.h"

#include "core/integers.h"
#include "gpu/codegen/address.h"
#include "gpu/codegen/filtering.h"
#include "gpu/codegen/lines.h"
#include "gpu/plan/dc_nyquist.h"
#include "ir/functions.h"

/* Moves a bin beyond the stored half to the bin that is its conjugate, and says whether it did. */
static ir_value move_to_conjugate_bin(const pass_builder *pb, element *e)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const ir_value upper = ir_not(b, ir_below(b, e->axis_index[p->rank - 1], problem_bins(p, p->rank - 1)));

    for (int axis = 0; axis < p->rank; axis++) {
        const ir_value k = e->axis_index[axis];
        const ir_value moves = axis == p->rank - 1 ? upper : ir_and(b, upper, ir_not(b, ir_is(b, k, 0)));

        move_element(pb, e, axis,
                     ir_select(b, moves, ir_plus(b, ir_times(b, k, -2), p->axes[axis].n), ir_int(b, IR_I32, 0)));
    }
    return upper;
}

/* Bluestein's chirp, or 1. */
static ir_complex multiplier_of(const pass_builder *pb, element *e)
{
    const gpu_multiplier *multiplier = &pb->pass->multiplier[e->at];

    if (multiplier->kind == MULTIPLIER_NONE)
        return (ir_complex){ir_real(pb->b, pb->real, 1), ir_real(pb->b, pb->real, 0)};
    e->guard = ir_and(pb->b, e->guard, ir_below(pb->b, e->axis_index[multiplier->axis], multiplier->limit));
    return table_complex(pb, multiplier->table, e->axis_index[multiplier->axis], e->guard);
}

/* The real element after `even`, with which it makes one complex value. */
static element odd_element(const pass_builder *pb, element even)
{
    const gpu_dim *dim = &pb->pass->dims[pb->pass->real_dim];

    even.axis_index[dim->axis] = ir_plus(pb->b, even.axis_index[dim->axis], dim->weight[even.at]);
    return even;
}

static void place_pair(const pass_builder *pb, element *even, element *odd)
{
    place_element(pb, even);
    if (places_pairs(pb, even->at, pb->pass->dims[pb->pass->real_dim].weight[even->at]))
        *odd = odd_element(pb, *even);
    else
        place_element(pb, odd);
}

static ir_complex apply_twiddle(const pass_builder *pb, const tile_index *index, side at, ir_complex value)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    ir_value multiplicand[2];

    if (!pass->twiddle_n || pass->twiddled_side != at)
        return value;
    for (int f = 0; f < 2; f++) {
        int64_t weights[MAX_DIMS] = {0};

        for (int d = 0; d < pass->dim_count; d++)
            weights[d] = pass->dims[d].twiddle_weight[f];
        multiplicand[f] =
            weighted_sum(pb, index, weights, ir_int(b, pass->twiddle_n > INT32_MAX / 2 ? IR_I64 : IR_I32, 0));
    }

    const ir_value coarse = ir_mul(b, ir_plus(b, multiplicand[0], -index->twiddle_offset), multiplicand[1]);
    const ir_value fine = ir_mul(b, ir_plus(b, ir_int(b, IR_I32, 0), abs64(index->twiddle_offset)), multiplicand[1]);
    const ir_complex root = ir_root(b, pb->real, coarse, pass->twiddle_n, pass->sign);

    const int fine_sign = index->twiddle_offset < 0 ? -pass->sign : pass->sign;

    return ir_cmul(b, value, ir_cmul(b, root, ir_root(b, pb->real, fine, pass->twiddle_n, fine_sign)));
}

/* ---- Loading ---- */

ir_complex global_load(const pass_builder *pb, const tile_index *index)
{
    if (pb->pass->mirrored_dim != NO_INDEX)
        return load_mirrored(pb, *index);
    if (pb->pass->first && pb->s->filtering.role != FILTERING_NONE)
        return load_from_block(pb, index);

    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    element e = element_at(pb, index, SIDE_IN);
    const ir_value bin = e.axis_index[p->rank - 1];
    const ir_complex multiplier = multiplier_of(pb, &e);

    if (meets_line(pb, SIDE_IN))
        return ir_cmul(b, gather_from_line(pb, index, e), multiplier);

    const bool by_symmetry = pb->pass->first && problem_kind(p) == BRIM_C2R && pb->pass->symmetric_length;
    const ir_value upper = by_symmetry ? move_to_conjugate_bin(pb, &e) : ir_bool(b, false);

    place_element(pb, &e);

    ir_complex value = load_scalars(pb, index, (const element *[]){&e, &e}, side_is_real(pb, SIDE_IN) ? 1 : 2);

    if (pb->pass->first)
        value = apply_load_steps(pb, &e, value);
    else if (side_is_real(pb, SIDE_IN))
        value.im = ir_real(b, pb->real, 0);
    value = conjugate_if(b, upper, value);
    if (by_symmetry && p->rank == 1) /* these would cancel in the end, but only to within rounding */
        value.im = ir_select(b, ir_or(b, ir_is(b, bin, 0), ir_is(b, ir_times(b, bin, 2), p->axes[0].n)),
                             ir_real(b, pb->real, 0), value.im);
    return apply_twiddle(pb, index, SIDE_IN, ir_cmul(b, value, multiplier));
}

ir_complex global_load_pair(const pass_builder *pb, const tile_index *index)
{
    element even = element_at(pb, index, SIDE_IN);
    element odd = odd_element(pb, even);

    if (meets_line(pb, SIDE_IN)) {
        const ir_value first = gather_from_line(pb, index, even).re;

        return (ir_complex){first, gather_from_line(pb, index, odd).re};
    }
    place_pair(pb, &even, &odd);

    ir_complex pair = load_scalars(pb, index, (const element *[]){&even, &odd}, 2);

    pair.re = apply_load_steps(pb, &even, (ir_complex){pair.re, IR_NONE}).re;
    pair.im = apply_load_steps(pb, &odd, (ir_complex){pair.im, IR_NONE}).re;
    return pair;
}

/* ---- Storing ---- */

/* A bin of real input is real if its index is 0 or n/2 on every axis. Rounding would leave a trace. */
static ir_complex make_real_bins_exact(const pass_builder *pb, const element *e, ir_complex value)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    ir_value real = ir_bool(b, true);

    for (int axis = 0; axis < p->rank; axis++) {
        const ir_value k = e->axis_index[axis];
        const int64_t n = p->axes[axis].n;
        const bool shifted = pb->s->needs.centered[SIDE_OUT][axis] && !pb->pass->centers[SIDE_OUT][axis];
        const int64_t dc = shifted ? n / 2 : 0;

        real = ir_and(b, real, ir_or(b, ir_is(b, k, dc), ir_is(b, k, n % 2 ? dc : n / 2 - dc)));
    }
    return (ir_complex){value.re, ir_select(b, real, ir_real(b, pb->real, 0), value.im)};
}

static ir_complex place_in_lower_half(const pass_builder *pb, element *e, ir_complex value)
{
    const ir_value twice = comes_in_both_halves(pb, e->axis_index[pb->s->problem.rank - 1]);
    const ir_value upper = move_to_conjugate_bin(pb, e);

    e->guard = ir_and(pb->b, e->guard, ir_not(pb->b, ir_and(pb->b, upper, twice)));
    return conjugate_if(pb->b, upper, value);
}

void global_store(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    if (pb->pass->last && pb->s->filtering.role == FILTERING_APPLIES) {
        store_to_block(pb, index, value);
        return;
    }

    const bool gives_bins = pb->pass->last && problem_kind(&pb->s->problem) == BRIM_R2C;
    element e = element_at(pb, index, SIDE_OUT);

    value = apply_twiddle(pb, index, SIDE_OUT, value);
    value = ir_cmul(pb->b, value, multiplier_of(pb, &e));
    if (meets_line(pb, SIDE_OUT)) {
        scatter_to_line(pb, index, e, value);
        return;
    }
    if (gives_bins)
        value = make_real_bins_exact(pb, &e, value);
    if (gives_bins && pb->pass->symmetric_length)
        value = place_in_lower_half(pb, &e, value);
    if (pb->pass->last)
        set_nyquist_bins_aside(pb, &e, value);
    place_element(pb, &e);
    if (pb->pass->last)
        value = apply_store_steps(pb, &e, value);
    store_scalars(pb, index, (const element *[]){&e, &e}, side_is_real(pb, SIDE_OUT) ? 1 : 2, value);
}

void global_store_pair(const pass_builder *pb, const tile_index *index, ir_complex pair)
{
    const ir_value zero = ir_real(pb->b, pb->real, 0);
    element even = element_at(pb, index, SIDE_OUT);
    element odd = odd_element(pb, even);

    if (meets_line(pb, SIDE_OUT)) {
        scatter_to_line(pb, index, even, (ir_complex){pair.re, zero});
        scatter_to_line(pb, index, odd, (ir_complex){pair.im, zero});
        return;
    }
    place_pair(pb, &even, &odd);
    pair.re = apply_store_steps(pb, &even, (ir_complex){pair.re, zero}).re;
    pair.im = apply_store_steps(pb, &odd, (ir_complex){pair.im, zero}).re;
    store_scalars(pb, index, (const element *[]){&even, &odd}, 2, pair);
}

/* ---- DC and Nyquist bins that are kept apart ---- */

/* Gives the guard, and the address of each part. */
static ir_value locate_dc_nyquist(const pass_builder *pb, const tile_index *index, ir_value *address)
{
    const gpu_pass *pass = pb->pass;
    const side at = pass->first ? SIDE_IN : SIDE_OUT;
    const int64_t bytes = element_bytes(pb->s) / 2;
    int64_t strides[MAX_DIMS] = {0};

    for (int d = 0; d < pass->dim_count; d++)
        if (d != pass->real_dim && pass->dims[d].axis != NO_INDEX)
            strides[d] = pass->dims[d].weight[at] * dc_nyquist_stride(pb->s, pass->dims[d].axis) * bytes;
    address[0] = weighted_sum(pb, index, strides, ir_parameter(pb->b, IR_I64, PARAMETER_WORK));
    address[1] = ir_plus(pb->b, address[0], pass->dims[pass->real_dim].weight[at] * bytes);
    return ir_and(pb->b, index->guard, ir_is(pb->b, index->at[pass->real_dim], 0));
}

ir_complex global_add_dc_nyquist(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    if (!meets_dc_nyquist(pb))
        return value;

    ir_value address[2];
    ir_value parts[2] = {IR_NONE, ir_real(pb->b, pb->real, 0)};
    const ir_value guard = locate_dc_nyquist(pb, index, address);

    for (int part = 0; part < (pb->pass->half_length ? 2 : 1); part++)
        ir_load(pb->b, global_access(pb, SIDE_IN, 1), address[part], guard, &parts[part]);
    return ir_cadd(pb->b, value, (ir_complex){parts[0], parts[1]});
}

void global_store_dc_nyquist(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    if (!meets_dc_nyquist(pb))
        return;

    ir_value address[2];
    const ir_value parts[2] = {value.re, value.im};
    const ir_value guard = locate_dc_nyquist(pb, index, address);

    for (int part = 0; part < (pb->pass->half_length ? 2 : 1); part++)
        ir_store(pb->b, global_access(pb, SIDE_OUT, 1), address[part], guard, &parts[part]);
}
