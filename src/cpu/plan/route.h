/* A pass's work on one tile, as a list of moves. */
#ifndef BRIM_CPU_PLAN_ROUTE_H
#define BRIM_CPU_PLAN_ROUTE_H

#include "cpu/plan/schedule.h"

/* The stages, and at most three moves before them and five after. */
enum { MAX_MOVES = MAX_STAGES + 8 };

typedef struct route {
    int64_t lanes;
    int count;
    bool takes_lines; /* it is one move of one element, and would do a line for each further element */
    move moves[MAX_MOVES];
} route;

/* The pass has its tables. This allocates nothing, so a call with a smaller batch can route its own last tile. */
void route_tile(const pass *p, tile_kind kind, int64_t lanes, route *r);

#endif
