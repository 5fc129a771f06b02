/* The twiddles that a tile's lanes share: a complex number for each element that it stores. They depend on the loops
 * that have an exponent, so a table has a row for each iteration of those. */
#ifndef BRIM_CPU_PLAN_TILE_TWIDDLES_H
#define BRIM_CPU_PLAN_TILE_TWIDDLES_H

#include "cpu/plan/tables.h"

static inline bool has_tile_twiddles(const pass *p)
{
    return p->kind == PASS_BUTTERFLIES && p->period && !p->whole_table;
}

/* Negative lanes have the bins from 1 on, and so one more. */
static inline int64_t tile_twiddle_count(const pass *p)
{
    return p->stored + (p->first_negative_lane != 0);
}

/* The bytes of AREA_TWIDDLES that the pass needs. */
int64_t tile_twiddles_scratch(const pass *p);

/* The pass has its roots. It gets no table if that would be long. */
brim_status make_tile_twiddles(table_store *store, pass *p);

/* Those of the tile at that index of each loop: in the table, or else computed in `scratch`. */
const char *tile_twiddles_at(const pass *p, const int64_t *index, char *scratch);

#endif
