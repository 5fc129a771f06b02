#include "gpu/codegen/address.h"

#include "core/integers.h"
#include "gpu/plan/decompose.h"

bool side_is_real(const pass_builder *pb, side at)
{
    return pb->pass->lines[at] || (is_callers(pb, at) && array_at(&pb->s->problem, at)->form == ELEMENT_REAL);
}

bool meets_line(const pass_builder *pb, side at)
{
    return pb->pass->lines[at] && pb->pass->r2r_axis != NO_INDEX;
}

static bool is_split(const pass_builder *pb, side at)
{
    const gpu_buffer buffer = pb->pass->buffer[at];

    return (buffer == BUFFER_IN && array_is_split(&pb->s->problem.in)) ||
           (buffer == BUFFER_OUT && array_is_split(&pb->s->problem.out));
}

static ir_type stored_type(const pass_builder *pb, side at)
{
    return is_callers(pb, at) ? array_type(array_at(&pb->s->problem, at)) : pb->real;
}

/* Whether two neighbouring scalars can go as one access. For real data they are neighbours along the real
 * sub-transform. */
static bool pairs_are_aligned(const pass_builder *pb, side at)
{
    const gpu_pass *pass = pb->pass;

    if (is_split(pb, at) || (!pb->aligned && pass->buffer[at] != BUFFER_WORK))
        return false;
    if (side_is_real(pb, at) && !places_pairs(pb, at, 1))
        return false;
    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = pass->dims[d].stride[at];

        if (side_is_real(pb, at) && d == pass->real_dim ? stride != 1 : pass->dims[d].count > 1 && stride % 2 != 0)
            return false;
    }
    return true;
}

ir_value weighted_sum(const pass_builder *pb, const tile_index *index, const int64_t *weights, ir_value base)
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

bool meets_dc_nyquist(const pass_builder *pb)
{
    return pb->s->dc_nyquist_step && pb->pass->real_dim != NO_INDEX;
}

static ir_value is_complex_bin(const pass_builder *pb, const tile_index *index)
{
    const int d = pb->pass->real_dim;

    return ir_and(pb->b, ir_not(pb->b, ir_is(pb->b, index->at[d], 0)),
                  ir_below(pb->b, index->at[d], (pb->pass->dims[d].count + 1) / 2));
}

/* The index along a dimension, which the pass may have merged with others. */
static ir_value unmerged_index(const pass_builder *pb, const tile_index *index, int d)
{
    const gpu_dim *dim = &pb->pass->dims[d];
    const int whole = dim->unmerged_count ? dim->merged_into : d;
    const ir_value along = ir_mad(pb->b, index->at[whole], 1, pb->origin[whole]);

    return dim->unmerged_count ? ir_rem(pb->b, ir_div(pb->b, along, dim->merged_weight), dim->unmerged_count) : along;
}

static ir_value index_along_axis(const pass_builder *pb, const tile_index *index, side at, int axis)
{
    ir_value merged = ir_int(pb->b, IR_I32, 0);
    int64_t weights[MAX_DIMS] = {0};

    for (int d = 0; d < pb->pass->batch_dim; d++) {
        const gpu_dim *dim = &pb->pass->dims[d];

        if (dim->axis == axis && dim->unmerged_count)
            merged = ir_mad(pb->b, unmerged_index(pb, index, d), dim->weight[at], merged);
        else if (dim->axis == axis)
            weights[d] = dim->weight[at];
    }
    return weighted_sum(pb, index, weights, merged);
}

element element_at(const pass_builder *pb, const tile_index *index, side at)
{
    element e = {.at = at, .shift = ir_int(pb->b, IR_I32, 0), .guard = index->guard};

    if (meets_dc_nyquist(pb) && !is_callers(pb, at))
        e.guard = ir_and(pb->b, e.guard, is_complex_bin(pb, index));
    for (int axis = 0; axis < pb->s->problem.rank; axis++)
        e.axis_index[axis] = index_along_axis(pb, index, at, axis);
    for (int i = 0; i < pb->s->problem.batch_rank; i++)
        e.batch_index[i] = unmerged_index(pb, index, pb->pass->batch_dim + i);
    return e;
}

ir_value comes_in_both_halves(const pass_builder *pb, ir_value bin)
{
    ir_builder *b = pb->b;
    const int64_t n = pb->pass->symmetric_length;
    const ir_value low = ir_rem(b, bin, n);

    return ir_or(b, ir_is(b, low, 0), ir_is(b, ir_times(b, low, 2), n));
}

/* Passes of a C2R that meet in its output keep each row's last bin, for which the row has no room, in the work array.
 */
