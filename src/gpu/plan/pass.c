#include "gpu/plan/pass.h"

#include "core/integers.h"

static bool is_least_significant(const subtransform *part)
{
    return part->weight[SIDE_IN] == 1;
}

/* One twiddle at most, and the sub-transforms of an axis one after another. */
static bool can_share_pass(const decomposition *parts, int from, int to)
{
    int twiddled = 0;

    if (to - from > MAX_PASS_SUBTRANSFORMS)
        return false;
    for (int m = from; m < to && to - from > 1; m++) {
        const subtransform *part = &parts->list[parts->operations[m].subtransform];

        twiddled += !is_least_significant(part);
        if (part->convolved || part->dc_nyquist_apart || twiddled > 1)
            return false;
        for (int earlier = from; earlier < m; earlier++)
            if (parts->list[parts->operations[earlier].subtransform].axis == part->axis)
                return false;
    }
    return true;
}

/* How many values of a sub-transform exist while a pass works on `active_axis`. */
static int64_t resting_count(const problem *p, const subtransform *part, int active_axis)
{
    if (part->convolved && part->axis != active_axis)
        return is_least_significant(part) ? problem_out_extent(p, part->axis) : 1;
    return kept_count(part);
}

static void add_dims(const problem *p, const decomposition *parts, int active_axis, gpu_pass *pass)
{
    for (int i = 0; i < parts->count; i++) {
        const subtransform *part = &parts->list[i];

        pass->dims[pass->dim_count++] =
            (gpu_dim){.count = resting_count(p, part, active_axis),
                      .start = part->dc_nyquist_apart,
                      .stride = {pass->first ? part->weight[SIDE_IN] * p->in.stride[part->axis] : part->middle_stride,
                                 pass->last ? part->weight[SIDE_OUT] * p->out.stride[part->axis] : part->middle_stride},
                      .axis = part->axis,
                      .weight = {part->weight[SIDE_IN], part->weight[SIDE_OUT]},
                      .extent = 1};
    }
    pass->batch_dim = pass->dim_count;
    for (int i = 0; i < p->batch_rank; i++)
        pass->dims[pass->dim_count++] =
            (gpu_dim){.count = p->batch[i],
                      .stride = {pass->first ? p->in.batch_stride[i] : parts->middle_batch_stride[i],
                                 pass->last ? p->out.batch_stride[i] : parts->middle_batch_stride[i]},
                      .axis = NO_INDEX,
                      .extent = 1};
}

/* The twiddle between sub-transform `upper` and the less significant sub-transforms of its axis. The exponent's first
 * multiplicand holds the index along which the pass transforms. */
static void add_twiddle(const decomposition *parts, int upper, bool inverse, gpu_pass *pass)
{
    const subtransform *part = &parts->list[upper];

    pass->twiddle_n = part->n * part->weight[SIDE_IN];
    pass->dims[upper].twiddle_weight[inverse] = 1;
    for (int i = upper + 1; i < parts->count && parts->list[i].axis == part->axis; i++)
        pass->dims[i].twiddle_weight[!inverse] = parts->list[i].weight[SIDE_IN];
}

static void add_bluestein_multipliers(const problem *p, const decomposition *parts, operation m, gpu_pass *pass)
{
    const subtransform *part = &parts->list[m.subtransform];
    const bool top = m.subtransform == 0 || parts->list[m.subtransform - 1].axis != part->axis;

    pass->sign = m.inverse ? 1 : -1;
    if (top && m.inverse)
        pass->multiplier[SIDE_OUT] =
            (gpu_multiplier){MULTIPLIER_CHIRP, part->axis, problem_out_extent(p, part->axis), 0};
    else if (top)
        pass->multiplier[SIDE_IN] = (gpu_multiplier){MULTIPLIER_CHIRP, part->axis, p->axes[part->axis].n, 0};
    else if (m.inverse)
        add_twiddle(parts, m.subtransform - 1, true, pass);
    else if (is_least_significant(part))
        pass->multiplier[SIDE_OUT] = (gpu_multiplier){MULTIPLIER_SPECTRUM, part->axis, INT64_MAX, 0};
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
    if (!m.inverse && !is_least_significant(part))
        add_twiddle(parts, m.subtransform, false, pass);
    if (part->convolved)
        add_bluestein_multipliers(p, parts, m, pass);
}

/* Whether the kernel needs this dimension's own index. */
static bool index_is_needed(const problem *p, const decomposition *parts, const gpu_pass *pass, const gpu_dim *dim)
{
    if (dim->axis == NO_INDEX)
        return dim == &pass->dims[pass->batch_dim];
    if (dim->start || (pass->real_dim != NO_INDEX && parts->list[pass->real_dim].dc_nyquist_apart))
        return true;
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        if (pass->multiplier[at].kind != MULTIPLIER_NONE && pass->multiplier[at].axis == dim->axis)
            return true;
    return dim->transformed || dim->twiddle_weight[0] || dim->twiddle_weight[1] ||
           (pass->first && parts->needs->index[SIDE_IN][dim->axis]) ||
           (pass->last && parts->needs->index[SIDE_OUT][dim->axis]) ||
           (parts->symmetric_length && (problem_kind(p) == BRIM_C2R ? pass->first : pass->last));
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
static void merge_dims(const problem *p, const decomposition *parts, gpu_pass *pass)
{
    for (int inner = 0; inner < pass->dim_count; inner++) {
        gpu_dim *low = &pass->dims[inner];

        for (int outer = 0; outer < pass->dim_count && low->count > 1 && !index_is_needed(p, parts, pass, low);
             outer++) {
            gpu_dim *high = &pass->dims[outer];

            if (high == low || high->count == 1 || index_is_needed(p, parts, pass, high) ||
                high->stride[SIDE_IN] != low->count * low->stride[SIDE_IN] ||
                high->stride[SIDE_OUT] != low->count * low->stride[SIDE_OUT])
                continue;
            merge_into(pass, inner, outer);
            outer = -1;
        }
    }
}

bool make_pass(const problem *p, const decomposition *parts, int from, int to, bool merge, gpu_pass *pass)
{
    if (!can_share_pass(parts, from, to))
        return false;
    *pass = (gpu_pass){.first = from == 0, .last = to == parts->operation_count, .sign = p->sign, .real_dim = NO_INDEX};
    pass->buffer[SIDE_IN] = pass->first ? BUFFER_IN : parts->middle;
    pass->buffer[SIDE_OUT] = pass->last ? BUFFER_OUT : parts->middle;
    add_dims(p, parts, parts->list[parts->operations[from].subtransform].axis, pass);
    for (int m = from; m < to; m++)
        add_operation(p, parts, parts->operations[m], pass);
    if (merge)
        merge_dims(p, parts, pass);
    return true;
}
