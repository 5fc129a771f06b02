/* Makes finished passes wait less for memory. */
#include "cpu/plan/writer.h"

#include <string.h>

enum {
    /* Of a tile that transposes. Fewer would not repay starting it. */
    TRANSPOSED_LANES = 64,
    /* A smaller array stays near in any order. */
    UNBLOCKED_BYTES = 128 << 10,
    /* And up to this size, it gains more from a trace, which a plan that peels cannot have. */
    UNPEELED_BYTES = 64 << 10,
    /* Shorter runs do not repay copying their edges. */
    PEELED_RUN_BYTES = 512,
};

/* The line at one end of the axis, `later` lines from now. */
static void look_ahead(const axis_job *job, pass *p, side end, int later)
{
    const view *v = &job->view[end];
    lookahead *ahead = &p->lookahead;
    const int64_t numbers =
        is_odd_real(job) && (end == FROM) == (job->kind == BRIM_C2R) ? job->n / 2 + 1 : viewed_length(job);

    if (!v->packed || v->stride != v->unit || (later && job->around_count == 0))
        return;
    ahead->buffer = v->buffer;
    ahead->offset = later ? job->around[job->around_count - 1].stride[end] : 0;
    ahead->lane_bytes = divide_up((int64_t)((double)(numbers * v->unit) * (1 - v->absent)), p->lanes.count);
    for (int i = 0; i < job->around_count; i++)
        p->loops[i].ahead_stride = job->around[i].stride[end];
    p->loops[p->tile_loop].ahead_stride = ahead->lane_bytes * tile_lanes(p);
}

/* Whether a tile uses most of the cache lines that its runs or rows span. */
static bool has_dense_runs(const pass *p, side s)
{
    const endpoint *at = &p->endpoint[s];
    const ptrdiff_t stride = at->layout == LAYOUT_ROWS ? p->elements.stride[s] : p->lanes.stride[s];

    if (p->layers.count > 1 && p->layers.stride[s] != p->elements.count * p->elements.stride[s])
        return false;
    return !at->staged || (at->symmetry == SYMMETRY_NONE && !at->halfcomplex && stride > 0 && stride <= 4 * p->unit);
}

/* The item buffers are used again for each item, and the output that follows them has not been touched at all. */
int64_t reach_of(const writer *w, side end)
{
    const axis_job *job = w->job;
    int64_t bytes = complex_length(job) * complex_bytes(w->kernels) * job->layers.count;

    if (end == FROM || holds_items(job->view[FROM].buffer) == holds_items(job->view[TO].buffer))
        return job->reach;
    for (int i = 0; i < job->around_count; i++)
        bytes *= job->around[i].stride[TO] ? job->around[i].count : 1;
    return bytes;
}

bool is_fetched_unasked(const writer *w)
{
    return w->job->fixed == 0 &&
           complex_length(w->job) * complex_bytes(w->kernels) <= costs_of(w->kernels)->unhinted_line_bytes;
}

/* Short lines are fetched whole and in order: the destination during the first pass of butterflies, or the next one
 * if that pass already writes there, and the next source during the last. Otherwise each tile fetches the next. */
static void aim_prefetches(const writer *w, pass *first, pass *last)
{
    const axis_job *job = w->job;
    const costs *k = costs_of(w->kernels);
    const int64_t line_bytes = complex_length(job) * complex_bytes(w->kernels);
    const bool by_tiles = w->method->vectorization == ACROSS_LINES || line_bytes > k->short_line_bytes;
    const bool soon = line_bytes <= k->soon_line_bytes;
    const int64_t tile_limit = first->kind == PASS_R2R ? k->unhinted_r2r_bytes : k->unhinted_tile_bytes;
    const int64_t limit = by_tiles ? tile_limit : soon ? k->unhinted_short_bytes : k->unhinted_bytes;
    const bool far[] = {reach_of(w, FROM) > limit, reach_of(w, TO) > limit};

    for (pass *p = first; p <= last && by_tiles; p++) {
        for (side s = FROM; s < SIDE_COUNT; s++) {
            endpoint *at = &p->endpoint[s];

            at->far = has_dense_runs(p, s) && (at->buffer == BUFFER_LINE ? w->line_bytes > k->shared_cache_bytes
                                                                         : far[p == first && s == FROM ? FROM : TO]);
        }
    }
    if (by_tiles || (!far[FROM] && !far[TO]) || is_fetched_unasked(w))
        return;

    const bool is_copied = first->kind == PASS_COPY;

    while (first->kind != PASS_BUTTERFLIES)
        first++;
    while (last->kind != PASS_BUTTERFLIES)
        last--;
    if (first->whole_line && first->endpoint[TO].buffer == BUFFER_LINE) { /* its kernel sees to its own source */
        look_ahead(job, first, TO, 0);
        return;
    }

    /* A source that is copied first is finished with sooner, so both ends of the next line can be fetched in time. */
    const bool is_early = is_copied && first != last;
    const bool is_too_late = first->endpoint[TO].buffer != BUFFER_LINE && reach_of(w, TO) > k->timely_array_bytes;

    if (far[TO] && !share_memory(w, &job->view[FROM], &job->view[TO]))
        look_ahead(job, is_early ? last : first, TO, is_early || is_too_late);
    if (far[FROM])
        look_ahead(job, is_early ? first : last, FROM, 1);
}

