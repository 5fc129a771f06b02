/* Orders the axes of a problem, and decides where its data lies between them and which loops they share. */
#include "cpu/plan/axis.h"

#include "core/memory.h"
#include "core/status.h"

enum {
    /* From this size on, the planes of an array are finished one at a time, while each is in the cache. Smaller ones
     * would leave tiles half empty. */
    PLANE_BYTES = 16 << 10,
    /* Columns longer than this make narrow tiles, so a short digit of theirs is done along with the rows. */
    LONG_COLUMN = 128,
    LONGEST_ROW_GROUP = 32,
    /* Such a group of rows is read again from the second cache level, which its input has passed through too. */
    ROW_GROUP_BYTES = SECOND_CACHE_BYTES * 2 / 3,
    /* Rows of a batch item in the workspace are padded from this size on, for alignment and to spread them in the
     * cache. */
    PADDED_ROW_BYTES = 512,
};

/* An axis, a digit of one, or a batch dimension. */
typedef struct dimension {
    int64_t count; /* on the frequency side */
    int64_t n;
    ptrdiff_t stride[BUFFER_COUNT];
    int axis;
    int64_t step[SIDE_COUNT];
    bool follows_batch;
    int64_t period; /* for the first digit of an axis: the axis's length */
} dimension;

/* The batch dimensions around an item, then the axes, then a batch dimension that is interleaved with them. */
typedef struct array_shape {
    const problem *problem;
    ptrdiff_t unit;
    dimension dimensions[2 * BRIM_MAX_RANK + 1];
    int count;
    int first_axis;
    int end_axis;
    buffer between; /* where the data lies between two axes */
} array_shape;

static bool has_load_steps(const problem *p)
{
    bool any = p->input != BRIM_INPUT_FLOATING;

    for (int a = 0; a < p->rank; a++)
        any |= p->axes[a].window || p->axes[a].in_length < problem_in_extent(p, a);
    return any;
}

static bool has_store_steps(const problem *p)
{
    return p->spectrum || p->output != BRIM_OUTPUT_VALUES || p->centered;
}

static dimension dimension_of(const problem *p, int64_t count, int64_t in_stride, int64_t out_stride)
{
    return (dimension){.count = count,
                       .n = count,
                       .axis = NO_AXIS,
                       .stride = {in_stride * (ptrdiff_t)problem_in_scalar_bytes(p),
                                  out_stride * (ptrdiff_t)precision_bytes(p->precision)}};
}

static dimension batch_dimension(const problem *p, int b)
{
    dimension d = dimension_of(p, p->batch[b].count, p->batch[b].in_stride, p->batch[b].out_stride);

    d.follows_batch = b == 0;
    return d;
}

static dimension axis_dimension(const problem *p, int a)
{
    dimension d = dimension_of(p, problem_bins(p, a), p->axes[a].in_stride, p->axes[a].out_stride);

    d.n = p->axes[a].n;
    d.axis = a;
    d.step[FROM] = d.step[TO] = 1;
    return d;
}

/* The batch dimension whose output elements are nearer than those of any axis, or -1. */
static int interleaved_batch(const problem *p)
{
    int64_t nearest = INT64_MAX;
    int found = -1;

    for (int a = 0; a < p->rank; a++)
        if (problem_out_extent(p, a) > 1)
            nearest = min64(nearest, abs64(p->axes[a].out_stride));
    for (int b = 0; b < p->batch_rank; b++) {
        if (p->batch[b].count > 1 && abs64(p->batch[b].out_stride) < nearest) {
            nearest = abs64(p->batch[b].out_stride);
            found = b;
        }
    }
    return found;
}

static void list_dimensions(array_shape *shape)
{
    const problem *p = shape->problem;
    const int inner = p->rank > 1 ? interleaved_batch(p) : -1;

    for (int b = 0; b < p->batch_rank; b++)
        if (b != inner && p->batch[b].count > 1)
            shape->dimensions[shape->count++] = batch_dimension(p, b);
    shape->first_axis = shape->count;
    for (int a = 0; a < p->rank; a++)
        shape->dimensions[shape->count++] = axis_dimension(p, a);
    shape->end_axis = shape->count;
    if (inner >= 0)
        shape->dimensions[shape->count++] = batch_dimension(p, inner);
}

static int64_t bytes_from(const array_shape *shape, int first)
{
    int64_t bytes = shape->unit;

    for (int i = first; i < shape->count; i++)
        bytes *= shape->dimensions[i].count;
    return bytes;
}

/* Centring moves whole lines, so it cannot be done where the other axes are still being read. */
static buffer choose_between(const array_shape *shape)
{
    const problem *p = shape->problem;

    if (p->kind == BRIM_C2R)
        return p->in_place && !p->split_in ? BUFFER_IN : BUFFER_ITEM;
    if (p->output != BRIM_OUTPUT_VALUES || p->centered)
        return BUFFER_ITEM;

    /* The caller's rows are seldom aligned, and often crowd the cache. That matters while little else is slow. */
    const int64_t item_bytes = bytes_from(shape, shape->first_axis);
    const bool all_near = item_bytes < SECOND_CACHE_BYTES && bytes_from(shape, 0) < SHARED_CACHE_BYTES;

    return all_near || (p->split_out && item_bytes < SPARE_BYTES) ? BUFFER_ITEM : BUFFER_OUT;
}

