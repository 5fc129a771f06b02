#include "plan.h"
#include "status.h"

typedef struct span {
    uintptr_t first, end;
} span;

static span span_of(const part *mine, side s, const void *array)
{
    const view *v = &mine->views[s];
    span bytes = {(uintptr_t)array, (uintptr_t)array + (uintptr_t)v->element_bytes};

    for (int d = 0; d < DIMENSIONS; d++) {
        const int64_t reach = (mine->boxes[s].count[d] - 1) * v->stride[d] * v->element_bytes;

        *(reach < 0 ? &bytes.first : &bytes.end) += (uintptr_t)reach;
    }
    return bytes;
}

static brim_status check_arrays(const brim_mpi_plan *plan, const void *in, const void *out)
{
    const bool has_in = box_volume(&plan->part.boxes[BEFORE]) > 0, has_out = box_volume(&plan->part.boxes[AFTER]) > 0;
    const span read = span_of(&plan->part, BEFORE, in), written = span_of(&plan->part, AFTER, out);
    const bool is_in_place = plan->schedule.problem.fft.flags & BRIM_IN_PLACE;

    if ((has_in && !in) || (has_out && !out))
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is NULL, but its box is not empty", has_in && !in ? "in" : "out");
    if (has_in && has_out && is_in_place && in != out)
        return FAIL(BRIM_ERROR_ARGUMENT, "in is %p and out is %p, but the plan is in place", in, out);
    if (has_in && has_out && !is_in_place && read.first < written.end && written.first < read.end)
        return FAIL(BRIM_ERROR_ARGUMENT, "in (%p) and out (%p) overlap, but the plan is out of place", in, out);
    return BRIM_OK;
}

brim_status brim_mpi_execute(brim_mpi_plan *plan, const void *in, void *out, brim_stream stream)
{
    if (!plan)
        return FAIL(BRIM_ERROR_ARGUMENT, "plan is NULL");

    const group *g = plan->group;
    const int last = plan->schedule.count - 1;
    char *const homes[HOMES] = {g->work.memory, g->pinned.memory, g->shared.memory};
    call c = {&plan->plans, {(char *)in, out}, stream};
    brim_status status = BRIM_OK;

    for (array_name a = FIRST_WORK; a < ARRAYS; a++)
        if (homes[plan->places[a].home])
            c.arrays[a] = homes[plan->places[a].home] + plan->places[a].offset;
    TRY_TOGETHER(g->comm, check_arrays(plan, in, out));
    for (int i = 0; i < last; i++) {
        call exchange = c;

        exchange.arrays[PACKED] = c.arrays[plan->packed_in[i]];
        if (plan->shares_memory)
            TRY_TOGETHER(g->comm, local_run(&plan->work[i], 0, &c));
        else
            status = reshape_run(&plan->reshapes[i], &plan->work[i], &exchange, g->comm, status);
    }
    UNLESS_FAILED(status, local_run(&plan->work[last], 0, &c));
    if (status != BRIM_OK) /* nothing may stay queued on the caller's arrays */
        (void)brim_stream_synchronize(g->device, stream);
    UNLESS_FAILED(status, local_finish(&c));
    return agree(g->comm, status);
}