/* Whether a stride of the input is about as many bytes as its numbers have on the frequency side. */
static bool is_nearly_packed(ptrdiff_t stride, int64_t bytes)
{
    return 2 * stride >= bytes && 2 * stride <= 3 * bytes;
}

/* The tiles inside `shared` loops each prefetch a share of what the next turn of those has in the input. */
static void share_next_turn(const array_shape *shape, int shared, pass *p)
{
    const ptrdiff_t bytes = shape->dimensions[shared - 1].stride[BUFFER_IN];
    int64_t lanes = p->lanes.count;

    for (int i = shared; i < p->loop_count; i++)
        lanes *= i == p->tile_loop ? 1 : p->loops[i].count;
    p->lookahead = (lookahead){BUFFER_IN, bytes, divide_up(bytes, lanes), .is_part = true};
    lanes = p->lanes.count;
    for (int i = p->loop_count - 1; i >= 0; i--) {
        p->loops[i].ahead_stride = i < shared ? shape->dimensions[i].stride[BUFFER_IN]
                                              : p->lookahead.lane_bytes * (i == p->tile_loop ? tile_lanes(p) : lanes);
        lanes *= i == p->tile_loop ? 1 : p->loops[i].count;
    }
}

void fetch_next_part(const array_shape *shape, int shared, pass *p)
{
    const int64_t touched = bytes_from(shape, shared);
    /* A pass over mirrored rows has no other way to its input. */
    const int64_t unhinted = shape->is_mirrored ? shape->costs->unhinted_tile_bytes : shape->costs->unhinted_part_bytes;

    if (shared > 0 && bytes_from(shape, 0) > unhinted && touched <= shape->costs->ahead_part_bytes &&
        is_nearly_packed(shape->dimensions[shared - 1].stride[BUFFER_IN], touched) && has_fixed_lanes(p) &&
        !p->takes_turns && (p->kind == PASS_BUTTERFLIES || p->kind == PASS_R2R))
        share_next_turn(shape, shared, p);
}

void fetch_next_group(const array_shape *shape, int own, int shared, pass *p)
{
    const dimension *group = &shape->dimensions[own];

    if (shared != own - (shape->square_side != 0) || p->loop_count != own + 1 || p->kind != PASS_BUTTERFLIES ||
        !has_fixed_lanes(p) ||
        !is_nearly_packed(shape->dimensions[shared - 1].stride[BUFFER_IN], bytes_from(shape, shared) / group->n))
        return;
    share_next_turn(shape, shared, p);
    p->lookahead.rows = group->n;
    p->lookahead.row_pitch = group->stride[BUFFER_IN];
    p->endpoint[FROM].far = p->endpoint[TO].far = false;
}

/* Whether long lines are interleaved, so that taking one at a time would fetch the whole array for each. */
static bool lines_share_cache_lines(const writer *w)
{
    const axis_job *job = w->job;
    bool shared = false;

    if (w->method->vectorization != WITHIN_LINE || job->around_count <= job->fixed)
        return false;

    const loop *lines = &job->around[job->around_count - 1];

    for (side s = FROM; s < SIDE_COUNT; s++)
        shared |= abs64(lines->stride[s]) < min64(abs64(job->view[s].stride), CACHE_LINE_BYTES / 2) &&
                  viewed_length(job) * min64(abs64(job->view[s].stride), CACHE_LINE_BYTES) >
                      costs_of(w->kernels)->shared_cache_bytes;
    return shared && lines->count > 2; /* for two, the room that they take costs as much as it saves */
}

/* A tile is then done for every iteration of that loop, before the next tile. */
static void take_turns(pass *p, int position)
{
    const loop lines = p->loops[position];

    memmove(&p->loops[position], &p->loops[position + 1], (size_t)(p->loop_count - 1 - position) * sizeof lines);
    p->loops[p->loop_count - 1] = lines;
    p->tile_loop--;
    p->takes_turns = true;
    p->lookahead.lane_bytes = 0;
}

