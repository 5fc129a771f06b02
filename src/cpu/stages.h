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
    butterfly_kernel *variants[BUTTERFLY_VARIANTS];

    /* After the first stage: for each of `before` groups, where it lies in the tile, and a twiddle for each leg. */
    const int32_t *order;
    const char *twiddles;

    const char *weights; /* BY_SUM: cosines and sines. Otherwise the spectrum to convolve with */
    const int32_t *powers;
    const char *chirp;
    const struct stages *convolution;
} stage;

typedef struct stages {
    ptrdiff_t n;
    int sign;
    int count;
    ptrdiff_t pair_bytes;
    stage stage[];
} stages;

static inline int butterfly_variant(const butterflies *b)
{
    return (b->stage->twiddles ? TWIDDLED : 0) | (b->in.zipped ? ZIPPED_IN : 0) | (b->out.zipped ? ZIPPED_OUT : 0);
}

/* Transforms `pairs` pairs of each element. With several stages the data passes through `tile`, which may be `from`
 * if that is a packed tile, and is never `to`. `scratch` serves the primes. There is at least one stage. */
void stages_run(const stages *s, const span *from, char *tile, const span *to, ptrdiff_t pairs, char *scratch);

/* The same between two tiles of one pair an element. It overwrites `from`. */
void stages_run_packed(const stages *s, char *from, char *to, char *scratch);

#endif
