/* Runs a plan. */
#ifndef BRIM_CPU_RUN_EXECUTE_H
#define BRIM_CPU_RUN_EXECUTE_H

#include "cpu/plan/plan.h"

void cpu_execute(const cpu_plan *plan, const device_call *call);

/* Makes this the `direct` of a compiled plan of a single item, whose workspace lies on the stack. */
void allow_direct_calls(cpu_plan *plan);
direct_kernel cpu_execute_directly;

#endif
