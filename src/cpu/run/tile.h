/* The moves that need to know where in the problem their tile lies. */
#ifndef BRIM_CPU_RUN_TILE_H
#define BRIM_CPU_RUN_TILE_H

#include "cpu/plan/plan.h"

/* Where one thread is in one call. The frame that these moves are given is the start of one. */
typedef struct cursor {
    frame frame;
    const pass *pass;
    const cpu_plan *plan;
    int64_t batch;
    double call_cycles; /* until its first job has told the threads */
    char *base[BUFFER_COUNT];
    ptrdiff_t imaginary[BUFFER_COUNT];
    int64_t index[MAX_LOOPS];
} cursor;

/* Convert the tile's numbers from its source into packed runs or rows, or from those to its destination. Storing may
 * change what it reads. */
move_kernel import_tile;
move_kernel export_tile;

/* The same for a folded port. */
move_kernel unfold_tile;
move_kernel fold_tile;

/* Write the factors: each element's twiddle for the tile's first lane, or the root for that lane. */
move_kernel compute_twiddles;
move_kernel compute_tangle_factor;

/* Multiplies a line by the pass's table, and pads it with zeros. */
move_kernel multiply_line;

#endif
