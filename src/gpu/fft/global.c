/* A pass's loads and stores, with every step that is fused into them. */
#include "core/integers.h"
#include "gpu/fft/builder.h"
#include "gpu/fft/edges.h"
#include "ir/functions.h"

#include <float.h>
#include <math.h>

/* An element on its way to or from memory. Steps that move it change its index along an axis, and `shift` follows. */
typedef struct element {
    side at;
    ir_value axis_index[BRIM_MAX_RANK];
    ir_value shift; /* scalars */
    ir_value guard;
} element;

static bool is_callers(const pass_builder *pb, side at)
{
    return at == SIDE_IN ? pb->pass->first : pb->pass->last;
}

static bool is_real(const pass_builder *pb, side at)
{
    const problem *p = &pb->s->problem;

    return is_callers(pb, at) && (at == SIDE_IN ? p->in.form : p->out.form) == ELEMENT_REAL;
}

static bool is_split(const pass_builder *pb, side at)
{
    const gpu_buffer buffer = pb->pass->buffer[at];

    return (buffer == BUFFER_IN && array_is_split(&pb->s->problem.in)) ||
           (buffer == BUFFER_OUT && array_is_split(&pb->s->problem.out));
}

static ir_type stored_type(const pass_builder *pb, side at)
{
    static const ir_type types[] = {
        [SCALAR_FLOAT] = IR_F32, [SCALAR_DOUBLE] = IR_F64, [SCALAR_INT8] = IR_I8,  [SCALAR_UINT8] = IR_U8,
        [SCALAR_INT16] = IR_I16, [SCALAR_UINT16] = IR_U16, [SCALAR_INT32] = IR_I32};

    return at == SIDE_IN && pb->pass->first ? types[pb->s->problem.in.scalar] : pb->real;
}

/* Whether two neighbouring scalars can go as one access. For real data they are neighbours along the real piece. */
static bool pairs_are_aligned(const pass_builder *pb, side at)
{
    const gpu_pass *pass = pb->pass;

    if (is_split(pb, at) || (!pb->aligned && pass->buffer[at] != BUFFER_WORK))
        return false;
    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = pass->dims[d].stride[at];

        if (is_real(pb, at) && d == pass->real_dim ? stride != 1 : pass->dims[d].count > 1 && stride % 2 != 0)
            return false;
    }
    return true;
}

/* The sum over the dimensions of index times weight, with the tile's part apart so that it stays narrow. */
static ir_value weighted_sum(const pass_builder *pb, const tile_index *index, const int64_t *weights, ir_value base)
{
    ir_value inside = ir_int(pb->b, IR_I32, 0);

    for (int d = 0; d < pb->pass->dim_count; d++) {
        if (weights[d] == 0)
            continue;
        base = ir_mad(pb->b, pb->origin[d], weights[d], base);
        if (pb->pass->dims[d].start)
            base = ir_plus(pb->b, base, pb->pass->dims[d].start * weights[d]);
        inside = ir_mad(pb->b, index->at[d], weights[d], inside);
    }
    return ir_mad(pb->b, inside, 1, base);
}

static bool meets_edges(const pass_builder *pb)
{
    return pb->s->edge_step && pb->pass->real_dim != NO_INDEX;
}

static ir_value is_between_edges(const pass_builder *pb, const tile_index *index)
{
    const int d = pb->pass->real_dim;

    return ir_and(pb->b, ir_not(pb->b, ir_is(pb->b, index->at[d], 0)),
                  ir_below(pb->b, index->at[d], (pb->pass->dims[d].count + 1) / 2));
}

static element element_at(const pass_builder *pb, const tile_index *index, side at)
{
    const ir_value zero = ir_int(pb->b, IR_I32, 0);
    element e = {.at = at, .shift = zero, .guard = index->guard};

    if (meets_edges(pb) && !is_callers(pb, at))
        e.guard = ir_and(pb->b, e.guard, is_between_edges(pb, index));
    for (int axis = 0; axis < pb->s->problem.rank; axis++) {
        int64_t weights[MAX_DIMS] = {0};

        for (int d = 0; d < pb->pass->dim_count; d++)
            weights[d] = pb->pass->dims[d].axis == axis ? pb->pass->dims[d].weight[at] : 0;
        e.axis_index[axis] = weighted_sum(pb, index, weights, zero);
    }
    return e;
}

