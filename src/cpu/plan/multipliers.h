/* A spectrum that the plan holds is applied by the last butterflies, while the bins are still in registers. Its table
 * is in the order in which they read it, so it is aligned, streams from memory, and leaves the output its sets of the
 * cache. */
#ifndef BRIM_CPU_PLAN_MULTIPLIERS_H
#define BRIM_CPU_PLAN_MULTIPLIERS_H

#include "cpu/plan/tables.h"

/* Has the last pass of a schedule for the problem without it apply the spectrum. False if that cannot. */
bool multiply_in_butterflies(const problem *p, schedule *s);

/* Makes the table, if the schedule needs one. */
brim_status make_multipliers(table_store *store, const problem *p, schedule *s);

/* Makes the op of that pass's last stage read it. */
void read_multipliers(const pass *p, tile_op *last);

/* Whether the pass's tiles each have a part of the table. */
static inline bool has_tile_multipliers(const pass *p)
{
    bool any = false;

    for (int i = 0; i < p->loop_count; i++)
        any |= p->loops[i].multipliers_stride != 0;
    return any;
}

static inline const char *tile_multipliers_at(const pass *p, const int64_t *index)
{
    const char *at = p->multipliers;

    for (int i = 0; i < p->loop_count; i++)
        at += index[i] * p->loops[i].multipliers_stride;
    return at;
}

#endif
