#include "gpu/codegen/real.h"

#include "gpu/codegen/global.h"
#include "gpu/codegen/half_length.h"
#include "gpu/codegen/tile.h"
#include "gpu/plan/tables.h"
#include "ir/functions.h"

/* -k modulo n, for k from 0 to n - 1. */
static ir_value negated(ir_builder *b, ir_value k, int n)
{
    return ir_select(b, ir_is(b, k, 0), ir_int(b, IR_I32, 0), subtracted_from(b, n, k));
}

/* Negates every transformed index but the real one, which becomes `bin`. */
static tile_index conjugate_index(const pass_builder *pb, const tile_index *index, ir_value bin)
{
    tile_index partner = *index;

    partner.twiddle_offset = 0; /* it is no part of a negated index */
    for (int d = 0; d < pb->pass->dim_count; d++)
        if (pb->pass->dims[d].transformed)
            partner.at[d] = d == pb->pass->real_dim ? bin : negated(pb->b, index->at[d], pb->pass->dims[d].extent);
    return partner;
}

static ir_complex load_bin(const pass_builder *pb, tile_index bin, ir_value guard)
{
    bin.guard = ir_and(pb->b, bin.guard, guard);
    return global_load(pb, &bin);
}

/* The first and the last bin must be Hermitian over the tile's other dimensions; only that part of them counts. */
static ir_complex hermitian_part(const pass_builder *pb, const tile_index *bin, ir_value dc_or_nyquist,
                                 ir_complex value)
{
    ir_builder *b = pb->b;

    if (!has_other_transformed_dims(pb->pass))
        return (ir_complex){value.re, ir_select(b, dc_or_nyquist, ir_real(b, pb->real, 0), value.im)};

    const ir_complex partner = load_bin(pb, conjugate_index(pb, bin, bin->at[pb->pass->real_dim]), dc_or_nyquist);
    const ir_value weight = ir_select(b, dc_or_nyquist, ir_real(b, pb->real, 0.5), ir_real(b, pb->real, 1));

    return ir_cscale(b, ir_cadd(b, value, ir_conjugate(b, partner)), weight);
}

/* ---- Seen from the butterflies ---- */

/* One value of the half-length spectrum, for a tile that has no stage to make them in pairs. */
static ir_complex load_preprocessed(const pass_builder *pb, const tile_index *index)
{
    ir_builder *b = pb->b;
    const gpu_dim *dim = &pb->pass->dims[pb->pass->real_dim];
    const ir_value k = index->at[pb->pass->real_dim];
    const tile_index bins[2] = {*index, conjugate_index(pb, index, subtracted_from(b, dim->extent, k))};
    ir_complex v[2];

    for (int i = 0; i < 2; i++)
        v[i] = hermitian_part(pb, &bins[i], ir_is(b, k, 0), global_load(pb, &bins[i]));
    convert_pair(b, pb->pass->kind, ir_root(b, pb->real, k, dim->count, pb->pass->sign), v);
    return v[0];
}

/* The upper bins are conjugates of the lower. Dropping the imaginary part of the result makes the rest Hermitian. */
static ir_complex load_hermitian(const pass_builder *pb, const tile_index *index)
{
    ir_builder *b = pb->b;
    const int n = pb->pass->dims[pb->pass->real_dim].extent;
    const ir_value k = index->at[pb->pass->real_dim];
    const ir_value lower = ir_below(b, k, n / 2 + 1);
    tile_index source = conjugate_index(pb, index, subtracted_from(b, n, k));

    for (int d = 0; d < pb->pass->dim_count; d++)
        source.at[d] = ir_select(b, lower, index->at[d], source.at[d]);

    ir_complex value = global_load(pb, &source);

    value.im = ir_select(b, lower, value.im, ir_neg(b, value.im));
    if (!has_other_transformed_dims(pb->pass))
        value.im =
            ir_select(b, ir_or(b, ir_is(b, k, 0), ir_is(b, ir_times(b, k, 2), n)), ir_real(b, pb->real, 0), value.im);
    return value;
}

static tile_index first_of_pair(const pass_builder *pb, const tile_index *index)
{
    tile_index first = *index;

    first.at[pb->pass->real_dim] = ir_times(pb->b, index->at[pb->pass->real_dim], 2);
    return first;
}

ir_complex load_as_complex(const pass_builder *pb, const tile_index *index)
{
    if (pb->pass->real_dim != NO_INDEX && pb->pass->kind == BRIM_C2R)
        return global_add_dc_nyquist(pb, index,
                                     pb->pass->half_length ? load_preprocessed(pb, index) : load_hermitian(pb, index));
    if (!pb->pass->half_length)
        return global_load(pb, index);

    const tile_index first = first_of_pair(pb, index);

    return global_load_pair(pb, &first);
}