/* Moves an element of the caller's array along an axis. */
static void move_element(const pass_builder *pb, element *e, int axis, ir_value distance)
{
    const problem_array *array = e->at == SIDE_IN ? &pb->s->problem.in : &pb->s->problem.out;

    e->shift = ir_mad(pb->b, distance, array->stride[axis], e->shift);
    e->axis_index[axis] = ir_mad(pb->b, distance, 1, e->axis_index[axis]);
}

/* Moves a bin beyond the stored half to its mirror image, and says whether it did. */
static ir_value mirror_element(const pass_builder *pb, element *e)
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

/* The addresses of a complex element's two parts, or of a real element and of the next along the real piece. */
static void locate(const pass_builder *pb, const tile_index *index, const element *e, ir_value *address)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    const int64_t bytes = (int64_t)ir_type_bytes(stored_type(pb, e->at));
    const int buffer = (int)pass->buffer[e->at];
    const bool split = is_split(pb, e->at);
    int64_t strides[MAX_DIMS] = {0};

    for (int d = 0; d < pass->dim_count; d++)
        strides[d] = pass->dims[d].stride[e->at] * bytes;
    for (int part = 0; part < (split ? 2 : 1); part++) {
        ir_value array = ir_parameter(b, IR_I64, part ? PARAMETER_IN_IMAGINARY + buffer : buffer);

        if (buffer == BUFFER_WORK && pb->s->work_origin)
            array = ir_plus(b, array, pb->s->work_origin);
        if (buffer == BUFFER_WORK && pb->ring_slot != IR_NONE)
            array = ir_mad(b, ir_sub(b, pb->ring_slot, pb->origin[pass->batch_dim]), strides[pass->batch_dim], array);

        address[part] = ir_mad(b, e->shift, bytes, weighted_sum(pb, index, strides, array));
    }
    if (!split)
        address[1] = ir_plus(b, address[0], is_real(pb, e->at) && pass->packed ? strides[pass->real_dim] : bytes);
}

static ir_access access_of(const pass_builder *pb, side at, int count)
{
    return (ir_access){IR_GLOBAL, stored_type(pb, at), count, pb->cache[at]};
}

/* Bluestein's factor, or 1. */
static ir_complex factor_of(const pass_builder *pb, element *e)
{
    const gpu_factor *factor = &pb->pass->factor[e->at];

    if (factor->kind == FACTOR_NONE)
        return (ir_complex){ir_real(pb->b, pb->real, 1), ir_real(pb->b, pb->real, 0)};
    if (factor->kind == FACTOR_CHIRP)
        e->guard = ir_and(pb->b, e->guard, ir_below(pb->b, e->axis_index[factor->axis], factor->limit));
    return table_complex(pb, factor->table, e->axis_index[factor->axis], e->guard);
}

/* ---- Loading ---- */

static void guard_padding(const pass_builder *pb, element *e)
{
    const problem *p = &pb->s->problem;

    for (int axis = 0; axis < p->rank && pb->pass->first; axis++)
        if (p->in.length[axis] < problem_in_extent(p, axis))
            e->guard = ir_and(pb->b, e->guard, ir_below(pb->b, e->axis_index[axis], p->in.length[axis]));
}

/* From a scalar as it was loaded to its converted and windowed value. */
static ir_value prepare_scalar(const pass_builder *pb, const element *e, ir_value value)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;

    value = ir_convert(b, pb->real, value);
    if (!pb->pass->first)
        return value;
    if (p->load.zero != 0) {
        value = ir_sub(b, value, ir_real(b, pb->real, p->load.zero));
        if (e->guard != IR_NONE)
            value = ir_select(b, e->guard, value, ir_real(b, pb->real, 0));
    }
    for (int axis = 0; axis < p->rank; axis++)
        if (p->load.window[axis])
            value = ir_mul(b, value, table_value(pb, pb->real, pb->s->window[axis], e->axis_index[axis], e->guard));
    return value;
}

