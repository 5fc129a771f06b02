/* Everything that a plan's kernels look up, as one block of memory. */
#ifndef BRIM_GPU_PLAN_TABLES_H
#define BRIM_GPU_PLAN_TABLES_H

#include "gpu/plan/schedule.h"

/* A twiddle table has a row for each power below its step and for each multiple of that. One product gives any other
 * power. This is the usual step. */
enum { TWIDDLE_STEP = 4 };

static inline bool twiddle_is_stored(int step, int power)
{
    return power < step || power % step == 0;
}

static inline int twiddle_row(int step, int power)
{
    return power < step ? power - 1 : step - 2 + power / step;
}

/* Makes the tables on the host, and notes their offsets in the schedule. The caller frees `*memory`, which is NULL if
 * there are none. */
brim_status gpu_tables_build(gpu_schedule *s, void **memory, size_t *bytes);

#endif
