#include "gpu/codegen/primes.h"

#include "gpu/codegen/convolution.h"
#include "gpu/codegen/item.h"
#include "gpu/codegen/teams.h"
#include "gpu/codegen/tile.h"
#include "ir/functions.h"

/* Rader's element 0 stays outside the convolution, in the last slot. One item of each line, the `owner`, has it. */
static tile_point zero_point(const pass_builder *pb, const work_item *item, ir_value *owner)
{
    const int f = item->stage->factor[0];
    tile_point point = item->point;

    point.index[f] = ir_int(pb->b, IR_I32, 0);
    point.slot[f] = ir_int(pb->b, IR_I32, pb->tile->factors[f].convolution.room - 1);
    *owner = ir_is(pb->b, convolution_origin(pb, item), 0);
    return point;
}

/* A stage that touches global memory takes that element along, after the item's other values. */
static bool carries_zero_point(const pass_builder *pb, const work_item *item)
{
    return pb->tile->factors[item->stage->factor[0]].method == FACTOR_RADER && (item->from_global || item->to_global);
}

void load_prime(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    convolution_load(pb, item, v);
    if (carries_zero_point(pb, item)) {
        ir_value owner;
        const tile_point zero = zero_point(pb, item, &owner);

        v[item->stage->points] = item_load(pb, item, &zero, owner, 0);
    }
}

void finish_prime(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    ir_builder *b = pb->b;
    const int f = item->stage->factor[0];
    const gpu_factor *factor = &pb->tile->factors[f];
    const int lower = factor->weight[time_side(pb->pass)];
    ir_complex sum;
    ir_value guard;
    tile_point point;

    if (convolution_forward(pb, item, v, &sum) && factor->method == FACTOR_RADER) {
        point = zero_point(pb, item, &guard);

        const ir_complex first = shared_load(pb, &point, false, guard);

        shared_store(pb, &point, false, guard, ir_cadd(b, first, sum));
        v[0] = ir_cadd(b, v[0], first); /* added to frequency 0, it reaches every output */
    }
    convolution_inverse(pb, item, v);
    for (int r = 0; r < item->stage->points; r++) {
        ir_complex value = convolution_result(pb, item, r, v[r], &point, &guard);

        if (is_last_phase(&factor->convolution, item->stage->phase) && lower > 1) /* the twiddle to the next factor */
            value = ir_cmul(b, value,
                            ir_root(b, pb->real, ir_mul(b, point.index[f], lower_index(pb, &point, f)),
                                    (int64_t)factor->size * lower, pb->pass->sign));
        item_store(pb, item, &point, ir_and(b, guard, is_teams_result(pb, item, r)), 0, value);
    }
    if (carries_zero_point(pb, item)) {
        point = zero_point(pb, item, &guard);
        item_store(pb, item, &point, ir_and(b, guard, is_teams_result(pb, item, 0)), 0, v[item->stage->points]);
    }
}
