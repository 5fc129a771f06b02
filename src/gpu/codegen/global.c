#include "gpu/codegen/global.h"

#include "core/integers.h"
#include "gpu/codegen/r2r.h"
#include "gpu/codegen/steps.h"
#include "gpu/plan/dc_nyquist.h"
#include "gpu/plan/r2r.h"
#include "ir/functions.h"

static bool is_callers(const pass_builder *pb, side at)
{
    return at == SIDE_IN ? pb->pass->first : pb->pass->last;
}

static bool is_real(const pass_builder *pb, side at)
{
    const problem *p = &pb->s->problem;

    return pb->pass->lines[at] || (is_callers(pb, at) && (at == SIDE_IN ? p->in.form : p->out.form) == ELEMENT_REAL);
}

/* Whether the FFT's values on this side are gathered from a real-to-real line, or scattered to one. */
static bool meets_line(const pass_builder *pb, side at)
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
    return is_callers(pb, at) ? array_type(at == SIDE_IN ? &pb->s->problem.in : &pb->s->problem.out) : pb->real;
}

/* Whether two neighbouring scalars can go as one access. For real data they are neighbours along the real
 * sub-transform. */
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

static bool meets_dc_nyquist(const pass_builder *pb)
{
    return pb->s->dc_nyquist_step && pb->pass->real_dim != NO_INDEX;
}

static ir_value is_complex_bin(const pass_builder *pb, const tile_index *index)
{
    const int d = pb->pass->real_dim;

    return ir_and(pb->b, ir_not(pb->b, ir_is(pb->b, index->at[d], 0)),
                  ir_below(pb->b, index->at[d], (pb->pass->dims[d].count + 1) / 2));
}

static element element_at(const pass_builder *pb, const tile_index *index, side at)
{
    const ir_value zero = ir_int(pb->b, IR_I32, 0);
    element e = {.at = at, .shift = zero, .guard = index->guard};

    if (meets_dc_nyquist(pb) && !is_callers(pb, at))
        e.guard = ir_and(pb->b, e.guard, is_complex_bin(pb, index));
    for (int axis = 0; axis < pb->s->problem.rank; axis++) {
        int64_t weights[MAX_DIMS] = {0};

        for (int d = 0; d < pb->pass->dim_count; d++)
            weights[d] = pb->pass->dims[d].axis == axis ? pb->pass->dims[d].weight[at] : 0;
        e.axis_index[axis] = weighted_sum(pb, index, weights, zero);
    }
    return e;
}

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

static ir_complex conjugate_if(ir_builder *b, ir_value condition, ir_complex value)
{
    return (ir_complex){value.re, ir_select(b, condition, ir_neg(b, value.im), value.im)};
}

/* At the real sub-transform's DC and Nyquist bins, a last pass computes both halves of the axis. */
static ir_value comes_in_both_halves(const pass_builder *pb, ir_value bin)
{
    ir_builder *b = pb->b;
    const int64_t n = pb->pass->symmetric_length;
    const ir_value low = ir_rem(b, bin, n);

    return ir_or(b, ir_is(b, low, 0), ir_is(b, ir_times(b, low, 2), n));
}

static void drop_repeated_bin(const pass_builder *pb, ir_value upper, ir_value twice, element *e)
{
    e->guard = ir_and(pb->b, e->guard, ir_not(pb->b, ir_and(pb->b, upper, twice)));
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
        address[1] = ir_plus(b, address[0], is_real(pb, e->at) && pass->half_length ? strides[pass->real_dim] : bytes);
}

static ir_access access_of(const pass_builder *pb, side at, int count)
{
    return (ir_access){IR_GLOBAL, stored_type(pb, at), count, pb->cache[at]};
}

/* Bluestein's chirp or spectrum, or 1. */
static ir_complex multiplier_of(const pass_builder *pb, element *e)
{
    const gpu_multiplier *multiplier = &pb->pass->multiplier[e->at];

    if (multiplier->kind == MULTIPLIER_NONE)
        return (ir_complex){ir_real(pb->b, pb->real, 1), ir_real(pb->b, pb->real, 0)};
    if (multiplier->kind == MULTIPLIER_CHIRP)
        e->guard = ir_and(pb->b, e->guard, ir_below(pb->b, e->axis_index[multiplier->axis], multiplier->limit));
    return table_complex(pb, multiplier->table, e->axis_index[multiplier->axis], e->guard);
}

/* Where `count` scalars lie: the parts of one element, or a pair of real ones. True if one access can take both. */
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

/* The real element after `even`, with which it makes one complex value. */
static element odd_element(const pass_builder *pb, element even)
{
    const gpu_dim *dim = &pb->pass->dims[pb->pass->real_dim];

    even.axis_index[dim->axis] = ir_plus(pb->b, even.axis_index[dim->axis], dim->weight[even.at]);
    return even;
}

