/* An FFT's accesses to the lines of a real-to-real problem in global memory. */
#ifndef BRIM_GPU_CODEGEN_LINES_H
#define BRIM_GPU_CODEGEN_LINES_H

#include "gpu/codegen/steps.h"

/* The FFT's value whose place along the axis `e` gives, with the problem's steps in a first or last pass. */
ir_complex gather_from_line(const pass_builder *pb, const tile_index *index, element e);
void scatter_to_line(const pass_builder *pb, const tile_index *index, element e, ir_complex value);

/* After the first pass of a type I axis, value -j is the conjugate of value j, and for a DST its negative. */
ir_complex load_mirrored(const pass_builder *pb, tile_index index);

#endif
