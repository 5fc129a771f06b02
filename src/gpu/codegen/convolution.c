#include "gpu/codegen/convolution.h"

#include "gpu/codegen/item.h"
#include "gpu/codegen/teams.h"

static const gpu_convolution *convolution_of(const pass_builder *pb, const work_item *item)
{
    return &pb->tile->factors[item->stage->factor[0]].convolution;
}

/* The weighted sum of the item's indices along the inner factors from `from` on, with its own at `value`. */
static ir_value inner_sum(const pass_builder *pb, const work_item *item, const int *weights, int from, int value)
{
    const gpu_convolution *c = convolution_of(pb, item);
    const int own = inner_factor_of(c, item->stage->phase);
    ir_value sum = ir_int(pb->b, IR_I32, 0);

    for (int i = c->count - 1; i >= from; i--)
        sum = ir_mad(pb->b, i == own ? index_of_value(pb, item, value) : item->point.inner[i], weights[i], sum);
    return sum;
}

ir_value convolution_origin(const pass_builder *pb, const work_item *item)
{
    return inner_sum(pb, item, convolution_of(pb, item)->weight, 0, 0);
}

/* The item's value number r. Where elements enter or leave, `guard` tells them from the padding. */
static tile_point point_of_value(const pass_builder *pb, const work_item *item, int r, bool at_end, ir_value *guard)
{
    const gpu_convolution *c = convolution_of(pb, item);
    const int f = item->stage->factor[0];
    const int elements = pb->tile->factors[f].size;
    const ir_value index = inner_sum(pb, item, c->weight, 0, r);
    tile_point point = item->point;

    point.slot[f] = inner_sum(pb, item, c->slot_weight, 0, r);
    point.index[f] = c->reordered ? table_value(pb, IR_U16, c->elements, index, IR_NONE) : index;
    *guard = at_end && c->length > elements ? ir_below(pb->b, index, elements) : IR_NONE;
    return point;
}

static ir_complex weigh(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                        ir_complex value)
{
    const gpu_convolution *c = convolution_of(pb, item);
    const ir_value element = point->index[item->stage->factor[0]];

    return c->weighted ? ir_cmul(pb->b, value, table_complex(pb, c->weights, element, guard)) : value;
}

void convolution_load(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const bool first = item->stage->phase == 0;

    for (int r = 0; r < item->stage->points; r++) {
        ir_value guard;
        const tile_point point = point_of_value(pb, item, r, first, &guard);

        v[r] = item_load(pb, item, &point, guard, 0);
        if (first)
            v[r] = weigh(pb, item, &point, guard, v[r]);
    }
}

static void apply_twiddles(const pass_builder *pb, const work_item *item, int sign, ir_complex *v)
{
    const gpu_convolution *c = convolution_of(pb, item);
    const int inner = inner_factor_of(c, item->stage->phase);
    const ir_value j = inner_sum(pb, item, c->weight, inner, 0);

    for (int k = 1; k < item->stage->points && !c->coprime; k++) {
        const ir_complex w = table_twiddle(pb, c->twiddles[inner], c->twiddle_step, c->weight[inner], j, k);

        v[k] = ir_cmul(pb->b, v[k], sign < 0 ? w : ir_conjugate(pb->b, w));
    }
}

bool convolution_forward(const pass_builder *pb, const work_item *item, ir_complex *v, ir_complex *unmultiplied)
{
    const gpu_convolution *c = convolution_of(pb, item);
    const int radix = item->stage->points;
    const int middle = c->count - 1;
    int weights[MAX_INNER_FACTORS] = {0};

    if (item->stage->phase > middle)
        return false;
    build_dft(pb->b, v, radix, -1);
    if (item->stage->phase < middle) {
        apply_twiddles(pb, item, -1, v);
        return false;
    }
    *unmultiplied = v[0];
    for (int i = 0; i < c->count; i++)
        weights[i] = (i == middle ? c->length : c->weight[i]) / radix;
    for (int k = 0; k < radix; k++)
        v[k] = ir_cmul(pb->b, v[k], table_complex(pb, c->spectrum, inner_sum(pb, item, weights, 0, k), IR_NONE));
    return true;
}

void convolution_inverse(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const gpu_convolution *c = convolution_of(pb, item);

    if (item->stage->phase >= c->count)
        apply_twiddles(pb, item, c->return_sign, v);
    if (item->stage->phase >= c->count - 1)
        build_dft(pb->b, v, item->stage->points, c->return_sign);
}

ir_complex convolution_result(const pass_builder *pb, const work_item *item, int r, ir_complex value, tile_point *point,
                              ir_value *guard)
{
    const bool last = is_last_phase(convolution_of(pb, item), item->stage->phase);

    *point = point_of_value(pb, item, r, last, guard);
    return last ? weigh(pb, item, point, *guard, value) : value;
}
