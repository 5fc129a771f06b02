#include "cpu/plan/axis_jobs.h"

#include "cpu/plan/register_steps.h"

enum {
    /* More would fill a tile by themselves. */
    FEW_CHANNELS = 63,
    /* Fewer turns do not repay starting the innermost loop. */
    SHORT_LOOP = 4,
    /* A pass over rows of up to this size does not prefetch far enough ahead to follow many runs of them. */
    UNFETCHED_ROW_BYTES = 256,
};

/* Otherwise, as in Fortran order, its planes share cache lines, and the other axes need it for their lanes. */
static bool has_planes_apart(const array_shape *shape, int position)
{
    const ptrdiff_t *plane = shape->dimensions[position].stride;
    const ptrdiff_t *row = shape->dimensions[shape->nesting[shape->count - 1]].stride;

    return abs64(plane[BUFFER_OUT]) > abs64(row[BUFFER_OUT]) &&
           (plane[BUFFER_IN] == 0 || abs64(plane[BUFFER_IN]) >= min64(abs64(row[BUFFER_IN]), CACHE_LINE_BYTES));
}

/* A small plane does if it is a group of rows that need its pass to prefetch them. */
static bool repays_own_turn(const array_shape *shape, int position)
{
    return bytes_from(shape, position + 1) >= shape->costs->plane_bytes ||
           (is_far_row_group(shape, position + 1) && bytes_from(shape, position + 2) <= UNFETCHED_ROW_BYTES);
}

/* How many dimensions are loops around the work on dimension `own` and its neighbours. */
static int fixed_dimensions(const array_shape *shape, int own)
{
    int fixed = shape->first_axis;

    if (shape->problem->rank == 1 + shape->has_small_blocks || shape->has_tiny_items)
        return shape->first_in_block;
    if (shape->square_side)
        return (int)min64(own, fixed + 1);
    while (fixed < own && fixed + 2 + shape->has_small_blocks < shape->end_axis && shape->nesting[fixed] == fixed &&
           repays_own_turn(shape, fixed) && has_planes_apart(shape, fixed))
        fixed++;
    return fixed;
}

static bool is_indexed_loop(const axis_job *job, const loop *l)
{
    return l->axis != NO_AXIS && job->indexed >> l->axis & 1;
}

/* Whether the steps find the right factors if the inner loop's index runs on through the outer one's turns. */
static bool steps_continue(const problem *p, const axis_job *job, const loop *outer, const loop *inner)
{
    bool all = outer->axis != NO_AXIS && inner->axis != NO_AXIS;

    for (side s = FROM; all && s < SIDE_COUNT; s++)
        all = !job->view[s].steps ||
              (inner->index_stride[s] == 1 &&
               factors_continue(p, s, outer->axis, outer->index_stride[s], inner->axis, inner->count));
    return all;
}

static bool can_merge(const problem *p, const axis_job *job, const loop *outer, const loop *inner)
{
    if ((outer->follows_batch && !job->merges_batch) || inner->follows_batch || outer->exponent || inner->exponent)
        return false;
    if ((is_indexed_loop(job, outer) || is_indexed_loop(job, inner)) && !steps_continue(p, job, outer, inner))
        return false;
    return outer->stride[FROM] == inner->count * inner->stride[FROM] &&
           outer->stride[TO] == inner->count * inner->stride[TO];
}

void list_loops(const array_shape *shape, int own, axis_job *job)
{
    for (int depth = 0; depth < shape->count; depth++) {
        const int i = shape->nesting[depth];
        const dimension *d = &shape->dimensions[i];
        const bool is_later_factor = d->axis == job->axis && d->index_stride[FROM] < job->view[FROM].index_stride;
        loop next = {.count = d->count,
                     .stride = {d->stride[job->view[FROM].buffer], d->stride[job->view[TO].buffer]},
                     .axis = d->axis,
                     .index_stride = {d->index_stride[FROM], d->index_stride[TO]},
                     .exponent = is_later_factor ? d->index_stride[FROM] : 0,
                     .follows_batch = d->follows_batch,
                     .per_item = 1,
                     .batch_step = d->batch_step};

        if (job->r2r[1] && d->is_folded_in) {
            job->layers = next;
            continue;
        }
        if (i == own || (job->woven && d->is_folded_in) || (d->count == 1 && i >= job->fixed))
            continue;
        if (job->around_count > job->fixed &&
            can_merge(shape->problem, job, &job->around[job->around_count - 1], &next)) {
            const loop *outer = &job->around[--job->around_count];

            next.follows_batch = outer->follows_batch;
            next.per_item = outer->per_item * next.count;
            next.count *= outer->count;
            next.axis = is_indexed_loop(job, &next) ? next.axis : NO_AXIS;
        }
        job->around[job->around_count++] = next;
    }
}

