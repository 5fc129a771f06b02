/* The tables of each kind of pass. Of those that a pass has, the last that it uses carries its scale. */
#include "cpu/plan/tables.h"

#include "core/convolution.h"
#include "core/status.h"

#include <stdlib.h>

/* Up to this size a turn has a twiddle for every number, which saves a multiplication and takes room in the cache. */
enum { WHOLE_TABLE_BYTES = 128 << 10 };

/* Writes `factor` times the roots with exponents (first + i) * step, for each i below `count`, as unzipped pairs. */
static void put_pairs(const pass *p, char *table, int64_t first, int64_t count, int64_t step, complex_double factor)
{
    const kernel_set *kernels = p->kernels;
    const int lanes = kernels->lanes;

    for (int lane = 0; lane < lanes; lane++) {
        const int64_t number = first + number_in_lane(lane, lanes, kernels->real_bytes);

        for (int64_t pair = 0; pair * lanes < count; pair++) {
            const int64_t exponent = (number + pair_start(pair, count, lanes)) * step;
            const complex_double x = complex_product(root_at(p->roots, exponent), factor);

            put_real(kernels, table, 2 * pair * lanes + lane, x.re);
            put_real(kernels, table, (2 * pair + 1) * lanes + lane, x.im);
        }
    }
}

static brim_status make_turn_table(table_store *store, pass *p)
{
    const int64_t row_bytes = divide_up(p->stored, p->kernels->lanes) * pair_bytes(p->kernels);
    const bool two_digits = p->period == p->elements.count * p->lanes.count;

    p->whole_table = two_digits && p->lanes.count * row_bytes <= WHOLE_TABLE_BYTES;

    const int64_t count = p->whole_table ? p->lanes.count : min64(p->lanes.count, tile_capacity(p) * p->kernels->lanes);
    char *table = table_new(store, count, row_bytes);

    for (int64_t j = 0; table && j < count; j++)
        put_pairs(p, table + j * row_bytes, 0, p->stored, j, (complex_double){p->whole_table ? p->scale : 1, 0});
    p->table = table;
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

/* A tangle's twiddle for bin k is this times the root of the real length to the power of k. */
static complex_double tangle_factor(const pass *p)
{
    return (complex_double){0, p->tangling == TANGLE_FROM_REAL ? -p->scale / 2 : p->scale};
}

static brim_status make_tile_tangle(table_store *store, pass *p)
{
    const int64_t half = p->elements.count;
    char *table = table_new(store, half / 2, complex_bytes(p->kernels));

    for (int64_t k = 1; table && 2 * k <= half; k++)
        put_complex(p->kernels, table, k - 1, complex_product(root_of_unity(p->sign * k, 2 * half), tangle_factor(p)));
    p->table = table;
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static const char *line_tangle_new(table_store *store, const pass *p, int64_t count)
{
    char *table = table_new(store, divide_up(count, p->kernels->lanes), pair_bytes(p->kernels));

    if (table)
        put_pairs(p, table, 1, count, 1, tangle_factor(p));
    return table;
}

static brim_status make_line_tangle(table_store *store, pass *p)
{
    const int64_t before_last = (tile_count(p, p->lanes.count) - 1) * tile_lanes(p);

    p->last_table = line_tangle_new(store, p, p->lanes.count - before_last);
    p->table = p->last_table && before_last > 0 ? line_tangle_new(store, p, tile_lanes(p)) : p->last_table;
    return p->table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status make_spectrum(table_store *store, pass *p)
{
    complex_double *spectrum = NULL;

    TRY(bluestein_spectrum(p->period, p->lanes.count, p->sign, &spectrum));
    p->table = table_of_numbers(store, p->kernels, spectrum, p->lanes.count, p->scale);
    free(spectrum);
    return p->table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status make_chirp(table_store *store, const schedule *s, pass *p)
{
    for (const pass *other = s->passes; other < p && !p->table; other++)
        if (other->kind == PASS_CHIRP && other->period == p->period && other->scale == p->scale)
            p->table = other->table;
    if (!p->table)
        p->table = chirp_table_new(store, p->kernels, p->period, p->sign, p->scale);
    return p->table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status make_roots(table_store *store, pass *p)
{
    p->roots = root_table_new(store, p->period, p->sign);
    return p->roots ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status make_butterfly_tables(table_store *store, pass *p)
{
    const bool scaled_elsewhere = p->period || p->tangling != TANGLE_NONE;

    p->stages = stages_new(store, p->kernels, &p->recipe, p->sign, scaled_elsewhere ? 1 : p->scale);
    if (!p->stages)
        return BRIM_ERROR_MEMORY;
    if (p->period)
        TRY(make_roots(store, p));
    if (p->turned)
        return make_turn_table(store, p);
    return p->tangling == TANGLE_NONE ? BRIM_OK : make_tile_tangle(store, p);
}

static brim_status make_tables(table_store *store, const schedule *s, pass *p)
{
    switch (p->kind) {
    case PASS_BUTTERFLIES:
        return make_butterfly_tables(store, p);
    case PASS_TANGLE:
        TRY(make_roots(store, p));
        return make_line_tangle(store, p);
    case PASS_CHIRP:
        return make_chirp(store, s, p);
    case PASS_CONVOLVE:
        return make_spectrum(store, p);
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
