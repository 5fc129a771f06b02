/* Orders the axes of a problem, and decides which loops they share. */
#include "cpu/plan/plan.h"

#include "core/status.h"
#include "cpu/plan/centering.h"
#include "cpu/plan/channels.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/plan/shape.h"
#include "cpu/plan/writer.h"

/* A larger item would come back from main memory for a pass of its own. */
enum { SWEPT_ITEM_BYTES = 16 << 20 };

/* More would fill a tile by themselves. */
enum { FEW_CHANNELS = 63 };

/* Otherwise, as in Fortran order, its planes share cache lines, and the other axes need it for their lanes. */
static bool has_planes_apart(const array_shape *shape, int position)
{
    const ptrdiff_t *plane = shape->dimensions[position].stride;
    const ptrdiff_t *row = shape->dimensions[shape->count - 1].stride;

    return abs64(plane[BUFFER_OUT]) > abs64(row[BUFFER_OUT]) &&
           (plane[BUFFER_IN] == 0 || abs64(plane[BUFFER_IN]) >= min64(abs64(row[BUFFER_IN]), CACHE_LINE_BYTES));
}

/* How many dimensions are loops around the work on dimension `own` and its neighbours. */
static int fixed_dimensions(const array_shape *shape, int own)
{
    int fixed = shape->first_axis;

    if (shape->problem->rank == 1 + shape->has_small_blocks || shape->has_tiny_items)
        return shape->first_in_block;
    while (fixed < own && fixed + 2 + shape->has_small_blocks < shape->end_axis &&
           bytes_from(shape, fixed + 1) >= shape->costs->plane_bytes && has_planes_apart(shape, fixed))
        fixed++;
    return fixed;
}

static bool is_indexed_loop(const axis_job *job, const loop *l)
{
    return l->axis != NO_AXIS && job->indexed >> l->axis & 1;
}

static bool can_merge(const axis_job *job, const loop *outer, const loop *inner)
{
    if ((outer->follows_batch && !job->merges_batch) || inner->follows_batch || outer->exponent || inner->exponent)
        return false;
    if (is_indexed_loop(job, outer) || is_indexed_loop(job, inner))
        return false;
    return outer->stride[FROM] == inner->count * inner->stride[FROM] &&
           outer->stride[TO] == inner->count * inner->stride[TO];
}

static void list_loops(const array_shape *shape, int own, axis_job *job)
{
    for (int i = 0; i < shape->count; i++) {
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

        if (job->r2r[1] && i == own - 1) {
            job->layers = next;
            continue;
        }
        if (i == own || (d->count == 1 && i >= job->fixed))
            continue;
        if (job->around_count > job->fixed && can_merge(job, &job->around[job->around_count - 1], &next)) {
            const loop *outer = &job->around[--job->around_count];

            next.follows_batch = outer->follows_batch;
            next.per_item = outer->per_item * next.count;
            next.count *= outer->count;
            next.axis = NO_AXIS;
        }
        job->around[job->around_count++] = next;
    }
}

/* A few interleaved channels make poor lanes. They can be merged with the loop around them, as other loops are, if the
 * axis then takes one pass across lines; but a call may have fewer of them. */
static void consider_merging_channels(const problem *p, const isa *widest, axis_job *job, axis_method *method)
{
    const int last = job->around_count - 1;

    if (last <= job->fixed || job->around[last].per_item > 1 || !job->around[last].follows_batch ||
        job->around[last].count > FEW_CHANNELS)
        return;

    axis_job merged = *job;
    loop channels = job->around[last];

    channels.follows_batch = false;
    if (!can_merge(job, &job->around[last - 1], &channels))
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
    const problem_array *array = b == BUFFER_IN ? &p->in : b == BUFFER_OUT ? &p->out : NULL;
    const bool paired = array && problem_kind(p) == (b == BUFFER_IN ? BRIM_R2C : BRIM_C2R) && own->n % 2 == 0;
    const ptrdiff_t part_bytes = (ptrdiff_t)(array ? scalar_bytes(array->scalar) : precision_bytes(p->precision));
    const ptrdiff_t scalars = array ? array_scalars(array) : shape->unit / part_bytes;
    const bool packed = s->imaginary[b] == part_bytes;

    return (view){.buffer = b,
                  .stride = own->stride[b] * (paired ? 2 : 1),
                  .index_stride = own->index_stride[which],
                  .packed = packed,
                  .unit = part_bytes * (paired && packed ? 2 : scalars)};
}