/* The loop that runs along the input's cache lines, if the lines of the axis do not. */
static loop *nearest_in_source(axis_job *job)
{
    ptrdiff_t least = min64(abs64(job->view[FROM].stride), CACHE_LINE_BYTES);
    loop *nearest = NULL;

    for (loop *l = job->around + job->fixed; l < job->around + job->around_count; l++) {
        if (l->stride[FROM] != 0 && abs64(l->stride[FROM]) < least) {
            least = abs64(l->stride[FROM]);
            nearest = l;
        }
    }
    return nearest;
}

/* The loops come in the output's order. The source's nearest moves inwards, so that its cache lines are used up while
 * they are near. Where the destination needs no innermost loop of its own, that or any long one takes the place. */
static void order_loops(axis_job *job)
{
    if (job->around_count - job->fixed < 2)
        return;

    const ptrdiff_t stride = abs64(job->view[TO].stride);
    const bool has_rows = stride < CACHE_LINE_BYTES && viewed_length(job) * stride >= CACHE_LINE_BYTES;
    loop *const last = &job->around[job->around_count - 1];
    loop *moving = nearest_in_source(job);

    if (!moving && has_rows && last->count < SHORT_LOOP && last[-1].count > SHORT_LOOP * last->count)
        moving = last - 1;
    for (; moving && moving < last - !has_rows; moving++) {
        const loop passed = moving[1];

        moving[1] = *moving;
        *moving = passed;
    }
}

void consider_merging_channels(const problem *p, const isa *widest, axis_job *job, axis_method *method)
{
    const int last = job->around_count - 1;

    if (last <= job->fixed || job->around[last].per_item > 1 || !job->around[last].follows_batch ||
        job->around[last].count > FEW_CHANNELS)
        return;

    axis_job merged = *job;
    loop channels = job->around[last];

    channels.follows_batch = false;
    if (is_indexed_loop(job, &channels) || !can_merge(p, job, &job->around[last - 1], &channels))
        return;
    channels.axis = NO_AXIS;
    channels.channels = channels.count;
    channels.count *= job->around[last - 1].count;
    merged.around[--merged.around_count - 1] = channels;

    const axis_method other = choose_method(&merged, widest, p->precision);

    if (other.vectorization == ACROSS_LINES && other.factors.count == 1 && other.lane_loop == last - 1 &&
        other.cost < method->cost) {
        *job = merged;
        *method = other;
    }
}

static view view_of(const array_shape *shape, const schedule *s, const dimension *own, buffer b, side which)
{
    const problem *p = shape->problem;
    const problem_array *array = b == BUFFER_IN                                  ? &p->in
                                 : b == BUFFER_OUT && !shape->has_complex_output ? &p->out
                                                                                 : NULL;
    const bool is_real =
        array ? is_real_side(p, b == BUFFER_IN ? FROM : TO) : shape->has_reals_apart && b == shape->reals;
    const bool paired = is_real && own->n % 2 == 0;
    const ptrdiff_t part_bytes = (ptrdiff_t)(array ? scalar_bytes(array->scalar) : precision_bytes(p->precision));
    const ptrdiff_t scalars = array ? array_scalars(array) : is_real ? 1 : shape->unit / part_bytes;
    const bool packed = s->imaginary[b] == part_bytes;

    return (view){.buffer = b,
                  .stride = own->stride[b] * (paired ? 2 : 1),
                  .index_stride = own->index_stride[which],
                  .packed = packed,
                  .has_split_rows = array && array_is_split(array) && own->stride[b] == part_bytes,
                  .unit = part_bytes * (paired && packed ? 2 : scalars)};
}

static bool is_array(buffer b)
{
    return b == BUFFER_IN || b == BUFFER_OUT;
}

/* A C2R goes from more of the array to less, which the axis before may have left far behind. */
static int64_t reach_between_axes(const array_shape *shape, int own)
{
    const bool narrows = side_of_columns(shape->problem) == FROM && own > shape->first_axis;
    const int64_t before = narrows ? bytes_from(shape, fixed_dimensions(shape, next_dimension(shape, own, -1))) : 0;

    return before > shape->costs->unhinted_planes_bytes ? before : bytes_from(shape, fixed_dimensions(shape, own));
}

static bool leaves_factor_to_rows(const array_shape *shape, side s)
{
    return !shape->is_mirrored && only_multiplies_real_axis(shape->problem, s);
}

