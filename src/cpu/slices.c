#include "cpu/slices.h"

#include "core/memory.h"
#include "core/slicing.h"
#include "core/status.h"
#include "cpu/few_lines.h"
#include "cpu/matrix_choice.h"
#include "cpu/outer_steps.h"
#include "cpu/plan/costs.h"
#include "cpu/plan/steps.h"
#include "cpu/repacking.h"
#include "cpu/run/threads.h"
#include "cpu/wrapper.h"

enum {
    /* Passes do as well on longer rows. */
    LONGEST_ROW = 32,
    /* A last, partial slice takes longer to start, which a few would not repay. */
    LEAST_MULTIPLIED_BYTES = 4 * LONGEST_BYTES,
    /* Without steps. Longer slices leave memory idle while they compute. */
    BARE_SLICE_BYTES = (4 << 10) + CACHE_LINE_BYTES,
    /* Smaller arrays gain nothing from prefetching. */
    NEAR_BYTES = 64 << 10,
    /* The least that repays a thread. */
    THREAD_BYTES = 64 << 10,
    /* About what such transforms and their steps get through. */
    BYTES_PER_CYCLE = 4,
};

typedef struct slices {
    wrapper base;
    int64_t slice; /* items */
    int64_t item_bytes;
    int threads;
    int passed[SIDE_COUNT]; /* factors */
    iodim batch;
} slices;

typedef struct slices_job {
    const slices *plan;
    const device_call *call;
} slices_job;

/* Of the first batch dimension. */
static int64_t bytes_per_item(const problem *p)
{
    return (int64_t)problem_item_bytes(p) * (problem_items(p) / p->batch[0]);
}

OWN_STACK_FRAME static void cut_slice(const problem *p, int64_t items, problem *slice)
{
    *slice = slice_of(p, (slicing){0, items});
}

/* A power of two, which fills the lanes of any kernel. A large one may leave its bare plan too little of the stack. */
static brim_status find_slice(const problem *p, const isa *widest, problem *slice, bool *found)
{
    const int64_t bytes = bytes_per_item(p);
    const int64_t most_bytes = has_load_steps(p) || has_store_steps(p) ? LONGEST_BYTES : BARE_SLICE_BYTES;
    int64_t items = 1;

    while (2 * items < p->batch[0] && 2 * items * bytes <= most_bytes)
        items *= 2;
    *found = false;
    for (const int64_t least = divide_up(items, 2); items >= least && !*found; items /= 2) {
        cut_slice(p, items, slice);
        *found = matrices_suit(slice, widest) || few_lines_suit(slice, widest);
        if (!*found)
            TRY(repacking_suits(slice, widest, found));
        if (!*found)
            TRY(short_steps_suit(slice, widest, found));
    }
    return BRIM_OK;
}

static bool has_tables_along_batch(const problem *p, side s)
{
    const factor_list *given = given_factors(p, s);
    bool any = false;

    for (int f = passed_factors(given); f < given->count; f++)
        any |= given->factor[f].batch_stride[0] != 0;
    return any;
}

/* They would take such steps a short row at a time. */
static bool is_hard_on_passes(const problem *p, side s)
{
    return centers_side(p, s) || (count_factors(p, s) > 0 && !has_packed_steps(p, s) && p->rank > 1);
}

/* Other products gain only in the caches, since passes hide their wait for memory. Passes over real-to-real blocks take
 * their lanes from the batch, and a slice may have too few. */
OWN_STACK_FRAME static bool steps_gain_from_slices(const problem *p, const isa *widest)
{
    const int64_t bytes = (int64_t)problem_item_bytes(p);

    if (p->batch_rank > 1 || p->axes[p->rank - 1].n > LONGEST_ROW)
        return false;
    if (problem_kind(p) == BRIM_R2R) {
        const problem bare = inner_problem(p, (kept_steps){0});

        return matrices_outrun_passes(&bare, widest);
    }
    if (is_hard_on_passes(p, FROM) || is_hard_on_passes(p, TO))
        return p->batch[0] > max64(LONGEST_BYTES / 2 / bytes, 1);
    return count_factors(p, FROM) + count_factors(p, TO) > 0 && p->batch[0] > LEAST_MULTIPLIED_BYTES / bytes &&
           p->batch[0] <= costs_of(widest->kernels[p->precision])->shared_cache_bytes / bytes;
}

