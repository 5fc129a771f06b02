/* The stages of a large prime. The way down is by decimation in frequency and the way back by decimation in time, so
 * nothing is reordered between them, and the middle stage does the last butterfly, the multiply and the first butterfly
 * back. cpu/spectra.h has the formulas. */
#include "gpu/fft/builder.h"
#include "ir/functions.h"

typedef struct convolution_step {
    int d;
    const gpu_digit *digit;
    const gpu_convolution *c;
    int inner;
    int radix;
    bool rader;
    bool first;
    bool last;
} convolution_step;

static convolution_step step_of(const pass_builder *pb, const work_item *item)
{
    const gpu_stage *stage = item->stage;
    const gpu_digit *digit = &pb->tile->digits[stage->digit[0]];
    const gpu_convolution *c = &digit->convolution;

    return (convolution_step){.d = stage->digit[0],
                              .digit = digit,
                              .c = c,
                              .inner = inner_digit_of(c, stage->step),
                              .radix = stage->points,
                              .rader = digit->method == DIGIT_RADER,
                              .first = stage->step == 0,
                              .last = stage->step == 2 * c->count - 2};
}

/* The weighted sum of the item's inner digits from `from` on, with its own at `value`. */
static ir_value inner_sum(const pass_builder *pb, const work_item *item, const int *weights, int from, int value)
{
    const convolution_step step = step_of(pb, item);
    ir_value sum = ir_int(pb->b, IR_I32, 0);

    for (int i = step.c->count - 1; i >= from; i--)
        sum = ir_mad(pb->b, i == step.inner ? ir_int(pb->b, IR_I32, value) : item->point.inner[i], weights[i], sum);
    return sum;
}

/* The item's value number r. In the first and last step `guard` tells an element from Bluestein's padding. */
static tile_point point_of_value(const pass_builder *pb, const work_item *item, int r, bool elements, ir_value *guard)
{
    const convolution_step step = step_of(pb, item);
    const ir_value index = inner_sum(pb, item, step.c->weight, 0, r);
    tile_point point = item->point;

    point.slot[step.d] = inner_sum(pb, item, step.c->slot_weight, 0, r);
    point.digit[step.d] = step.rader ? table_value(pb, IR_U16, step.c->elements, index, IR_NONE) : index;
    *guard = elements && !step.rader ? ir_below(pb->b, index, step.digit->size) : IR_NONE;
    return point;
}

/* Rader's element 0, which stays outside the convolution. One item of each line, the `keeper`, looks after it. */
static tile_point zero_point(const pass_builder *pb, const work_item *item, ir_value *keeper)
{
    const convolution_step step = step_of(pb, item);
    tile_point point = item->point;

    point.digit[step.d] = ir_int(pb->b, IR_I32, 0);
    point.slot[step.d] = ir_int(pb->b, IR_I32, step.c->room - 1);
    *keeper = ir_is(pb->b, inner_sum(pb, item, step.c->weight, 0, 0), 0);
    return point;
}

void load_convolution(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const convolution_step step = step_of(pb, item);
    ir_value guard;

    for (int r = 0; r < step.radix; r++) {
        const tile_point point = point_of_value(pb, item, r, step.first, &guard);

        v[r] = item_load(pb, item, &point, guard);
        if (step.first && !step.rader)
            v[r] = ir_cmul(pb->b, v[r], table_complex(pb, step.c->chirp, point.digit[step.d], guard));
    }
    if (step.rader && (item->from_global || item->to_global)) {
        const tile_point zero = zero_point(pb, item, &guard);

        v[step.radix] = item_load(pb, item, &zero, guard);
    }
}

static void apply_twiddles(const pass_builder *pb, const work_item *item, int sign, ir_complex *v)
{
    const convolution_step step = step_of(pb, item);
    const ir_value j = inner_sum(pb, item, step.c->weight, step.inner, 0);

    for (int k = 1; k < step.radix && !step.c->coprime; k++) {
        const ir_complex w = table_twiddle(pb, step.c->twiddles[step.inner], step.c->weight[step.inner], j, k);

        v[k] = ir_cmul(pb->b, v[k], sign < 0 ? w : ir_conjugate(pb->b, w));
    }
}

static void multiply_by_spectrum(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    ir_builder *b = pb->b;
    const convolution_step step = step_of(pb, item);
    const ir_complex sum = v[0];
    int weights[MAX_INNER_DIGITS] = {0};

    for (int i = 0; i < step.c->count; i++)
        weights[i] = i == step.inner ? step.c->length / step.radix : step.c->weight[i] / step.radix;
    for (int k = 0; k < step.radix; k++)
        v[k] = ir_cmul(b, v[k], table_complex(pb, step.c->spectrum, inner_sum(pb, item, weights, 0, k), IR_NONE));
    if (step.rader) {
        ir_value keeper;
        const tile_point zero = zero_point(pb, item, &keeper);
        const ir_complex first = shared_load(pb, &zero, false, keeper);

        shared_store(pb, &zero, false, keeper, ir_cadd(b, first, sum));
        v[0] = ir_cadd(b, v[0], first); /* added to frequency 0, it reaches every output */
    }
}

static void store_values(const pass_builder *pb, const work_item *item, const ir_complex *v)
{
    ir_builder *b = pb->b;
    const convolution_step step = step_of(pb, item);
    const int lower = step.digit->weight[SIDE_IN];
    ir_value guard;

    for (int r = 0; r < step.radix; r++) {
        const tile_point point = point_of_value(pb, item, r, step.last, &guard);
        const ir_value k = point.digit[step.d];
        ir_complex value = v[r];

        if (step.last && !step.rader)
            value = ir_cmul(b, value, table_complex(pb, step.c->chirp, k, guard));
        if (step.last && lower > 1)
            value = ir_cmul(b, value,
                            ir_root(b, pb->real, ir_mul(b, k, lower_index(pb, &point, step.d)),
                                    (int64_t)step.digit->size * lower, pb->pass->sign));
        item_store(pb, item, &point, guard, 0, value);
    }
    if (step.rader && (item->from_global || item->to_global)) {
        const tile_point zero = zero_point(pb, item, &guard);

        item_store(pb, item, &zero, guard, 0, v[step.radix]);
    }
}

void finish_convolution(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const convolution_step step = step_of(pb, item);
    const int middle = step.c->count - 1;
    const int back_sign = step.rader ? -1 : 1;

    if (item->stage->step <= middle)
        build_dft(pb->b, v, step.radix, -1);
    if (item->stage->step == middle)
        multiply_by_spectrum(pb, item, v);
    else
        apply_twiddles(pb, item, item->stage->step < middle ? -1 : back_sign, v);
    if (item->stage->step >= middle)
        build_dft(pb->b, v, step.radix, back_sign);
    store_values(pb, item, v);
}
