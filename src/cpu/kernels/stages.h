/* A transform short enough for a tile, as stages of butterflies (decimation in time). Those with twiddles work in place
 * and have signed digits of the input's index, so the first reads from before element 0, which is from the end. */
#ifndef BRIM_CPU_KERNELS_STAGES_H
#define BRIM_CPU_KERNELS_STAGES_H

#include "cpu/kernels/kernels.h"

/* The longest transform, whose tile still fits the second cache level; and the stages that it can take. */
enum { MAX_TILE_LENGTH = 4096, MAX_STAGES = 8 };

typedef enum stage_method { BY_CODELET, BY_SUM, BY_RADER, BY_BLUESTEIN } stage_method;

/* A circular convolution of `length` vectors in scratch: forward, multiply by `spectrum`, inverse. */
typedef struct convolution {
    ptrdiff_t length;
    const char *spectrum;
    const tile_op *forward; /* the transform in AREA_FROM, by way of AREA_TO */
    int stage_count;
} convolution;

typedef struct stage {
    stage_method method;
    ptrdiff_t radix;
    ptrdiff_t before; /* the product of the earlier radices */
    ptrdiff_t after;  /* and of the later ones */
    tile_kernel *variants[BUTTERFLY_VARIANTS];

    /* After the first stage: for each of `before` groups and one more, where it lies in the tile, and its twiddles
     * from input 0 on. */
    const int32_t *order;
    const char *twiddles;

    const char *weights;   /* BY_SUM: cosines and sines */
    const int32_t *powers; /* BY_RADER: of a generator */
    const char *chirp;     /* BY_BLUESTEIN */
    convolution convolution;
} stage;

typedef struct stages {
    ptrdiff_t vector_bytes;
    int sign;
    int count;
    stage stage[];
} stages;

/* Numbers in an area, and how they lie there. */
typedef struct place {
    area area;
    span span;
} place;

/* Writes an op for each stage, of which there is at least one, for runs of `run_bytes`. With several, the data passes
 * through `between`, which is neither its source nor its destination. */
void stage_ops(const stages *all, place from, area between, place to, ptrdiff_t run_bytes, tile_op *ops);

/* Makes a line's lanes from `first_lane` on, which starts a vector, the upper part of the op's runs. */
void split_runs(tile_op *op, ptrdiff_t first_lane, ptrdiff_t lane_bytes);

/* Makes the op of a last stage give that part the bins from 1 to n, in place of those from 0 to n - 1. If it has
 * multipliers by now, there is one for bin n too. */
void rotate_outputs(tile_op *last);

/* Makes the op of a last stage, which has a codelet, multiply its outputs. Each element has a run of multipliers, in
 * which vectors lie `step` apart. */
void multiply_outputs(tile_op *last, span by, ptrdiff_t step);

#endif
