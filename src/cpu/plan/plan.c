#include "cpu/plan/plan.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/plan/route.h"

#include <stdlib.h>
#include <string.h>

static void release(cpu_plan *plan)
{
    tables_release(&plan->tables);
    free(plan->nest.nodes);
    free(plan->schedule.passes);
}

static brim_status nest_for(cpu_plan *plan, int threads)
{
    free(plan->nest.nodes);
    plan->nest = (nest){0};
    TRY(nest_passes(&plan->schedule, threads, &plan->nest));
    plan->base.workspace_bytes = plan->nest.workspace_bytes;
    return BRIM_OK;
}

/* The schedule is chosen for one thread, so that the thread count cannot change a result. */
static brim_status arrange(cpu_plan *plan, const problem *p, const isa *widest, int threads)
{
    TRY(schedule_problem(p, widest, false, &plan->schedule));
    TRY(nest_for(plan, 1));
    if (plan->base.workspace_bytes > p->max_workspace && problem_items(p) == 1) {
        free(plan->schedule.passes);
        TRY(schedule_problem(p, widest, true, &plan->schedule));
    }
    TRY(nest_for(plan, threads));
    while (plan->base.workspace_bytes > p->max_workspace && threads > 1)
        TRY(nest_for(plan, --threads));
    return BRIM_OK;
}

brim_status cpu_plan_measure(const problem *p, const isa *widest, size_t *workspace_bytes)
{
    cpu_plan plan = {0};
    const brim_status status = arrange(&plan, p, widest, 1);

    *workspace_bytes = plan.base.workspace_bytes;
    release(&plan);
    return status;
}

static brim_status make_load_steps(cpu_plan *plan, const kernel_set *kernels, const problem *p, int a, bool paired,
                                   axis_steps *steps)
{
    steps->whole = paired ? p->in.length[a] / 2 : p->in.length[a];
    steps->half = paired && p->in.length[a] % 2;
    if (!p->load.window[a])
        return BRIM_OK;

    const int64_t numbers = steps->whole + steps->half;
    char *window = table_new(&plan->tables, numbers, complex_bytes(kernels));

    for (int64_t part = 0; window && part < 2 * numbers; part++) {
        const int64_t index = paired ? part : part / 2;

        put_real(kernels->real_bytes, window, part, index < p->in.length[a] ? p->load.window[a][index] : 0);
    }
    steps->window = window;
    return window ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static wide_factor wide_factor_of(double x, int power)
{
    const int exponent = isfinite(x) && x != 0 ? ilogb(x) : 0;

    return (wide_factor){pow(ldexp(x, -exponent), power), exponent * power};
}

static brim_status make_steps(cpu_plan *plan, const problem *p)
{
    static const yield yields[] = {
        [BRIM_OUTPUT_VALUES] = YIELD_BOTH, [BRIM_OUTPUT_POWER] = YIELD_POWER, [BRIM_OUTPUT_DECIBELS] = YIELD_DECIBELS};
    const kernel_set *kernels = plan->schedule.passes[0].kernels;
    ptrdiff_t spectrum_bytes = complex_bytes(kernels);

    plan->steps = (problem_steps){
        .rank = p->rank, .input = p->in.scalar, .input_zero = p->load.zero, .yield = yields[p->store.output]};
    plan->steps.scale = plan->steps.gain = (wide_factor){1, 0};
    if (p->store.output == BRIM_OUTPUT_DECIBELS)
        plan->steps.gain = wide_factor_of(p->store.scale, 2);
    else if (scales_on_storing(p))
        plan->steps.scale = wide_factor_of(p->store.scale, 1);
    for (int a = p->rank - 1; a >= 0; a--) {
        const problem_axis *axis = &p->axes[a];
        const bool halved = problem_kind(p) == BRIM_R2C && a == p->rank - 1;

        plan->steps.axes[a] = (axis_steps){.n = axis->n,
                                           .shift = p->store.centered && !halved ? axis->n / 2 : 0,
                                           .out_stride = p->out.stride[a] * kernels->real_bytes,
                                           .spectrum_stride = spectrum_bytes};
        spectrum_bytes *= problem_bins(p, a);
        TRY(make_load_steps(plan, kernels, p, a, halved && axis->n % 2 == 0, &plan->steps.axes[a]));
    }
    if (p->store.factors) {
        char *copy = table_new(&plan->tables, 1, spectrum_bytes);

        if (!copy)
            return BRIM_ERROR_MEMORY;
        plan->steps.spectrum = memcpy(copy, p->store.factors, (size_t)spectrum_bytes);
    }
    return BRIM_OK;
}

/* Only the moves that a route has are kept. */
static brim_status make_route(table_store *store, pass *p, tile_kind kind)
{
    route made;

    route_tile(p, kind, kind == LAST_TILE ? last_tile_lanes(p, p->lanes.count) : tile_lanes(p), &made);

    const size_t bytes = offsetof(route, moves) + (size_t)made.count * sizeof(move);
    route *kept = table_new(store, 1, (ptrdiff_t)bytes);

    if (!kept)
        return BRIM_ERROR_MEMORY;
    p->route[kind] = memcpy(kept, &made, bytes);
    return BRIM_OK;
}

static brim_status build(cpu_plan *plan, const problem *p, const isa *widest, int threads)
{
    TRY(arrange(plan, p, widest, threads));
    TRY(make_pass_tables(&plan->tables, &plan->schedule));
    for (int i = 0; i < plan->schedule.pass_count * TILE_KINDS; i++)
        TRY(make_route(&plan->tables, &plan->schedule.passes[i / TILE_KINDS], i % TILE_KINDS));
    TRY(make_steps(plan, p));
    TRY(list_real_bins(&plan->tables, p, &plan->schedule, &plan->real_bins));
    plan->base.memory_bytes = allocated_bytes(plan) + allocated_bytes(plan->schedule.passes) +
                              allocated_bytes(plan->nest.nodes) + plan->tables.bytes;
    return BRIM_OK;
}

brim_status cpu_plan_create(const problem *p, const isa *widest, int threads, cpu_plan **plan)
{
    cpu_plan *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;

    const brim_status status = build(made, p, widest, threads);

    if (status != BRIM_OK) {
        cpu_plan_destroy(made);
        return status;
    }
    *plan = made;
    return BRIM_OK;
}

void cpu_plan_destroy(cpu_plan *plan)
{
    release(plan);
    free(plan);
}
