/* The tables of each kind of pass. Of those that a pass has, the last that it uses carries its scale. */
#include "cpu/plan/tables.h"

#include "core/status.h"
#include "cpu/plan/r2r_kinds.h"
#include "cpu/plan/tile_twiddles.h"

#include <string.h>

static int64_t twiddled_bins(const pass *p)
{
    return p->stored - conjugate_pairs(p->stored, first_negative_output(p));
}

/* For each vector of a padded run of the pass's first `count` lanes, writes a vector for each bin k. Lane j has the
 * root with exponent j * k. Constant arguments make this several times as fast, and short plans feel it. */
static inline __attribute__((always_inline)) void put_roots(const pass *p, char *table, int64_t count, int real_bytes,
                                                            bool spread)
{
    const int lanes = p->kernels->lanes;
    const int64_t bins = twiddled_bins(p);
    const int64_t first_negative = first_negative_output(p);
    /* A whole line's kernel gives its pairs' twiddles their sign. */
    const int64_t unsigned_pairs = p->whole_line && p->sign < 0 ? p->stored - bins : 0;
    const root_table roots = p->roots;
    const double scale = p->whole_table ? p->scale : 1;
    const bool centers[] = {p->centers[FROM], p->centers[TO]};
    const double next_sign = centering_sign(centers, 1, 0);

    for (int64_t index = 0; index * lanes < count; index++) {
        const int64_t start = vector_start(index, count, lanes);

        for (int64_t k = 0; k < bins; k++, table += (ptrdiff_t)lanes * real_bytes * (spread ? 4 : 2)) {
            const int64_t step = k < first_negative ? k : p->stored - k;
            const double imaginary_sign = k < first_negative && k > unsigned_pairs ? 1 : -1;
            double weight = scale * centering_sign(centers, start, p->whole_table ? k : 0);

            for (int64_t lane = 0, exponent = start * step; lane < lanes; lane++, exponent += step) {
                const complex_double x = complex_scaled(root_at(&roots, exponent), weight);
                const double im = x.im * imaginary_sign;

                put_complex(real_bytes, table, lane, (complex_double){x.re, spread ? x.re : im});
                if (spread)
                    put_complex(real_bytes, table, lanes + lane, (complex_double){im, im});
                weight *= next_sign;
            }
        }
    }
}

static const char *transpose_table_new(table_store *store, const pass *p, int64_t count)
{
    const bool spread = has_spread_table(p);
    char *table = table_new(store, vectors_for(p->kernels, count) * twiddled_bins(p) * (spread ? 2 : 1),
                            vector_bytes(p->kernels));

    if (!table)
        return NULL;
    if (spread)
        put_roots(p, table, count, p->kernels->real_bytes, true);
    else if (p->kernels->real_bytes == sizeof(float))
        put_roots(p, table, count, sizeof(float), false);
    else
        put_roots(p, table, count, sizeof(double), false);
    return table;
}

