/* The load and store steps, on a tile that is staged in scratch. It is cut into rectangular patches, over each of
 * which nothing changes but the addresses. */
#ifndef BRIM_CPU_RUN_STEPS_H
#define BRIM_CPU_RUN_STEPS_H

#include "cpu/run/tile.h"

/* One of the two directions of a patch, as it moves through the problem. */
typedef struct direction {
    int axis; /* or NO_AXIS */
    int64_t step;
} direction;

/* A tile's numbers as rows of its staging. */
typedef struct staged_tile {
    const cursor *at;
    side side;
    const endpoint *endpoint;
    const problem_steps *steps;
    const indexed_steps *indexed; /* NULL if there are none here */
    const tile_kernels *kernels;
    ptrdiff_t unit;
    bool real; /* the staged numbers are */
    direction inner;
    direction outer;
    patch whole;
    ptrdiff_t bin_bytes;           /* in the staging, from one element of a transform to the next */
    int64_t index[MAX_DIMENSIONS]; /* of the first number */
} staged_tile;

/* A part of a tile. Its indices are the transform's at first, and the array's once the maps have been followed. */
typedef struct region {
    const staged_tile *tile;
    direction inner;
    direction outer;
    patch patch;
    int64_t second; /* from the index of a number's first part to that of its second, along the last axis */
    int64_t index[MAX_DIMENSIONS];
} region;

static inline int64_t step_on(direction d, int axis)
{
    return d.axis == axis ? d.step : 0;
}

/* Each shrinks the patch to a corner that is all alike, and converts that. */
void load_corner(region *r);
void store_corner(region *r);

#endif
