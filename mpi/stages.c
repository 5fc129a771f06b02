#include "stages.h"

#include "status.h"

/* Arrays start on a boundary that suits any device's widest access. */
enum { ARRAY_ALIGNMENT = 256 };

/* Strides that are multiples of a page put a whole line into one set of the cache. */
enum { PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

static dimensions done_when_complex(const problem *p)
{
    return p->fft.kind == BRIM_R2C ? p->transformed : 0;
}

/* Real rows that lie on the complex ones of `v`, as for a transform in place. */
static view real_rows(const problem *p, view v)
{
    v.element_bytes /= 2;
    for (int d = 0; only(d) < p->halved; d++)
        v.stride[d] *= 2;
    return v;
}

static view shared_view(const problem *p, dimensions done)
{
    const box whole = problem_domain(p, done_when_complex(p));
    view v = {.array = FIRST_WORK, .element_bytes = problem_element_bytes(p, done_when_complex(p))};
    int64_t stride = 1;

    for (int d = DIMENSIONS - 1; d >= 0; stride *= whole.count[d--]) {
        if (stride * v.element_bytes % PAGE_BYTES == 0 && whole.count[d] > 1)
            stride += CACHE_LINE_BYTES / v.element_bytes;
        v.stride[d] = stride;
    }
    return p->halved && problem_is_real(p, done) ? real_rows(p, v) : v;
}

int64_t shared_array_bytes(const problem *p)
{
    const view v = shared_view(p, done_when_complex(p));

    return p->fft.batch * v.stride[0] * v.element_bytes;
}

/* Where a stage keeps one side of its box, if not in the caller's array. Grows `bytes` to hold it. */
static view work_view(const brim_mpi_plan *plan, int index, side s, array_name array, int64_t *bytes)
{
    const problem *p = &plan->schedule.problem;
    const stage *st = &plan->schedule.stages[index];

    if (plan->shares_memory)
        return shared_view(p, stage_done(st, s));

    const bool is_in_place = index > 0 && index < plan->schedule.count - 1;
    const bool lies_on_complex = is_in_place && (st->axes & p->halved) && problem_is_real(p, stage_done(st, s));
    const side laid_out = lies_on_complex ? (side)!s : s;
    const box b = stage_box(p, st, plan->group->rank, laid_out);
    const view v = view_packed(array, problem_element_bytes(p, stage_done(st, laid_out)), &b);

    *bytes = larger(*bytes, box_volume(&b) * v.element_bytes);
    return lies_on_complex ? view_placed(real_rows(p, v), &b, 0) : v;
}

/* Whether messages leave from the caller's array, or arrive in it. */
static bool is_direct(const brim_mpi_plan *plan, int index, side end)
{
    const schedule *s = &plan->schedule;
    const bool input_is_in_use = end == AFTER && s->count == 2 && (s->problem.fft.flags & BRIM_IN_PLACE);

    return index == (end == AFTER ? s->count - 1 : 0) && s->count > 1 && !plan->shares_memory && !input_is_in_use &&
           !s->stages[index].axes && view_is_ordered(&plan->part.views[end], &plan->part.boxes[end]);
}

static brim_status plan_work(brim_mpi_plan *plan, int64_t *bytes)
{
    const schedule *s = &plan->schedule;
    const view *callers = plan->part.views;
    array_name next = FIRST_WORK;

    for (int i = 0; i < s->count; i++) {
        const stage *st = &s->stages[i];
        local_work *work = &plan->work[i];

        *work = (local_work){.axes = st->axes, .cut = st->cut, .slices = st->slices};
        if (is_direct(plan, i, BEFORE) || is_direct(plan, i, AFTER)) {
            work->from = work->to = callers[i == 0 ? BEFORE : AFTER];
            continue;
        }
        work->box = stage_box(&s->problem, st, plan->group->rank, BEFORE);
        work->from = i == 0 ? callers[BEFORE] : work_view(plan, i, BEFORE, next, &bytes[next]);
        work->to = i == s->count - 1 ? callers[AFTER] : work_view(plan, i, AFTER, next, &bytes[next]);
        next = next == FIRST_WORK ? SECOND_WORK : FIRST_WORK;
        TRY(local_plan(&plan->plans, work, st->done));
    }
    return BRIM_OK;
}

/* Packed pieces go to an array that the reshape leaves idle, if there is one: the caller's output, or a work array.
 * Otherwise they go to pinned memory, so that the device never holds a third array. */
static array_name array_for_packing(const brim_mpi_plan *plan, int index)
{
    const array_name from = plan->work[index].to.array, to = plan->work[index + 1].from.array;
    const view *out = &plan->part.views[AFTER];
    const box *b = &plan->part.boxes[AFTER];
    const bool output_is_input = index == 0 && (plan->schedule.problem.fft.flags & BRIM_IN_PLACE);

    if (plan->packing == PACK_ALL)
        return PACKED;
    if (to != OUTPUT && !output_is_input && view_is_contiguous(out, b) &&
        plan->reshapes[index].packed_bytes <= box_volume(b) * out->element_bytes)
        return OUTPUT;
    for (array_name a = FIRST_WORK; a <= SECOND_WORK; a++)
        if (a != from && a != to)
            return a;
    return PACKED;
}

static brim_status plan_reshapes(brim_mpi_plan *plan, int64_t *bytes)
{
    const int rank = plan->group->rank;

    for (int i = 0; i < plan->schedule.count - 1; i++) {
        const reshape_request q = {&plan->schedule, i, rank, plan->work[i].to, plan->work[i + 1].from, plan->packing};

        TRY(reshape_create(&plan->reshapes[i], &q, &plan->plans));
        plan->packed_in[i] = array_for_packing(plan, i);
        bytes[plan->packed_in[i]] = larger(bytes[plan->packed_in[i]], plan->reshapes[i].packed_bytes);
    }
    schedule_count(&plan->schedule, rank, &plan->counts);
    return BRIM_OK;
}

static home home_for(const brim_mpi_plan *plan, array_name array)
{
    if (array == FIRST_WORK && plan->shares_memory)
        return IN_SHARED;
    return array == PACKED ? IN_PINNED : IN_WORK;
}

brim_status stages_plan(brim_mpi_plan *plan)
{
    int64_t bytes[ARRAYS] = {0}, used[HOMES] = {0};

    TRY(plan_work(plan, bytes));
    if (plan->shares_memory)
        bytes[FIRST_WORK] = shared_array_bytes(&plan->schedule.problem);
    else
        TRY(plan_reshapes(plan, bytes));
    bytes[SCRATCH] = (int64_t)plan->plans.scratch_bytes;
    for (array_name a = FIRST_WORK; a < ARRAYS; a++) {
        const home h = home_for(plan, a);

        plan->places[a] = (place){h, bytes[a] ? (used[h] + ARRAY_ALIGNMENT - 1) & -(int64_t)ARRAY_ALIGNMENT : 0};
        used[h] = larger(used[h], plan->places[a].offset + bytes[a]);
    }
    plan->counts.reshapes = plan->schedule.count - 1;
    plan->counts.workspace_bytes = used[IN_WORK] + used[IN_SHARED] / plan->group->ranks;
    plan->counts.pinned_bytes = used[IN_PINNED];
    return group_reserve(plan->group, (size_t)used[IN_WORK], (size_t)used[IN_PINNED]);
}
