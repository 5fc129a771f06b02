/* The ordinary stage: a butterfly along one or two digits, each followed by its twiddles. */
#include "gpu/fft/builder.h"
#include "gpu/fft/tables.h"

/* The first digit varies fastest along an item's values. */
static tile_point point_of_value(const pass_builder *pb, const work_item *item, int number)
{
    tile_point point = item->point;

    for (int i = 0; i < item->stage->digit_count; i++) {
        const int d = item->stage->digit[i];

        point.digit[d] = ir_int(pb->b, IR_I32, number % pb->tile->digits[d].size);
        number /= pb->tile->digits[d].size;
    }
    return point;
}

ir_value lower_index(const pass_builder *pb, const tile_point *point, int digit)
{
    const gpu_digit *digits = pb->tile->digits;
    ir_value index = ir_int(pb->b, IR_I32, 0);

    for (int d = pb->tile->digit_count - 1; d > digit; d--)
        if (digits[d].dim == digits[digit].dim)
            index = ir_mad(pb->b, point->digit[d], digits[d].weight[SIDE_IN], index);
    return index;
}

void load_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    for (int number = 0; number < item->stage->points; number++) {
        const tile_point point = point_of_value(pb, item, number);

        v[number] = item_load(pb, item, &point, IR_NONE);
    }
}

/* Transforms the values v[0], v[gap], ... along digit d. */
static void transform_line(const pass_builder *pb, const work_item *item, int d, ir_complex *v, ptrdiff_t gap)
{
    const gpu_digit *digit = &pb->tile->digits[d];
    const int lower = digit->weight[SIDE_IN];
    const ir_value j = lower_index(pb, &item->point, d);
    ir_complex line[MAX_BUTTERFLY];

    for (int k = 0; k < digit->size; k++)
        line[k] = v[k * gap];
    build_dft(pb->b, line, digit->size, pb->pass->sign);
    for (int k = 0; k < digit->size; k++)
        v[k * gap] =
            k > 0 && lower > 1 ? ir_cmul(pb->b, line[k], table_twiddle(pb, digit->twiddles, lower, j, k)) : line[k];
}

/* The pass's own twiddles are made as a stage's are: a root for every few values, times a few shared ones. */
static int64_t twiddle_offset(const pass_builder *pb, const gpu_stage *stage, int number)
{
    int64_t offset = 0;

    for (int i = 0; i < stage->digit_count; i++) {
        const gpu_digit *digit = &pb->tile->digits[stage->digit[i]];

        offset += pb->pass->dims[digit->dim].twiddle_weight[0] * digit->weight[SIDE_OUT] *
                  (number % digit->size % TWIDDLE_STEP);
        number /= digit->size;
    }
    return offset;
}

void finish_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const gpu_stage *stage = item->stage;

    for (int i = 0, gap = 1; i < stage->digit_count; i++) {
        const int size = pb->tile->digits[stage->digit[i]].size;

        for (int first = 0; first < stage->points; first++)
            if (first / gap % size == 0 && pb->tile->digits[stage->digit[i]].method != DIGIT_LANES)
                transform_line(pb, item, stage->digit[i], &v[first], gap);
        gap *= size;
    }
    for (int number = 0; number < stage->points; number++) {
        const tile_point point = point_of_value(pb, item, number);

        item_store(pb, item, &point, IR_NONE, twiddle_offset(pb, stage, number), v[number]);
    }
}