/* A table for each kind of tile. They differ only in a last vector that overlaps the one before it. */
static brim_status make_lane_tables(table_store *store, pass *p,
                                    const char *(*table_for)(table_store *, const pass *, int64_t))
{
    const int64_t last = p->whole_table ? p->lanes.count : last_tile_lanes(p, p->lanes.count);
    const bool alike = last == p->lanes.count || last == tile_lanes(p);

    p->table[LAST_TILE] = table_for(store, p, last);
    p->table[ORDINARY_TILE] = alike || !p->table[LAST_TILE] ? p->table[LAST_TILE] : table_for(store, p, tile_lanes(p));
    return p->table[ORDINARY_TILE] ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status use_table(pass *p, const char *table)
{
    p->table[ORDINARY_TILE] = p->table[LAST_TILE] = table;
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

/* Real processing combines bins k and n/2 - k, with this constant times the n-th root to the power k as twiddle. */
static complex_double real_twiddle_weight(const pass *p)
{
    return (complex_double){0, p->real_processing == REAL_POSTPROCESS ? -p->scale / 2 : p->scale};
}

static brim_status make_real_tile_table(table_store *store, pass *p)
{
    const int64_t half = p->elements.count;
    char *table = table_new(store, half / 2, complex_bytes(p->kernels));

    for (int64_t k = 1; table && 2 * k <= half; k++)
        put_complex(p->kernels->real_bytes, table, k - 1,
                    complex_product(root_of_unity(p->sign * k, 2 * half), real_twiddle_weight(p)));
    return use_table(p, table);
}

static const char *real_line_table_new(table_store *store, const pass *p, int64_t count)
{
    const kernel_set kernels = *p->kernels;
    const root_table roots = p->roots;
    const complex_double weight = real_twiddle_weight(p);
    const int64_t vectors = vectors_for(&kernels, count);
    char *table = table_new(store, vectors, vector_bytes(&kernels));

    for (int64_t index = 0; table && index < vectors; index++)
        for (int lane = 0; lane < kernels.lanes; lane++)
            put_complex(kernels.real_bytes, table, index * kernels.lanes + lane,
                        complex_product(root_at(&roots, 1 + vector_start(index, count, kernels.lanes) + lane), weight));
    return table;
}

static mirrored_axis mirrored_axis_of(const loop *l)
{
    return (mirrored_axis){l->count, l->stride[FROM], l->stride[TO]};
}

static brim_status make_mirror_table(table_store *store, pass *p)
{
    const complex_double weight = real_twiddle_weight(p);
    mirrored_item *item = table_new(store, 1, sizeof *item);
    char *twiddles = item ? table_new(store, p->period / 2, p->unit) : NULL;

    if (!twiddles)
        return BRIM_ERROR_MEMORY;
    for (int64_t k = 0; 2 * k < p->period; k++)
        put_complex(p->kernels->real_bytes, twiddles, k, complex_product(root_at(&p->roots, k), weight));
    *item = (mirrored_item){mirrored_axis_of(&p->layers), mirrored_axis_of(&p->elements), twiddles};
    return use_table(p, (const char *)item);
}

/* A chirp is shared with an earlier pass if it can be, and its spectrum is computed from that. */
static brim_status make_product_table(table_store *store, const schedule *s, pass *p)
{
    spectrum_table wanted = {BY_BLUESTEIN,
                             p->period,
                             p->lanes.count,
                             p->sign,
                             p->scale,
                             .real_bytes = p->kernels->real_bytes,
                             .conjugated = p->conjugates};

    for (const pass *other = s->passes; other < p; other++)
        if (other->kind == PASS_MULTIPLY && other->multiplier == BY_CHIRP && other->period == p->period &&
            other->sign == p->sign && other->scale == 1)
            wanted.chirp = other->table[LAST_TILE];
    if (p->multiplier == BY_CHIRP_SPECTRUM)
        return use_table(p, spectrum_table_new(store, wanted));
    if (wanted.chirp && p->scale == 1)
        return use_table(p, wanted.chirp);
    return use_table(p, chirp_table_new(store, p->kernels->real_bytes, p->period, p->sign, p->scale));
}

static brim_status make_roots(table_store *store, pass *p)
{
    complex_double *numbers = table_new(store, root_table_numbers(p->period), sizeof *numbers);

    if (!numbers)
        return BRIM_ERROR_MEMORY;
    p->roots = root_table_in(numbers, p->period, p->sign);
    return BRIM_OK;
}

static brim_status make_packing(table_store *store, pass *p, int axis, side s)
{
    r2r_axis *a = &p->r2r[axis];

    a->packing[s] = packing_new(store, &a->axis, s, axis == 0 && works_on_reals(p) ? p->scale : 1,
                                p->kernels->real_bytes, p->kind == PASS_R2R ? 1 : 2 * p->kernels->lanes);
    return a->packing[s] ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status make_butterfly_tables(table_store *store, pass *p)
{
    const bool scaled_elsewhere = p->period || p->real_processing != REAL_NONE;

    p->stages = stages_new(store, p->kernels, &p->radices, p->sign, scaled_elsewhere ? 1 : p->scale,
                           p->period ? NULL : p->centers);
    if (!p->stages)
        return BRIM_ERROR_MEMORY;
    if (p->endpoint[FROM].packs)
        TRY(make_packing(store, p, 0, FROM));
    if (p->period)
        TRY(make_roots(store, p));
    TRY(make_tile_twiddles(store, p));
    if (p->transposed)
        return make_lane_tables(store, p, transpose_table_new);
    return p->real_processing == REAL_NONE ? BRIM_OK : make_real_tile_table(store, p);
}

static brim_status make_r2r_tables(table_store *store, pass *p)
{
    for (int i = 0; i < p->r2r_count; i++) {
        p->r2r[i].stages = stages_new(store, p->kernels, &p->r2r[i].radices, r2r_sign(&p->r2r[i].axis), 1, NULL);
        if (!p->r2r[i].stages)
            return BRIM_ERROR_MEMORY;
        TRY(make_packing(store, p, i, FROM));
        TRY(make_packing(store, p, i, TO));
    }
    return BRIM_OK;
}

static brim_status share_tables(pass *p, const pass *earlier)
{
    p->stages = earlier->stages;
    p->roots = earlier->roots;
    p->tile_twiddles = earlier->tile_twiddles;
    memcpy(p->table, earlier->table, sizeof p->table);
    return BRIM_OK;
}

static brim_status make_tables(table_store *store, const schedule *s, pass *p)
{
    switch (p->kind) {
    case PASS_BUTTERFLIES:
        return p->repeats ? share_tables(p, p - p->repeats) : make_butterfly_tables(store, p);
    case PASS_R2R:
        return make_r2r_tables(store, p);
    case PASS_PACK:
        return make_packing(store, p, 0, FROM);
    case PASS_UNPACK:
        return make_packing(store, p, 0, TO);
    case PASS_REAL:
        TRY(make_roots(store, p));
        return make_lane_tables(store, p, real_line_table_new);
    case PASS_MIRROR:
        TRY(make_roots(store, p));
        return make_mirror_table(store, p);
    case PASS_MULTIPLY:
        return make_product_table(store, s, p);
    default:
        return BRIM_OK;
    }
}

brim_status make_pass_tables(table_store *store, schedule *s)
{
    for (int i = 0; i < s->pass_count; i++)
        TRY(make_tables(store, s, &s->passes[i]));
    return BRIM_OK;
}
