/* A convolution's accesses: to the blocks of its signal or to its taps, and to the prepared filter. */
#ifndef BRIM_GPU_CODEGEN_FILTERING_H
#define BRIM_GPU_CODEGEN_FILTERING_H

#include "gpu/codegen/builder.h"

/* A value of a block, from the input with its padding, and to the output as far as that keeps it. */
ir_complex load_from_block(const pass_builder *pb, const tile_index *index);
void store_to_block(const pass_builder *pb, const tile_index *index, ir_complex value);

/* The filter's bin at this index of the forward transform's output. */
ir_complex load_filter(const pass_builder *pb, const tile_index *index);

#endif
