/* The tiles of a short call, written down when the plan is made. Finding them anew takes up to a tenth of its time. */
#ifndef BRIM_CPU_RUN_TRACE_H
#define BRIM_CPU_RUN_TRACE_H

#include "cpu/plan/plan.h"

/* Gives a compiled plan the trace of its whole batch, unless that call is too long to gain from one. */
brim_status trace_plan(cpu_plan *plan, int64_t batch);

#endif
