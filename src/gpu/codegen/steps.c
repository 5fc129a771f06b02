#include "gpu/codegen/steps.h"

#include "core/integers.h"
#include "gpu/codegen/padding.h"
#include "gpu/plan/dc_nyquist.h"
#include "ir/functions.h"

#include <float.h>
#include <math.h>

static int64_t modes_at(const problem *p, side at, int axis)
{
    return at == SIDE_IN ? p->load.modes[axis] : p->store.modes[axis];
}

static bool has_nyquist_bin(const problem *p, side at, int axis)
{
    return modes_at(p, at, axis) && modes_at(p, at, axis) % 2 == 0 && p->axes[axis].kind != BRIM_R2R;
}

step_needs gpu_step_needs(const problem *p)
{
    const int last = p->rank - 1;
    step_needs needs = {.moves = {p->load.modes[last] > 0, p->store.modes[last] > 0}, .window_step = 1};

    if (problem_kind(p) == BRIM_C2C && has_nyquist_bin(p, SIDE_OUT, last))
        needs.nyquist_gap = p->axes[last].n - p->store.modes[last];
    for (int axis = 0; axis < p->rank; axis++) {
        needs.centered[SIDE_IN][axis] = p->load.centered[axis];
        needs.centered[SIDE_OUT][axis] = p->store.centered[axis];
    }
    return needs;
}

ir_type array_type(const problem_array *array)
{
    static const ir_type types[] = {[SCALAR_FLOAT] = IR_F32, [SCALAR_DOUBLE] = IR_F64, [SCALAR_INT8] = IR_I8,
                                    [SCALAR_UINT8] = IR_U8,  [SCALAR_INT16] = IR_I16,  [SCALAR_UINT16] = IR_U16,
                                    [SCALAR_INT32] = IR_I32, [SCALAR_HALF] = IR_F16,   [SCALAR_BFLOAT16] = IR_BF16};

    return types[array->scalar];
}

/* ---- Placing ---- */

void move_element(const pass_builder *pb, element *e, int axis, ir_value distance)
{
    e->shift = ir_mad(pb->b, distance, array_at(&pb->s->problem, e->at)->stride[axis], e->shift);
    e->axis_index[axis] = ir_mad(pb->b, distance, 1, e->axis_index[axis]);
}

static ir_value select_integer(ir_builder *b, ir_value condition, int64_t x, int64_t y)
{
    const ir_value zero = ir_int(b, IR_I32, 0);

    return ir_select(b, condition, ir_plus(b, zero, x), ir_plus(b, zero, y));
}

/* The elements that the caller's array has along an axis, of the transform's `extent`. */
static void place_in_array(const pass_builder *pb, element *e, int axis, int64_t extent)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const int64_t length = array_at(p, e->at)->length[axis];
    const int64_t m = modes_at(p, e->at, axis);
    const ir_value k = e->axis_index[axis];

    if (m && p->axes[axis].kind == BRIM_C2C) {
        const int64_t positives = e->at == SIDE_OUT && sets_nyquist_bins_aside(pb->s) ? m / 2 : m / 2 + 1;
        const int64_t negatives = e->at == SIDE_OUT ? (m - 1) / 2 : m / 2;
        const ir_value positive = ir_below(b, k, positives);

        e->guard = ir_and(b, e->guard, ir_or(b, positive, ir_not(b, ir_below(b, k, extent - negatives))));
        move_element(pb, e, axis, select_integer(b, positive, 0, m - extent));
        extent = m;
    }
    if (length < extent)
        e->guard = ir_and(b, e->guard, ir_below(b, e->axis_index[axis], length));
    if (has_nyquist_bin(p, e->at, axis))
        e->is_nyquist = ir_is(b, e->axis_index[axis], m / 2);
}

/* Scalars in the pass's array. Between passes, only a multiple of the transformed dimension's weight has a meaning. */
static int64_t offset_along(const pass_builder *pb, side at, int axis, int64_t distance)
{
    const gpu_dim *dim = pb->pass->dims;

    if (is_callers(pb, at))
        return distance * array_at(&pb->s->problem, at)->stride[axis];
    while (dim->axis != axis || !dim->transformed)
        dim++;
    return distance / dim->weight[at] * dim->stride[at];
}

