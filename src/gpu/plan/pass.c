#include "gpu/plan/pass.h"

#include "core/integers.h"
#include "gpu/plan/r2r.h"

static const subtransform *part_of(const decomposition *parts, int operation_number)
{
    return &parts->list[parts->operations[operation_number].subtransform];
}

/* One twiddle at most, and the sub-transforms of an axis one after another. Of real-to-real axes, only short ones. */
static bool can_share_pass(const problem *p, const decomposition *parts, int from, int to)
{
    int twiddled = 0;

    if (to - from > MAX_PASS_SUBTRANSFORMS)
        return false;
    for (int m = from; m < to && to - from > 1; m++) {
        const subtransform *part = part_of(parts, m);

        twiddled += applies_twiddles(part);
        if (part->convolved || part->dc_nyquist_apart || twiddled > 1 || (problem_kind(p) == BRIM_R2R && !part->direct))
            return false;
        for (int earlier = from; earlier < m; earlier++)
            if (part_of(parts, earlier)->axis == part->axis)
                return false;
    }
    return true;
}

/* Gives the dimensions their strides on one side. */
static void place_side(const problem *p, const decomposition *parts, side at, gpu_pass *pass)
{
    const bool callers = at == SIDE_IN ? pass->first : pass->last;
    const problem_array *array = array_at(p, at);
    const meeting_array *meeting =
        pass->r2r_axis == NO_INDEX || pass->lines[at] ? &parts->middle : &parts->within_axis[pass->r2r_axis];

    pass->buffer[at] = !callers ? meeting->buffer : at == SIDE_IN ? BUFFER_IN : BUFFER_OUT;
    for (int d = 0; d < pass->dim_count; d++) {
        gpu_dim *dim = &pass->dims[d];
        int whole = d;

        if (dim->axis == NO_INDEX) {
            dim->stride[at] = callers ? array->batch_stride[d - pass->batch_dim] : meeting->stride[d];
        } else if (callers || pass->lines[at]) {
            while (!is_least_significant(&parts->list[whole]))
                whole++;
            dim->stride[at] = dim->weight[at] * (callers ? array->stride[dim->axis] : meeting->stride[whole]);
        } else {
            dim->stride[at] = meeting->stride[d];
        }
    }
}

static void add_dims(const problem *p, const decomposition *parts, int active_axis, gpu_pass *pass)
{
    for (const subtransform *part = parts->list; part < parts->list + parts->count; part++)
        pass->dims[pass->dim_count++] =
            (gpu_dim){.count = count_during(p, part, active_axis),
                      .start = part->dc_nyquist_apart,
                      .axis = part->axis,
                      .weight = {part->weight[SIDE_IN], weight_during(p, part, active_axis, SIDE_OUT)},
                      .extent = 1,
                      .counts_blocks = part->counts_blocks,
                      .filter_stride = part->filter_weight * parts->filtering->filter.stride[part->axis]};
    pass->batch_dim = pass->dim_count;
    for (int i = 0; i < p->batch_rank; i++)
        pass->dims[pass->dim_count++] = (gpu_dim){.count = p->batch[i],
                                                  .axis = NO_INDEX,
                                                  .extent = 1,
                                                  .filter_stride = parts->filtering->filter.batch_stride[i]};
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        place_side(p, parts, at, pass);
}

/* The twiddle between sub-transform `upper` and the less significant sub-transforms of its axis. The exponent's first
 * multiplicand holds the index along which the pass transforms. */
static void add_twiddle(const decomposition *parts, int upper, gpu_pass *pass)
{
    const subtransform *part = &parts->list[upper];

    pass->twiddle_n = part->n * part->weight[SIDE_IN];
    pass->dims[upper].twiddle_weight[0] = 1;
    for (int i = upper + 1; i < parts->count && parts->list[i].axis == part->axis; i++)
        pass->dims[i].twiddle_weight[1] = parts->list[i].weight[SIDE_IN];
}

static void add_late_twiddle(const decomposition *parts, int lower, gpu_pass *pass)
{
    pass->twiddle_n = parts->list[lower - 1].n * parts->list[lower].n;
    pass->twiddled_side = SIDE_IN;
    pass->twiddles_late = true;
    pass->dims[lower].twiddle_weight[0] = 1;
    pass->dims[lower - 1].twiddle_weight[1] = 1;
}

static void add_bluestein_multipliers(const problem *p, const decomposition *parts, operation m, gpu_pass *pass)
{
    const subtransform *part = &parts->list[m.subtransform];
    const bool top = m.subtransform == 0 || parts->list[m.subtransform - 1].axis != part->axis;
    const problem_axis fft = axis_fft(&p->axes[part->axis]);

    if (top && !m.inverse)
        pass->multiplier[SIDE_IN] = (gpu_multiplier){MULTIPLIER_CHIRP, part->axis, fft.n, 0};
    if (top && (m.inverse || pass->filters))
        pass->multiplier[SIDE_OUT] =
            (gpu_multiplier){MULTIPLIER_CHIRP, part->axis, fft.kind == BRIM_R2C ? fft.n / 2 + 1 : fft.n, 0};
    if (pass->filters)
        pass->spectrum = (gpu_multiplier){MULTIPLIER_SPECTRUM, part->axis, INT64_MAX, 0};
}