/* How many rows of the last axis to finish together, as a digit of the axis before it; 1 for none. */
static int64_t choose_row_group(const array_shape *shape)
{
    const int64_t column = shape->dimensions[shape->end_axis - 2].n;
    const int64_t row_bytes = bytes_from(shape, shape->end_axis - 1);
    int64_t group = 1;

    if (shape->problem->in_place || column <= LONG_COLUMN || column * row_bytes <= SECOND_CACHE_BYTES)
        return 1;
    for (int64_t count = 2; count <= LONGEST_ROW_GROUP; count++)
        if (column % count == 0 && column / count <= MAX_TILE_LENGTH && column / group > LONG_COLUMN / 2 &&
            (count * row_bytes <= ROW_GROUP_BYTES || group < 4))
            group = count;
    return group;
}

/* The rows move between the input's order of the two digits and the output's while they are transformed. */
static void split_columns(array_shape *shape, int64_t group)
{
    dimension *column = &shape->dimensions[shape->end_axis - 2];
    const bool rows_last = shape->problem->kind == BRIM_C2R;
    dimension first = *column;
    dimension second = *column;

    first.period = column->n;
    first.count = first.n = rows_last ? column->n / group : group;
    second.count = second.n = column->n / first.n;
    first.stride[BUFFER_IN] *= second.n;
    first.step[FROM] = second.n;
    second.stride[BUFFER_OUT] *= first.n;
    second.step[TO] = first.n;

    for (int i = shape->count++; i >= shape->end_axis; i--)
        shape->dimensions[i] = shape->dimensions[i - 1];
    shape->end_axis++;
    column[0] = rows_last ? first : second;
    column[1] = rows_last ? second : first;
}

static size_t lay_out_item(array_shape *shape)
{
    const bool roomy = bytes_from(shape, shape->first_axis) < 2 * (int64_t)SPARE_BYTES;
    ptrdiff_t bytes = shape->unit;

    for (int i = shape->count - 1; i >= shape->first_axis; i--) {
        if (roomy && i == shape->count - 2 && bytes >= PADDED_ROW_BYTES)
            bytes = (divide_up(bytes, HOST_ALIGNMENT) | 1) * HOST_ALIGNMENT;
        shape->dimensions[i].stride[BUFFER_ITEM] = bytes;
        bytes *= shape->dimensions[i].count;
    }
    return (size_t)bytes;
}

/* How many dimensions are loops around the work on dimension `own` and its neighbours. */
static int fixed_dimensions(const array_shape *shape, int own)
{
    const ptrdiff_t row_stride = abs64(shape->dimensions[shape->count - 1].stride[BUFFER_OUT]);
    int fixed = shape->first_axis;

    if (shape->problem->rank == 1)
        return 0;
    while (fixed < own && fixed + 2 < shape->end_axis && bytes_from(shape, fixed + 1) >= PLANE_BYTES &&
           abs64(shape->dimensions[fixed].stride[BUFFER_OUT]) > row_stride)
        fixed++;
    return fixed;
}

static bool can_merge(const axis_job *job, const loop *outer, const loop *inner)
{
    const bool needs_index = job->view[FROM].steps || job->view[TO].steps;

    if (outer->follows_batch || inner->follows_batch || outer->exponent || inner->exponent)
        return false;
    if (needs_index && (outer->axis != NO_AXIS || inner->axis != NO_AXIS))
        return false;
    return outer->stride[FROM] == inner->count * inner->stride[FROM] &&
           outer->stride[TO] == inner->count * inner->stride[TO];
}

static void list_loops(const array_shape *shape, int own, axis_job *job)
{
    for (int i = 0; i < shape->count; i++) {
        const dimension *d = &shape->dimensions[i];
        loop next = {.count = d->count,
                     .stride = {d->stride[job->view[FROM].buffer], d->stride[job->view[TO].buffer]},
                     .axis = d->axis,
                     .step = {d->step[FROM], d->step[TO]},
                     .exponent = job->period && d->axis == job->axis,
                     .follows_batch = d->follows_batch};

        if (i == own || (d->count == 1 && i >= job->fixed))
            continue;
        if (job->around_count > job->fixed && can_merge(job, &job->around[job->around_count - 1], &next)) {
            next.count *= job->around[--job->around_count].count;
            next.axis = NO_AXIS;
        }
        job->around[job->around_count++] = next;
    }
}

