/* The end of an overlap-add: from the sums over frames to the signal in global memory. */
#ifndef BRIM_GPU_CODEGEN_SAMPLES_H
#define BRIM_GPU_CODEGEN_SAMPLES_H

#include "core/overlap_add.h"
#include "ir/ir.h"

/* Consecutive rows of one item. Whatever grows with the signal is a value, so that a kernel can serve every length. */
typedef struct sample_rows {
    ir_builder *b;
    const overlap_add *o;
    ir_access vector; /* in global memory; it straddles no row */
    ir_value table;   /* the address of the window, which the gains follow */
    ir_value out;     /* of sample `start` */
    ir_value frames;
    ir_value row; /* the first */
    int64_t count;
    ir_value first; /* the scalars from here up to `end` are stored */
    ir_value end;
} sample_rows;

/* One vector of the window. */
void load_weights(const sample_rows *rows, ir_value j, ir_value guard, ir_value *weights);

/* Divides one vector of sums by the envelope, and stores it. `row` counts from the first of `rows`. */
void store_samples(const sample_rows *rows, ir_value row, ir_value column, const ir_value *sums);

#endif