static ir_value locate_in_real_rows(const pass_builder *pb, const tile_index *index, const element *e)
{
    ir_builder *b = pb->b;
    const int last = pb->s->problem.rank - 1;
    const int64_t n = pb->s->problem.axes[last].n;
    const int64_t reals = output_row_pitch(&pb->s->problem);
    const int64_t bytes = element_bytes(pb->s);
    const ir_value bin = e->axis_index[last];
    const ir_value inside = ir_below(b, bin, n / 2);
    int64_t weights[MAX_DIMS] = {0};

    for (int d = 0; d < pb->pass->dim_count; d++)
        weights[d] = pb->pass->dims[d].stride[e->at] / reals;

    const ir_value zero = ir_int(b, IR_I32, 0);
    const int64_t least_shift = ir_at(b, e->shift)->least; /* centring moves an element by whole rows */
    const ir_value shifted_rows = ir_plus(b, ir_div(b, ir_plus(b, e->shift, -least_shift), reals), least_shift / reals);
    const ir_value row = weighted_sum(pb, index, weights, shifted_rows);
    const int64_t least_row = ir_at(b, row)->least; /* the rest is common to a work item's values */
    const ir_value pitch = ir_select(b, inside, ir_plus(b, zero, reals / 2 * bytes), ir_plus(b, zero, bytes));
    const ir_value start = ir_select(b, inside, ir_mad(b, bin, bytes, ir_parameter(b, IR_I64, PARAMETER_OUT)),
                                     ir_parameter(b, IR_I64, PARAMETER_WORK));
    const ir_value common = ir_mul(b, ir_convert(b, IR_I64, ir_plus(b, row, -least_row)), pitch);

    return ir_mad(b, pitch, least_row, ir_add(b, start, common));
}

/* The addresses of a complex element's two parts, or of a real element and of the next along the real sub-transform.
 * Along a real-to-real line, the element's shift says all. */
static void locate(const pass_builder *pb, const tile_index *index, const element *e, ir_value *address)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    const int64_t bytes = (int64_t)ir_type_bytes(stored_type(pb, e->at));
    const int buffer = (int)pass->buffer[e->at];
    const bool split = is_split(pb, e->at);
    int64_t strides[MAX_DIMS] = {0};

    if (buffer == BUFFER_OUT && !is_callers(pb, e->at) && problem_kind(&pb->s->problem) == BRIM_C2R) {
        address[0] = locate_in_real_rows(pb, index, e);
        address[1] = ir_plus(b, address[0], bytes);
        return;
    }
    for (int d = 0; d < pass->dim_count; d++)
        if (!meets_line(pb, e->at) || pass->dims[d].axis != pass->r2r_axis)
            strides[d] = pass->dims[d].stride[e->at] * bytes;
    for (int part = 0; part < (split ? 2 : 1); part++) {
        ir_value array = ir_parameter(b, IR_I64, part ? PARAMETER_IN_IMAGINARY + buffer : buffer);

        if (buffer == BUFFER_WORK && pb->s->work_origin && !pass->lines[e->at])
            array = ir_plus(b, array, pb->s->work_origin);
        if (buffer == BUFFER_WORK && pb->ring_slot != IR_NONE)
            array = ir_mad(b, ir_sub(b, pb->ring_slot, pb->origin[pass->batch_dim]), strides[pass->batch_dim], array);

        address[part] = ir_mad(b, e->shift, bytes, weighted_sum(pb, index, strides, array));
    }
    if (!split)
        address[1] =
            ir_plus(b, address[0], side_is_real(pb, e->at) && pass->half_length ? strides[pass->real_dim] : bytes);
}

ir_access global_access(const pass_builder *pb, side at, int count)
{
    return (ir_access){IR_GLOBAL, stored_type(pb, at), count, pb->cache[at]};
}

/* True if one access can take both. */
static bool locate_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count,
                           ir_value *address)
{
    ir_value apart[2];

    locate(pb, index, e[0], address);
    if (e[0]->shift == e[1]->shift)
        return count == 2 && e[0]->guard == e[1]->guard && pairs_are_aligned(pb, e[0]->at);
    locate(pb, index, e[1], apart);
    address[1] = apart[1];
    return false;
}

ir_complex load_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count)
{
    ir_value address[2];
    ir_value parts[2] = {IR_NONE, IR_NONE};

    if (locate_scalars(pb, index, e, count, address))
        ir_load(pb->b, global_access(pb, SIDE_IN, 2), address[0], e[0]->guard, parts);
    else
        for (int part = 0; part < count && part < COUNT_OF(address); part++)
            ir_load(pb->b, global_access(pb, SIDE_IN, 1), address[part], e[part]->guard, &parts[part]);
    return (ir_complex){parts[0], parts[1]};
}

void store_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count,
                   ir_complex value)
{
    const ir_value parts[2] = {value.re, value.im};
    ir_value address[2];

    if (locate_scalars(pb, index, e, count, address))
        ir_store(pb->b, global_access(pb, SIDE_OUT, 2), address[0], e[0]->guard, parts);
    else
        for (int part = 0; part < count && part < COUNT_OF(address); part++)
            ir_store(pb->b, global_access(pb, SIDE_OUT, 1), address[part], e[part]->guard, &parts[part]);
}
