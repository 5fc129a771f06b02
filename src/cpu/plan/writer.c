#include "cpu/plan/writer.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* What a pass along a line takes at once: its table for a real transform is this long too. */
    LINE_TILE_BYTES = 32 << 10,
    /* A guess, for each vector, at any kernel but butterflies. */
    OP_CYCLES = 2,
};

/* Passes and their loops are one allocation. Resizing it in place would leave holes in the heap. */
brim_status make_room_for_passes(schedule *s, int count)
{
    const size_t pass_bytes = (size_t)(s->pass_count + count) * sizeof(pass);
    const size_t loop_count = s->pass_count ? (size_t)(loops_end(s) - s->loops) : 0;
    pass *passes = host_resized(NULL, pass_bytes + (loop_count + (size_t)count * MAX_LOOPS) * sizeof(loop), 1);

    if (!passes)
        return BRIM_ERROR_MEMORY;

    loop *loops = (loop *)((char *)passes + pass_bytes);

    for (int i = 0; i < s->pass_count; i++) {
        passes[i] = s->passes[i];
        passes[i].loops = memcpy(loops + (s->passes[i].loops - s->loops), s->passes[i].loops,
                                 (size_t)s->passes[i].loop_count * sizeof(loop));
    }
    free(s->passes);
    s->passes = passes;
    s->loops = loops;
    return BRIM_OK;
}

view new_line(writer *w, int64_t bytes)
{
    const ptrdiff_t unit = complex_bytes(w->kernels);
    const view line = {.buffer = BUFFER_LINE, .offset = w->line_bytes, .stride = unit, .packed = true, .unit = unit};

    w->line_bytes += round_up(bytes, vector_bytes(w->kernels));
    return line;
}

bool share_memory(const writer *w, const view *a, const view *b)
{
    if (a->buffer == BUFFER_LINE || b->buffer == BUFFER_LINE)
        return a->buffer == b->buffer && a->offset == b->offset;
    return a->buffer == b->buffer || w->job->in_place;
}

bool has_lanes_in_destination(const writer *w)
{
    const view *v = w->job->view;

    return w->job->kind == BRIM_C2C && is_plain(&v[TO]) && w->lanes.stride[TO] == v[TO].unit &&
           w->lanes.count >= w->kernels->lanes && !share_memory(w, &v[FROM], &v[TO]);
}

loop loop_for_pass(const writer *w, const pass *p, const loop *l)
{
    loop result = *l;

    for (side s = FROM; s < SIDE_COUNT; s++) {
        const buffer used = p->endpoint[s].buffer;

        result.stride[s] = used == BUFFER_LINE ? 0 : l->stride[used == w->job->view[FROM].buffer ? FROM : TO];
    }
    return result;
}

static bool takes_reals(const axis_job *job, pass_kind kind, const view *from, const view *to)
{
    if (kind == PASS_COPY)
        return job->kind == BRIM_R2R || (from->of_reals && to->of_reals);
    return kind == PASS_R2R || kind == PASS_PACK || kind == PASS_UNPACK;
}

pass *begin_pass(writer *w, pass_kind kind, const view *from, const view *to)
{
    const view *views[] = {from, to};
    const bool first = w->schedule->pass_count == w->first_pass;
    loop *loops = loops_end(w->schedule);
    pass *p = &w->schedule->passes[w->schedule->pass_count++];

    *p = (pass){.kind = kind, .kernels = w->kernels, .sign = w->job->sign, .scale = 1, .loaded = 1, .stored = 1};
    p->loops = loops;
    p->unit = takes_reals(w->job, kind, from, to) ? w->kernels->real_bytes : complex_bytes(w->kernels);
    p->vector_lanes = (int)(vector_bytes(w->kernels) / p->unit);
    p->elements = p->layers = (loop){.count = 1, .axis = NO_AXIS};
    p->in_place = share_memory(w, from, to);
    p->joined = first ? w->job->joined : w->shared;
    for (side s = FROM; s < SIDE_COUNT; s++)
        p->endpoint[s] =
            (endpoint){.buffer = views[s]->buffer,
                       .offset = views[s]->offset,
                       .staged = !is_plain(views[s]),
                       .layout = views[s]->padded ? LAYOUT_PADDED : LAYOUT_RUNS,
                       .steps = views[s]->steps,
                       .needs_index = is_indexed(views[s]),
                       .absent = views[s]->absent,
                       .symmetry = views[s]->symmetry,
                       .bin_stride = views[s]->stride,
                       .paired_period = w->method->keeps_all_bins ? w->job->n : w->method->factors.length[0]};
    for (int i = 0; i < w->job->around_count; i++)
        if (w->method->vectorization != ACROSS_LINES || i != w->method->lane_loop)
            p->loops[p->loop_count++] = loop_for_pass(w, p, &w->job->around[i]);
    return p;
}

