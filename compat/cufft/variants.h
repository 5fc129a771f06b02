/* A problem on one GPU, with our plans for those of its variants that have run. Many programs plan for every transform,
 * so the latest few that handles gave up are kept for the next. */
#ifndef BRIMSTONE_CUFFT_VARIANTS_H
#define BRIMSTONE_CUFFT_VARIANTS_H

#include "context.h"
#include "problem.h"

typedef struct variant_set {
    const cuda_context *context;
    cufft_problem problem;
    size_t work_bytes; /* enough for any variant */
    _Atomic(brim_plan *) plans[VARIANT_COUNT];
    _Atomic(report_counter *) calls[VARIANT_COUNT];
} variant_set;

/* Checks and measures the problem for the current GPU. It compiles nothing. */
cufftResult variants_acquire(const cufft_problem *p, variant_set **set);

/* NULL does nothing. */
void variants_release(variant_set *set);

/* The first call of a variant makes its plan. */
cufftResult variants_execute(variant_set *set, int variant, const void *in, void *out, const brim_run *run);

#endif
