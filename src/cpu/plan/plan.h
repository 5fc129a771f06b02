/* A plan for the CPU: a schedule, its nest and its tables. */
#ifndef BRIM_CPU_PLAN_PLAN_H
#define BRIM_CPU_PLAN_PLAN_H

#include "core/device.h"
#include "cpu/plan/nest.h"
#include "cpu/plan/steps.h"

typedef struct cpu_plan {
    device_plan base;
    /* For direct calls: whether each pass is one kernel that needs only its two ends, and that kernel if it is alone.
     */
    bool has_bare_kernels;
    const tile_op *only_op;
    tile_state only_tile;
    schedule schedule;
    nest nest;
    problem_steps steps;
    table_store tables;
} cpu_plan;

/* Free `passes` afterwards, even if this fails. */
brim_status schedule_problem(const problem *p, const isa *widest, bool low_memory, schedule *s);

/* Appends a line for each pass. */
void cpu_plan_describe(const device_plan *base, text *description);

#endif