/* Loads `count` scalars, each that of its own element. */
static ir_complex load_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count)
{
    ir_builder *b = pb->b;
    ir_value address[2];
    ir_value parts[2] = {IR_NONE, IR_NONE};

    locate(pb, index, e[0], address);
    if (count == 2 && e[0]->guard == e[1]->guard && pairs_are_aligned(pb, SIDE_IN))
        ir_load(b, access_of(pb, SIDE_IN, 2), address[0], e[0]->guard, parts);
    else
        for (int part = 0; part < count; part++)
            ir_load(b, access_of(pb, SIDE_IN, 1), address[part], e[part]->guard, &parts[part]);
    parts[0] = prepare_scalar(pb, e[0], parts[0]);
    return (ir_complex){parts[0], count == 2 ? prepare_scalar(pb, e[1], parts[1]) : ir_real(b, pb->real, 0)};
}

ir_complex global_load(const pass_builder *pb, const tile_index *index)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    element e = element_at(pb, index, SIDE_IN);
    const ir_value bin = e.axis_index[p->rank - 1];
    const ir_complex factor = factor_of(pb, &e);
    const bool mirror = pb->pass->first && problem_kind(p) == BRIM_C2R && pb->s->mirror_piece;
    const ir_value upper = mirror ? mirror_element(pb, &e) : ir_bool(b, false);

    guard_padding(pb, &e);

    ir_complex value = load_scalars(pb, index, (const element *[]){&e, &e}, is_real(pb, SIDE_IN) ? 1 : 2);

    value.im = ir_select(b, upper, ir_neg(b, value.im), value.im);
    if (mirror && p->rank == 1) /* these would cancel in the end, but only to within rounding */
        value.im = ir_select(b, ir_or(b, ir_is(b, bin, 0), ir_is(b, ir_times(b, bin, 2), p->axes[0].n)),
                             ir_real(b, pb->real, 0), value.im);
    return ir_cmul(b, value, factor);
}

ir_complex global_load_pair(const pass_builder *pb, const tile_index *index)
{
    const int last_axis = pb->s->problem.rank - 1;
    const int64_t gap = pb->pass->dims[pb->pass->real_dim].weight[SIDE_IN];
    element even = element_at(pb, index, SIDE_IN);
    element odd = even;

    odd.axis_index[last_axis] = ir_plus(pb->b, even.axis_index[last_axis], gap);
    guard_padding(pb, &even);
    guard_padding(pb, &odd);
    if (pb->s->problem.in.length[last_axis] % (2 * gap) == 0)
        odd.guard = even.guard;
    return load_scalars(pb, index, (const element *[]){&even, &odd}, 2);
}

/* ---- Storing ---- */

static ir_complex apply_twiddle(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    ir_value factor[2];

    for (int f = 0; f < 2; f++) {
        int64_t weights[MAX_DIMS] = {0};

        for (int d = 0; d < pass->dim_count; d++)
            weights[d] = pass->dims[d].twiddle_weight[f];
        factor[f] = weighted_sum(pb, index, weights, ir_int(b, pass->twiddle_n > INT32_MAX / 2 ? IR_I64 : IR_I32, 0));
    }

    const ir_value coarse = ir_mul(b, ir_plus(b, factor[0], -index->twiddle_offset), factor[1]);
    const ir_value fine = ir_mul(b, ir_plus(b, ir_int(b, IR_I32, 0), abs64(index->twiddle_offset)), factor[1]);
    const ir_complex root = ir_root(b, pb->real, coarse, pass->twiddle_n, pass->sign);

    const int fine_sign = index->twiddle_offset < 0 ? -pass->sign : pass->sign;

    return ir_cmul(b, value, ir_cmul(b, root, ir_root(b, pb->real, fine, pass->twiddle_n, fine_sign)));
}

static bool scale_is_beyond_float(const problem *p)
{
    return p->precision == BRIM_FLOAT && (fabs(p->store.scale) < FLT_MIN || fabs(p->store.scale) > FLT_MAX);
}

/* A scale may be beyond the precision's range where the result is not. Decibels take it as a mantissa and an exponent,
 * and otherwise such a scale is two factors. */
double gpu_scale_parameter(const problem *p, int part)
{
    int exponent = 0;
    const double mantissa = isfinite(p->store.scale) ? frexp(p->store.scale, &exponent) : p->store.scale;

    if (p->store.output == BRIM_OUTPUT_DECIBELS)
        return part ? exponent : mantissa;

    const int rest = scale_is_beyond_float(p) ? (int)min64(exponent / 2, FLT_MAX_EXP - 1) : 0;

    return part ? ldexp(1, rest) : ldexp(p->store.scale, -rest);
}

