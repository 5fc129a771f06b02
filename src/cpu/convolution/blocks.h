/* How a convolution is cut into blocks, each of which is one circular convolution: the whole item padded with zeros,
 * or overlapping parts of it (overlap-save). */
#ifndef BRIM_CPU_CONVOLUTION_BLOCKS_H
#define BRIM_CPU_CONVOLUTION_BLOCKS_H

#include "core/convolution.h"

/* Along one axis, point i of block b is input `origin` + b * `advance` + i. Its points from `first` on are the outputs
 * from b * `advance` on, before decimation. */
typedef struct blocking {
    int64_t period; /* the block's length */
    int64_t count;
    int64_t advance;
    int64_t origin;
    int64_t first;
} blocking;

/* One for each axis, by estimated time. */
void choose_blocks(const convolution_problem *c, blocking *axes);

#endif
