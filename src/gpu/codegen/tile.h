/* Where a tile's values lie: in shared memory, the block's own or a peer's, and along the pass's dimensions. */
#ifndef BRIM_GPU_CODEGEN_TILE_H
#define BRIM_GPU_CODEGEN_TILE_H

#include "gpu/codegen/builder.h"

ir_value shared_address(const pass_builder *pb, const tile_point *point);
ir_complex shared_load(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard);
void shared_store(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard, ir_complex value);

/* The point with these indices. */
tile_point point_at(const pass_builder *pb, const tile_index *index, side at);

/* A point's index on one side. Lanes beyond the data load a copy of the last one, and store nothing. */
tile_index index_of(const pass_builder *pb, const work_item *item, const tile_point *point, side at);

/* The input index that the factors after `factor` make up. */
ir_value lower_index(const pass_builder *pb, const tile_point *point, int factor);

#endif
