#include "gpu/codegen/tile.h"

/* The access and its address. Outside a remote stage, the cluster's factor is known to be one of this block's. */
static ir_access locate(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard, ir_value *address)
{
    ir_builder *b = pb->b;
    const gpu_tile *tile = pb->tile;

    *address = ir_int(b, IR_I32, 0);
    for (int d = tile->factor_count - 1; d >= 0; d--) {
        const gpu_factor *factor = &tile->factors[d];
        ir_value slot = point->slot[d];

        if (slot == IR_NONE && is_convolution(factor))
            slot = table_value(pb, IR_U16, factor->convolution.slots, point->index[d], guard);
        else if (slot == IR_NONE)
            slot = remote && d == 0 ? ir_rem(b, point->index[d], factor->room) : point->index[d];
        *address = ir_add(b, *address,
                          ir_mul(b, slot, ir_int(b, IR_I32, factor->shared_stride * value_bytes(pb->s, pb->pass))));
    }
    if (remote)
        *address = ir_peer(b, *address, ir_div(b, point->index[0], tile->factors[0].room));
    return (ir_access){remote ? IR_CLUSTER : IR_SHARED, pb->real, pb->pass->kind == BRIM_R2R ? 1 : 2, IR_CACHE_DEFAULT};
}

ir_value shared_address(const pass_builder *pb, const tile_point *point)
{
    ir_value address;

    locate(pb, point, false, IR_NONE, &address);
    return address;
}

ir_complex shared_load(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard)
{
    ir_value address;
    ir_value parts[2];
    const ir_access access = locate(pb, point, remote, guard, &address);

    ir_load(pb->b, access, address, guard, parts);
    return (ir_complex){parts[0], access.count == 2 ? parts[1] : ir_real(pb->b, pb->real, 0)};
}

void shared_store(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard, ir_complex value)
{
    ir_value address;
    const ir_access access = locate(pb, point, remote, guard, &address);

    ir_store(pb->b, access, address, guard, (ir_value[]){value.re, value.im});
}

tile_point point_at(const pass_builder *pb, const tile_index *index, side at)
{
    tile_point point = {0};

    for (int d = 0; d < pb->tile->factor_count; d++) {
        const gpu_factor *factor = &pb->tile->factors[d];
        const int span = factor->weight[at] * factor->size;
        const ir_value whole = index->at[factor->dim];
        /* The remainder goes first: it is what the values of one work item have in common. */
        const ir_value lower = span < pb->pass->dims[factor->dim].extent ? ir_rem(pb->b, whole, span) : whole;

        point.index[d] = ir_div(pb->b, lower, factor->weight[at]);
    }
    return point;
}

tile_index index_of(const pass_builder *pb, const work_item *item, const tile_point *point, side at)
{
    ir_builder *b = pb->b;
    tile_index index = {0};

    for (int d = 0; d < pb->pass->dim_count; d++)
        index.at[d] = ir_int(b, IR_I32, 0);
    for (int d = pb->tile->factor_count - 1; d >= 0; d--) {
        const gpu_factor *factor = &pb->tile->factors[d];
        const ir_value last = pb->last_lane[factor->dim];

        index.at[factor->dim] = ir_mad(b, point->index[d], factor->weight[at], index.at[factor->dim]);
        /* With no barrier before the stores, the last lane may already be overwritten, so it cannot be copied. */
        if (last != IR_NONE && item->to_global)
            index.guard = ir_and(b, index.guard, ir_not(b, ir_less(b, last, point->index[d])));
        else if (last != IR_NONE)
            index.at[factor->dim] = ir_min(b, point->index[d], last);
    }
    return index;
}

ir_value lower_index(const pass_builder *pb, const tile_point *point, int factor)
{
    const gpu_factor *factors = pb->tile->factors;
    ir_value index = ir_int(pb->b, IR_I32, 0);

    for (int d = pb->tile->factor_count - 1; d > factor; d--)
        if (factors[d].dim == factors[factor].dim)
            index = ir_mad(pb->b, point->index[d], factors[d].weight[time_side(pb->pass)], index);
    return index;
}
