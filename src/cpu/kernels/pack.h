/* Packs reals into complex numbers and unpacks them. A vector holds one real or one part of many groups, so that the
 * arithmetic needs no shuffle. Patterns are constants here, and their loops unroll. */
#ifndef BRIM_CPU_KERNELS_PACK_H
#define BRIM_CPU_KERNELS_PACK_H

#include "cpu/kernels/bundles.h"
#include "cpu/kernels/packing.h"
#include "cpu/kernels/real_copies.h"

/* From a group's reals to its parts, or the other way. */
INLINE void apply_pattern(const pattern *t, bool packs, const vector *weights, const vector *in, vector *out)
{
    UNROLLED
    for (int i = 0; i < GROUP_PARTS; i++) {
        bool begun = false;

        UNROLLED
        for (int j = 0; j < GROUP_PARTS; j++) {
            const int term = packs ? t->term[i][j] : t->term[j][i];

            if (term == 0)
                continue;

            const vector weight = term > 0 ? weights[term - 1] : -weights[-term - 1];

            out[i] = begun ? multiply_add(in[j], weight, out[i]) : in[j] * weight;
            begun = true;
        }
    }
}

/* Across lines. Each vector of reals makes two of numbers. */

typedef struct group_runs {
    char *real[GROUP_REALS];
    char *number[2];
} group_runs;

INLINE void convert_vector(const pattern *t, bool packs, const vector *weights, const group_runs *runs,
                           ptrdiff_t real_offset, ptrdiff_t number_offset)
{
    const int reals = t->bundles * t->width;
    const int numbers = t->term[2][0] || t->term[2][1] || t->term[2][2] || t->term[2][3] ? 2 : 1;
    vector x[GROUP_REALS] = {{0}};
    vector parts[GROUP_PARTS] = {{0}};

    UNROLLED
    for (int i = 0; packs && i < reals; i++)
        x[i] = load_vector(runs->real[i] + real_offset);
    if (packs)
        apply_pattern(t, true, weights, x, parts);
    UNROLLED
    for (ptrdiff_t i = 0; i < numbers; i++) {
        vector *z = (vector *)(runs->number[i] + number_offset);

        if (packs) {
            z[0] = SHUFFLE(parts[2 * i], parts[2 * i + 1], ZIP_LOW);
            z[1] = SHUFFLE(parts[2 * i], parts[2 * i + 1], ZIP_HIGH);
        } else {
            parts[2 * i] = SHUFFLE(z[0], z[1], UNZIP_EVEN);
            parts[2 * i + 1] = SHUFFLE(z[0], z[1], UNZIP_ODD);
        }
    }
    if (!packs)
        apply_pattern(t, false, weights, parts, x);
    UNROLLED
    for (int i = 0; !packs && i < reals; i++)
        store_vector(runs->real[i] + real_offset, x[i]);
}

/* How the reals of a tile lie. Its numbers have each layer's run after the one before. */
typedef struct real_tile {
    char *reals;
    span span;
    ptrdiff_t run_bytes;
    ptrdiff_t layers;
    ptrdiff_t layer_stride;
    char *numbers;
    ptrdiff_t number_pitch;
} real_tile;

INLINE void convert_runs(const pattern *t, bool packs, const vector *weights, const group_runs *runs,
                         const real_tile *tile)
{
    const ptrdiff_t last = tile->run_bytes - VECTOR_BYTES;
    ptrdiff_t offset = 0;

    do {
        ptrdiff_t real_offset = offset - (offset == last ? tile->span.back : 0);
        ptrdiff_t number_offset = 2 * offset;

        do {
            convert_vector(t, packs, weights, runs, real_offset, number_offset);
            real_offset += tile->layer_stride;
        } while ((number_offset += 2 * tile->run_bytes) < tile->number_pitch);
    } while ((offset += VECTOR_BYTES) <= last);
}

