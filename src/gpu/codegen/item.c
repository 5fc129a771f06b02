#include "gpu/codegen/item.h"

#include "gpu/codegen/real.h"
#include "gpu/codegen/tile.h"

ir_complex item_load(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                     int64_t twiddle_offset)
{
    if (!item->from_global)
        return shared_load(pb, point, item->stage->remote, guard);

    tile_index index = index_of(pb, item, point, SIDE_IN);

    index.guard = ir_and(pb->b, ir_and(pb->b, index.guard, item->to_global ? item->exists : IR_NONE), guard);
    index.twiddle_offset = twiddle_offset;
    return load_as_complex(pb, &index);
}

void item_store(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                int64_t twiddle_offset, ir_complex value)
{
    if (!item->to_global) {
        shared_store(pb, point, item->stage->remote, guard, value);
        return;
    }

    tile_index index = index_of(pb, item, point, item->stage->inverse ? SIDE_IN : SIDE_OUT);

    index.guard = ir_and(pb->b, index.guard, guard);
    index.twiddle_offset = twiddle_offset;
    store_as_complex(pb, &index, value);
}