static view view_of(const array_shape *shape, const schedule *s, const dimension *own, buffer b, side which)
{
    const problem *p = shape->problem;
    const bool real = (b == BUFFER_IN && p->kind == BRIM_R2C) || (b == BUFFER_OUT && p->kind == BRIM_C2R);
    const bool paired = real && own->n % 2 == 0;
    const int scalars = b == BUFFER_IN ? problem_in_scalars(p) : b == BUFFER_OUT ? problem_out_scalars(p) : 2;
    const ptrdiff_t scalar_bytes = b == BUFFER_IN ? (ptrdiff_t)problem_in_scalar_bytes(p) : shape->unit / 2;
    const bool packed = s->imaginary[b] == scalar_bytes;

    return (view){.buffer = b,
                  .stride = own->stride[b] * (paired ? 2 : 1),
                  .step = own->step[which],
                  .packed = packed,
                  .unit = scalar_bytes * (paired && packed ? 2 : scalars)};
}

static axis_job job_of(const array_shape *shape, const schedule *s, int own, bool first, bool last)
{
    const problem *p = shape->problem;
    const dimension *d = &shape->dimensions[own];
    const bool real = p->kind != BRIM_C2C && own == shape->end_axis - 1;
    const int fixed = fixed_dimensions(shape, own);
    const int64_t reach = bytes_from(shape, first ? 0 : fixed); /* touched since these numbers last were */
    axis_job job = {
        .kind = !real                 ? AXIS_COMPLEX
                : p->kind == BRIM_R2C ? AXIS_FROM_REAL
                                      : AXIS_TO_REAL,
        .axis = d->axis,
        .n = d->n,
        .sign = p->sign,
        .view = {view_of(shape, s, d, first ? BUFFER_IN : shape->between, FROM),
                 view_of(shape, s, d, last ? BUFFER_OUT : shape->between, TO)},
        .from_is_spare = !first || p->in_place,
        .far = reach > SECOND_CACHE_BYTES * 2 / 3,
        .distant = reach > SHARED_CACHE_BYTES,
        .period = d->period,
        .fixed = fixed,
    };

    job.in_place = p->in_place && job.view[FROM].buffer != BUFFER_ITEM && job.view[TO].buffer != BUFFER_ITEM;
    job.view[FROM].steps = first && has_load_steps(p);
    job.view[TO].steps = last && has_store_steps(p);
    if (is_odd_real(&job) && job.kind == AXIS_FROM_REAL)
        job.view[FROM].symmetry = SYMMETRY_REAL;
    else if (is_odd_real(&job))
        job.view[FROM].symmetry = job.view[TO].symmetry = SYMMETRY_HARTLEY;
    list_loops(shape, own, &job);
    return job;
}

static void find_imaginary_parts(const array_shape *shape, schedule *s)
{
    const problem *p = shape->problem;
    const dimension *last = &shape->dimensions[shape->end_axis - 1];

    s->imaginary[BUFFER_ITEM] = s->imaginary[BUFFER_LINE] = shape->unit / 2;
    s->imaginary[BUFFER_IN] = p->split_in ? 0 : (ptrdiff_t)problem_in_scalar_bytes(p);
    s->imaginary[BUFFER_OUT] = p->split_out ? 0 : shape->unit / 2;
    if (p->kind == BRIM_R2C)
        s->imaginary[BUFFER_IN] = last->stride[BUFFER_IN];
    if (p->kind == BRIM_C2R)
        s->imaginary[BUFFER_OUT] = last->stride[BUFFER_OUT];
}

/* It goes into the last table that can take it for nothing; without one, twiddles of order 1 carry it. */
static void place_scale(schedule *s, double scale)
{
    pass *chosen = &s->passes[s->pass_count - 1];

    for (int i = 0; i < s->pass_count; i++) {
        pass *p = &s->passes[i];

        if (p->period || p->tangling != TANGLE_NONE || p->recipe.count > 1)
            chosen = p;
    }
    chosen->scale = scale;
    if (scale != 1 && !chosen->period && chosen->tangling == TANGLE_NONE && chosen->recipe.count < 2)
        chosen->period = 1;
}

brim_status schedule_problem(const problem *p, const isa *widest, schedule *s)
{
    array_shape shape = {.problem = p, .unit = 2 * (ptrdiff_t)precision_bytes(p->precision)};
    int fixed_before = 0;

    *s = (schedule){0};
    list_dimensions(&shape);
    shape.between = choose_between(&shape);
    if (p->rank > 1 && choose_row_group(&shape) > 1)
        split_columns(&shape, choose_row_group(&shape));
    if (p->rank > 1 && shape.between == BUFFER_ITEM)
        s->item_bytes = lay_out_item(&shape);
    find_imaginary_parts(&shape, s);

    const int axes = shape.end_axis - shape.first_axis;

    for (int i = 0; i < axes; i++) {
        const int own = p->kind == BRIM_C2R ? shape.first_axis + i : shape.end_axis - 1 - i;
        axis_job job = job_of(&shape, s, own, i == 0, i == axes - 1);
        const axis_method method = choose_method(&job, widest, p->precision);

        if (!method.kernels)
            return FAIL(BRIM_ERROR_INTERNAL, "no way was found to transform a length of %lld", (long long)job.n);
        job.joined = (int)min64(fixed_before, job.fixed);
        fixed_before = job.fixed;
        TRY(add_axis_passes(s, &job, &method));
    }
    place_scale(s, p->scale);
    return BRIM_OK;
}
