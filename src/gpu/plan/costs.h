/* The constants of the estimate. cost_table.inc explains each. */
#ifndef BRIM_GPU_PLAN_COSTS_H
#define BRIM_GPU_PLAN_COSTS_H

typedef struct gpu_cost_table {
#define COST(name, value) double name;
#include "gpu/plan/cost_table.inc"
#undef COST
} gpu_cost_table;

/* Tests and the tuner may change it while no plan is being made. */
extern gpu_cost_table gpu_costs;

#endif
