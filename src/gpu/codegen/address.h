/* Where a tile's values lie in global memory, and the accesses that move their scalars. */
#ifndef BRIM_GPU_CODEGEN_ADDRESS_H
#define BRIM_GPU_CODEGEN_ADDRESS_H

#include "gpu/codegen/steps.h"

bool side_is_real(const pass_builder *pb, side at);

/* Whether the FFT's values on this side are gathered from a real-to-real line, or scattered to one. */
bool meets_line(const pass_builder *pb, side at);

/* Whether the pass transforms a real sub-transform whose DC and Nyquist bins are kept apart. */
bool meets_dc_nyquist(const pass_builder *pb);

/* At the real sub-transform's DC and Nyquist bins, a last pass computes both halves of the axis. */
ir_value comes_in_both_halves(const pass_builder *pb, ir_value bin);

/* The sum over the dimensions of index times weight, with the tile's part apart so that it stays narrow. */
ir_value weighted_sum(const pass_builder *pb, const tile_index *index, const int64_t *weights, ir_value base);

element element_at(const pass_builder *pb, const tile_index *index, side at);

ir_access global_access(const pass_builder *pb, side at, int count);

/* These two move `count` scalars: the parts of one element, given twice, or a pair of real ones. */
ir_complex load_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count);
void store_scalars(const pass_builder *pb, const tile_index *index, const element *const *e, int count,
                   ir_complex value);

#endif
