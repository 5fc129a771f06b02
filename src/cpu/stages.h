/* A transform short enough for a tile, as stages of butterflies that work in place (decimation in time). */
#ifndef BRIM_CPU_STAGES_H
#define BRIM_CPU_STAGES_H

#include "cpu/kernels.h"

/* The longest transform, whose tile still fits the second cache level; and the stages that it can take. */
enum { MAX_TILE_LENGTH = 4096, MAX_STAGES = 8 };

typedef enum stage_method { BY_CODELET, BY_SUM, BY_RADER, BY_BLUESTEIN } stage_method;

typedef struct stage {
    stage_method method;
    ptrdiff_t radix;
    ptrdiff_t before; /* the product of the earlier radices */
    ptrdiff_t after;  /* and of the later ones */
    move_kernel *variants[BUTTERFLY_VARIANTS];

    /* After the first stage: for each of `before` groups, where it lies in the tile, and each leg's twiddle and
     * i times that. */
    const int32_t *order;
    const char *twiddles;

    const char *weights; /* BY_SUM: cosines and sines. Otherwise the spectrum to convolve with */
    const int32_t *powers;
    const char *chirp;
    ptrdiff_t convolution_length;
    const move *convolution; /* a transform of that many vectors from SLOT_FROM, which it overwrites, to SLOT_TO */
    const move *convolution_end;
} stage;

typedef struct stages {
    ptrdiff_t n;
    ptrdiff_t vector_bytes;
    int sign;
    int count;
    stage stage[];
} stages;

/* Numbers in a slot, and how they lie there. */
typedef struct place {
    slot slot;
    span span;
} place;

/* Writes a move for each stage, of which there is at least one, for runs of `run_bytes`. With several, the data passes
 * through `between`, which may be where it comes from if it is in adjacent, padded runs there, but not where it goes.
 */
void stage_moves(const stages *all, place from, slot between, place to, ptrdiff_t run_bytes, move *moves);

#endif
