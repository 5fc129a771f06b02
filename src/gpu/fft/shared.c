/* Where a tile's values lie in shared memory, the block's own or a peer's. */
#include "gpu/fft/builder.h"

/* The access and its address. Outside a remote stage, the cluster's digit is known to be one of this block's. */
static ir_access locate(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard, ir_value *address)
{
    ir_builder *b = pb->b;
    const gpu_tile *tile = pb->tile;

    *address = ir_int(b, IR_I32, 0);
    for (int d = tile->digit_count - 1; d >= 0; d--) {
        const gpu_digit *digit = &tile->digits[d];
        ir_value slot = point->slot[d];

        if (slot == IR_NONE && is_convolution(digit))
            slot = table_value(pb, IR_U16, digit->convolution.slots, point->digit[d], guard);
        else if (slot == IR_NONE)
            slot = remote && d == 0 ? ir_rem(b, point->digit[d], digit->room) : point->digit[d];
        *address = ir_add(b, *address, ir_mul(b, slot, ir_int(b, IR_I32, digit->shared_stride * element_bytes(pb->s))));
    }
    if (remote)
        *address = ir_peer(b, *address, ir_div(b, point->digit[0], tile->digits[0].room));
    return (ir_access){remote ? IR_CLUSTER : IR_SHARED, pb->real, 2, IR_CACHE_DEFAULT};
}

ir_complex shared_load(const pass_builder *pb, const tile_point *point, bool remote, ir_value guard)
{
    ir_value address;
    ir_value parts[2];
    const ir_access access = locate(pb, point, remote, guard, &address);

    ir_load(pb->b, access, address, guard, parts);
    return (ir_complex){parts[0], parts[1]};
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

    for (int d = 0; d < pb->tile->digit_count; d++) {
        const gpu_digit *digit = &pb->tile->digits[d];
        const int span = digit->weight[at] * digit->size;
        const ir_value whole = index->at[digit->dim];
        /* The remainder goes first: it is what the values of one work item have in common. */
        const ir_value lower = span < pb->pass->dims[digit->dim].extent ? ir_rem(pb->b, whole, span) : whole;

        point.digit[d] = ir_div(pb->b, lower, digit->weight[at]);
    }
    return point;
}