/* Gives each of those lines its own part of the line buffer. A pass over the array then does a tile of every line
 * before the next. */
static void interleave_lines(writer *w, pass *first, pass *last)
{
    const int position = w->job->around_count - 1;

    for (pass *p = first; p <= last; p++) {
        loop lines = p->loops[position];
        bool reaches_array = false;

        for (side s = FROM; s < SIDE_COUNT; s++) {
            reaches_array |= p->endpoint[s].buffer != BUFFER_LINE;
            lines.stride[s] = p->endpoint[s].buffer == BUFFER_LINE ? w->line_bytes : lines.stride[s];
        }
        p->joined = (int)min64(p->joined, position);
        p->loops[position] = lines;
        if (reaches_array)
            take_turns(p, position);
    }
    w->line_bytes *= w->job->around[position].count;
}

/* Whether the lanes use a part of each of their cache lines on that side, which are gone before the rest is needed. */
static bool wastes_cache_lines(const pass *p, side s)
{
    const ptrdiff_t along = abs64(p->elements.stride[s]);
    const bool has_rows = along < CACHE_LINE_BYTES;

    return abs64(p->lanes.stride[s]) > CACHE_LINE_BYTES &&
           (!has_rows || along * p->elements.count < CACHE_LINE_BYTES) &&
           room_in_cache(p->lanes.count * (has_rows ? 1 : p->elements.count), p->lanes.stride[s]) > SECOND_CACHE_BYTES;
}

/* The loop that uses the rest of those lines, or -1. */
static int loop_within_cache_lines(const writer *w, const pass *p)
{
    for (side s = FROM; s < SIDE_COUNT; s++)
        for (int i = p->tile_loop - 1; i >= w->job->fixed && wastes_cache_lines(p, s); i--)
            if (abs64(p->loops[i].stride[s]) < CACHE_LINE_BYTES && p->loops[i].stride[s] != 0)
                return i;
    return -1;
}

/* A pass that transposes then finishes with a few cache lines of each array before it goes on to others. */
static void block_transposition(const writer *w, pass *p)
{
    const int position = loop_within_cache_lines(w, p);

    if (position < 0 || w->job->reach <= UNBLOCKED_BYTES || w->job->multiplies || p->period > 1)
        return;

    const bool is_crowded = wastes_cache_lines(p, TO) && p->lanes.stride[TO] % CACHE_WAY_BYTES == 0;

    resize_tiles(p, min64(p->tile_vectors,
                          (is_crowded ? costs_of(p->kernels)->crowded_lanes : TRANSPOSED_LANES) / p->vector_lanes));
    guess_cycles(w, p);
    take_turns(p, position);
}

void arrange_fetching(writer *w)
{
    pass *first = &w->schedule->passes[w->first_pass];
    pass *last = &w->schedule->passes[w->schedule->pass_count - 1];

    aim_prefetches(w, first, last);
    if (lines_share_cache_lines(w))
        interleave_lines(w, first, last);
    else if (w->method->vectorization == ACROSS_LINES && first == last)
        block_transposition(w, first);
}

/* Whether it works where the caller's runs lie, and treats all of their lanes alike. */
static bool is_plain_in_place(const pass *p)
{
    for (const endpoint *at = p->endpoint; at < p->endpoint + SIDE_COUNT; at++)
        if (at->buffer > BUFFER_OUT || at->buffer != p->endpoint->buffer || at->layout != LAYOUT_RUNS || at->staged ||
            at->step != STEP_NONE)
            return false;
    return p->kind == PASS_BUTTERFLIES && !p->transposed && !p->first_negative_lane && !p->multiplier_bytes &&
           p->real_processing == REAL_NONE && has_fixed_lanes(p);
}

void choose_peeling(const problem *p, schedule *s)
{
    if (problem_item_bytes(p) <= UNPEELED_BYTES / (size_t)problem_items(p))
        return;
    for (pass *each = s->passes; each < s->passes + s->pass_count; each++) {
        const int64_t run_bytes = each->lanes.count * each->unit;
        const ptrdiff_t vector = vector_bytes(each->kernels);

        each->peels = is_plain_in_place(each) && vector > EDGE_PIECE_BYTES && run_bytes >= PEELED_RUN_BYTES &&
                      run_bytes % vector == 0 && each->elements.stride[TO] % vector == 0;
    }
}
