/* The whole call of a small plan, which would spend as long in its loops as in its kernels. */
#ifndef BRIM_CPU_RUN_DIRECT_H
#define BRIM_CPU_RUN_DIRECT_H

#include "cpu/plan/plan.h"

/* Sets the direct kernels of a compiled plan whose workspace lies on the stack. */
brim_status allow_direct_calls(cpu_plan *plan, int64_t batch);

#endif
