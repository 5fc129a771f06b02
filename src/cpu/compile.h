/* From a problem to a plan that can run. */
#ifndef BRIM_CPU_COMPILE_H
#define BRIM_CPU_COMPILE_H

#include "cpu/plan/plan.h"

/* Schedules the problem, and finds its workspace on one thread. `plan` starts as {0}, and is to be released whatever
 * the answer. */
brim_status cpu_plan_draft(cpu_plan *plan, const problem *p, const isa *widest);

/* Finishes a draft, or a plan that is {0}. It can run once fill_spectra() has done its list. */
brim_status cpu_plan_compile(cpu_plan *plan, const problem *p, const isa *widest, int threads);
void cpu_plan_release(cpu_plan *plan);

#endif