static ir_complex apply_scale(const pass_builder *pb, ir_complex value)
{
    if (pb->s->problem.store.scale == 1)
        return value;
    value = ir_cscale(pb->b, value, ir_parameter(pb->b, pb->real, PARAMETER_SCALE));
    if (scale_is_beyond_float(&pb->s->problem))
        value = ir_cscale(pb->b, value, ir_parameter(pb->b, pb->real, PARAMETER_SCALE_REST));
    return value;
}

/* The index along an axis, even where the pass has merged that axis's dimensions with others. */
static ir_value unmerged_axis_index(const pass_builder *pb, const tile_index *index, int axis)
{
    ir_builder *b = pb->b;
    ir_value sum = ir_int(b, IR_I32, 0);

    for (int d = 0; d < pb->pass->dim_count; d++) {
        const gpu_dim *dim = &pb->pass->dims[d];
        int64_t weights[MAX_DIMS] = {0};

        if (dim->axis != axis)
            continue;
        weights[dim->unmerged_count ? dim->merged_into : d] = 1;

        ir_value along = weighted_sum(pb, index, weights, ir_int(b, IR_I32, 0));

        if (dim->unmerged_count)
            along = ir_rem(b, ir_div(b, along, dim->merged_weight), dim->unmerged_count);
        sum = ir_mad(b, along, dim->weight[SIDE_OUT], sum);
    }
    return sum;
}

/* A bin of real input is real if its index is 0 or n/2 on every axis. Rounding would leave a trace. */
static ir_complex make_real_bins_exact(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    ir_value real = ir_bool(b, true);

    for (int axis = 0; axis < p->rank; axis++) {
        const ir_value k = unmerged_axis_index(pb, index, axis);
        const int64_t n = p->axes[axis].n;

        real = ir_and(b, real, ir_or(b, ir_is(b, k, 0), ir_is(b, k, n % 2 ? 0 : n / 2)));
    }
    return (ir_complex){value.re, ir_select(b, real, ir_real(b, pb->real, 0), value.im)};
}

/* Where the real piece's bin is its own mirror image, both halves were computed, so the upper one is dropped. */
static ir_complex mirror_output(const pass_builder *pb, element *e, ir_complex value)
{
    ir_builder *b = pb->b;
    const int64_t piece = pb->s->mirror_piece;
    const ir_value low = ir_rem(b, e->axis_index[pb->s->problem.rank - 1], piece);
    const ir_value twice = ir_or(b, ir_is(b, low, 0), ir_is(b, ir_times(b, low, 2), piece));
    const ir_value upper = mirror_element(pb, e);

    e->guard = ir_and(b, e->guard, ir_not(b, ir_and(b, upper, twice)));
    return (ir_complex){value.re, ir_select(b, upper, ir_neg(b, value.im), value.im)};
}

static void center_element(const pass_builder *pb, element *e)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const ir_value zero = ir_int(b, IR_I32, 0);

    for (int axis = 0; axis < p->rank - (problem_kind(p) == BRIM_R2C); axis++) {
        const int64_t n = p->axes[axis].n;
        const ir_value rises = ir_below(b, e->axis_index[axis], n - n / 2);

        move_element(pb, e, axis, ir_select(b, rises, ir_plus(b, zero, n / 2), ir_plus(b, zero, n / 2 - n)));
    }
}

static ir_complex apply_factors(const pass_builder *pb, const element *e, ir_complex value)
{
    const problem *p = &pb->s->problem;
    ir_value bin = e->axis_index[0];

    for (int axis = 1; axis < p->rank; axis++)
        bin = ir_mad(pb->b, bin, problem_bins(p, axis), e->axis_index[axis]);
    return ir_cmul(pb->b, value, table_complex(pb, pb->s->spectrum, bin, e->guard));
}

/* Products and squares leave the precision's range long before their decibels do, so the exponent goes apart. */
static ir_value to_decibels(const pass_builder *pb, const element *e, ir_complex value)
{
    ir_builder *b = pb->b;
    const store_steps *steps = &pb->s->problem.store;
    ir_value exponent = ir_real(b, pb->real, 0);

    value = ir_normalize(b, value, &exponent);
    if (steps->factors)
        value = ir_normalize(b, apply_factors(pb, e, value), &exponent);
    if (steps->scale != 1) {
        value = ir_cscale(b, value, ir_parameter(b, pb->real, PARAMETER_SCALE));
        exponent = ir_add(b, exponent, ir_parameter(b, pb->real, PARAMETER_SCALE_REST));
    }
    return ir_decibels(b, ir_power(b, value), exponent);
}

