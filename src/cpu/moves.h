/* Copies a small array of any layout to packed, interleaved numbers or from them, by a list of where its numbers lie.
 */
#ifndef BRIM_CPU_MOVES_H
#define BRIM_CPU_MOVES_H

#include "cpu/kernels/sets.h"
#include "cpu/plan/tables.h"

typedef struct move_list {
    move_kernel *kernel;
    const int32_t *offsets;
    ptrdiff_t per_item; /* offsets, for each item of the first batch dimension */
} move_list;

/* Whether offsets reach all of that side's array. */
bool moves_can_reach(const problem *p, side s);

int64_t count_offsets(const problem *p, side s, const isa *widest);

/* From the input, or to the output. */
brim_status list_moves(table_store *store, const problem *p, side s, const isa *widest, move_list *result);

static inline void run_moves(const move_list *moves, char *array, char *imaginaries, char *packed, int64_t items)
{
    moves->kernel(array, imaginaries, packed, moves->offsets, moves->offsets + moves->per_item * items);
}

#endif
