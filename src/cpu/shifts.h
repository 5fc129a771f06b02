/* Centres a small packed array by copying it, a piece at a time. */
#ifndef BRIM_CPU_SHIFTS_H
#define BRIM_CPU_SHIFTS_H

#include "cpu/kernels/sets.h"
#include "cpu/plan/tables.h"

typedef struct shift {
    row_kernel *kernel;
    const piece_move *pieces; /* item by item, through the whole batch */
    ptrdiff_t bytes_per_item; /* of that list */
} shift;

/* For a side with a centred axis. */
brim_status plan_shift(table_store *store, const problem *p, side s, const isa *widest, shift *result);

#endif
