/* A pass's loads and stores in global memory: steps, conjugate symmetry, and the twiddles between passes. */
#ifndef BRIM_GPU_CODEGEN_GLOBAL_H
#define BRIM_GPU_CODEGEN_GLOBAL_H

#include "gpu/codegen/builder.h"

/* A real element has a constant 0 as its imaginary part. */
ir_complex global_load(const pass_builder *pb, const tile_index *index);
void global_store(const pass_builder *pb, const tile_index *index, ir_complex value);

/* The same for the real element at `index` and the next one along the real dimension. */
ir_complex global_load_pair(const pass_builder *pb, const tile_index *index);
void global_store_pair(const pass_builder *pb, const tile_index *index, ir_complex pair);

/* Where a low-memory schedule keeps the DC and Nyquist bins apart, the accesses above pass them over, and these move
 * them as the butterflies' value 0. They do nothing at other indices and in other schedules. */
ir_complex global_add_dc_nyquist(const pass_builder *pb, const tile_index *index, ir_complex value);
void global_store_dc_nyquist(const pass_builder *pb, const tile_index *index, ir_complex value);

#endif
