#include "cpu/plan/mirror_pass.h"

#include "core/status.h"
#include "cpu/plan/steps_apart.h"
#include "cpu/plan/writer.h"

enum {
    /* Tiles serve only to share a large item between threads. */
    MIRROR_TILE_BYTES = 64 << 10,
    MIRROR_CYCLES = 3 /* for each vector */
};

static loop loop_along(const dimension *d, const axis_job *job)
{
    return (loop){d->count, {d->stride[job->view[FROM].buffer], d->stride[job->view[TO].buffer]}, .axis = d->axis};
}

brim_status add_mirror_pass(const array_shape *shape, const isa *widest, schedule *s)
{
    const problem *p = shape->problem;
    const dimension *first = &shape->dimensions[shape->first_axis];
    const ptrdiff_t row_bytes = bytes_from(shape, shape->end_axis - 1);
    axis_job job = job_of_mirror(shape, s);
    /* Only the kernel of a C2R takes rows that are not whole vectors, and only long ones repay that. */
    const ptrdiff_t filled_bytes = shape->has_complex_output ? row_bytes : row_bytes & -row_bytes;
    const axis_method method = {WITHIN_LINE, .kernels = kernels_filled_by(widest, p->precision, filled_bytes)};
    writer w = {s, &job, &method, method.kernels, .first_pass = s->pass_count};

    along_items(shape, s, &job);
    TRY(make_room_for_passes(s, 1));

    pass *own = begin_pass(&w, PASS_MIRROR, &job.view[FROM], &job.view[TO]);
    const int64_t pair_bytes = 2 * bytes_from(shape, shape->first_axis + 1);

    own->real_processing = problem_kind(p) == BRIM_R2C ? REAL_POSTPROCESS : REAL_PREPROCESS;
    own->period = p->axes[p->rank - 1].n;
    own->elements = loop_along(&shape->dimensions[shape->end_axis - 2], &job);
    if (p->rank > 2)
        own->layers = loop_along(first, &job);
    own->endpoint[TO].cold = bytes_from(shape, 0) > shape->costs->warm_line_bytes;
    own->vector_lanes = 1;
    add_tile_loop(own, (loop){first->count / 2 + 1, .axis = NO_AXIS}, divide_up(MIRROR_TILE_BYTES, pair_bytes));
    own->tile_cycles = (double)(MIRROR_CYCLES * own->tile_vectors * pair_bytes) / (double)vector_bytes(own->kernels);
    return BRIM_OK;
}