/* On either side, the transform's element j lies at (j + length/2) mod length. */
static void center(const pass_builder *pb, element *e, int axis)
{
    ir_builder *b = pb->b;
    const int64_t length = array_at(&pb->s->problem, e->at)->length[axis];
    const int64_t up = length / 2;
    const int64_t down = up - length;
    const ir_value rises = ir_below(b, e->axis_index[axis], -down);
    const ir_value offset =
        select_integer(b, rises, offset_along(pb, e->at, axis, up), offset_along(pb, e->at, axis, down));

    e->shift = ir_mad(b, offset, 1, e->shift);
    e->axis_index[axis] = ir_mad(b, select_integer(b, rises, up, down), 1, e->axis_index[axis]);
}

void place_element(const pass_builder *pb, element *e)
{
    const problem *p = &pb->s->problem;

    for (int axis = 0; axis < p->rank; axis++) {
        if (is_callers(pb, e->at))
            place_in_array(pb, e, axis, e->at == SIDE_IN ? problem_in_extent(p, axis) : problem_out_extent(p, axis));
        if (pb->pass->centers[e->at][axis])
            center(pb, e, axis);
    }
    if (pb->pads && e->at == SIDE_IN) { /* the element keeps its index in the frame */
        const ir_value distance = padding_distance(pb, e->batch_index[p->batch_rank - 1], e->axis_index[0], &e->guard);

        e->shift = ir_mad(pb->b, distance, p->load.framing.stride, e->shift);
    }
}

bool places_pairs(const pass_builder *pb, side at, int64_t gap)
{
    const int last = pb->s->problem.rank - 1;

    if (pb->pads && at == SIDE_IN)
        return false;
    return array_at(&pb->s->problem, at)->length[last] % ((pb->pass->centers[at][last] ? 4 : 2) * gap) == 0;
}

/* ---- Factors ---- */

int factor_parameter(const problem *p, side at, int f)
{
    return PARAMETER_FACTORS + (at == SIDE_OUT ? p->load.before.count : 0) + f;
}

/* It is no table, since the kernel just before may be the one that writes it. */
static ir_complex load_factor(const pass_builder *pb, const element *e, int f)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const factor_array *factor = &factors_at(p, e->at)->factor[f];
    const int64_t bytes = (int64_t)ir_type_bytes(pb->real);
    const int scalars = factor->complex ? 2 : 1;
    ir_value address = ir_parameter(b, IR_I64, factor_parameter(p, e->at, f));
    ir_value parts[2] = {IR_NONE, ir_real(b, pb->real, 0)};
    int64_t odd_strides = 0;

    for (int i = 0; i < p->batch_rank; i++) {
        address = ir_mad(b, e->batch_index[i], factor->batch_stride[i] * bytes, address);
        odd_strides |= factor->batch_stride[i] % 2;
    }
    for (int axis = 0; axis < p->rank; axis++) {
        address = ir_mad(b, e->axis_index[axis], factor->stride[axis] * bytes, address);
        odd_strides |= factor->stride[axis] % 2;
    }

    const ir_access access = {IR_GLOBAL, pb->real, pb->aligned && !odd_strides ? scalars : 1, IR_CACHE_DEFAULT};

    for (int part = 0; part < scalars; part += access.count)
        ir_load(b, access, ir_plus(b, address, part * bytes), e->guard, &parts[part]);
    return (ir_complex){parts[0], parts[1]};
}

ir_complex apply_factors(const pass_builder *pb, const element *e, ir_complex value)
{
    for (int f = 0; f < factors_at(&pb->s->problem, e->at)->count; f++)
        value = ir_cmul(pb->b, value, load_factor(pb, e, f));
    return value;
}

int factors_in_flight(const pass_builder *pb)
{
    const factor_list *factors = &pb->s->problem.load.before;
    int count = 0;

    for (int f = 0; pb->pass->first && f < factors->count; f++) {
        bool varies = false;

        for (const gpu_dim *dim = pb->pass->dims; dim < pb->pass->dims + pb->pass->batch_dim; dim++)
            varies |= dim->transformed && factors->factor[f].stride[dim->axis] != 0;
        count += varies;
    }
    return count;
}

void store_after_loading_factors(const pass_builder *pb, ir_value start)
{
    ir_builder *b = pb->b;
    const ir_value end = b->count;

    if (!pb->pass->last || pb->s->problem.store.after.count == 0)
        return;
    for (ir_value v = start; v < end; v++) {
        const ir_instruction store = b->code[v];

        if (store.op != IR_STORE || store.access.space != IR_GLOBAL)
            continue;
        b->code[v] = (ir_instruction){0};
        ir_store(b, store.access, ir_plus(b, store.arg[0], store.integer), store.guard, &store.arg[1]);
    }
}

/* ---- Loading ---- */

int64_t window_start(const problem *p, int axis)
{
    int64_t start = 0;

    for (int earlier = 0; earlier < axis; earlier++)
        start += p->load.window[earlier] ? p->in.length[earlier] : 0;
    return start;
}