void add_tile_loop(pass *p, loop lanes, int64_t tile_vectors)
{
    p->tile_loop = p->loop_count++;
    p->lanes = lanes;
    resize_tiles(p, tile_vectors);
}

void resize_tiles(pass *p, int64_t tile_vectors)
{
    loop *tiles = &p->loops[p->tile_loop];

    p->tile_vectors = min64(tile_vectors, divide_up(p->lanes.count, p->vector_lanes));
    *tiles = p->lanes;
    tiles->count = tile_count(p, p->lanes.count);
    tiles->exponent *= tile_lanes(p);
    for (side s = FROM; s < SIDE_COUNT; s++) {
        tiles->stride[s] *= tile_lanes(p);
        tiles->index_stride[s] *= tile_lanes(p);
    }
}

void lay_out_endpoint(pass *p, side s)
{
    const bool single = (s == FROM ? p->loaded : p->stored) == 1;
    const bool lanes_nearer =
        stages_by_lanes(p->elements.count * p->layers.count, &p->lanes, p->lanes.stride[s], p->elements.stride[s]);
    const bool may_run = p->lanes.count > 1 && !(s == TO && p->transposed);
    endpoint *at = &p->endpoint[s];

    if (at->layout == LAYOUT_PADDED)
        return;
    if (!at->staged && may_run && p->lanes.stride[s] == p->unit) {
        at->layout = LAYOUT_RUNS;
    } else if (!at->staged && (single || p->elements.stride[s] == p->unit)) {
        at->layout = LAYOUT_ROWS;
    } else {
        at->layout = may_run && lanes_nearer ? LAYOUT_RUNS : LAYOUT_ROWS;
        at->staged = true;
    }
}

void lay_out_rows(pass *p, side s, const view *v)
{
    endpoint *at = &p->endpoint[s];

    at->layout = LAYOUT_ROWS;
    at->staged = is_converted(v);
    at->needs_index = v->needs_index;
    at->of_rows = v->symmetry;
    at->symmetry = SYMMETRY_NONE;
}

void guess_cycles(const writer *w, pass *p)
{
    const int ops = (p->period != 0) + (p->endpoint[FROM].layout == LAYOUT_ROWS) +
                    (p->endpoint[TO].layout == LAYOUT_ROWS) + p->endpoint[FROM].staged + p->endpoint[TO].staged +
                    is_far(w->job, w->kernels);
    const int64_t elements =
        p->kind == PASS_PACK || p->kind == PASS_UNPACK ? GROUP_REALS : p->elements.count * p->layers.count;
    double transforms = p->radices.cost;

    for (const r2r_axis *a = p->r2r; p->kind == PASS_R2R && a < p->r2r + p->r2r_count; a++)
        transforms += (a->radices.cost + 2 * OP_CYCLES) * 2 * (double)r2r_complex_length(&a->axis) / (double)a->axis.n;
    p->tile_cycles = (transforms + OP_CYCLES * (1 + ops)) * (double)(elements * p->tile_vectors);
}

static void lay_out_line_pass(const writer *w, pass *p, const view *from, const view *to, int64_t count)
{
    const loop line = {
        count, {from->stride, to->stride}, w->job->axis, .index_stride = {from->index_stride, to->index_stride}};

    if ((p->kind == PASS_COPY || p->kind == PASS_REAL) &&
        p->loop_count > 0) { /* a group of lines takes the place of the elements */
        p->elements = p->loops[p->loop_count - 1];
        p->elements.count = 1;
    }
    add_tile_loop(p, line, LINE_TILE_BYTES / vector_bytes(w->kernels));
    guess_cycles(w, p);
}

pass *add_line_pass(writer *w, pass_kind kind, const view *from, const view *to, int64_t count)
{
    pass *p = begin_pass(w, kind, from, to);

    p->endpoint[FROM].staged = !is_contiguous(from);
    lay_out_line_pass(w, p, from, to, count);
    return p;
}

void add_odd_line_pass(writer *w, const view *from, const view *to, side end)
{
    const tile_kernels *k = w->kernels->tile;
    const bool widens = w->job->kind == BRIM_R2C && end == FROM;
    pass *p = begin_pass(w, PASS_COPY, from, to);

    if (w->job->kind == BRIM_R2C)
        p->row_kernel = widens ? k->widen_line : k->copy_line;
    else
        p->row_kernel = end == FROM ? k->spread_hartley : k->merge_hartley;
    p->endpoint[end].staged = false;
    p->vector_lanes *= 2; /* so that the last tile has a vector of reals */
    lay_out_line_pass(w, p, from, to, widens ? w->job->n : w->job->n / 2 + 1);
}
