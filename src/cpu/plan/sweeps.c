#include "cpu/plan/sweeps.h"

/* The hardware stops prefetching between two sweeps, and is slow to start again. */
enum { AHEAD_BYTES = 16 << 10 };

static ptrdiff_t loop_stride(const factor_set *set, const step_factor *f, const loop *l, side s)
{
    return l->axis == NO_AXIS ? 0 : f->stride[l->axis] * index_step(set, l, s);
}

/* Returns what a kernel would be told of it. */
static patch_factor follow_factor(const pass *p, side s, const factor_set *set, const step_factor *f, swept_factor *to)
{
    *to = (swept_factor){f->table, f->slot, f->complex, .pitch = loop_stride(set, f, staged_rows(p, s), s)};
    for (int i = 0; i < p->loop_count; i++)
        to->stride[i] = loop_stride(set, f, &p->loops[i], s);
    return (patch_factor){NULL, loop_stride(set, f, staged_columns(p, s), s), to->pitch,
                          set->paired_axis == NO_AXIS ? 0 : f->stride[set->paired_axis], f->complex};
}

/* Whether a tile's layers, if it has several, only make its rows longer. */
static bool has_layers_in_rows(const pass *p, side s, const factor_set *set)
{
    bool joined = p->endpoint[s].layout == LAYOUT_ROWS && p->layers.stride[s] == p->elements.count * p->unit;

    for (const step_factor *f = set->factor; f < set->factor + set->count; f++)
        joined &= loop_stride(set, f, &p->layers, s) == p->elements.count * loop_stride(set, f, &p->elements, s);
    return joined || p->layers.count == 1;
}

/* For the numbers and the first factor, where the sweeps read them in order and from beyond a core's own caches. */
static void aim_prefetches(const pass *p, side s, tile_sweeps *all)
{
    const int64_t near_bytes = costs_of(p->kernels)->unhinted_bytes;

    if (p->kind != PASS_COPY && p->endpoint[s].layout != LAYOUT_ROWS)
        return;
    for (int i = 0; i < p->loop_count; i++) {
        if (p->loops[i].count * all->sweep->along.stride[i] > near_bytes)
            all->along_ahead = AHEAD_BYTES;
        if (all->along_ahead || (s == FROM && p->loops[i].count * p->loops[i].stride[s] > near_bytes))
            all->ahead = AHEAD_BYTES;
    }
}

/* The widest that every row fills. The pass's own may have been chosen for its butterflies, or for other rows. */
static const kernel_set *sweeping_kernels(const pass *p, side s, const tile_sweeps *all, const isa *widest)
{
    const bool by_lanes = p->endpoint[s].layout == LAYOUT_ROWS;
    const int64_t count = by_lanes ? numbers_at(p, s) : last_tile_lanes(p, p->lanes.count);

    if ((!by_lanes && p->kind != PASS_COPY) ||
        (count == all->joined_row && count * all->unit < vector_bytes(p->kernels)))
        return p->kernels;
    return kernels_filled_by(widest, precision_of(p->kernels->real_bytes), count * all->unit);
}

brim_status plan_sweeps(table_store *store, const pass *p, side s, const factor_set *factors, const isa *widest,
                        const tile_sweeps **result)
{
    const loop *columns = staged_columns(p, s);
    const ptrdiff_t unit = unit_at(p, s);

    if (columns->stride[s] != unit || !has_layers_in_rows(p, s, factors))
        return BRIM_OK;

    tile_sweeps *all = table_new(store, 1, (ptrdiff_t)(sizeof *all + (size_t)factors->count * sizeof *all->sweep));
    factor_layout layouts[MAX_PATCH_FACTORS][2] = {{FACTOR_NONE}};
    int counts[2] = {0, 0};

    if (!all)
        return BRIM_ERROR_MEMORY;
    *all = (tile_sweeps){unit, .pitch = staged_rows(p, s)->stride[s]};
    all->joined_row = all->pitch % unit == 0 ? all->pitch / unit : 0;
    for (int i = 0; i < factors->count; i++)
        all->sweep[i] = (sweep){.along.table = "", .across.table = ""};
    for (const step_factor *f = factors->factor; f < factors->factor + factors->count; f++) {
        const bool across = loop_stride(factors, f, columns, s) == 0;
        sweep *own = &all->sweep[counts[across]];
        const patch_factor by = follow_factor(p, s, factors, f, across ? &own->across : &own->along);
        const factor_layout loaded =
            across ? layout_across(&by) : layout_along(&by, ends_in_reals(p, s), p->kernels->real_bytes);

        if (loaded == FACTOR_SCATTERED)
            return BRIM_OK;
        layouts[counts[across]++][across] = loaded;
        own->second = across ? by.second : own->second;
        all->joined_row = by.pitch == all->joined_row * by.stride ? all->joined_row : 0;
    }

    const kernel_set *kernels = sweeping_kernels(p, s, all, widest);

    aim_prefetches(p, s, all);
    all->least_bytes = vector_bytes(kernels);
    all->count = (int)max64(counts[0], counts[1]);
    for (int i = 0; i < all->count; i++)
        all->sweep[i].kernel = kernels->tile->products[layouts[i][0]][layouts[i][1]];
    *result = all;
    return BRIM_OK;
}
