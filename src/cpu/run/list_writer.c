#include "cpu/run/list_writer.h"

#include "cpu/plan/tile_twiddles.h"

area take_spare(list_writer *w)
{
    const area taken = w->spare;

    w->spare = taken == AREA_FIRST ? AREA_SECOND : AREA_FIRST;
    return taken;
}

place spare_tile(list_writer *w)
{
    return (place){take_spare(w), {.pitch = w->run_bytes}};
}

bool is_staged(const list_writer *w, side s)
{
    const endpoint *at = &w->pass->endpoint[s];

    return at->staged || (at->layout == LAYOUT_RUNS && w->list->lanes < w->pass->vector_lanes);
}

/* Whether each lane's elements are adjacent there, rather than each element's lanes. */
static bool is_by_lanes(const pass *p, side s)
{
    return p->endpoint[s].layout == LAYOUT_ROWS || (s == TO && p->transposed);
}

place endpoint_place(list_writer *w, side s)
{
    const pass *p = w->pass;
    const endpoint *at = &p->endpoint[s];
    const int64_t lanes = max64(w->list->lanes, p->vector_lanes);
    const bool by_lanes = is_by_lanes(p, s);
    const int64_t run = by_lanes ? p->stored : lanes;
    span where = {.pitch = by_lanes ? p->lanes.stride[s] : p->elements.stride[s],
                  .back = at->layout == LAYOUT_PADDED ? 0 : (round_up(run, p->vector_lanes) - run) * w->unit};

    if (!is_staged(w, s))
        return (place){s == FROM ? AREA_FROM : AREA_TO, where};
    where.pitch = unit_at(p, s) * (by_lanes ? numbers_at(p, s) : lanes);
    return (place){take_spare(w), where};
}

tile_op *add_op(list_writer *w, tile_kernel *kernel, place to, int64_t elements)
{
    tile_op *op = &w->list->ops[w->list->count++];

    *op = (tile_op){.run = kernel,
                    .from = w->now.area,
                    .to = to.area,
                    .in = w->now.span,
                    .out = to.span,
                    .elements = elements,
                    .lanes = w->list->lanes,
                    .run_bytes = w->run_bytes,
                    .table = w->table};
    w->now = to;
    return op;
}

static int64_t prefetch_points_of(const list_writer *w, const tile_op *op)
{
    const int64_t vectors = op->elements * op->run_bytes / vector_bytes(w->pass->kernels);

    if (!op->stage)
        return divide_up(vectors, w->pass->kernels->chunk_lanes);

    const int points = prefetch_points(op->stage->radix, vector_bytes(w->pass->kernels));

    return vectors * (transposes_in_butterflies(w->pass) && !w->pass->whole_line ? 2 * points - 1 : points);
}

/* Shares a hint's runs out among `count` kernels, or the parts of its only one. */
static void spread_hint(const list_writer *w, tile_op *ops, int count, hint whole)
{
    /* Where a run is not aligned, its first line came with the run before. */
    whole.offset += CACHE_LINE_BYTES - 1;
    for (int i = 0; i < count; i++) {
        hint *own = &ops[i].hint;

        *own = whole;
        if (whole.runs == 1) {
            own->run_bytes = divide_up(whole.run_bytes, count);
            own->offset += i * own->run_bytes;
        } else {
            own->runs = whole.runs * (i + 1) / count - whole.runs * i / count;
            own->offset += whole.runs * i / count * whole.pitch;
        }
        own->line_pairs =
            (int)divide_up(divide_up(own->run_bytes, LINE_PAIR_BYTES) * own->runs, prefetch_points_of(w, &ops[i]));
    }
}

/* From this tile to the next. After the last of its loop comes the first of another round. */
static ptrdiff_t next_tile_offset(const list_writer *w, side s)
{
    const pass *p = w->pass;
    ptrdiff_t back = 0;

    for (int i = p->loop_count - 1; i > 0; i--) {
        if (i == p->tile_loop && w->kind == LAST_TILE)
            back = (p->loops[i].count - 1) * p->loops[i].stride[s];
        else if (p->loops[i].count > 1)
            return p->loops[i].stride[s] - back;
    }
    return p->loops[0].stride[s] - back;
}

static void hint_next_tile(const list_writer *w, tile_op *ops, int count, side s)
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
    }
    spread_hint(w, ops, count, next);
}

void add_hints(const list_writer *w, tile_op *ops, int count)
{
    const pass *p = w->pass;
    /* The kernel that transposes a long line prefetches its own stores. */
    const bool transposes = transposes_in_butterflies(p) && has_tile_twiddles(p);
    const bool hints_stores = p->endpoint[TO].far && !p->in_place && !transposes;
    const int for_stores = !hints_stores ? 0 : p->endpoint[FROM].far ? count / 2 : count;
    const ptrdiff_t share = p->lookahead.lane_bytes * w->list->lanes;

    if (share > 0)
        spread_hint(w, ops, count,
                    (hint){.area = AREA_AHEAD,
                           .run_bytes = share,
                           .pitch = p->lookahead.row_pitch,
                           .runs = max64(1, p->lookahead.rows),
                           .soon = is_prefetched_soon(p),
                           .end = p->endpoint[TO].buffer == BUFFER_LINE ? AREA_FROM : AREA_TO});
    if (transposes && p->endpoint[TO].far)
        ops[count - 1].next_out = next_tile_offset(w, TO);
    if (for_stores > 0)
        hint_next_tile(w, ops, for_stores, TO);
    if (p->endpoint[FROM].far)
        hint_next_tile(w, ops + for_stores, count - for_stores, FROM);
}
