#include "cpu/run/hints.h"

#include "cpu/plan/tile_twiddles.h"

/* Any other kernel takes about as long as a stage of this. */
enum { COPY_RADIX = 4 };

/* A kernel that prefetches. */
typedef struct fetcher {
    hint *hint;
    int64_t points; /* how often */
    int64_t until;  /* a guess at the time that it and those before it take */
} fetcher;

static int64_t prefetch_points_of(const list_writer *w, const tile_op *op)
{
    const pass *p = w->pass;
    const tile_kernels *k = w->kernels;
    const int64_t vectors = op->elements * op->run_bytes / vector_bytes(p->kernels);

    if (op->stage) {
        const int points = prefetch_points(op->stage->radix, vector_bytes(p->kernels));

        return vectors * (transposes_in_butterflies(p) && !p->whole_line ? 2 * points - 1 : points);
    }
    if (op->run == k->gather || op->run == k->gather_odd_reals || op->run == k->gather_hartley)
        return vectors / p->kernels->chunk_lanes;
    if (op->run == k->gather_reals || op->run == k->scatter_reals)
        return vectors * op->layers / (2 * (int64_t)p->kernels->chunk_lanes);
    if (op->run == k->pack_tile || op->run == k->unpack_tile)
        return op->elements;
    return op->run == k->process_real_tile ? op->half / 2 : 0;
}

/* The first entry stands for none, and the others follow it. Returns the last. */
static fetcher *list_fetchers(const list_writer *w, fetcher *f)
{
    *f = (fetcher){0};
    for (tile_op *op = w->list->ops; op < w->list->ops + w->list->count; op++) {
        const int64_t points = prefetch_points_of(w, op);

        if (points > 0) {
            f[1] = (fetcher){&op->hint, points, f->until + 1 + floor_log2(op->stage ? op->stage->radix : COPY_RADIX)};
            f++;
        }
    }
    return f;
}

/* Shares a hint's runs, or the parts of its only one, out among the kernels after `before`, up to `last`. */
static void spread_hint(const fetcher *before, const fetcher *last, hint whole)
{
    const int64_t time = last->until - before->until;
    const int64_t amount = whole.runs == 1 ? whole.run_bytes : whole.runs;

    /* Where a run is not aligned, its first line came with the run before. */
    whole.offset += CACHE_LINE_BYTES - 1;
    for (const fetcher *f = before + 1; f <= last; f++) {
        const int64_t start = amount * (f[-1].until - before->until) / time;
        const int64_t share = amount * (f->until - before->until) / time - start;
        hint *own = f->hint;

        *own = whole;
        *(whole.runs == 1 ? &own->run_bytes : &own->runs) = share;
        own->offset += start * (whole.runs == 1 ? 1 : whole.pitch);
        own->line_pairs = (int)divide_up(divide_up(own->run_bytes, LINE_PAIR_BYTES) * own->runs, f->points);
    }
}

/* From this tile to the next. After the last of its loop comes the first of another round. */
static ptrdiff_t next_tile_offset(const list_writer *w, side s)
{
    const pass *p = w->pass;
    ptrdiff_t back = 0;

    for (int i = p->loop_count - 1; i > 0; i--) {
        if (i == p->tile_loop && w->kind != ORDINARY_TILE)
            back = (p->loops[i].count - 1) * p->loops[i].stride[s];
        else if (p->loops[i].count > 1)
            return p->loops[i].stride[s] - back;
    }
    return p->loops[0].stride[s] - back;
}

static hint next_tile(const list_writer *w, side s)
{
    const pass *p = w->pass;
    const bool by_lanes = is_by_lanes(p, s);
    const int64_t elements = (int64_t)ceil((double)numbers_at(p, s) * (1 - p->endpoint[s].absent));
    const bool converted = p->endpoint[s].staged || p->endpoint[s].step != STEP_NONE;
    const ptrdiff_t step = !converted ? unit_at(p, s) : by_lanes ? p->elements.stride[s] : p->lanes.stride[s];
    const int64_t lanes = max64(w->list->lanes, min64(tile_lanes(p), p->lanes.count));
    hint next = {.area = s == FROM ? AREA_FROM : AREA_TO,
                 .offset = next_tile_offset(w, s),
                 .run_bytes = step * (by_lanes ? elements : lanes),
                 .pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                 .runs = by_lanes ? lanes : elements};

    if (next.pitch == next.run_bytes) { /* each short run would fetch more than its own cache lines */
        next.run_bytes *= next.runs;
        next.runs = 1;
        next.soon = next.run_bytes <= costs_of(p->kernels)->soon_line_bytes;
    }
    return next;
}

static hint lookahead_share(const list_writer *w)
{
    const pass *p = w->pass;

    return (hint){.area = AREA_AHEAD,
                  .run_bytes = p->lookahead.lane_bytes * w->list->lanes,
                  .pitch = p->lookahead.row_pitch,
                  .runs = max64(1, p->lookahead.rows),
                  .soon = is_prefetched_soon(p),
                  .end = p->endpoint[TO].buffer == BUFFER_LINE ? AREA_FROM : AREA_TO};
}

/* Of at least two, the last of those that take about half of the time. */
static const fetcher *middle_of(const fetcher *none, const fetcher *last)
{
    const fetcher *f = none + 1;

    while (f + 1 < last && f->until + f[1].until < last->until)
        f++;
    return f;
}

void add_hints(const list_writer *w)
{
    const pass *p = w->pass;
    /* The kernel that transposes a long line prefetches its own stores. */
    const bool transposes = transposes_in_butterflies(p) && has_tile_twiddles(p);
    const bool loads = p->endpoint[FROM].far;
    const bool stores = p->endpoint[TO].far && !p->in_place && !transposes;
    fetcher all[MAX_OPS + 1];
    const fetcher *last = list_fetchers(w, all);
    const fetcher *last_for_stores = !stores ? all : !loads ? last : last > all + 1 ? middle_of(all, last) : all;

    if (p->lookahead.lane_bytes > 0)
        spread_hint(all, last, lookahead_share(w));
    for (tile_op *op = w->list->ops; op < w->list->ops + w->list->count; op++)
        if (op->stage && transposes && p->endpoint[TO].far)
            op->next_out = next_tile_offset(w, TO);
    if (stores)
        spread_hint(all, last_for_stores, next_tile(w, TO));
    if (loads)
        spread_hint(last_for_stores, last, next_tile(w, FROM));
}
