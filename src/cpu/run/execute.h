/* Runs a plan. */
#ifndef BRIM_CPU_RUN_EXECUTE_H
#define BRIM_CPU_RUN_EXECUTE_H

#include "cpu/plan/plan.h"

void cpu_execute(const cpu_plan *plan, const device_call *call);

#endif