INLINE void convert_loners(const packing *how, bool packs, const real_tile *tile)
{
    static const pattern for_packing = {1, 2, {0}, 4, {{1, 2}, {3, 4}}};
    static const pattern for_unpacking = {1, 2, {0}, 4, {{1, 3}, {2, 4}}};

    for (const loner *l = how->loners; l < how->loners + how->loner_count; l++) {
        const vector weights[] = {splat((real)l->weight[0][0]), splat((real)l->weight[0][1]),
                                  splat((real)l->weight[1][0]), splat((real)l->weight[1][1])};
        const group_runs runs = {
            {tile->reals + l->real[0] * tile->span.pitch, tile->reals + l->real[1] * tile->span.pitch},
            {tile->numbers + l->number * tile->number_pitch}};

        convert_runs(packs ? &for_packing : &for_unpacking, packs, weights, &runs, tile);
    }
}

INLINE void convert_groups(const pattern *t, bool packs, const packing *how, const real_tile *tile, prefetcher *ahead)
{
    const real *table = (const real *)how->weights;
    const ptrdiff_t table_step = how->uniform ? 0 : t->weights;
    group_runs runs = {
        .number = {tile->numbers + how->low * tile->number_pitch, tile->numbers + how->high * tile->number_pitch}};

    UNROLLED
    for (int i = 0; i < t->bundles * t->width; i++)
        runs.real[i] = tile->reals + (how->first[i / t->width] + i % t->width) * tile->span.pitch;
    for (ptrdiff_t left = how->groups; left > 0; left--, table += table_step) {
        vector weights[MAX_WEIGHTS];

        UNROLLED
        for (int i = 0; i < t->weights; i++)
            weights[i] = splat(table[i]);
        keep_prefetching(ahead);
        convert_runs(t, packs, weights, &runs, tile);
        UNROLLED
        for (int i = 0; i < t->bundles * t->width; i++)
            runs.real[i] += t->step[i / t->width] * tile->span.pitch;
        runs.number[0] += tile->number_pitch;
        runs.number[1] -= tile->number_pitch;
    }
}

static void pack_tile(const tile_op *op, const char *from, char *to, const tile_state *state)
{
    const packing *how = (const packing *)op->table;
    const real_tile tile = {(char *)from, op->in, op->run_bytes, op->layers, op->in_stride, to, op->out.pitch};
    prefetcher ahead = start_prefetching(&op->hint, state);

    convert_loners(how, true, &tile);
    UNROLLED
    for (pattern_name name = 0; name < PATTERN_COUNT; name++)
        if (name == how->pattern)
            convert_groups(&PATTERNS[name], true, how, &tile, &ahead);
}

static void unpack_tile(const tile_op *op, const char *from, char *to, const tile_state *state)
{
    const packing *how = (const packing *)op->table;
    const real_tile tile = {to, op->out, op->run_bytes, op->layers, op->out_stride, (char *)from, op->in.pitch};
    prefetcher ahead = start_prefetching(&op->hint, state);

    convert_loners(how, false, &tile);
    UNROLLED
    for (pattern_name name = 0; name < PATTERN_COUNT; name++)
        if (name == how->pattern)
            convert_groups(&PATTERNS[name], false, how, &tile, &ahead);
}

/* Along a line, a vector's count of groups at a time. */

#define EVENS_AND_ODDS_BACKWARDS_LOW(i) ((i) % 2 ? PARTS + BACKWARDS((i) / 2) : (i) / 2)
#define EVENS_AND_ODDS_BACKWARDS_HIGH(i) ((i) % 2 ? PARTS + BACKWARDS((i) / 2) - LANES : (i) / 2 + LANES)

/* This pattern only parts the even reals from the odd ones, which takes a third of the shuffles. */
INLINE void convert_fours(bool packs, const vector *weights, char *reals, char *p, char *q)
{
    UNROLLED
    for (ptrdiff_t half = 0; half < 2; half++) {
        char *x = reals + half * 2 * VECTOR_BYTES;
        char *evens = p + half * VECTOR_BYTES;
        char *odds = q + COMPLEX_BYTES - (half + 1) * VECTOR_BYTES;
        const vector a = packs ? load_vector(x) : load_vector(evens) * weights[0];
        const vector b = packs ? load_vector(x + VECTOR_BYTES) : load_vector(odds) * weights[1];

        if (packs) {
            store_vector(evens, SHUFFLE(a, b, EVENS) * weights[0]);
            store_vector(odds, SHUFFLE(a, b, ODDS_BACKWARDS) * weights[1]);
        } else {
            store_vector(x, SHUFFLE(a, b, EVENS_AND_ODDS_BACKWARDS_LOW));
            store_vector(x + VECTOR_BYTES, SHUFFLE(a, b, EVENS_AND_ODDS_BACKWARDS_HIGH));
        }
    }
}

