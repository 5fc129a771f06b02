/* Moves one block between a caller's array and the packed buffer in which it is transformed. */
#ifndef BRIM_CPU_CONVOLUTION_COPYING_H
#define BRIM_CPU_CONVOLUTION_COPYING_H

#include "cpu/convolution/blocks.h"
#include "cpu/kernels/tile_kernels.h"

typedef struct block_buffer {
    const tile_kernels *kernels;
    int rank;
    blocking axes[BRIM_MAX_RANK];
    ptrdiff_t stride[BRIM_MAX_RANK]; /* bytes; real rows are padded for their bins */
} block_buffer;

typedef struct block_source {
    const problem_array *array;
    int64_t origin[BRIM_MAX_RANK]; /* the array's element at the block's first point */
    bool periodic;                 /* the array, beyond its ends; otherwise it is 0 there */
    double zero;
    bool conjugate;
} block_source;

/* `item` is the array's element (0, 0, ...). */
void load_block(const block_buffer *b, const block_source *source, const char *item, char *buffer);

/* Stores the outputs of the block with these indices along the axes. */
void store_block(const block_buffer *b, const convolution_problem *c, const int64_t *block, char *buffer, char *item);

#endif
