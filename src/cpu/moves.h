/* Copies a small array of any layout to packed, interleaved numbers or from them, by a list of where its numbers lie.
 */
#ifndef BRIM_CPU_MOVES_H
#define BRIM_CPU_MOVES_H

#include "cpu/kernels/sets.h"
#include "cpu/plan/tables.h"

typedef struct moves {
    move_kernel *kernel;
    move_list list;
} moves;

/* Whether offsets reach all of the input, or of the output. */
bool moves_can_reach(const problem *p, const problem_array *array);

int64_t count_offsets(const problem *p, side s, const isa *widest);

/* From the input, or to the output. */
brim_status list_moves(table_store *store, const problem *p, side s, const isa *widest, moves *result);

#endif
