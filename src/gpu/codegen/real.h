/* Real sub-transforms. An even one runs by the half-length method, with a stage of its own for the pre- or
 * post-processing. An odd one runs as a complex transform of full length. */
#ifndef BRIM_GPU_CODEGEN_REAL_H
#define BRIM_GPU_CODEGEN_REAL_H

#include "gpu/codegen/builder.h"

/* Global accesses as the butterflies see them: a real sub-transform appears as a complex one. */
ir_complex load_as_complex(const pass_builder *pb, const tile_index *index);
void store_as_complex(const pass_builder *pb, const tile_index *index, ir_complex value);

void load_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v);

#endif
