#include "cpu/compile.h"

#include "core/status.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/run/kernel_list.h"

#include <stdlib.h>
#include <string.h>

void cpu_plan_release(cpu_plan *plan)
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
static brim_status draft_with(cpu_plan *plan, const problem *p, const isa *widest, thrift saving)
{
    free(plan->schedule.passes);
    TRY(schedule_problem(p, widest, saving, &plan->schedule));
    return nest_for(plan, 1);
}

/* A batch is sliced instead. */
brim_status cpu_plan_draft(cpu_plan *plan, const problem *p, const isa *widest)
{
    enum { SMALL_WORKSPACE_BYTES = 16 << 20 }; /* beside a larger one, small tiles would only cost time */

    TRY(draft_with(plan, p, widest, THRIFT_NONE));
    if (plan->base.workspace_bytes <= p->max_workspace || problem_items(p) > 1)
        return BRIM_OK;
    TRY(draft_with(plan, p, widest, THRIFT_BUFFERS));

    const size_t bytes = plan->base.workspace_bytes;

    if (bytes <= p->max_workspace || bytes > SMALL_WORKSPACE_BYTES)
        return BRIM_OK;
    TRY(draft_with(plan, p, widest, THRIFT_TILES));
    return plan->base.workspace_bytes < bytes ? BRIM_OK : draft_with(plan, p, widest, THRIFT_BUFFERS);
}

static brim_status add_threads(cpu_plan *plan, size_t max_workspace, int threads)
{
    if (threads > 1)
        TRY(nest_for(plan, threads));
    while (plan->base.workspace_bytes > max_workspace && threads > 1)
        TRY(nest_for(plan, --threads));
    return BRIM_OK;
}

/* Only the part of the list that is in use is kept. */
static brim_status make_kernel_list(table_store *store, pass *p, tile_kind kind, int64_t lanes)
{
    kernel_list made;

    list_kernels(p, kind, lanes, &made);

    const size_t bytes = offsetof(kernel_list, ops) + (size_t)made.count * sizeof(tile_op);
    kernel_list *kept = table_new(store, 1, (ptrdiff_t)bytes);

    if (!kept)
        return BRIM_ERROR_MEMORY;
    p->list[kind] = memcpy(kept, &made, bytes);
    return BRIM_OK;
}

static brim_status make_kernel_lists(table_store *store, pass *p)
{
    const int64_t last = last_tile_lanes(p, p->lanes.count);

    TRY(make_kernel_list(store, p, LAST_TILE, last));
    p->list[ORDINARY_TILE] = p->list[LAST_TILE];
    if (tile_count(p, p->lanes.count) > 1)
        TRY(make_kernel_list(store, p, ORDINARY_TILE, tile_lanes(p)));
    if (p->peels && last > p->vector_lanes)
        TRY(make_kernel_list(store, p, SHORTENED_TILE, last - p->vector_lanes));
    return p->peels ? make_kernel_list(store, p, EDGE_TILE, p->vector_lanes) : BRIM_OK;
}

brim_status cpu_plan_compile(cpu_plan *plan, const problem *p, const isa *widest, int threads)
{
    if (!plan->schedule.passes)
        TRY(cpu_plan_draft(plan, p, widest));
    TRY(add_threads(plan, p->max_workspace, threads));
    TRY(make_pass_tables(&plan->tables, &plan->schedule));
    if (has_register_step(&plan->schedule, FROM))
        TRY(make_window(&plan->tables, p, plan->schedule.passes));
    TRY(make_multipliers(&plan->tables, p, &plan->schedule));
    for (int i = 0; i < plan->schedule.pass_count; i++)
        TRY(make_kernel_lists(&plan->tables, &plan->schedule.passes[i]));
    return translate_steps(&plan->tables, p, widest, &plan->schedule, &plan->steps);
}
