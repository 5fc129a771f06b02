/* Which of a decomposition's operations share a pass, and which passes a kernel. */
#ifndef BRIM_GPU_PLAN_GROUPING_H
#define BRIM_GPU_PLAN_GROUPING_H

#include "gpu/plan/decompose.h"

/* The fastest kernels for the operations from some point on. The first ends at operation `end`. */
typedef struct kernel_choice {
    double time;
    int fused_at; /* where that kernel's second pass starts, or 0 */
    int end;
} kernel_choice;

int pass_count_of(const decomposition *parts, int from, kernel_choice choice);

/* Builds the passes of a kernel, and gives its time; infinite if the operations cannot go together. */
double make_kernel(const gpu_schedule *s, const decomposition *parts, int from, kernel_choice choice, gpu_pass *passes);

/* Fills in a choice for each operation and one more, and gives the time of them all. It may give infinity instead of a
 * time from `limit` on. */
double choose_kernels(const gpu_schedule *s, const decomposition *parts, double limit, kernel_choice *choices);

#endif
