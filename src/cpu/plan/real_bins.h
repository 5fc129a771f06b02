/* A bin of a real transform whose index is 0 or n/2 on every axis is real. Where a schedule would leave rounding errors
 * in its imaginary part, each call ends by clearing that. */
#ifndef BRIM_CPU_PLAN_REAL_BINS_H
#define BRIM_CPU_PLAN_REAL_BINS_H

#include "cpu/plan/tables.h"

/* Strides and offsets count the output's scalars. */
typedef struct real_bins {
    int batch_rank;
    iodim batch[BRIM_MAX_RANK];
    int64_t count;
    int64_t offset[]; /* within a batch item */
} real_bins;

/* Leaves `*bins` alone if there is nothing to clear. */
brim_status list_real_bins(table_store *store, const problem *p, const schedule *s, const real_bins **bins);

#endif
