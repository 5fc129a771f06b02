#include "gpu/codegen/reorder.h"

#include "gpu/codegen/real.h"
#include "gpu/codegen/tile.h"

typedef struct mirrored_value {
    tile_point point;
    tile_index index;
    ir_value exists;
} mirrored_value;

static int value_count(const work_item *item)
{
    return item->stage->points + item->stage->points % 2;
}

/* Even numbers are values of the lower half, and each odd one is the mirror image of the one before. */
static mirrored_value value_of(const pass_builder *pb, const work_item *item, int number)
{
    ir_builder *b = pb->b;
    const int top = item->stage->factor[0];
    const int dim = pb->tile->factors[top].dim;
    const int count = pb->pass->dims[dim].extent;
    const bool upper = number % 2;
    mirrored_value value = {.point = item->point};

    if (item->stage->factor_count)
        value.point.index[top] = ir_int(b, IR_I32, number / 2);
    value.index = index_of(pb, item, &value.point, item->from_global ? SIDE_IN : SIDE_OUT);

    ir_value *j = &value.index.at[dim];

    value.exists = ir_below(b, *j, upper ? count / 2 : (count + 1) / 2);
    *j = ir_min(b, *j, ir_int(b, IR_I32, (count - 1) / 2)); /* its bounds then tell which half it is in */
    if (!upper)
        return value;
    *j = subtracted_from(b, count - 1, *j);
    for (int d = 0; d < pb->tile->factor_count; d++)
        if (pb->tile->factors[d].dim == dim)
            value.point.index[d] = subtracted_from(b, pb->tile->factors[d].size - 1, value.point.index[d]);
    return value;
}

void load_reordered(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    for (int number = 0; number < value_count(item); number++) {
        const mirrored_value value = value_of(pb, item, number);

        v[number] = item->from_global ? load_as_complex(pb, &value.index)
                                      : shared_load(pb, &value.point, item->stage->remote, IR_NONE);
    }
}

void finish_reordered(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    for (int number = 0; number < value_count(item); number++) {
        mirrored_value value = value_of(pb, item, number);

        if (item->from_global) {
            shared_store(pb, &value.point, item->stage->remote, value.exists, v[number]);
        } else {
            value.index.guard = ir_and(pb->b, value.index.guard, value.exists);
            store_as_complex(pb, &value.index, v[number]);
        }
    }
}