static ir_complex load_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count)
{
    ir_value address[2];
    ir_value parts[2] = {IR_NONE, IR_NONE};

    if (locate_scalars(pb, index, e, count, address))
        ir_load(pb->b, access_of(pb, SIDE_IN, 2), address[0], e[0]->guard, parts);
    else
        for (int part = 0; part < count; part++)
            ir_load(pb->b, access_of(pb, SIDE_IN, 1), address[part], e[part]->guard, &parts[part]);
    return (ir_complex){parts[0], parts[1]};
}

static void store_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count,
                          ir_complex value)
{
    const ir_value parts[2] = {value.re, value.im};
    ir_value address[2];

    if (locate_scalars(pb, index, e, count, address))
        ir_store(pb->b, access_of(pb, SIDE_OUT, 2), address[0], e[0]->guard, parts);
    else
        for (int part = 0; part < count; part++)
            ir_store(pb->b, access_of(pb, SIDE_OUT, 1), address[part], e[part]->guard, &parts[part]);
}

/* ---- Real-to-real lines ---- */

/* The FFT's value for which a line is read or written. */
typedef struct line_user {
    const tile_index *index;
    element value;
} line_user;

static element element_of_line(const r2r_line *line, ir_value along, ir_value guard)
{
    const gpu_pass *pass = line->pb->pass;
    const gpu_dim *dim = pass->dims;
    element e = ((const line_user *)line->context)->value;

    while (dim->axis != pass->r2r_axis)
        dim++;
    e.axis_index[dim->axis] = along;
    e.shift = ir_times(line->pb->b, along, dim->stride[e.at] / dim->weight[e.at]);
    e.guard = ir_and(line->pb->b, e.guard, guard);
    return e;
}

static ir_value read_line(const r2r_line *line, ir_value along, ir_value guard)
{
    const pass_builder *pb = line->pb;
    element e = element_of_line(line, along, guard);

    if (pb->pass->first)
        place_input(pb, &e);

    const ir_complex value =
        load_scalars(pb, ((const line_user *)line->context)->index, (const element *[]){&e, &e}, 1);

    return pb->pass->first ? apply_load_steps(pb, &e, value).re : value.re;
}

static void write_line(const r2r_line *line, ir_value along, ir_value guard, ir_value re)
{
    const pass_builder *pb = line->pb;
    element e = element_of_line(line, along, guard);
    ir_complex value = {re, ir_real(pb->b, pb->real, 0)};

    if (pb->pass->last)
        value = apply_store_steps(pb, &e, value);
    store_scalars(pb, ((const line_user *)line->context)->index, (const element *[]){&e, &e}, 1, value);
}

static r2r_line line_for(const pass_builder *pb, line_user *user)
{
    return (r2r_line){pb, &pb->s->problem.axes[pb->pass->r2r_axis], read_line, write_line, user};
}

/* Moves an index of the upper half of n to the lower, and says whether it did. */
static ir_value fold_index(ir_builder *b, int64_t n, ir_value *k)
{
    const ir_value upper = ir_not(b, ir_below(b, *k, n / 2 + 1));

    *k = ir_select(b, upper, ir_plus(b, ir_neg(b, *k), n), *k);
    return upper;
}

/* The same for a bin. Only a real FFT of several passes has those of the upper half. */
static ir_value fold_bin(const r2r_line *line, side at, ir_value *k)
{
    const problem_axis fft = axis_fft(line->axis);
    const bool folds = line->pb->pass->symmetric_length && fft.kind == (at == SIDE_IN ? BRIM_C2R : BRIM_R2C);

    return folds ? fold_index(line->pb->b, fft.n, k) : ir_bool(line->pb->b, false);
}

static ir_complex gather_from_line(const pass_builder *pb, const tile_index *index, element e)
{
    line_user user = {index, e};
    const r2r_line line = line_for(pb, &user);
    ir_value j = e.axis_index[pb->pass->r2r_axis];
    const ir_value upper = fold_bin(&line, SIDE_IN, &j);

    return conjugate_if(pb->b, upper, r2r_gather(&line, j));
}

static void scatter_to_line(const pass_builder *pb, const tile_index *index, element e, ir_complex value)
{
    line_user user = {index, e};
    const r2r_line line = line_for(pb, &user);
    ir_value k = e.axis_index[pb->pass->r2r_axis];
    const ir_value upper = fold_bin(&line, SIDE_OUT, &k);

    if (pb->pass->symmetric_length)
        drop_repeated_bin(pb, upper, comes_in_both_halves(pb, e.axis_index[pb->pass->r2r_axis]), &user.value);
    r2r_scatter(&line, k, conjugate_if(pb->b, upper, value));
}

