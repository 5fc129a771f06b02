#include "gpu/codegen/lines.h"

#include "gpu/codegen/address.h"
#include "gpu/codegen/r2r.h"
#include "gpu/plan/r2r.h"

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

    place_element(pb, &e);

    const ir_complex value =
        load_scalars(pb, ((const line_user *)line->context)->index, (const element *[]){&e, &e}, 1);

    return pb->pass->first ? apply_load_steps(pb, &e, value).re : value.re;
}

static void write_line(const r2r_line *line, ir_value along, ir_value guard, ir_value re)
{
    const pass_builder *pb = line->pb;
    element e = element_of_line(line, along, guard);
    ir_complex value = {re, ir_real(pb->b, pb->real, 0)};

    place_element(pb, &e);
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

    *k = ir_select(b, upper, subtracted_from(b, n, *k), *k);
    return upper;
}

/* The same for a bin. Only a real FFT of several passes has those of the upper half. */
static ir_value fold_bin(const r2r_line *line, side at, ir_value *k)
{
    const problem_axis fft = axis_fft(line->axis);
    const bool folds = line->pb->pass->symmetric_length && fft.kind == (at == SIDE_IN ? BRIM_C2R : BRIM_R2C);

    return folds ? fold_index(line->pb->b, fft.n, k) : ir_bool(line->pb->b, false);
}

ir_complex gather_from_line(const pass_builder *pb, const tile_index *index, element e)
{
    line_user user = {index, e};
    const r2r_line line = line_for(pb, &user);
    ir_value j = e.axis_index[pb->pass->r2r_axis];
    const ir_value upper = fold_bin(&line, SIDE_IN, &j);

    return conjugate_if(pb->b, upper, r2r_gather(&line, j));
}

void scatter_to_line(const pass_builder *pb, const tile_index *index, element e, ir_complex value)
{
    line_user user = {index, e};
    const r2r_line line = line_for(pb, &user);
    ir_value k = e.axis_index[pb->pass->r2r_axis];
    const ir_value upper = fold_bin(&line, SIDE_OUT, &k);

    if (pb->pass->symmetric_length) {
        const ir_value repeated = ir_and(pb->b, upper, comes_in_both_halves(pb, e.axis_index[pb->pass->r2r_axis]));

        user.value.guard = ir_and(pb->b, e.guard, ir_not(pb->b, repeated));
    }
    r2r_scatter(&line, k, conjugate_if(pb->b, upper, value));
}

ir_complex load_mirrored(const pass_builder *pb, tile_index index)
{
    ir_builder *b = pb->b;
    const int count = pb->pass->dims[pb->pass->mirrored_dim].extent;
    const ir_value upper = fold_index(b, count, &index.at[pb->pass->mirrored_dim]);
    const element e = element_at(pb, &index, SIDE_IN);
    const ir_complex value = load_scalars(pb, &index, (const element *[]){&e, &e}, 2);

    if (pb->s->problem.axes[pb->pass->r2r_axis].r2r == BRIM_DCT1)
        return conjugate_if(b, upper, value);
    return (ir_complex){ir_negate_if(b, upper, value.re), value.im};
}