brim_status slices_suit(const problem *p, const isa *widest, bool *suit)
{
    problem slice;

    *suit = false;
    if (p->batch[0] == 1 || bytes_per_item(p) > LONGEST_BYTES || has_tables_along_batch(p, FROM) ||
        has_tables_along_batch(p, TO))
        return BRIM_OK;
    *suit =
        steps_gain_from_slices(p, widest) || matrices_outrun_passes(p, widest) || few_lines_outrun_passes(p, widest);
    if (!*suit)
        TRY(repacking_outruns_passes(p, widest, suit));
    return *suit ? find_slice(p, widest, &slice, suit) : BRIM_OK;
}

/* Copying a whole call for each would take a tenth of their time. */
static void run_bare_slice(const slices *plan, const device_call *call, int64_t item)
{
    const device_plan *inner = plan->base.inner;
    const ptrdiff_t from = item * plan->batch.in_stride;
    const ptrdiff_t to = item * plan->batch.out_stride;
    const char *in = (const char *)call->in[0] + from;
    char *out = (char *)call->out[0] + to;

    if (inner->direct_split)
        inner->direct_split(inner, in, out, call->in[1] ? (const char *)call->in[1] + from : NULL,
                            call->out[1] ? (char *)call->out[1] + to : NULL);
    else
        inner->direct(inner, in, out);
}

static void run_slices(const void *context, int thread, int64_t first, int64_t end)
{
    const slices_job *job = context;
    const slices *plan = job->plan;
    const device_plan *inner = plan->base.inner;

    (void)thread;
    for (int64_t item = first * plan->slice; item < end * plan->slice; item += plan->slice) {
        const bool is_whole = item + plan->slice <= job->call->batch;

        if (is_whole && !inner->direct_with_factors) {
            run_bare_slice(plan, job->call, item);
            continue;
        }

        device_call call = call_advanced(job->call, &plan->batch, item);

        call.batch -= item;
        if (is_whole)
            inner->direct_with_factors(inner, call.in[0], call.out[0], call.before, call.after);
        else
            execute_wrapped(&plan->base, &call);
    }
}

void slices_execute(const device_plan *plan, const device_call *call)
{
    const slices_job job = {(const slices *)plan, call};
    const int64_t bytes = call->batch * job.plan->item_bytes;
    const int64_t count = divide_up(call->batch, job.plan->slice);
    const int threads = (int)min64(job.plan->threads, bytes / THREAD_BYTES);
    const double cycles = (double)bytes / BYTES_PER_CYCLE;

    if (threads < 2)
        run_slices(&job, 0, 0, count);
    else
        threads_run(&(thread_job){run_slices, &job, count, threads, cycles, cycles});
}

static brim_status with_factors(const device_plan *plan, const void *in, void *out, const void *const *before,
                                const void *const *after)
{
    const slices *own = (const slices *)plan;
    device_call call = {{in}, {out}, .batch = own->batch.count};

    for (int f = 0; before && f < own->passed[FROM]; f++)
        call.before[f] = before[f];
    for (int f = 0; after && f < own->passed[TO]; f++)
        call.after[f] = after[f];
    slices_execute(plan, &call);
    return BRIM_OK;
}

static brim_status without_factors(const device_plan *plan, const void *in, void *out)
{
    return with_factors(plan, in, out, NULL, NULL);
}

static brim_status fill_plan(brim_device *device, const problem *p, const isa *widest, wrapper *base)
{
    slices *made = (slices *)base;
    problem slice;
    bool found;

    TRY(find_slice(p, widest, &slice, &found));
    made->batch = batch_in_bytes(p, 0);
    made->slice = slice.batch[0];
    made->item_bytes = bytes_per_item(p);
    made->threads = atomic_load(&device->threads);
    for (side s = FROM; s < SIDE_COUNT; s++)
        made->passed[s] = passed_factors(given_factors(p, s));
    base->base.direct = without_factors;
    base->base.direct_with_factors = with_factors;
    TRY(device->ops->plan_create(device, &slice, &base->inner));
    if (base->inner->direct_split && made->item_bytes * p->batch[0] > NEAR_BYTES)
        repacking_look_ahead(base->inner, made->slice * made->batch.in_stride, made->slice * made->batch.out_stride);
    return BRIM_OK;
}

brim_status slices_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    return wrapper_create(device, p, widest, sizeof(slices), fill_plan, plan);
}
