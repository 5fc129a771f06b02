/* A plan for the CPU: a schedule, its nest and its tables. */
#ifndef BRIM_CPU_PLAN_PLAN_H
#define BRIM_CPU_PLAN_PLAN_H

#include "core/device.h"
#include "cpu/plan/nest.h"
#include "cpu/plan/real_bins.h"

/* What the problem's own load and store steps need to know of an axis. */
typedef struct axis_steps {
    int64_t n;

    /* Loading, where a real line of even length counts two numbers as one. */
    int64_t whole;      /* the numbers before this index exist */
    bool half;          /* so does the first part of that one */
    const char *window; /* NULL, or a weight for each part of each number */

    /* Storing. */
    int64_t shift; /* bin k goes to (k + shift) mod n */
    ptrdiff_t out_stride;
    ptrdiff_t spectrum_stride;
} axis_steps;

typedef struct problem_steps {
    int rank;
    axis_steps axes[BRIM_MAX_RANK];
    scalar_type input;
    double input_zero;
    const char *spectrum;
    yield yield;
    wide_factor scale; /* what the tables do not carry of it */
    wide_factor gain;  /* for decibels, its square instead */
} problem_steps;

typedef struct cpu_plan {
    device_plan base;
    schedule schedule;
    nest nest;
    problem_steps steps;
    const real_bins *real_bins; /* NULL if none needs clearing */
    table_store tables;
} cpu_plan;

brim_status cpu_plan_measure(const problem *p, const isa *widest, size_t *workspace_bytes);

/* The plan can run once the spectra that its tables list have been filled. */
brim_status cpu_plan_create(const problem *p, const isa *widest, int threads, cpu_plan **plan);
void cpu_plan_destroy(cpu_plan *plan);

/* Appends a line for each pass. */
void cpu_plan_describe(const cpu_plan *plan, text *description);

#endif