static axis_job job_of(const array_shape *shape, const schedule *s, int own, bool first, bool last)
{
    const problem *p = shape->problem;
    const dimension *d = &shape->dimensions[own];
    const int fixed = fixed_dimensions(shape, own);
    axis_job job = {
        .kind = p->axes[d->axis].kind,
        .axis = d->axis,
        .n = d->n,
        .sign = p->sign,
        .view = {view_of(shape, s, d, first ? BUFFER_IN : shape->between, FROM),
                 view_of(shape, s, d, last ? BUFFER_OUT : shape->between, TO)},
        .from_is_spare = !first || problem_in_place(p),
        .to_is_spare = output_holds_bins(p),
        .multiplies = last && s->wants_spectrum,
        .runs_once = p->runs_once,
        .merges_batch = shape->has_tiny_items,
        .reach = bytes_from(shape, first ? 0 : fixed),
        .period = d->period,
        .layers = {.count = 1, .axis = NO_AXIS},
        .fixed = fixed,
    };

    if (job.kind == BRIM_R2R) {
        job.r2r[0] = &p->axes[d->axis];
        job.r2r[1] = first && shape->has_small_blocks ? &p->axes[d->axis - 1] : NULL;
        job.sign = r2r_sign(job.r2r[0]);
    }
    job.in_place = problem_in_place(p) && job.view[FROM].buffer != BUFFER_ITEM && job.view[TO].buffer != BUFFER_ITEM;
    job.view[FROM].steps = (only_multiplies_real_axis(p, FROM) ? last : first) && has_load_steps(p);
    job.view[TO].steps = (only_multiplies_real_axis(p, TO) ? first : last) && has_store_steps(p);
    job.only_multiplies_bins = only_multiplies_real_axis(p, job.kind == BRIM_C2R ? FROM : TO);
    for (side end = FROM; end < SIDE_COUNT; end++) {
        job.centers[end] = s->centered_axes[end] >> d->axis & 1 && d->n == p->axes[d->axis].n;
        if (!job.view[end].steps)
            continue;
        job.view[end].needs_index = steps_need_index(p, end);
        job.view[end].absent = absent_share(p, end, job.axis);
        job.view[end].step = d->n == p->axes[d->axis].n || end == TO ? register_step_of(p, end, job.axis) : STEP_NONE;
        job.indexed |= indexed_dimensions(p, end);
    }
    job.folded = last ? folded_distance(p) : 0;
    if (is_odd_real(&job) && job.kind == BRIM_R2C)
        job.view[FROM].symmetry = SYMMETRY_REAL;
    else if (is_odd_real(&job))
        job.view[FROM].symmetry = job.view[TO].symmetry = SYMMETRY_HARTLEY;
    list_loops(shape, own, &job);
    return job;
}

/* An item that stays in a cache is multiplied sooner where it lies, in one sweep, than staged a tile at a time. If so,
 * this takes the factors from the job of the last axis. Lines that share their tiles are staged anyway. */
static bool takes_factors_apart(const array_shape *shape, int own, const isa *widest, axis_job *job)
{
    const problem *p = shape->problem;

    if (!only_multiplies_packed_items(p) || shape->has_tiny_items || problem_item_bytes(p) > SWEPT_ITEM_BYTES)
        return false;

    axis_job bare = *job;

    bare.view[TO] = without_steps(job->view[TO]);
    if (p->rank == 1 && choose_method(&bare, widest, p->precision).vectorization == ACROSS_LINES)
        return false;
    if (p->rank > 1) {
        bare.indexed = 0;
        bare.around_count = 0;
        list_loops(shape, own, &bare);
    }
    *job = bare;
    return true;
}

static void find_imaginary_parts(const array_shape *shape, schedule *s)
{
    const problem *p = shape->problem;
    const dimension *last = &shape->dimensions[shape->end_axis - 1];

    for (buffer b = BUFFER_ITEM; b < BUFFER_COUNT; b++)
        s->imaginary[b] = (ptrdiff_t)precision_bytes(p->precision);
    s->imaginary[BUFFER_IN] = array_is_split(&p->in) ? 0 : (ptrdiff_t)scalar_bytes(p->in.scalar);
    s->imaginary[BUFFER_OUT] = array_is_split(&p->out) ? 0 : (ptrdiff_t)scalar_bytes(p->out.scalar);
    if (problem_kind(p) == BRIM_R2C)
        s->imaginary[BUFFER_IN] = last->stride[BUFFER_IN];
    if (problem_kind(p) == BRIM_C2R)
        s->imaginary[BUFFER_OUT] = last->stride[BUFFER_OUT];
}