static ir_complex finish_output(const pass_builder *pb, const tile_index *index, element *e, ir_complex value)
{
    const problem *p = &pb->s->problem;

    if (problem_kind(p) == BRIM_R2C)
        value = make_real_bins_exact(pb, index, value);
    if (problem_kind(p) == BRIM_R2C && pb->s->mirror_piece)
        value = mirror_output(pb, e, value);
    if (p->store.output == BRIM_OUTPUT_DECIBELS) {
        value.re = to_decibels(pb, e, value);
    } else {
        value = apply_scale(pb, value);
        if (p->store.factors)
            value = apply_factors(pb, e, value);
        if (p->store.output == BRIM_OUTPUT_POWER)
            value.re = ir_power(pb->b, value);
    }
    if (p->store.centered)
        center_element(pb, e);
    return value;
}

static void store_scalars(const pass_builder *pb, const tile_index *index, const element *e, int count,
                          ir_complex value)
{
    const ir_value parts[2] = {value.re, value.im};
    ir_value address[2];

    locate(pb, index, e, address);
    if (count == 2 && pairs_are_aligned(pb, SIDE_OUT))
        ir_store(pb->b, access_of(pb, SIDE_OUT, 2), address[0], e->guard, parts);
    else
        for (int part = 0; part < count; part++)
            ir_store(pb->b, access_of(pb, SIDE_OUT, 1), address[part], e->guard, &parts[part]);
}

void global_store(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    element e = element_at(pb, index, SIDE_OUT);

    if (pb->pass->twiddle_n)
        value = apply_twiddle(pb, index, value);
    value = ir_cmul(pb->b, value, factor_of(pb, &e));
    if (pb->pass->last)
        value = finish_output(pb, index, &e, value);
    store_scalars(pb, index, &e, is_real(pb, SIDE_OUT) ? 1 : 2, value);
}

void global_store_pair(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    const element e = element_at(pb, index, SIDE_OUT);

    store_scalars(pb, index, &e, 2, apply_scale(pb, value));
}

/* ---- Edges that are kept apart ---- */

/* Gives the guard, and the address of each part. */
static ir_value locate_edge(const pass_builder *pb, const tile_index *index, ir_value *address)
{
    const gpu_pass *pass = pb->pass;
    const side at = pass->first ? SIDE_IN : SIDE_OUT;
    const int64_t bytes = element_bytes(pb->s) / 2;
    int64_t strides[MAX_DIMS] = {0};

    for (int d = 0; d < pass->dim_count; d++)
        if (d != pass->real_dim && pass->dims[d].axis != NO_INDEX)
            strides[d] = pass->dims[d].weight[at] * edge_stride(pb->s, pass->dims[d].axis) * bytes;
    address[0] = weighted_sum(pb, index, strides, ir_parameter(pb->b, IR_I64, PARAMETER_WORK));
    address[1] = ir_plus(pb->b, address[0], pass->dims[pass->real_dim].weight[at] * bytes);
    return ir_and(pb->b, index->guard, ir_is(pb->b, index->at[pass->real_dim], 0));
}

ir_complex global_add_edge(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    if (!meets_edges(pb))
        return value;

    ir_value address[2];
    ir_value parts[2] = {IR_NONE, ir_real(pb->b, pb->real, 0)};
    const ir_value guard = locate_edge(pb, index, address);

    for (int part = 0; part < (pb->pass->packed ? 2 : 1); part++)
        ir_load(pb->b, access_of(pb, SIDE_IN, 1), address[part], guard, &parts[part]);
    return ir_cadd(pb->b, value, (ir_complex){parts[0], parts[1]});
}

void global_store_edge(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    if (!meets_edges(pb))
        return;

    ir_value address[2];
    const ir_value parts[2] = {value.re, value.im};
    const ir_value guard = locate_edge(pb, index, address);

    for (int part = 0; part < (pb->pass->packed ? 2 : 1); part++)
        ir_store(pb->b, access_of(pb, SIDE_OUT, 1), address[part], guard, &parts[part]);
}
