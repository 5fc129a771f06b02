/* A plan for the CPU: a schedule, its nest and its tables. */
#ifndef BRIM_CPU_PLAN_PLAN_H
#define BRIM_CPU_PLAN_PLAN_H

#include "core/device.h"
#include "cpu/plan/nest.h"
#include "cpu/plan/steps.h"

enum { TRACED_LOOPS = 6 };

/* Where a call is when it runs those kernels. */
typedef struct traced_tile {
    const pass *pass;
    const tile_op *ops;
    const tile_op *end;
    ptrdiff_t offset[AREA_FIRST]; /* from the start of each area's buffer */
    ptrdiff_t first_lane;
    int64_t batch;
    int64_t index[TRACED_LOOPS];
} traced_tile;

/* What run/trace.c has written down of a call of that batch, which is 0 if there is no trace. */
typedef struct call_trace {
    const traced_tile *tiles;
    const traced_tile *end;
    int64_t batch;
} call_trace;

typedef struct bound_call bound_call;

/* What run/direct.c prepares for a call of the whole batch. */
typedef struct direct_call {
    const tile_op *only_op;  /* NULL unless one kernel does everything */
    const bound_call *calls; /* or else a few, whose addresses are known but for the arrays' own */
    int call_count;
    tile_state tile;
    int64_t batch;
} direct_call;

typedef struct cpu_plan {
    device_plan base;
    direct_call direct;
    call_trace trace;
    schedule schedule;
    nest nest;
    problem_steps steps;
    table_store tables;
} cpu_plan;

/* Free `passes` afterwards, even if this fails. */
brim_status schedule_problem(const problem *p, const isa *widest, thrift saving, schedule *s);

/* Appends a line for each pass. */
void cpu_plan_describe(const device_plan *base, text *description);

#endif
