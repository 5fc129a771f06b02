/* Forward, multiply, inverse along one factor of a tile, as a run of stages. Forward is by decimation in frequency and
 * the way back by decimation in time, so nothing is reordered between them, and the middle stage does the last forward
 * butterfly, the multiply and the first butterfly back. Every stage calls these four in order. */
#ifndef BRIM_GPU_CODEGEN_CONVOLUTION_H
#define BRIM_GPU_CODEGEN_CONVOLUTION_H

#include "gpu/codegen/builder.h"

void convolution_load(const pass_builder *pb, const work_item *item, ir_complex *v);

/* Up to and with the multiply. In the middle stage it returns true, and `*unmultiplied` is v[0] as it was before. */
bool convolution_forward(const pass_builder *pb, const work_item *item, ir_complex *v, ir_complex *unmultiplied);

void convolution_inverse(const pass_builder *pb, const work_item *item, ir_complex *v);

/* What to store for the item's value number r, where, and whether. */
ir_complex convolution_result(const pass_builder *pb, const work_item *item, int r, ir_complex value, tile_point *point,
                              ir_value *guard);

/* The index in the convolution of the item's first value. */
ir_value convolution_origin(const pass_builder *pb, const work_item *item);

#endif