/* An end that is neither the first nor the last lies in that side's `inner` buffer. */
static axis_job job_between(const array_shape *shape, const schedule *s, int own, bool first, bool last,
                            const buffer *inner)
{
    const problem *p = shape->problem;
    const dimension *d = &shape->dimensions[own];
    const int fixed = fixed_dimensions(shape, own);
    axis_job job = {
        .kind = p->axes[d->axis].kind,
        .axis = d->axis,
        .n = d->n,
        .sign = p->sign,
        .view = {view_of(shape, s, d, first ? BUFFER_IN : inner[FROM], FROM),
                 view_of(shape, s, d, last ? BUFFER_OUT : inner[TO], TO)},
        .from_is_spare = !first || problem_in_place(p),
        .to_is_spare = output_holds_bins(p),
        .multiplies = last && s->wants_spectrum,
        .low_memory = shape->thrift != THRIFT_NONE,
        .small_tiles = shape->thrift == THRIFT_TILES,
        .runs_once = p->runs_once,
        .merges_batch = shape->has_tiny_items || has_interleaved_batch(shape),
        .reach = first ? bytes_from(shape, 0) : reach_between_axes(shape, own),
        .period = d->period,
        .layers = {.count = 1, .axis = NO_AXIS},
        .fixed = fixed,
        .woven = own == shape->first_axis ? shape->square_side : 0,
    };

    if (job.kind == BRIM_R2R) {
        job.r2r[0] = &p->axes[d->axis];
        job.r2r[1] = own == shape->end_axis - 1 && shape->has_small_blocks ? &p->axes[d->axis - 1] : NULL;
        job.sign = r2r_sign(job.r2r[0]);
    }
    job.in_place = problem_in_place(p) && is_array(job.view[FROM].buffer) && is_array(job.view[TO].buffer);
    job.view[FROM].steps = (leaves_factor_to_rows(shape, FROM) ? job.kind == BRIM_C2R : first) && has_load_steps(p);
    job.view[TO].steps = (leaves_factor_to_rows(shape, TO) ? job.kind == BRIM_R2C : last) && has_store_steps(p);
    job.only_multiplies_bins = leaves_factor_to_rows(shape, job.kind == BRIM_C2R ? FROM : TO);
    for (side end = FROM; end < SIDE_COUNT; end++) {
        job.centers[end] = s->centered_axes[end] >> d->axis & 1 && d->n == p->axes[d->axis].n;
        if (!job.view[end].steps)
            continue;
        job.view[end].needs_index = steps_need_index(p, end);
        job.view[end].absent = absent_share(p, end, job.axis);
        job.view[end].step = d->n == p->axes[d->axis].n || end == TO ? register_step_of(p, end, job.axis) : STEP_NONE;
        job.indexed |= indexed_dimensions(p, end);
    }
    if (shape->is_mirrored && job.kind != BRIM_C2C) {
        job.kind = BRIM_C2C;
        job.n /= 2;
    }
    for (view *v = job.view; v < job.view + SIDE_COUNT; v++)
        v->has_split_rows &= !is_odd_real(&job); /* the kernels of such rows take only steps */
    job.folded = last ? folded_distance(p) : 0;
    if (is_odd_real(&job) && job.kind == BRIM_R2C)
        job.view[FROM].symmetry = SYMMETRY_REAL;
    else if (is_odd_real(&job))
        job.view[FROM].symmetry = job.view[TO].symmetry = SYMMETRY_HARTLEY;
    list_loops(shape, own, &job);
    order_loops(&job);
    return job;
}

/* Where the data lies between dimension `position` and the one before it. Either may be a pass of steps instead. */
static buffer buffer_before(const array_shape *shape, int position)
{
    if (position == shape->end_axis && shape->has_reals_apart)
        return shape->reals;
    return position > shape->first_axis && shape->dimensions[position - 1].ends_apart ? BUFFER_SECOND_ITEM
                                                                                      : shape->between;
}

axis_job job_of(const array_shape *shape, const schedule *s, int own, bool first, bool last)
{
    const bool rows_last = side_of_columns(shape->problem) == FROM;

    return job_between(shape, s, own, first, last,
                       (buffer[]){buffer_before(shape, own + !rows_last), buffer_before(shape, own + rows_last)});
}

axis_job job_of_steps(const array_shape *shape, const schedule *s, side end)
{
    const bool is_real = is_real_side(shape->problem, end);
    const buffer inner = is_real ? shape->reals : shape->is_mirrored ? shape->bins : shape->between;
    const int own = is_real || shape->is_mirrored ? shape->end_axis - 1 : shape->first_axis;
    axis_job job = job_between(shape, s, own, end == FROM, end == TO, (buffer[]){inner, inner});
    view *near = &job.view[end == FROM ? TO : FROM];

    *near = without_steps(*near);
    job.view[FROM].of_reals = job.view[TO].of_reals = is_real && is_odd_real(&job);
    job.view[FROM].symmetry = job.view[TO].symmetry = SYMMETRY_NONE;
    return job;
}

axis_job job_of_mirror(const array_shape *shape, const schedule *s)
{
    const side end = side_of_columns(shape->problem);
    const bool reaches_array = !has_steps_on(shape->problem, end);
    buffer inner[] = {shape->between, shape->between};

    inner[end] = shape->bins;
    return job_between(shape, s, shape->first_axis, end == FROM && reaches_array, end == TO && reaches_array, inner);
}