static bool has_r2r_twiddles(const pass *p)
{
    return p->r2r_count > 0 && p->kind != (r2r_twiddled_side(&p->r2r[0].axis) == TO ? PASS_PACK : PASS_UNPACK);
}

static bool can_carry_scale(const pass *p)
{
    return p->period || p->real_processing != REAL_NONE || p->radices.count > 1 || p->kind == PASS_ROWS;
}

/* It goes into the last table that can take it for nothing; without one, twiddles of order 1 carry it. */
static void place_scale(schedule *s, double scale)
{
    pass *chosen = &s->passes[s->pass_count - 1];

    chosen -= chosen->kind == PASS_COPY;
    for (int i = 0; i < s->pass_count; i++) {
        pass *p = &s->passes[i];

        if (can_carry_scale(p) || has_r2r_twiddles(p))
            chosen = p;
    }
    chosen->scale = scale;
    if (scale != 1 && !is_r2r(chosen) && !can_carry_scale(chosen))
        chosen->period = 1;
}

static brim_status schedule_axes(const problem *p, const isa *widest, bool low_memory, schedule *s)
{
    array_shape shape;
    int fixed_before = 0;

    shape_problem(p, widest->kernels[p->precision], s->centered_axes[FROM] | s->centered_axes[TO], &shape);
    s->item_bytes = shape.item_bytes;
    s->channel_bytes = 0;
    s->pass_count = 0;
    find_imaginary_parts(&shape, s);

    const int axes = shape.end_axis - shape.first_axis - shape.has_small_blocks;

    for (int i = 0; i < axes; i++) {
        const int done = i > 0 ? i + shape.has_small_blocks : 0;
        const int own = problem_kind(p) == BRIM_C2R ? shape.first_axis + done : shape.end_axis - 1 - done;
        axis_job job = job_of(&shape, s, own, i == 0, i == axes - 1);

        job.low_memory = low_memory;

        const bool factors_follow = i == axes - 1 && takes_factors_apart(&shape, own, widest, &job);
        axis_method method = choose_method(&job, widest, p->precision);

        if (!method.kernels)
            return FAIL(BRIM_ERROR_INTERNAL, "no method was found to transform a length of %lld", (long long)job.n);
        job.joined = (int)min64(fixed_before, job.fixed);
        fixed_before = job.fixed;
        consider_merging_channels(p, widest, &job, &method);

        separation apart;

        if (!factors_follow && separates_channels(p, widest, &job, &method, &apart))
            TRY(add_separated_channels(s, &job, &apart));
        else
            TRY(add_axis_passes(s, &job, &method));
        if (i == 1)
            fetch_next_part(&shape, job.joined, &s->passes[s->pass_count - 1]);
        if (factors_follow)
            add_factors_pass(s, &job, &method, p->rank > 1 ? shape.first_axis : job.around_count, p->rank - 1,
                             (int64_t)problem_item_bytes(p) / shape.unit);
    }
    place_scale(s, scale_in_twiddles(p));
    return BRIM_OK;
}

/* Only a schedule shows which axes its twiddles can centre, and what they leave to the steps changes it. */
static brim_status schedule_centering(const problem *p, const isa *widest, bool low_memory, schedule *s)
{
    for (side end = FROM; end < SIDE_COUNT; end++)
        s->centered_axes[end] = axes_for_twiddles(p, end);
    do {
        const problem rest = without_centering(p, s->centered_axes);

        TRY(schedule_axes(&rest, widest, low_memory, s));
    } while (!center_in_twiddles(p, s));

    const problem rest = without_centering(p, s->centered_axes);
    pass *last = &s->passes[s->pass_count - 1];

    /* Centring and the scale may change the stages of a pass across lines, so its powers come after those. */
    if (last->kind == PASS_BUTTERFLIES && register_step_of(&rest, TO, last->elements.axis) == STEP_POWER)
        square_in_butterflies(last);
    return BRIM_OK;
}

brim_status schedule_problem(const problem *p, const isa *widest, bool low_memory, schedule *s)
{
    *s = (schedule){.wants_spectrum = has_lone_spectrum(p)};
    if (s->wants_spectrum) {
        const problem bare = without_spectrum(p);

        TRY(schedule_centering(&bare, widest, low_memory, s));
        if (multiply_in_butterflies(p, s))
            return make_room_for_passes(s, 0);
    }
    TRY(schedule_centering(p, widest, low_memory, s));
    return make_room_for_passes(s, 0);
}