static void add_operation(const problem *p, const decomposition *parts, operation m, gpu_pass *pass)
{
    const subtransform *part = &parts->list[m.subtransform];
    gpu_dim *dim = &pass->dims[m.subtransform];
    const bool halved = is_half_length(part);

    dim->transformed = true;
    dim->count = part->n;
    dim->start = 0;
    dim->extent = (int)min64(halved ? part->n / 2 : part->n, INT32_MAX); /* too long for any tile either way */
    if (part->real) {
        pass->real_dim = m.subtransform;
        pass->half_length = halved;
    }
    if (part->mirrored)
        pass->mirrored_dim = m.subtransform;
    if (applies_twiddles(part))
        (part->twiddles_late ? add_late_twiddle : add_twiddle)(parts, m.subtransform, pass);
    if (part->convolved)
        add_bluestein_multipliers(p, parts, m, pass);
    pass->sign = (part->convolved ? -1 : p->sign) * (m.inverse ? -1 : 1);
    if (m.inverse)
        pass->twiddled_side = SIDE_IN;
}

/* Whether the kernel needs this dimension's own index. */
static bool index_is_needed(const problem *p, const decomposition *parts, const gpu_pass *pass, const gpu_dim *dim)
{
    if (dim->axis == NO_INDEX)
        return dim == &pass->dims[pass->batch_dim] || p->load.framing.padding > 0;
    if (dim->start || dim->axis == pass->r2r_axis || (pass->filters && dim->axis == pass->spectrum.axis) ||
        (pass->real_dim != NO_INDEX && parts->list[pass->real_dim].dc_nyquist_apart))
        return true;
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        if (pass->multiplier[at].kind != MULTIPLIER_NONE && pass->multiplier[at].axis == dim->axis)
            return true;
    return dim->transformed || dim->twiddle_weight[0] || dim->twiddle_weight[1] ||
           (pass->symmetric_length && pass->r2r_axis == NO_INDEX &&
            (problem_kind(p) == BRIM_C2R ? pass->first : pass->last));
}

static void merge_into(gpu_pass *pass, int inner, int outer)
{
    for (int d = 0; d < pass->dim_count; d++) {
        gpu_dim *dim = &pass->dims[d];

        if ((d == inner || d == outer) && !dim->unmerged_count) {
            dim->merged_into = d;
            dim->merged_weight = 1;
            dim->unmerged_count = dim->count;
        }
    }
    for (gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++) {
        if (dim->unmerged_count && dim->merged_into == outer) {
            dim->merged_into = inner;
            dim->merged_weight *= pass->dims[inner].count;
        }
    }
    pass->dims[inner].count *= pass->dims[outer].count;
    pass->dims[outer].count = 1;
}

/* Rows of odd length, once merged, give tiles that are full and aligned. */
static void merge_dims(const problem *p, const decomposition *parts, uint64_t mergeable, gpu_pass *pass)
{
    for (int d = 0; d < pass->dim_count; d++)
        if (index_is_needed(p, parts, pass, &pass->dims[d]))
            mergeable &= ~(UINT64_C(1) << d);
    for (int inner = 0; inner < pass->dim_count; inner++) {
        gpu_dim *low = &pass->dims[inner];

        for (int outer = 0; outer < pass->dim_count && low->count > 1 && mergeable >> inner & 1; outer++) {
            gpu_dim *high = &pass->dims[outer];

            if (high == low || high->count == 1 || !(mergeable >> outer & 1) ||
                high->stride[SIDE_IN] != low->count * low->stride[SIDE_IN] ||
                high->stride[SIDE_OUT] != low->count * low->stride[SIDE_OUT])
                continue;
            merge_into(pass, inner, outer);
            outer = -1;
        }
    }
}

/* A real-to-real axis starts from real lines in its first pass, and ends in them in its last. */
static void start_r2r_pass(const problem *p, const decomposition *parts, int from, int to, gpu_pass *pass)
{
    const int axis = part_of(parts, from)->axis;

    pass->lines[SIDE_IN] = pass->first || part_of(parts, from - 1)->axis != axis;
    pass->lines[SIDE_OUT] = pass->last || part_of(parts, to)->axis != axis;
    pass->symmetric_length = parts->symmetric_length[axis];
    if (!part_of(parts, from)->direct) {
        pass->kind = axis_fft(&p->axes[axis]).kind;
        pass->r2r_axis = axis;
    }
}

bool make_pass(const problem *p, const decomposition *parts, int from, int to, uint64_t mergeable, gpu_pass *pass)
{
    /* A pass that reaches a multiply by a spectrum goes back through the same sub-transforms. */
    int turn = from;

    while (turn <= to && !turns_back_at(parts, turn))
        turn++;

    const bool filters = turn <= to;
    const int end = filters ? turn : to;

    if ((filters && from + to != 2 * turn) || !can_share_pass(p, parts, from, end))
        return false;
    *pass = (gpu_pass){.first = from == 0,
                       .last = to == parts->operation_count,
                       .sign = p->sign,
                       .kind = problem_kind(p),
                       .r2r_axis = NO_INDEX,
                       .real_dim = NO_INDEX,
                       .twiddled_side = SIDE_OUT,
                       .filters = filters,
                       .mirrored_dim = NO_INDEX,
                       .symmetric_length = parts->symmetric_length[p->rank - 1]};
    if (problem_kind(p) == BRIM_R2R)
        start_r2r_pass(p, parts, from, to, pass);
    add_dims(p, parts, part_of(parts, from)->axis, pass);
    for (int m = from; m < end; m++)
        add_operation(p, parts, parts->operations[m], pass);
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        for (int axis = 0; axis < p->rank; axis++)
            pass->centers[at][axis] = from <= parts->centering[at][axis] && parts->centering[at][axis] < to;
    if (parts->filtering->role == FILTERING_NONE)
        merge_dims(p, parts, mergeable, pass);
    return true;
}
