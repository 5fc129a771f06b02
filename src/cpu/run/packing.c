/* Packs or unpacks one line of a real-to-real transform. Reals that need steps, or that lie apart, are staged in
 * scratch a tile at a time. */
#include "cpu/run/tile.h"

typedef struct real_line {
    const cursor *at;
    side side; /* of the pass, where the reals are */
    bool staged;
    int real_bytes;
    char *reals;
    char *numbers;
} real_line;

static complex_double weighed(const loner *l, double a, double b)
{
    return (complex_double){l->weight[0][0] * a + l->weight[0][1] * b, l->weight[1][0] * a + l->weight[1][1] * b};
}

static double load_real(const real_line *line, int64_t index)
{
    char *staging = line->at->tile.area[AREA_FIRST];

    if (!line->staged)
        return get_real(line->real_bytes, line->reals, index);
    convert_reals(line->at, FROM, index, 1, staging);
    return get_real(line->real_bytes, staging, 0);
}

static void store_real(const real_line *line, int64_t index, double x)
{
    char *staging = line->at->tile.area[AREA_FIRST];

    put_real(line->real_bytes, line->staged ? staging : line->reals, line->staged ? 0 : index, x);
    if (line->staged)
        convert_reals(line->at, TO, index, 1, staging);
}

static void convert_loner(const real_line *line, const loner *l)
{
    if (line->side == FROM) {
        const double first = load_real(line, l->real[0]);

        put_complex(line->real_bytes, line->numbers, l->number, weighed(l, first, load_real(line, l->real[1])));
        return;
    }

    const complex_double z = get_complex(line->real_bytes, line->numbers, l->number);
    const complex_double x = weighed(l, z.re, z.im);

    store_real(line, l->real[0], x.re);
    store_real(line, l->real[1], x.im);
}

/* The reals of one bundle in all of the groups: `count` from `first` on, of which the first group's start at `start`.
 */
typedef struct stretch {
    int64_t start;
    int64_t first;
    int64_t count;
} stretch;

static stretch stretch_of(const line_groups *g, int bundle)
{
    const int step = PATTERNS[g->packing->pattern].step[bundle];
    const int64_t start = g->packing->first[bundle] + g->first * step;

    return (stretch){start, step > 0 ? start : start + (g->count - 1) * step, g->count * abs64(step)};
}

static char *staging_of(const real_line *line, const stretch *s, int bundle)
{
    return line->at->tile.area[AREA_FIRST] + bundle * s->count * line->real_bytes;
}

void convert_groups(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const pass *p = at->pass;
    const side s = p->kind == PASS_PACK ? FROM : TO;
    const real_line line = {
        at, s, p->endpoint[s].staged, (int)p->unit, s == FROM ? (char *)from : to, s == FROM ? to : (char *)from};
    const packing *how = p->r2r[0].packing[s];
    const int bundles = PATTERNS[how->pattern].bundles;
    line_groups groups = {how, tile->first_lane, op->lanes, .numbers = line.numbers};

    for (int i = 0; tile->first_lane == 0 && i < how->loner_count; i++)
        convert_loner(&line, &how->loners[i]);
    for (int b = 0; b < bundles; b++) {
        const stretch reals = stretch_of(&groups, b);

        groups.bundle[b] = line.staged ? staging_of(&line, &reals, b) + (reals.start - reals.first) * p->unit
                                       : line.reals + reals.start * p->unit;
        if (line.staged && s == FROM)
            convert_reals(at, FROM, reals.first, reals.count, staging_of(&line, &reals, b));
    }
    (s == FROM ? p->kernels->tile->pack_line : p->kernels->tile->unpack_line)(&groups);
    for (int b = 0; line.staged && s == TO && b < bundles; b++) {
        const stretch reals = stretch_of(&groups, b);

        convert_reals(at, TO, reals.first, reals.count, staging_of(&line, &reals, b));
    }
}
