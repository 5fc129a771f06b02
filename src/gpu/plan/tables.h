/* Everything that a plan's kernels look up, as one block of memory. */
#ifndef BRIM_GPU_PLAN_TABLES_H
#define BRIM_GPU_PLAN_TABLES_H

#include "gpu/plan/schedule.h"

/* A twiddle table has a row for powers 1, 2 and 3 and for each multiple of 4; one product gives any other power. */
enum { TWIDDLE_STEP = 4 };

static inline bool twiddle_is_stored(int power)
{
    return power < TWIDDLE_STEP || power % TWIDDLE_STEP == 0;
}

static inline int twiddle_row(int power)
{
    return power < TWIDDLE_STEP ? power - 1 : TWIDDLE_STEP - 2 + power / TWIDDLE_STEP;
}

/* Makes the tables on the host, and notes their offsets in the schedule. The caller frees `*memory`, which is NULL if
 * there are none. */
brim_status gpu_tables_build(gpu_schedule *s, void **memory, size_t *bytes);

#endif
