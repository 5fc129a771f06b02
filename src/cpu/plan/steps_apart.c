#include "cpu/plan/steps_apart.h"

#include "cpu/plan/register_steps.h"
#include "cpu/plan/writer.h"

enum {
    /* A larger item would come back from main memory for a pass of its own. */
    SWEPT_ITEM_BYTES = 16 << 20,
    /* A smaller one takes its lanes from the batch, and so cannot store powers from its registers. */
    SQUARED_TILE_VECTORS = 8,
};

bool takes_factors_apart(const array_shape *shape, int own, const isa *widest, axis_job *job)
{
    const problem *p = shape->problem;

    if (!only_multiplies_packed_items(p) || problem_item_bytes(p) > SWEPT_ITEM_BYTES || has_interleaved_batch(shape) ||
        (shape->has_small_blocks && p->rank == 2))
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

/* Whether the first axis, which is done last, is likely to store powers from its registers. */
static bool may_square_in_butterflies(const array_shape *shape, const kernel_set *kernels)
{
    const codelet *last = codelet_of(kernels, shape->problem->axes[0].n);

    return shape->problem->rank > 1 && register_step_of(shape->problem, TO, 0) == STEP_POWER && last &&
           last->variants[SQUARING] && bytes_from(shape, shape->first_axis + 1) >= shape->vector_bytes &&
           bytes_from(shape, shape->first_axis) >= SQUARED_TILE_VECTORS * shape->vector_bytes;
}

bool has_steps_apart(const array_shape *shape, const kernel_set *kernels, side end)
{
    const problem *p = shape->problem;

    if (is_real_side(p, end))
        return shape->has_reals_apart;
    if (shape->is_mirrored)
        return has_steps_on(p, end);

    bool packed = !has_interleaved_batch(shape) &&
                  (end == TO || shape->between == BUFFER_ITEM || !(problem_in_place(p) || array_is_split(&p->out)));

    for (int i = shape->first_axis; i < shape->count; i++)
        packed &= shape->dimensions[i].stride[shape->between] == bytes_from(shape, i + 1);
    return shape->sweeps_items && packed && has_steps_for_a_pass(p, end) &&
           (end == FROM || !may_square_in_butterflies(shape, kernels));
}

/* The job of an axis, with the rows of an item for its lines, to follow the passes that there are. */
static void along_rows(const array_shape *shape, const schedule *s, axis_job *job)
{
    const problem *p = shape->problem;
    const bool is_line_of_job = p->rank == 1 && !shape->has_tiny_items;

    job->joined = is_line_of_job ? job->around_count : (int)min64(shape->first_axis, job->fixed);
    if (s->pass_count != 1) /* the first pass joins no other */
        job->joined = s->pass_count ? (int)min64(job->joined, s->passes[s->pass_count - 1].joined) : 0;
    if (!is_line_of_job) {
        job->fixed = shape->first_axis;
        job->around_count = 0;
        list_loops(shape, shape->end_axis - 1, job);
    }
    job->axis = p->rank - 1;
    job->n = problem_bins(p, job->axis);
}

void along_items(const array_shape *shape, const schedule *s, axis_job *job)
{
    const problem *p = shape->problem;

    along_rows(shape, s, job);
    if (p->rank > 1 || shape->has_tiny_items)
        job->around_count = shape->first_axis;
    job->n = (int64_t)(problem_item_bytes(p) / (2 * precision_bytes(p->precision)));
    for (view *item = job->view; item < job->view + SIDE_COUNT; item++) {
        item->stride = item->unit;
        item->index_stride = 1;
    }
}

brim_status add_steps_apart(const array_shape *shape, const isa *set, side end, schedule *s)
{
    const problem *p = shape->problem;
    axis_job job = job_of_steps(shape, s, end);

    (has_packed_steps(p, end) ? along_items : along_rows)(shape, s, &job);
    if (is_real_side(p, end))
        job.n = job.n / problem_bins(p, p->rank - 1) * p->axes[p->rank - 1].n / (job.view[end].of_reals ? 1 : 2);

    /* Factors that the items share are taken a line at a time, which must fill a vector. */
    const int64_t line_bytes = job.n * job.view[end == FROM ? TO : FROM].unit;

    return add_steps_pass(s, &job,
                          job.indexed ? kernels_filled_by(set, p->precision, line_bytes) : set->kernels[p->precision]);
}

brim_status add_factors_apart(const array_shape *shape, const axis_job *last, const isa *set, schedule *s)
{
    axis_job job = *last;

    along_items(shape, s, &job);
    job.view[FROM] = job.view[TO];
    job.view[TO].steps = job.view[TO].needs_index = true;
    for (int i = 0; i < job.around_count; i++)
        job.around[i].stride[FROM] = job.around[i].stride[TO];
    return add_steps_pass(s, &job, kernels_filled_by(set, shape->problem->precision, job.n * job.view[TO].unit));
}
