/* Real sub-transforms. An even one runs as the complex transform of z[j] = x[2j] + i x[2j+1], and a stage of its own
 * converts between the spectrum of z and the bins of x, combining bins k and n/2 - k. An odd one runs as a complex
 * transform of full length. */
#ifndef BRIM_GPU_CODEGEN_REAL_H
#define BRIM_GPU_CODEGEN_REAL_H

#include "gpu/codegen/builder.h"

/* Global accesses as the butterflies see them: a real sub-transform appears as a complex one. */
ir_complex load_as_complex(const pass_builder *pb, const tile_index *index);
void store_as_complex(const pass_builder *pb, const tile_index *index, ir_complex value);

void load_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v);

#endif
