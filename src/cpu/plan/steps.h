/* The problem's load and store steps, translated for the CPU. The rest of the planner asks only the questions here, and
 * run/steps.c does the work. */
#ifndef BRIM_CPU_PLAN_STEPS_H
#define BRIM_CPU_PLAN_STEPS_H

#include "cpu/plan/tables.h"

/* What the steps need to know of an axis. */
typedef struct axis_steps {
    int64_t n;

    /* Loading, where a real line of even length counts two numbers as one. */
    int64_t whole;      /* the numbers before this index exist */
    bool half;          /* so does the first part of that one */
    const char *window; /* NULL, or a weight for each part of each number */

    /* Storing. */
    int64_t shift; /* bin k goes to (k + shift) mod n */
    ptrdiff_t out_stride;
    ptrdiff_t factor_stride;
} axis_steps;

/* A bin of a real transform whose index is 0 or n/2 on every axis is real. Where a schedule would leave rounding errors
 * in its imaginary part, each call ends by clearing that. Strides and offsets count the output's scalars. */
typedef struct real_bins {
    int batch_rank;
    iodim batch[BRIM_MAX_RANK];
    int64_t count;
    int64_t offset[]; /* within a batch item */
} real_bins;

typedef struct problem_steps {
    int rank;
    axis_steps axes[BRIM_MAX_RANK];
    load_conversion load;
    const char *factors;
    bool ends_with_factors;
    wide_real scale; /* what neither the twiddles nor `store` carry of it */
    store_conversion store;
    const real_bins *real_bins; /* NULL if none needs clearing */
} problem_steps;

bool has_load_steps(const problem *p);
bool has_store_steps(const problem *p);

/* Whether the steps on that side differ from one number to the next. */
bool steps_need_index(const problem *p, side s);

/* Whether there are factors, whose products are what is stored. */
bool ends_with_factors(const problem *p);

/* Whether the output array can hold the numbers between two axes, each where its result will be. */
bool output_holds_bins(const problem *p);

/* The scale, where a table of twiddles can carry it for nothing; otherwise 1, and it is a store step. */
double scale_in_twiddles(const problem *p);

brim_status translate_steps(table_store *store, const problem *p, const schedule *s, problem_steps *steps);

#endif