static ir_value load_weight(const pass_builder *pb, const element *e, int axis)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const int64_t bytes = (int64_t)ir_type_bytes(pb->real);
    const int64_t step = axis == p->rank - 1 ? pb->s->needs.window_step : 1;
    const ir_value window = ir_plus(b, ir_parameter(b, IR_I64, PARAMETER_WINDOWS), window_start(p, axis) * bytes);
    ir_value weight;

    ir_load(b, (ir_access){IR_GLOBAL, pb->real, 1, IR_CACHE_TABLE},
            ir_mad(b, e->axis_index[axis], step * bytes, window), e->guard, &weight);
    return weight;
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
            value = ir_mul(b, value, load_weight(pb, e, axis));
    return value;
}

ir_complex apply_load_steps(const pass_builder *pb, const element *e, ir_complex loaded)
{
    ir_builder *b = pb->b;
    ir_complex value = {convert_and_window(pb, e, loaded.re), ir_real(b, pb->real, 0)};

    if (loaded.im != IR_NONE)
        value.im = convert_and_window(pb, e, loaded.im);
    if (e->is_nyquist != IR_NONE)
        value = ir_cscale(b, value, ir_select(b, e->is_nyquist, ir_real(b, pb->real, 0.5), ir_real(b, pb->real, 1)));
    return apply_factors(pb, e, value);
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

ir_complex apply_scale(const pass_builder *pb, ir_complex value)
{
    if (pb->s->problem.store.scale == 1)
        return value;
    value = ir_cscale(pb->b, value, ir_parameter(pb->b, pb->real, PARAMETER_SCALE));
    if (scale_is_beyond_float(&pb->s->problem))
        value = ir_cscale(pb->b, value, ir_parameter(pb->b, pb->real, PARAMETER_SCALE_REST));
    return value;
}

void set_nyquist_bins_aside(const pass_builder *pb, const element *e, ir_complex value)
{
    if (!sets_nyquist_bins_aside(pb->s))
        return;

    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const int64_t bytes = (int64_t)ir_type_bytes(pb->real);
    const int64_t bins[2] = {p->store.modes[0] / 2, p->axes[0].n - p->store.modes[0] / 2};
    ir_value address = ir_parameter(b, IR_I64, PARAMETER_WORK);

    for (int i = 0; i < p->batch_rank; i++)
        address = ir_mad(b, e->batch_index[i], nyquist_pair_stride(p, i) * bytes, address);
    for (int i = 0; i < 2; i++)
        ir_store(b, (ir_access){IR_GLOBAL, pb->real, 2, IR_CACHE_DEFAULT},
                 ir_plus(b, address, i * nyquist_pair_stride(p, -1) * bytes),
                 ir_and(b, e->guard, ir_is(b, e->axis_index[0], bins[i])), (ir_value[]){value.re, value.im});
}

/* Products and squares leave the precision's range long before their decibels do, so the exponent goes apart. */
static ir_value to_decibels(const pass_builder *pb, const element *e, ir_complex value)
{
    ir_builder *b = pb->b;
    const store_steps *steps = &pb->s->problem.store;
    ir_value exponent = ir_real(b, pb->real, 0);

    value = ir_normalize(b, value, &exponent);
    for (int f = 0; f < steps->after.count; f++) {
        value = ir_cmul(b, value, ir_normalize(b, load_factor(pb, e, f), &exponent));
        value = ir_normalize(b, value, &exponent);
    }
    if (steps->scale != 1) {
        value = ir_cscale(b, value, ir_parameter(b, pb->real, PARAMETER_SCALE));
        exponent = ir_add(b, exponent, ir_parameter(b, pb->real, PARAMETER_SCALE_REST));
    }
    return ir_decibels(b, ir_power(b, value), exponent);
}

ir_complex apply_store_steps(const pass_builder *pb, const element *e, ir_complex value)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;

    if (e->is_nyquist != IR_NONE && problem_kind(p) == BRIM_R2C)
        value = (ir_complex){ir_select(b, e->is_nyquist, ir_add(b, value.re, value.re), value.re),
                             ir_select(b, e->is_nyquist, ir_real(b, pb->real, 0), value.im)};
    if (p->store.output == BRIM_OUTPUT_DECIBELS)
        return (ir_complex){to_decibels(pb, e, value), value.im};
    value = apply_factors(pb, e, apply_scale(pb, value));
    if (p->store.output == BRIM_OUTPUT_POWER)
        value.re = ir_power(b, value);
    return value;
}
