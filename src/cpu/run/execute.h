/* Runs a plan. */
#ifndef BRIM_CPU_RUN_EXECUTE_H
#define BRIM_CPU_RUN_EXECUTE_H

#include "cpu/run/tile.h"

void cpu_execute(const cpu_plan *plan, const device_call *call);

/* The same for the whole batch of a plan whose workspace lies on the stack. */
direct_kernel_with_factors cpu_execute_on_stack;

/* Goes through the nest of a plan for one thread as a call of its whole batch would. */
void visit_tiles(const cpu_plan *plan, int64_t batch, tile_visitor *visit, void *context);

#endif
