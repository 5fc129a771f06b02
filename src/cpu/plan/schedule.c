/* Orders the axes of a problem, and decides which loops they share. */
#include "cpu/plan/plan.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/plan/centering.h"
#include "cpu/plan/channels.h"
#include "cpu/plan/mirror_pass.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/plan/steps_apart.h"
#include "cpu/plan/writer.h"

#include <string.h>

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
    if (problem_kind(p) == BRIM_C2R && !shape->has_complex_output)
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
    if (scale != 1 && !works_on_reals(chosen) && !can_carry_scale(chosen))
        chosen->period = 1;
}

/* Merged channels are only ever lanes, since no other loop can skip those that a smaller batch lacks. */
OWN_STACK_FRAME static brim_status add_axis_or_channels(const problem *p, const isa *widest, const axis_job *job,
                                                        axis_method method, schedule *s)
{
    axis_job merged = *job;
    separation apart;

    consider_merging_channels(p, widest, &merged, &method);
    if (!job->woven && separates_channels(p, widest, job, &method, &apart))
        return add_separated_channels(s, &apart);
    return add_axis_passes(s, &merged, &method);
}

/* The passes of each dimension. At an end that they do not reach, another pass lies between them and the array. */
OWN_STACK_FRAME static brim_status add_dimensions(const array_shape *shape, const isa *widest, const bool *reach_array,
                                                  schedule *s)
{
    const problem *p = shape->problem;
    const int step = side_of_columns(p) == FROM ? 1 : -1;
    const int first = step > 0 ? shape->first_axis : shape->end_axis - 1;
    const int fetcher = shape->is_mirrored && step > 0 ? first : next_dimension(shape, first, step);
    int fixed_before = reach_array[FROM] ? 0 : first_buffered(shape);

    for (int own = first, next; has_axis_at(shape, own); own = next) {
        next = next_dimension(shape, own, step);

        const bool ends_in_array = !has_axis_at(shape, next) && reach_array[TO];
        axis_job job = job_of(shape, s, own, own == first && reach_array[FROM], ends_in_array);
        const bool factors_follow = ends_in_array && takes_factors_apart(shape, own, widest, &job);
        const axis_method method = choose_method(&job, widest, p->precision);

        if (!method.kernels)
            return FAIL(BRIM_ERROR_INTERNAL, "no method was found to transform a length of %lld", (long long)job.n);
        job.joined = (int)min64(fixed_before, job.fixed);
        fixed_before = job.fixed;
        if (factors_follow && p->rank == 1) /* their pass shares all of the job's loops */
            TRY(add_axis_passes(s, &job, &method));
        else
            TRY(add_axis_or_channels(p, widest, &job, method, s));
        if (own == fetcher)
            fetch_next_part(shape, job.joined, &s->passes[s->pass_count - 1]);
        if (is_far_row_group(shape, own))
            fetch_next_group(shape, own, job.fixed, &s->passes[s->pass_count - 1]);
        if (factors_follow)
            TRY(add_factors_apart(shape, &job, widest, s));
    }
    return BRIM_OK;
}

static brim_status schedule_axes(const problem *p, const isa *widest, thrift saving, schedule *s)
{
    const kernel_set *kernels = widest->kernels[p->precision];
    array_shape shape;

    shape_problem(p, kernels, s->centered_axes[FROM] | s->centered_axes[TO], saving, &shape);
    s->pass_count = 0;
    find_imaginary_parts(&shape, s);

    const bool steps_apart[] = {has_steps_apart(&shape, kernels, FROM), has_steps_apart(&shape, kernels, TO)};
    const bool mirrors[] = {shape.is_mirrored && side_of_columns(p) == FROM,
                            shape.is_mirrored && side_of_columns(p) == TO};
    const bool reach_array[] = {!steps_apart[FROM] && !mirrors[FROM], !steps_apart[TO] && !mirrors[TO]};

    alternate_buffers(&shape, kernels, !reach_array[side_of_columns(p)]);
    memcpy(s->bytes, shape.bytes, sizeof s->bytes);
    if (steps_apart[FROM])
        TRY(add_steps_apart(&shape, widest, FROM, s));
    if (mirrors[FROM])
        TRY(add_mirror_pass(&shape, widest, s));
    TRY(add_dimensions(&shape, widest, reach_array, s));
    if (mirrors[TO])
        TRY(add_mirror_pass(&shape, widest, s));
    if (steps_apart[TO])
        TRY(add_steps_apart(&shape, widest, TO, s));
    place_scale(s, scale_in_twiddles(p));
    return BRIM_OK;
}

/* Centring and the scale may change the stages of a pass across lines, so its powers come after those. */
OWN_STACK_FRAME static void consider_squaring(const problem *p, schedule *s)
{
    const problem rest = without_centering(p, s->centered_axes);
    pass *last = &s->passes[s->pass_count - 1];

    if (last->kind == PASS_BUTTERFLIES && register_step_of(&rest, TO, last->elements.axis) == STEP_POWER)
        square_in_butterflies(last);
}

/* Only a schedule shows which axes its twiddles can centre, and what they leave to the steps changes it. */
static brim_status schedule_centering(const problem *p, const isa *widest, thrift saving, schedule *s)
{
    for (side end = FROM; end < SIDE_COUNT; end++)
        s->centered_axes[end] = axes_for_twiddles(p, end);
    do {
        const problem rest = without_centering(p, s->centered_axes);

        TRY(schedule_axes(&rest, widest, saving, s));
    } while (!center_in_twiddles(p, s));
    consider_squaring(p, s);
    return BRIM_OK;
}

static brim_status finish_schedule(const problem *p, schedule *s)
{
    choose_peeling(p, s);
    return make_room_for_passes(s, 0);
}

OWN_STACK_FRAME static brim_status schedule_without_spectrum(const problem *p, const isa *widest, thrift saving,
                                                             schedule *s)
{
    const problem bare = without_spectrum(p);

    return schedule_centering(&bare, widest, saving, s);
}

brim_status schedule_problem(const problem *p, const isa *widest, thrift saving, schedule *s)
{
    *s = (schedule){.wants_spectrum = has_lone_spectrum(p)};
    if (s->wants_spectrum) {
        TRY(schedule_without_spectrum(p, widest, saving, s));
        if (multiply_in_butterflies(p, s))
            return finish_schedule(p, s);
    }
    TRY(schedule_centering(p, widest, saving, s));
    return finish_schedule(p, s);
}
