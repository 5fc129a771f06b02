/* Packs or unpacks one line of a real-to-real transform. Reals that need steps, or that lie apart, are staged in
 * scratch a tile at a time. */
#include "cpu/run/tile.h"

#include <stdalign.h>
#include <string.h>

typedef struct real_line {
    const cursor *at;
    side side; /* of the pass, where the reals are */
    const packing *packing;
    int real_bytes;
    char *reals;
    char *staging; /* NULL if they can be used where they lie */
} real_line;

static real_line line_of(const cursor *at, side s, char *staging)
{
    const pass *p = at->pass;
    const bool staged = p->endpoint[s].steps || p->endpoint[s].bin_stride != p->kernels->real_bytes;

    return (real_line){at,
                       s,
                       p->r2r[0].packing[s],
                       p->kernels->real_bytes,
                       at->tile.area[s == FROM ? AREA_FROM : AREA_TO],
                       staged ? staging : NULL};
}

static complex_double weighed(const loner *l, double a, double b)
{
    return (complex_double){loner_output(l, 0, a, b), loner_output(l, 1, a, b)};
}

static double load_real(const real_line *line, int64_t index)
{
    if (!line->staging)
        return get_real(line->real_bytes, line->reals, index);
    convert_reals(line->at, FROM, index, 1, line->staging);
    return get_real(line->real_bytes, line->staging, 0);
}

static void store_real(const real_line *line, int64_t index, double x)
{
    put_real(line->real_bytes, line->staging ? line->staging : line->reals, line->staging ? 0 : index, x);
    if (line->staging)
        convert_reals(line->at, TO, index, 1, line->staging);
}

static inline void convert_loner(const real_line *line, const loner *l, char *number)
{
    if (line->side == FROM) {
        const double first = load_real(line, l->real[0]);

        put_complex(line->real_bytes, number, 0, weighed(l, first, load_real(line, l->real[1])));
        return;
    }

    const complex_double z = get_complex(line->real_bytes, number, 0);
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
    return line->staging + bundle * s->count * line->real_bytes;
}

/* Finds the groups' bundles, and runs the kernel. */
static inline void convert_groups(const real_line *line, line_groups *groups)
{
    const tile_kernels *kernels = line->at->pass->kernels->tile;
    const int bundles = PATTERNS[line->packing->pattern].bundles;

    for (int b = 0; b < bundles; b++) {
        const stretch reals = stretch_of(groups, b);

        groups->bundle[b] = line->staging ? staging_of(line, &reals, b) + (reals.start - reals.first) * line->real_bytes
                                          : line->reals + reals.start * line->real_bytes;
        if (line->staging && line->side == FROM)
            convert_reals(line->at, FROM, reals.first, reals.count, staging_of(line, &reals, b));
    }
    (line->side == FROM ? kernels->pack_line : kernels->unpack_line)(groups);
    for (int b = 0; line->staging && line->side == TO && b < bundles; b++) {
        const stretch reals = stretch_of(groups, b);

        convert_reals(line->at, TO, reals.first, reals.count, staging_of(line, &reals, b));
    }
}

void convert_line_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const real_line line = line_of(at, at->pass->kind == PASS_PACK ? FROM : TO, tile->area[AREA_FIRST]);
    const packing *how = line.packing;
    const ptrdiff_t unit = 2 * (ptrdiff_t)line.real_bytes;
    char *numbers = line.side == FROM ? to : (char *)from;

    for (int i = 0; line.staging && tile->first_lane == 0 && i < how->loner_count; i++)
        convert_loner(&line, &how->loners[i], numbers + how->loners[i].number * unit);
    convert_groups(&line,
                   &(line_groups){how, tile->first_lane, op->lanes, .p = numbers + (how->low + tile->first_lane) * unit,
                                  .q = numbers + (how->high - tile->first_lane) * unit, .lines = op->elements,
                                  .real_pitch = line.side == FROM ? op->in.pitch : op->out.pitch,
                                  .number_pitch = line.side == FROM ? op->out.pitch : op->in.pitch,
                                  .reals = !line.staging && tile->first_lane == 0 ? line.reals : NULL});
}

/* A piece of the line is packed at a time, along with the rest of its vectors of groups. */
enum { PIECE_NUMBERS = 64, PIECE_GROUPS = PIECE_NUMBERS + 2 * CACHE_LINE_BYTES / sizeof(float) };

/* Packs some of the `count` numbers from `first` on, and returns how many. */
static int64_t pack_piece(const real_line *line, int64_t first, int64_t count, char *to)
{
    const packing *how = line->packing;
    const int64_t width = 2 * (int64_t)line->at->pass->kernels->lanes;
    const ptrdiff_t unit = 2 * (ptrdiff_t)line->real_bytes;

    for (int i = 0; i < how->loner_count; i++) {
        if (how->loners[i].number == first) {
            convert_loner(line, &how->loners[i], to);
            return 1;
        }
    }

    const bool low = first < how->low + how->groups;
    const int64_t taken = min64(min64(count, PIECE_NUMBERS), (low ? how->low + how->groups : how->high + 1) - first);
    const int64_t least = low ? first - how->low : how->high - first - taken + 1;
    const int64_t end = min64(round_up(least + taken, width), how->groups);
    const int64_t start = min64(least, end - width) / width * width;
    alignas(CACHE_LINE_BYTES) char numbers[2][PIECE_GROUPS * sizeof(complex_double)];
    line_groups groups = {how,       start, end - start, .p = numbers[0], .q = numbers[1] + (end - start - 1) * unit,
                          .lines = 1};

    convert_groups(line, &groups);
    memcpy(to, low ? groups.p + (least - start) * unit : groups.q - (least + taken - 1 - start) * unit,
           (size_t)(taken * unit));
    return taken;
}

void load_packed(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const pass *p = at->pass;
    alignas(CACHE_LINE_BYTES) char staging[sizeof(double) * GROUP_REALS * PIECE_GROUPS];
    const real_line line = line_of(at, FROM, staging);
    int64_t first = first_index(at, FROM);

    (void)from;
    for (int64_t element = 0; element < op->elements; element++, first += p->elements.index_stride[FROM])
        for (int64_t done = 0; done < op->lanes;)
            done += pack_piece(&line, first + done, op->lanes - done, to + element * op->out.pitch + done * p->unit);
}
