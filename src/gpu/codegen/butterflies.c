#include "gpu/codegen/butterflies.h"

#include "gpu/codegen/address.h"
#include "gpu/codegen/filtering.h"
#include "gpu/codegen/item.h"
#include "gpu/codegen/r2r.h"
#include "gpu/codegen/teams.h"
#include "gpu/codegen/tile.h"
#include "gpu/plan/tables.h"

tile_point point_of_value(const pass_builder *pb, const work_item *item, int number)
{
    tile_point point = item->point;

    for (int i = 0; i < item->stage->factor_count; i++) {
        const int d = item->stage->factor[i];

        point.index[d] = index_of_value(pb, item, number % pb->tile->factors[d].size);
        number /= pb->tile->factors[d].size;
    }
    return point;
}

/* The pass's own twiddles are made as a stage's are: a root for every few values, times a few shared ones. */
int64_t twiddle_offset(const pass_builder *pb, const gpu_stage *stage, side at, int number)
{
    int64_t offset = 0;

    for (int i = 0; i < stage->factor_count; i++) {
        const gpu_factor *factor = &pb->tile->factors[stage->factor[i]];

        offset +=
            pb->pass->dims[factor->dim].twiddle_weight[0] * factor->weight[at] * (number % factor->size % TWIDDLE_STEP);
        number /= factor->size;
    }
    return offset;
}

void load_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    for (int number = 0; number < item->stage->points; number++) {
        const tile_point point = point_of_value(pb, item, number);

        v[number] = item_load(pb, item, &point, IR_NONE, twiddle_offset(pb, item->stage, SIDE_IN, number));
    }
}

static void apply_twiddles(const pass_builder *pb, const gpu_factor *factor, table_offset table, ir_value j,
                           ir_complex *line)
{
    const int lower = factor->weight[time_side(pb->pass)];

    for (int k = 1; k < factor->size && lower > 1; k++)
        line[k] = ir_cmul(pb->b, line[k], table_twiddle(pb, table, TWIDDLE_STEP, lower, j, k));
}

/* Transforms the values v[0], v[gap], ... along factor d. */
static void transform_line(const pass_builder *pb, const work_item *item, int d, bool inverse, ir_complex *v,
                           ptrdiff_t gap)
{
    const gpu_factor *factor = &pb->tile->factors[d];
    const ir_value j = lower_index(pb, &item->point, d);
    ir_complex line[MAX_ITEM_POINTS];

    for (int k = 0; k < factor->size; k++)
        line[k] = v[k * gap];
    if (pb->pass->kind == BRIM_R2R) {
        build_r2r(pb, &pb->s->problem.axes[pb->pass->dims[factor->dim].axis], line);
    } else if (inverse) {
        apply_twiddles(pb, factor, factor->inverse_twiddles, j, line);
        build_dft(pb->b, line, factor->size, -pb->pass->sign);
    } else if (time_side(pb->pass) == SIDE_OUT) {
        apply_twiddles(pb, factor, factor->twiddles, j, line);
        if (d == 0)
            mirror_lower_bins(pb->b, line, factor->size);
        build_dft(pb->b, line, factor->size, pb->pass->sign);
    } else {
        build_dft(pb->b, line, factor->size, pb->pass->sign);
        apply_twiddles(pb, factor, factor->twiddles, j, line);
    }
    for (int k = 0; k < factor->size; k++)
        v[k * gap] = line[k];
}

void transform_item(const pass_builder *pb, const work_item *item, bool inverse, ir_complex *v)
{
    const gpu_stage *stage = item->stage;

    for (int i = 0, gap = 1; i < stage->factor_count; i++) {
        const int size = pb->tile->factors[stage->factor[i]].size;

        for (int first = 0; first < stage->points; first++)
            if (first / gap % size == 0 && pb->tile->factors[stage->factor[i]].method != FACTOR_LANES)
                transform_line(pb, item, stage->factor[i], inverse, &v[first], gap);
        gap *= size;
    }
}

static ir_complex load_spectrum(const pass_builder *pb, const tile_index *bin)
{
    const gpu_multiplier *spectrum = &pb->pass->spectrum;

    if (spectrum->kind == MULTIPLIER_NONE)
        return load_filter(pb, bin);
    return table_complex(pb, spectrum->table, element_at(pb, bin, SIDE_OUT).axis_index[spectrum->axis], bin->guard);
}

static void load_filter_bins(const pass_builder *pb, const work_item *item, ir_complex *filter)
{
    for (int number = 0; number < item->stage->points; number++) {
        const tile_point point = point_of_value(pb, item, number);
        const tile_index bin = index_of(pb, item, &point, SIDE_OUT);

        filter[number] = load_spectrum(pb, &bin);
    }
}

/* The butterfly hides the wait for the filter, where no other item of the thread can, and the caller's arrays
 * do not need those registers. */
static void transform_and_filter(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const bool early = !pb->pass->first && block_items(pb->pass, item->stage) <= pb->tile->threads;
    ir_complex filter[MAX_ITEM_POINTS];

    if (early)
        load_filter_bins(pb, item, filter);
    transform_item(pb, item, false, v);
    if (!early)
        load_filter_bins(pb, item, filter);
    for (int number = 0; number < item->stage->points; number++)
        v[number] = ir_cmul(pb->b, v[number], filter[number]);
}

static void add_nyquist_bins(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    ir_builder *b = pb->b;
    const int64_t n = pb->s->problem.axes[0].n;
    const int64_t lower_bin = (n - pb->s->needs.nyquist_gap) / 2;
    const int64_t spacing = n / item->stage->points;
    const int lower = (int)(lower_bin / spacing);
    const tile_point point = point_of_value(pb, item, lower);
    const tile_index index = index_of(pb, item, &point, SIDE_OUT);
    const ir_value has_them = ir_is(b, element_at(pb, &index, SIDE_OUT).axis_index[0], lower_bin);
    const ir_complex sum = ir_cadd(b, v[lower], v[(n - lower_bin) / spacing]);

    v[lower] = (ir_complex){ir_select(b, has_them, sum.re, v[lower].re), ir_select(b, has_them, sum.im, v[lower].im)};
}

void finish_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const gpu_stage *stage = item->stage;

    if (stage->filters)
        transform_and_filter(pb, item, v);
    transform_item(pb, item, stage->inverse, v);
    if (stage->adds_nyquist_bins)
        add_nyquist_bins(pb, item, v);
    for (int number = 0; number < stage->points; number++) {
        const tile_point point = point_of_value(pb, item, number);

        item_store(pb, item, &point, is_teams_result(pb, item, number), twiddle_offset(pb, stage, SIDE_OUT, number),
                   v[number]);
    }
}
