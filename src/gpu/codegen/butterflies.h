/* The ordinary stage: a butterfly along one or two factors, each followed by its twiddles. */
#ifndef BRIM_GPU_CODEGEN_BUTTERFLIES_H
#define BRIM_GPU_CODEGEN_BUTTERFLIES_H

#include "gpu/codegen/builder.h"

void load_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v);
void finish_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v);

/* The arithmetic of finishing alone. */
void transform_item(const pass_builder *pb, const work_item *item, bool inverse, ir_complex *v);

/* The first factor varies fastest along an item's values. */
tile_point point_of_value(const pass_builder *pb, const work_item *item, int number);

/* For tile_index. */
int64_t twiddle_offset(const pass_builder *pb, const gpu_stage *stage, side at, int number);

#endif
