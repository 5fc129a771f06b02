#include "gpu/plan/costs.h"

gpu_cost_table gpu_costs = {
#define COST(name, value) .name = (value),
#include "gpu/plan/cost_table.inc"
};
