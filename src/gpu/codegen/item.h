/* Reading and writing a work item's values, in whichever memory its stage uses. `guard` may be IR_NONE. */
#ifndef BRIM_GPU_CODEGEN_ITEM_H
#define BRIM_GPU_CODEGEN_ITEM_H

#include "gpu/codegen/builder.h"

ir_complex item_load(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                     int64_t twiddle_offset);
void item_store(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                int64_t twiddle_offset, ir_complex value);

#endif
