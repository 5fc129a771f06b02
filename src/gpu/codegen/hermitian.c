#include "gpu/codegen/hermitian.h"

#include "gpu/codegen/butterflies.h"
#include "gpu/codegen/global.h"
#include "gpu/codegen/item.h"
#include "gpu/codegen/teams.h"
#include "gpu/codegen/tile.h"
#include "gpu/plan/tables.h"

/* ---- The real side. Samples 2t and 2t + 1 along factor 0 share the slot of bin t ---- */

static ir_value sample_address(const pass_builder *pb, tile_point point)
{
    point.slot[0] = ir_div(pb->b, point.index[0], 2);
    return ir_mad(pb->b, ir_rem(pb->b, point.index[0], 2), (int64_t)ir_type_bytes(pb->real),
                  shared_address(pb, &point));
}

static ir_access sample_access(const pass_builder *pb)
{
    return (ir_access){IR_SHARED, pb->real, 1, IR_CACHE_DEFAULT};
}

static ir_complex load_sample(const pass_builder *pb, const work_item *item, const tile_point *point)
{
    ir_complex value = {IR_NONE, ir_real(pb->b, pb->real, 0)};

    if (item->from_global)
        return item_load(pb, item, point, IR_NONE, 0);
    ir_load(pb->b, sample_access(pb), sample_address(pb, *point),
            ir_below(pb->b, point->index[0], pb->tile->factors[0].size), &value.re);
    return value;
}

static void store_sample(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                         ir_complex value)
{
    if (item->to_global)
        item_store(pb, item, point, guard, 0, value);
    else
        ir_store(pb->b, sample_access(pb), sample_address(pb, *point), guard, &value.re);
}

void load_real_copy(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    *v = load_sample(pb, item, &item->point);
}

void finish_real_copy(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    store_sample(pb, item, &item->point, IR_NONE, *v);
}

static void load_values(const pass_builder *pb, const work_item *item, int count, ir_complex *v)
{
    for (int t = 0; t < count; t++) {
        const tile_point point = point_of_value(pb, item, t);

        v[t] = item_load(pb, item, &point, IR_NONE, 0);
    }
}

void load_real_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const gpu_factor *factor = pb->tile->factors;
    const int pairs = item->from_global ? 0 : factor->size / 2;

    load_values(pb, item, pb->pass->kind == BRIM_C2R ? factor->room : pairs, v);
    for (int t = factor->room; t < factor->size && pb->pass->kind == BRIM_C2R; t++)
        v[t] = v[0]; /* until the lower bins have their twiddles, and are mirrored */
    for (int t = factor->size - 1; t >= 0 && pb->pass->kind == BRIM_R2C; t--) {
        const tile_point point = point_of_value(pb, item, t);

        if (t < 2 * pairs)
            v[t] = (ir_complex){t % 2 ? v[t / 2].im : v[t / 2].re, ir_real(pb->b, pb->real, 0)};
        else
            v[t] = load_sample(pb, item, &point);
    }
}

void finish_real_butterfly(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    const gpu_factor *factor = pb->tile->factors;
    const bool bins = pb->pass->kind == BRIM_R2C;
    const int pairs = item->to_global ? 0 : factor->size / 2;

    transform_item(pb, item, false, v);
    for (int t = 0; t < (bins ? factor->room : pairs); t++) {
        const tile_point point = point_of_value(pb, item, t);

        item_store(pb, item, &point, is_teams_result(pb, item, bins ? t : 2 * t),
                   twiddle_offset(pb, item->stage, SIDE_OUT, t),
                   bins ? v[t] : (ir_complex){v[2 * t].re, v[2 * t + 1].re});
    }
    for (int t = 2 * pairs; t < factor->size && !bins; t++) {
        const tile_point point = point_of_value(pb, item, t);

        store_sample(pb, item, &point, is_teams_result(pb, item, t), v[t]);
    }
}

/* ---- The last stage of an R2C. With a radix of r and m = n / r, item j <= m / 2 gives the bins j + m t ---- */

/* If the tile lacks item j, it has item m - j, whose bins are the conjugates in reverse. Gives whether that is so. */
static ir_value find_kept_item(const pass_builder *pb, const work_item *item, work_item *kept)
{
    ir_builder *b = pb->b;
    const int d = pb->pass->real_dim;
    const gpu_factor *first = pb->tile->factors;
    const ir_value j = item->point.index[0];
    const ir_value mirrored = ir_not(b, ir_below(b, ir_rem(b, j, first->size), first->room));
    const int m = pb->pass->dims[d].extent / item->stage->points;
    ir_value rest = clamped_index(b, ir_select(b, mirrored, subtracted_from(b, m, j), j), 0, m - 1);

    *kept = *item;
    for (int f = 0; f < pb->tile->factor_count && first[f].dim == d; f++) {
        kept->point.index[f] = ir_rem(b, rest, first[f].size);
        rest = ir_div(b, rest, first[f].size);
    }
    return mirrored;
}

void load_unfolded(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    work_item kept;

    find_kept_item(pb, item, &kept);
    load_values(pb, &kept, item->stage->points, v);
}

void finish_unfolded(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    ir_builder *b = pb->b;
    const gpu_dim *dim = &pb->pass->dims[pb->pass->real_dim];
    const int radix = item->stage->points;
    const int m = dim->extent / radix;
    const ir_value j = item->point.index[0];
    work_item kept;
    const ir_value mirrored = find_kept_item(pb, item, &kept);
    const tile_index first = index_of(pb, item, &kept.point, SIDE_OUT);

    transform_item(pb, &kept, false, v);
    for (int t = 0; t < radix; t++) {
        const ir_complex other = ir_conjugate(b, v[radix - 1 - t]);
        const ir_complex value = {ir_select(b, mirrored, other.re, v[t].re), ir_select(b, mirrored, other.im, v[t].im)};
        const bool upper = 2 * t >= radix; /* its conjugate is stored, unless that is a lower bin of this item too */
        const ir_value k = ir_plus(b, j, (int64_t)m * t);
        tile_index bin = first;

        bin.guard = ir_and(b, bin.guard, is_teams_result(pb, item, t));
        bin.at[pb->pass->real_dim] = upper ? subtracted_from(b, dim->extent, k) : k;
        bin.twiddle_offset = dim->twiddle_weight[0] * m * (upper ? (radix - 1 - t) % TWIDDLE_STEP : t % TWIDDLE_STEP);
        if (upper && m % 2 == 0)
            bin.guard = ir_and(b, bin.guard, ir_below(b, j, m / 2));
        if (2 * t > radix)
            bin.guard = ir_and(b, bin.guard, ir_not(b, ir_is(b, j, 0)));
        global_store(pb, &bin, upper ? ir_conjugate(b, value) : value);
    }
}
