#include "gpu/codegen/steps.h"

#include "core/integers.h"
#include "ir/functions.h"

#include <float.h>
#include <math.h>
#include <stddef.h>

static bool is_padded(const problem *p, int axis)
{
    return p->in.length[axis] < problem_in_extent(p, axis);
}

static size_t window_field(int axis)
{
    return offsetof(problem, load.window) + (size_t)axis * sizeof(double *);
}

step_needs gpu_step_needs(const problem *p)
{
    const int last = p->rank - 1;
    step_needs needs = {.moves[SIDE_OUT] = problem_centers(p, p->store.centered)};
    int64_t rows = 1;

    for (int axis = 0; axis < p->rank; axis++) {
        needs.index[SIDE_IN][axis] = is_padded(p, axis) || p->load.window[axis];
        needs.index[SIDE_OUT][axis] = p->store.factors || problem_centers(p, p->store.centered);
        if (p->load.window[axis])
            needs.tables[needs.table_count++] =
                (step_table){window_field(axis), axis, 1, p->in.length[axis], .scalars = 1, BRIM_DOUBLE, 0};
        rows *= axis < last ? problem_bins(p, axis) : 1;
    }
    if (p->store.factors)
        needs.tables[needs.table_count++] = (step_table){
            offsetof(problem, store.factors), last, rows, problem_bins(p, last), .scalars = 2, p->precision, 0};
    return needs;
}

/* The device's copy of the table that this field of the problem points at. */
static table_offset table_of(const pass_builder *pb, size_t field)
{
    const step_table *table = pb->s->needs.tables;

    while (table->field != field)
        table++;
    return table->offset;
}

ir_type array_type(const problem_array *array)
{
    static const ir_type types[] = {[SCALAR_FLOAT] = IR_F32, [SCALAR_DOUBLE] = IR_F64, [SCALAR_INT8] = IR_I8,
                                    [SCALAR_UINT8] = IR_U8,  [SCALAR_INT16] = IR_I16,  [SCALAR_UINT16] = IR_U16,
                                    [SCALAR_INT32] = IR_I32, [SCALAR_HALF] = IR_F16,   [SCALAR_BFLOAT16] = IR_BF16};

    return types[array->scalar];
}

void move_element(const pass_builder *pb, element *e, int axis, ir_value distance)
{
    const problem_array *array = e->at == SIDE_IN ? &pb->s->problem.in : &pb->s->problem.out;

    e->shift = ir_mad(pb->b, distance, array->stride[axis], e->shift);
    e->axis_index[axis] = ir_mad(pb->b, distance, 1, e->axis_index[axis]);
}

/* ---- Loading ---- */

void place_input(const pass_builder *pb, element *e)
{
    const problem *p = &pb->s->problem;

    for (int axis = 0; axis < p->rank; axis++)
        if (is_padded(p, axis))
            e->guard = ir_and(pb->b, e->guard, ir_below(pb->b, e->axis_index[axis], p->in.length[axis]));
}

void place_input_pair(const pass_builder *pb, element *even, element *odd)
{
    const int64_t gap = pb->pass->dims[pb->pass->real_dim].weight[SIDE_IN];

    place_input(pb, even);
    place_input(pb, odd);
    if (pb->s->problem.in.length[pb->s->problem.rank - 1] % (2 * gap) == 0) /* the padding parts no pair */
        odd->guard = even->guard;
}

static ir_value convert_and_window(const pass_builder *pb, const element *e, ir_value value)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;

    value = ir_convert(b, pb->real, value);
    if (p->load.zero != 0) {
        value = ir_sub(b, value, ir_real(b, pb->real, p->load.zero));
        if (e->guard != IR_NONE)
            value = ir_select(b, e->guard, value, ir_real(b, pb->real, 0));
    }
    for (int axis = 0; axis < p->rank; axis++)
        if (p->load.window[axis])
            value = ir_mul(b, value,
                           table_value(pb, pb->real, table_of(pb, window_field(axis)), e->axis_index[axis], e->guard));
    return value;
}

ir_complex apply_load_steps(const pass_builder *pb, const element *e, ir_complex loaded)
{
    const ir_value re = convert_and_window(pb, e, loaded.re);

    return (ir_complex){re, loaded.im == IR_NONE ? ir_real(pb->b, pb->real, 0) : convert_and_window(pb, e, loaded.im)};
}

/* ---- Storing ---- */

static bool scale_is_beyond_float(const problem *p)
{
    return p->precision == BRIM_FLOAT && (fabs(p->store.scale) < FLT_MIN || fabs(p->store.scale) > FLT_MAX);
}

/* A scale may be beyond the precision's range where the result is not. Decibels take it as a mantissa and an exponent,
 * and otherwise such a scale is a product of two. */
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

static ir_complex factor_of_bin(const pass_builder *pb, const element *e)
{
    const problem *p = &pb->s->problem;
    ir_value bin = e->axis_index[0];

    for (int axis = 1; axis < p->rank; axis++)
        bin = ir_mad(pb->b, bin, problem_bins(p, axis), e->axis_index[axis]);
    return table_complex(pb, table_of(pb, offsetof(problem, store.factors)), bin, e->guard);
}

/* Products and squares leave the precision's range long before their decibels do, so the exponent goes apart. */
static ir_value to_decibels(const pass_builder *pb, const element *e, ir_complex value)
{
    ir_builder *b = pb->b;
    const store_steps *steps = &pb->s->problem.store;
    ir_value exponent = ir_real(b, pb->real, 0);

    value = ir_normalize(b, value, &exponent);
    if (steps->factors) {
        value = ir_cmul(b, value, ir_normalize(b, factor_of_bin(pb, e), &exponent));
        value = ir_normalize(b, value, &exponent);
    }
    if (steps->scale != 1) {
        value = ir_cscale(b, value, ir_parameter(b, pb->real, PARAMETER_SCALE));
        exponent = ir_add(b, exponent, ir_parameter(b, pb->real, PARAMETER_SCALE_REST));
    }
    return ir_decibels(b, ir_power(b, value), exponent);
}

ir_complex apply_store_steps(const pass_builder *pb, element *e, ir_complex value)
{
    const problem *p = &pb->s->problem;

    if (p->store.output == BRIM_OUTPUT_DECIBELS) {
        value.re = to_decibels(pb, e, value);
    } else {
        value = apply_scale(pb, value);
        if (p->store.factors)
            value = ir_cmul(pb->b, value, factor_of_bin(pb, e));
        if (p->store.output == BRIM_OUTPUT_POWER)
            value.re = ir_power(pb->b, value);
    }
    if (problem_centers(p, p->store.centered))
        center_element(pb, e);
    return value;
}
