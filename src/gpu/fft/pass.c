/* From a run of moves to a pass: its dimensions, twiddles and factors. */
#include "core/integers.h"
#include "gpu/fft/pieces.h"

static bool is_last_piece(const piece *part)
{
    return part->weight[SIDE_IN] == 1;
}

/* One twiddle at most, and the pieces of an axis one after another. */
static bool can_share_pass(const piece_plan *plan, int from, int to)
{
    int twiddled = 0;

    if (to - from > MAX_PASS_PIECES)
        return false;
    for (int m = from; m < to && to - from > 1; m++) {
        const piece *part = &plan->pieces[plan->moves[m].piece];

        twiddled += !is_last_piece(part);
        if (part->chirped || part->edges_apart || twiddled > 1)
            return false;
        for (int earlier = from; earlier < m; earlier++)
            if (plan->pieces[plan->moves[earlier].piece].axis == part->axis)
                return false;
    }
    return true;
}

/* How many values of a piece exist while a pass works on `active_axis`. */
static int64_t resting_count(const problem *p, const piece *part, int active_axis)
{
    if (part->chirped && part->axis != active_axis)
        return is_last_piece(part) ? problem_out_extent(p, part->axis) : 1;
    return kept_count(part);
}

static void add_dims(const problem *p, const piece_plan *plan, int active_axis, gpu_pass *pass)
{
    for (int i = 0; i < plan->count; i++) {
        const piece *part = &plan->pieces[i];

        pass->dims[pass->dim_count++] =
            (gpu_dim){.count = resting_count(p, part, active_axis),
                      .start = part->edges_apart,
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
                      .stride = {pass->first ? p->in.batch_stride[i] : plan->middle_batch_stride[i],
                                 pass->last ? p->out.batch_stride[i] : plan->middle_batch_stride[i]},
                      .axis = NO_INDEX,
                      .extent = 1};
}

/* The twiddle between piece `upper` and the less significant pieces of its axis. The exponent's first factor is the
 * one that holds the piece being transformed. */
static void add_twiddle(const piece_plan *plan, int upper, bool back, gpu_pass *pass)
{
    const piece *part = &plan->pieces[upper];

    pass->twiddle_n = part->n * part->weight[SIDE_IN];
    pass->dims[upper].twiddle_weight[back] = 1;
    for (int i = upper + 1; i < plan->count && plan->pieces[i].axis == part->axis; i++)
        pass->dims[i].twiddle_weight[!back] = plan->pieces[i].weight[SIDE_IN];
}

static void add_chirped_steps(const problem *p, const piece_plan *plan, move m, gpu_pass *pass)
{
    const piece *part = &plan->pieces[m.piece];
    const bool top = m.piece == 0 || plan->pieces[m.piece - 1].axis != part->axis;

    pass->sign = m.back ? 1 : -1;
    if (top && m.back)
        pass->factor[SIDE_OUT] = (gpu_factor){FACTOR_CHIRP, part->axis, problem_out_extent(p, part->axis), 0};
    else if (top)
        pass->factor[SIDE_IN] = (gpu_factor){FACTOR_CHIRP, part->axis, p->axes[part->axis].n, 0};
    else if (m.back)
        add_twiddle(plan, m.piece - 1, true, pass);
    else if (is_last_piece(part))
        pass->factor[SIDE_OUT] = (gpu_factor){FACTOR_SPECTRUM, part->axis, INT64_MAX, 0};
}

static void add_move(const problem *p, const piece_plan *plan, move m, gpu_pass *pass)
{
    const piece *part = &plan->pieces[m.piece];
    gpu_dim *dim = &pass->dims[m.piece];
    const bool packed = is_packed(part);

    dim->transformed = true;
    dim->count = part->n;
    dim->start = 0;
    dim->extent = (int)min64(packed ? part->n / 2 : part->n, INT32_MAX); /* too long for any tile either way */
    if (part->real) {
        pass->real_dim = m.piece;
        pass->packed = packed;
    }
    if (!m.back && !is_last_piece(part))
        add_twiddle(plan, m.piece, false, pass);
    if (part->chirped)
        add_chirped_steps(p, plan, m, pass);
}

/* Whether some step needs this dimension's own index. */
static bool is_observed(const problem *p, const piece_plan *plan, const gpu_pass *pass, const gpu_dim *dim)
{
    if (dim->axis == NO_INDEX)
        return dim == &pass->dims[pass->batch_dim];

    const bool on_load = p->load.window[dim->axis] || p->in.length[dim->axis] < problem_in_extent(p, dim->axis);

    if (dim->start || (pass->real_dim != NO_INDEX && plan->pieces[pass->real_dim].edges_apart))
        return true;
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        if (pass->factor[at].kind != FACTOR_NONE && pass->factor[at].axis == dim->axis)
            return true;
    return dim->transformed || dim->twiddle_weight[0] || dim->twiddle_weight[1] || (pass->first && on_load) ||
           (pass->last && (p->store.factors || p->store.centered)) ||
           (plan->mirror_piece && (problem_kind(p) == BRIM_C2R ? pass->first : pass->last));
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
static void merge_dims(const problem *p, const piece_plan *plan, gpu_pass *pass)
{
    for (int inner = 0; inner < pass->dim_count; inner++) {
        gpu_dim *low = &pass->dims[inner];

        for (int outer = 0; outer < pass->dim_count && low->count > 1 && !is_observed(p, plan, pass, low); outer++) {
            gpu_dim *high = &pass->dims[outer];

            if (high == low || high->count == 1 || is_observed(p, plan, pass, high) ||
                high->stride[SIDE_IN] != low->count * low->stride[SIDE_IN] ||
                high->stride[SIDE_OUT] != low->count * low->stride[SIDE_OUT])
                continue;
            merge_into(pass, inner, outer);
            outer = -1;
        }
    }
}

bool describe_pass(const problem *p, const piece_plan *plan, int from, int to, bool merge, gpu_pass *pass)
{
    if (!can_share_pass(plan, from, to))
        return false;
    *pass = (gpu_pass){.first = from == 0, .last = to == plan->move_count, .sign = p->sign, .real_dim = NO_INDEX};
    pass->buffer[SIDE_IN] = pass->first ? BUFFER_IN : plan->middle;
    pass->buffer[SIDE_OUT] = pass->last ? BUFFER_OUT : plan->middle;
    add_dims(p, plan, plan->pieces[plan->moves[from].piece].axis, pass);
    for (int m = from; m < to; m++)
        add_move(p, plan, plan->moves[m], pass);
    if (merge)
        merge_dims(p, plan, pass);
    return true;
}