/* ---- Loading ---- */

/* After the first pass of a type I axis, value -j is the conjugate of value j, and for a DST its negative. */
static ir_complex load_mirrored(const pass_builder *pb, tile_index index)
{
    ir_builder *b = pb->b;
    const int count = pb->pass->dims[pb->pass->mirrored_dim].extent;
    const ir_value upper = fold_index(b, count, &index.at[pb->pass->mirrored_dim]);
    const element e = element_at(pb, &index, SIDE_IN);
    const ir_complex value = load_scalars(pb, &index, (const element *[]){&e, &e}, 2);

    if (pb->s->problem.axes[pb->pass->r2r_axis].r2r == BRIM_DCT1)
        return conjugate_if(b, upper, value);
    return (ir_complex){ir_select(b, upper, ir_neg(b, value.re), value.re), value.im};
}

ir_complex global_load(const pass_builder *pb, const tile_index *index)
{
    if (pb->pass->mirrored_dim != NO_INDEX)
        return load_mirrored(pb, *index);

    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    element e = element_at(pb, index, SIDE_IN);
    const ir_value bin = e.axis_index[p->rank - 1];
    const ir_complex multiplier = multiplier_of(pb, &e);

    if (meets_line(pb, SIDE_IN))
        return ir_cmul(b, gather_from_line(pb, index, e), multiplier);

    const bool by_symmetry = pb->pass->first && problem_kind(p) == BRIM_C2R && pb->pass->symmetric_length;
    const ir_value upper = by_symmetry ? move_to_conjugate_bin(pb, &e) : ir_bool(b, false);

    if (pb->pass->first)
        place_input(pb, &e);

    ir_complex value = load_scalars(pb, index, (const element *[]){&e, &e}, is_real(pb, SIDE_IN) ? 1 : 2);

    if (pb->pass->first)
        value = apply_load_steps(pb, &e, value);
    else if (is_real(pb, SIDE_IN))
        value.im = ir_real(b, pb->real, 0);
    value = conjugate_if(b, upper, value);
    if (by_symmetry && p->rank == 1) /* these would cancel in the end, but only to within rounding */
        value.im = ir_select(b, ir_or(b, ir_is(b, bin, 0), ir_is(b, ir_times(b, bin, 2), p->axes[0].n)),
                             ir_real(b, pb->real, 0), value.im);
    return ir_cmul(b, value, multiplier);
}

ir_complex global_load_pair(const pass_builder *pb, const tile_index *index)
{
    element even = element_at(pb, index, SIDE_IN);
    element odd = odd_element(pb, even);

    if (meets_line(pb, SIDE_IN)) {
        const ir_value first = gather_from_line(pb, index, even).re;

        return (ir_complex){first, gather_from_line(pb, index, odd).re};
    }
    place_input_pair(pb, &even, &odd);

    ir_complex pair = load_scalars(pb, index, (const element *[]){&even, &odd}, 2);

    pair.re = apply_load_steps(pb, &even, (ir_complex){pair.re, IR_NONE}).re;
    pair.im = apply_load_steps(pb, &odd, (ir_complex){pair.im, IR_NONE}).re;
    return pair;
}

/* ---- Storing ---- */

static ir_complex apply_twiddle(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    ir_value multiplicand[2];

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

static ir_complex place_in_lower_half(const pass_builder *pb, element *e, ir_complex value)
{
    const ir_value twice = comes_in_both_halves(pb, e->axis_index[pb->s->problem.rank - 1]);
    const ir_value upper = move_to_conjugate_bin(pb, e);

    drop_repeated_bin(pb, upper, twice, e);
    return conjugate_if(pb->b, upper, value);
}

void global_store(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    const bool gives_bins = pb->pass->last && problem_kind(&pb->s->problem) == BRIM_R2C;
    element e = element_at(pb, index, SIDE_OUT);

    if (pb->pass->twiddle_n)
        value = apply_twiddle(pb, index, value);
    value = ir_cmul(pb->b, value, multiplier_of(pb, &e));
    if (meets_line(pb, SIDE_OUT)) {
        scatter_to_line(pb, index, e, value);
        return;
    }
    if (gives_bins)
        value = make_real_bins_exact(pb, index, value);
    if (gives_bins && pb->pass->symmetric_length)
        value = place_in_lower_half(pb, &e, value);
    if (pb->pass->last)
        value = apply_store_steps(pb, &e, value);
    store_scalars(pb, index, (const element *[]){&e, &e}, is_real(pb, SIDE_OUT) ? 1 : 2, value);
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
        ir_load(pb->b, access_of(pb, SIDE_IN, 1), address[part], guard, &parts[part]);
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
        ir_store(pb->b, access_of(pb, SIDE_OUT, 1), address[part], guard, &parts[part]);
}
