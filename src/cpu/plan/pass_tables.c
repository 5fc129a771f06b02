/* The tables of each kind of pass. Of those that a pass has, the last that it uses carries its scale. */
#include "cpu/plan/tables.h"

#include "core/status.h"

/* For each vector of a padded run of `count` lanes, writes a vector for each k from `first_k` to `end_k` - 1. Lane j
 * has `factor` times the root with exponent (first_j + j) * k. */
static void put_roots(const pass *p, char *table, int64_t first_j, int64_t count, int64_t first_k, int64_t end_k,
                      complex_double factor)
{
    const kernel_set kernels = *p->kernels;
    const root_table roots = *p->roots;
    int64_t written = 0;

    for (int64_t index = 0; index * kernels.lanes < count; index++) {
        const int64_t start = first_j + vector_start(index, count, kernels.lanes);

        for (int64_t k = first_k; k < end_k; k++)
            for (int64_t j = start; j < start + kernels.lanes; j++)
                put_complex(kernels.real_bytes, table, written++, complex_product(root_at(&roots, j * k), factor));
    }
}

/* Makes each vector two: its real parts twice over, and its imaginary ones. */
static void spread_parts(const kernel_set *kernels, char *table, int64_t vectors)
{
    const int64_t lanes = kernels->lanes;

    for (int64_t number = vectors * lanes - 1; number >= 0; number--) {
        const complex_double x = get_complex(kernels->real_bytes, table, number);
        const int64_t first = number + number / lanes * lanes;

        put_complex(kernels->real_bytes, table, first, (complex_double){x.re, x.re});
        put_complex(kernels->real_bytes, table, first + lanes, (complex_double){x.im, x.im});
    }
}

static const char *turn_table_new(table_store *store, const pass *p, int64_t count)
{
    const complex_double factor = {p->whole_table ? p->scale : 1, 0};
    const int64_t vectors = vectors_for(p->kernels, count) * p->stored;
    char *table = table_new(store, vectors * (has_spread_table(p) ? 2 : 1), vector_bytes(p->kernels));

    if (table)
        put_roots(p, table, 0, count, 0, p->stored, factor);
    if (table && has_spread_table(p))
        spread_parts(p->kernels, table, vectors);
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
        put_complex(p->kernels->real_bytes, table, k - 1,
                    complex_product(root_of_unity(p->sign * k, 2 * half), tangle_factor(p)));
    return use_table(p, table);
}

static const char *line_tangle_new(table_store *store, const pass *p, int64_t count)
{
    char *table = table_new(store, divide_up(count, p->kernels->lanes), vector_bytes(p->kernels));

    if (table)
        put_roots(p, table, 1, count, 1, 2, tangle_factor(p));
    return table;
}

static brim_status make_spectrum(table_store *store, pass *p)
{
    spectrum_table wanted = {BY_BLUESTEIN, p->period, p->lanes.count,
                             p->sign,      p->scale,  .real_bytes = p->kernels->real_bytes};

    for (const pass *earlier = p; !wanted.chirp; earlier--)
        wanted.chirp = earlier->kind == PASS_CHIRP ? earlier->table[LAST_TILE] : NULL;
    return use_table(p, spectrum_table_new(store, wanted));
}

static brim_status make_chirp(table_store *store, const schedule *s, pass *p)
{
    for (const pass *other = s->passes; other < p; other++)
        if (other->kind == PASS_CHIRP && other->period == p->period && other->scale == p->scale)
            return use_table(p, other->table[LAST_TILE]);
    return use_table(p, chirp_table_new(store, p->kernels, p->period, p->sign, p->scale));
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
        return make_lane_tables(store, p, turn_table_new);
    return p->tangling == TANGLE_NONE ? BRIM_OK : make_tile_tangle(store, p);
}

static brim_status make_tables(table_store *store, const schedule *s, pass *p)
{
    switch (p->kind) {
    case PASS_BUTTERFLIES:
        return make_butterfly_tables(store, p);
    case PASS_TANGLE:
        TRY(make_roots(store, p));
        return make_lane_tables(store, p, line_tangle_new);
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