void store_as_complex(const pass_builder *pb, const tile_index *index, ir_complex value)
{
    const int d = pb->pass->real_dim;
    tile_index target = pb->pass->half_length ? first_of_pair(pb, index) : *index;

    if (pb->pass->half_length) {
        global_store_pair(pb, &target, value);
        return;
    }
    if (d != NO_INDEX && pb->pass->kind == BRIM_R2C) {
        global_store_dc_nyquist(pb, index, value);
        target.guard = ir_and(pb->b, target.guard, ir_below(pb->b, target.at[d], pb->pass->dims[d].count / 2 + 1));
    }
    global_store(pb, &target, value);
}

/* ---- The pre- or post-processing stage ---- */

/* Bin k, at most a quarter of the real length, and its partner: bin half - k, which in the tile is index -k. */
typedef struct bin_pair {
    tile_point point[2];
    tile_index bin[2];
    ir_value k;
    ir_value exists;
    ir_value distinct; /* the middle bins have items of their own */
} bin_pair;

static side spectrum_side(const work_item *item)
{
    return item->stage->kind == STAGE_PREPROCESS ? SIDE_IN : SIDE_OUT;
}

static int pair_count(const work_item *item)
{
    return item->stage->factor_count ? item->stage->points / 2 + 1 : 1;
}

static bin_pair pair_of(const pass_builder *pb, const work_item *item, int number)
{
    ir_builder *b = pb->b;
    const side at = spectrum_side(item);
    const int half = pb->pass->dims[pb->pass->real_dim].extent;
    bin_pair pair = {.point = {item->point}};

    if (item->stage->factor_count)
        pair.point[0].index[item->stage->factor[0]] = ir_int(b, IR_I32, number);
    pair.bin[0] = index_of(pb, item, &pair.point[0], at);
    pair.k = pair.bin[0].at[pb->pass->real_dim];
    pair.exists = ir_below(b, pair.k, half / 2 + 1);
    pair.distinct = ir_below(b, pair.k, (half + 1) / 2);
    pair.bin[1] = conjugate_index(pb, &pair.bin[0], subtracted_from(b, half, pair.k));

    const tile_index wrapped = conjugate_index(pb, &pair.bin[0], negated(b, pair.k, half));

    pair.point[1] = point_at(pb, &wrapped, at);
    for (int d = 0; d < pb->tile->factor_count; d++)
        if (pb->tile->factors[d].method == FACTOR_LANES)
            pair.point[1].index[d] = item->point.index[d];
    return pair;
}

void load_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    for (int number = 0; number < pair_count(item); number++) {
        const bin_pair pair = pair_of(pb, item, number);

        for (int i = 0; i < 2; i++, v++) {
            if (item->from_global)
                *v = hermitian_part(pb, &pair.bin[i], ir_is(pb->b, pair.k, 0), load_bin(pb, pair.bin[i], pair.exists));
            else
                *v = shared_load(pb, &pair.point[i], item->stage->remote, pair.exists);
        }
    }
}

void finish_real_pairs(const pass_builder *pb, const work_item *item, ir_complex *v)
{
    ir_builder *b = pb->b;
    const int64_t n = pb->pass->dims[pb->pass->real_dim].count;
    const int64_t step = pb->tile->factors[item->stage->factor[0]].weight[spectrum_side(item)];
    const int64_t twiddle_step = step * pb->pass->dims[pb->pass->real_dim].twiddle_weight[0];
    const ir_complex first_root = ir_root(b, pb->real, pair_of(pb, item, 0).k, n, pb->pass->sign);

    for (int number = 0; number < pair_count(item); number++, v += 2) {
        bin_pair pair = pair_of(pb, item, number);

        if (!item->from_global)
            global_store_dc_nyquist(pb, &pair.bin[0], v[0]);
        convert_pair(b, pb->pass->kind, ir_rotate(b, first_root, step * number * pb->pass->sign, n), v);
        if (item->from_global) {
            v[0] = global_add_dc_nyquist(pb, &pair.bin[0], v[0]);
            shared_store(pb, &pair.point[0], item->stage->remote, pair.exists, v[0]);
            shared_store(pb, &pair.point[1], item->stage->remote,
                         ir_and(b, pair.distinct, ir_not(b, ir_is(b, pair.k, 0))), v[1]);
            continue;
        }
        for (int i = 0; i < 2; i++) {
            pair.bin[i].twiddle_offset = twiddle_step * (number % TWIDDLE_STEP) * (i ? -1 : 1);
            pair.bin[i].guard = ir_and(b, pair.bin[i].guard, i ? pair.distinct : pair.exists);
            global_store(pb, &pair.bin[i], v[i]);
        }
    }
}
