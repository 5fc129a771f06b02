/* Runs a pass whose array starts within a vector, as those from malloc() do, on aligned vectors all the same. Its tiles
 * move up to the next such place, and the last loses a vector. The lanes that this leaves at both ends of the runs make
 * one vector, which is the edge tile. */
#ifndef BRIM_CPU_RUN_PEELING_H
#define BRIM_CPU_RUN_PEELING_H

#include "cpu/run/tile.h"

/* By how much the tile at that address moves. */
static inline ptrdiff_t peeled_bytes(const pass *p, const char *tile)
{
    return (uintptr_t)tile % EDGE_PIECE_BYTES
               ? 0
               : (ptrdiff_t)(-(uintptr_t)tile & (uintptr_t)(vector_bytes(p->kernels) - 1));
}

/* The cursor is at the tile's usual place, from which it moves. */
void run_peeled_tile(cursor *at);

#endif