/* The vector of groups that starts `offset` groups after the first. */
INLINE void convert_along(const pattern *t, bool packs, const vector *weights, const line_groups *g, ptrdiff_t offset)
{
    vector x[GROUP_REALS] = {{0}};
    vector parts[GROUP_PARTS] = {{0}};
    char *p = g->p + offset * COMPLEX_BYTES;
    char *q = g->q - offset * COMPLEX_BYTES;

    if (t->width == GROUP_REALS) {
        convert_fours(packs, weights, g->bundle[0] + offset * GROUP_REALS * REAL_BYTES, p, q);
    } else if (packs) {
        UNROLLED
        for (ptrdiff_t b = 0; b < t->bundles; b++)
            load_bundles(g->bundle[b] + offset * t->step[b] * REAL_BYTES, t->step[b], &x[b * t->width]);
        apply_pattern(t, true, weights, x, parts);
        store_bundles(p, 2, parts);
        store_bundles(q, -2, parts + 2);
    } else {
        load_bundles(p, 2, parts);
        load_bundles(q, -2, parts + 2);
        apply_pattern(t, false, weights, parts, x);
        UNROLLED
        for (ptrdiff_t b = 0; b < t->bundles; b++)
            store_bundles(g->bundle[b] + offset * t->step[b] * REAL_BYTES, t->step[b], &x[b * t->width]);
    }
}

INLINE void convert_line(const pattern *t, bool packs, line_groups g)
{
    const ptrdiff_t table_step = g.packing->uniform ? 0 : t->weights;
    const vector *first = (const vector *)g.packing->weights + (size_t)g.first / PARTS * (size_t)table_step;

    for (; g.lines > 0; g.lines--, g.p += g.number_pitch, g.q += g.number_pitch) {
        const vector *weights = first;

        for (ptrdiff_t next = 0; next < g.count; next += PARTS, weights += table_step)
            convert_along(t, packs, weights, &g, next + PARTS > g.count ? g.count - PARTS : next);
        UNROLLED
        for (int b = 0; b < t->bundles; b++)
            g.bundle[b] += g.real_pitch;
    }
}

INLINE void convert_line_loners(bool packs, const line_groups *g)
{
    const packing *how = g->packing;

    for (const loner *l = how->loners; g->reals && l < how->loners + how->loner_count; l++) {
        for (ptrdiff_t line = 0; line < g->lines; line++) {
            real *x = (real *)(g->reals + line * g->real_pitch);
            real *z = (real *)(g->p + line * g->number_pitch) + 2 * (l->number - how->low - g->first);
            const real a = packs ? x[l->real[0]] : z[0];
            const real b = packs ? x[l->real[1]] : z[1];

            *(packs ? &z[0] : &x[l->real[0]]) = (real)loner_output(l, 0, a, b);
            *(packs ? &z[1] : &x[l->real[1]]) = (real)loner_output(l, 1, a, b);
        }
    }
}

static void pack_line(const line_groups *groups)
{
    convert_line_loners(true, groups);
    UNROLLED
    for (pattern_name name = 0; name < PATTERN_COUNT; name++)
        if (name == groups->packing->pattern)
            convert_line(&PATTERNS[name], true, *groups);
}

static void unpack_line(const line_groups *groups)
{
    convert_line_loners(false, groups);
    UNROLLED
    for (pattern_name name = 0; name < PATTERN_COUNT; name++)
        if (name == groups->packing->pattern)
            convert_line(&PATTERNS[name], false, *groups);
}

#endif
