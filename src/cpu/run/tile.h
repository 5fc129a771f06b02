/* The work at the bottom of the loops: one tile of one pass. */
#ifndef BRIM_CPU_RUN_TILE_H
#define BRIM_CPU_RUN_TILE_H

#include "cpu/plan/plan.h"

/* Where one thread is in one call. */
typedef struct cursor {
    const cpu_plan *plan;
    int64_t batch;
    char *scratch;
    char *base[BUFFER_COUNT];
    ptrdiff_t imaginary[BUFFER_COUNT];
    int64_t index[MAX_LOOPS];
} cursor;

typedef struct tile {
    const pass *pass;
    const cursor *cursor;
    char *data[SIDE_COUNT];
    int64_t first_lane;
    int64_t lanes;
    bool is_last;
} tile;

void run_tile(const pass *p, const cursor *c);

/* Converts the tile's numbers from its source into packed rows `pitch` apart, or from those to its destination. A row
 * has the elements of a lane for LAYOUT_ROWS, and otherwise the lanes of an element. Storing may change the rows. */
void import_tile(const tile *t, char *staging, ptrdiff_t pitch);
void export_tile(const tile *t, char *staging, ptrdiff_t pitch);

#endif
