/* The stage that copies between a tile and a real-to-real line whose elements the FFT takes from both of its ends in
 * turn. A work item has values j and count - 1 - j, which together are adjacent elements, so its accesses are wide. */
#ifndef BRIM_GPU_CODEGEN_REORDER_H
#define BRIM_GPU_CODEGEN_REORDER_H

#include "gpu/codegen/builder.h"

void load_reordered(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_reordered(const pass_builder *pb, const work_item *item, ir_complex *v);

#endif
