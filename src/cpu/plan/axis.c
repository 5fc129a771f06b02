/* Surrounds the transform of one axis with the passes that make it real, or a convolution. */
#include "cpu/plan/writer.h"

#include "core/memory.h"

#include <string.h>

/* Two transforms, the six passes along a line that can surround them, and one for the store steps' factors. */
enum { MAX_AXIS_PASSES = 2 * MAX_FACTORS + 7 };

/* `from` if kernels can use it as a line; otherwise `line`, after a copy to there. */
static view loaded_line(writer *w, const view *from, const view *line, int64_t count)
{
    if (is_contiguous(from))
        return *from;
    add_line_pass(w, PASS_COPY, from, line, count);
    return *line;
}

static void add_product(writer *w, multiplier_kind by, const view *from, const view *to, int64_t count, int64_t valid)
{
    pass *p = add_line_pass(w, PASS_MULTIPLY, from, to, count);

    p->multiplier = by;
    p->period = complex_length(w->job);
    p->valid = valid;
}

/* A circular convolution of the method's padded length, in place: forward, multiply by a spectrum, inverse. */
static void add_convolution(writer *w, const view *line, multiplier_kind spectrum)
{
    add_transform(w, line, line, -1);
    add_product(w, spectrum, line, line, w->method->padded, w->method->padded);
    add_transform(w, line, line, 1);
}

static void add_bluestein(writer *w, const view *from, const view *to)
{
    const int64_t n = complex_length(w->job);
    const int64_t padded = w->method->padded;
    const int64_t kept = is_odd_real(w->job) ? n / 2 + 1 : n;
    const view line = new_line(w, padded * complex_bytes(w->kernels));
    const view source = loaded_line(w, from, &line, n);

    add_product(w, BY_CHIRP, &source, &line, padded, n);
    add_convolution(w, &line, BY_CHIRP_SPECTRUM);
    add_product(w, BY_CHIRP, &line, is_contiguous(to) ? to : &line, kept, kept);
    if (!is_contiguous(to))
        add_line_pass(w, PASS_COPY, &line, to, kept);
}

/* Store steps need every bin finished first. */
static void add_halfcomplex_with_steps(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    view line = new_line(w, bins * complex_bytes(w->kernels));

    line.index_stride = to->index_stride;
    add_transform(w, from, &line, w->job->sign);
    add_line_pass(w, PASS_COPY, &line, to, bins);
}

static void add_complex(writer *w, const view *from, const view *to)
{
    if (w->method->vectorization == WITHIN_CONVOLUTION)
        add_bluestein(w, from, to);
    else if (is_halfcomplex(w->job, w->method) && to->steps)
        add_halfcomplex_with_steps(w, from, to);
    else
        add_transform(w, from, to, w->job->sign);
}

/* Its lanes are the bins from 1 to the middle, and its kernel finds them from the start of the line. */
static void add_real_processing(writer *w, const view *from, const view *to, real_processing direction)
{
    pass *p = add_line_pass(w, PASS_REAL, from, to, w->job->n / 4);

    p->real_processing = direction;
    p->period = w->job->n;
    p->loops[p->tile_loop].stride[FROM] = p->loops[p->tile_loop].stride[TO] = 0;
}

/* Lines of bins are seldom aligned, so a short one is written only once. */
static void add_from_real(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    const int64_t bytes = bins * complex_bytes(w->kernels);
    const view line = is_contiguous(to) && bytes > SHORT_LINE_BYTES ? *to : new_line(w, bytes);

    add_complex(w, from, &line);
    add_real_processing(w, &line, is_contiguous(to) ? to : &line, REAL_POSTPROCESS);
    if (!is_contiguous(to))
        add_line_pass(w, PASS_COPY, &line, to, bins);
}

static void add_to_real(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    const bool reuse = is_contiguous(from) && w->job->from_is_spare;
    const view line = reuse ? *from : new_line(w, bins * complex_bytes(w->kernels));
    const view source = loaded_line(w, from, &line, bins);

    add_real_processing(w, &source, &line, REAL_PREPROCESS);
    add_complex(w, &line, to);
}

/* Whether the reals on that side are the FFT's numbers as they lie. */
static bool is_packed_already(const writer *w, side s)
{
    return is_contiguous(&w->job->view[s]) && packing_outline(w->job->r2r[0], s).pattern == PATTERN_PAIRS;
}

static view r2r_numbers(writer *w, side s)
{
    const ptrdiff_t unit = complex_bytes(w->kernels);
    view reals = w->job->view[s];

    if (!is_packed_already(w, s))
        return new_line(w, complex_length(w->job) * unit);
    reals.stride = reals.unit = unit;
    return reals;
}

/* That spares a second buffer, but packs each number twice, and is slower than a pass even beyond the caches. */
static bool packs_while_loading(const writer *w)
{
    return w->job->low_memory && w->method->vectorization == WITHIN_LINE && !is_packed_already(w, FROM);
}

static void add_r2r_line(writer *w)
{
    const view *reals = &w->job->view[FROM];
    const bool fused = packs_while_loading(w);
    const view from =
        fused ? (view){reals->buffer, .index_stride = 1, .steps = reals->steps, .needs_index = reals->needs_index}
              : r2r_numbers(w, FROM);
    const view to = r2r_numbers(w, TO);
    pass *first = &w->schedule->passes[w->first_pass];

    if (from.buffer == BUFFER_LINE)
        add_packing(w, FROM, &from);
    add_complex(w, &from, &to);
    if (fused) {
        first->endpoint[FROM].packs = true;
        first->endpoint[FROM].bin_stride = reals->stride;
        first->r2r[0].axis = *w->job->r2r[0];
    }
    if (to.buffer == BUFFER_LINE)
        add_packing(w, TO, &to);
}

/* Every pass of the axis takes the same lines at a time. */
static void choose_lanes(writer *w)
{
    const axis_job *job = w->job;
    const factorization *f = &w->method->factors;
    const ptrdiff_t unit = vector_bytes(w->kernels) / viewed_lanes(job, w->kernels);
    const int64_t line_bytes = complex_length(job) * vector_bytes(w->kernels);

    w->lanes = w->method->lane_loop < 0 ? (loop){.count = 1, .axis = NO_AXIS} : job->around[w->method->lane_loop];
    w->shared = job->around_count + (w->method->lane_loop < 0);

    const bool in_columns = abs64(w->lanes.stride[FROM]) <= unit || abs64(w->lanes.stride[TO]) <= unit;

    if (job->kind == BRIM_R2R) {
        const bool is_wide = abs64(w->lanes.stride[FROM]) <= unit && abs64(w->lanes.stride[TO]) <= unit;

        w->tile_vectors = choose_r2r_tile_vectors(w->kernels, f->length[0], is_wide ? job->reach : 0);
        return;
    }
    w->tile_vectors = f->count > 1 ? max64(1, CPU_SPARE_BYTES / 8 / line_bytes) : INT64_MAX;
    for (int i = 0; i < f->count; i++)
        w->tile_vectors =
            min64(w->tile_vectors, choose_tile_vectors(w->kernels, f->length[i], is_far(job) && in_columns));
}

/* The line at one end of the axis, `later` lines from now. */
static void look_ahead(const axis_job *job, pass *p, side end, int later)
{
    const view *v = &job->view[end];
    lookahead *ahead = &p->lookahead;

    if (!v->packed || v->stride != v->unit || v->symmetry != SYMMETRY_NONE || (later && job->around_count == 0))
        return;
    ahead->buffer = v->buffer;
    ahead->offset = later ? job->around[job->around_count - 1].stride[end] : 0;
    ahead->lane_bytes = divide_up(viewed_length(job) * v->unit, p->lanes.count);
    for (int i = 0; i < job->around_count; i++)
        ahead->stride[i] = job->around[i].stride[end];
    ahead->stride[p->tile_loop] = ahead->lane_bytes * tile_lanes(p);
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

/* Short lines are fetched whole and in order: the destination during the first pass of butterflies, and the next
 * source during the last. Otherwise each tile fetches the next. */
static void aim_prefetches(const writer *w, pass *first, pass *last)
{
    const axis_job *job = w->job;

    const costs *k = costs_of(w->kernels);
    const bool soon =
        w->method->vectorization != ACROSS_LINES && complex_length(job) * complex_bytes(w->kernels) <= SOON_LINE_BYTES;

    if (job->reach <= (soon ? k->unhinted_short_bytes : k->unhinted_bytes))
        return;
    if (w->method->vectorization == ACROSS_LINES ||
        complex_length(job) * complex_bytes(w->kernels) > SHORT_LINE_BYTES) {
        for (pass *p = first; p <= last; p++)
            for (side s = FROM; s < SIDE_COUNT; s++)
                p->endpoint[s].far = has_dense_runs(p, s) &&
                                     (p->endpoint[s].buffer != BUFFER_LINE || w->line_bytes > SHARED_CACHE_BYTES);
        return;
    }
    while (first->kind != PASS_BUTTERFLIES)
        first++;
    while (last->kind != PASS_BUTTERFLIES)
        last--;
    if (!share_memory(w, &job->view[FROM], &job->view[TO]))
        look_ahead(job, first, TO, 0);
    look_ahead(job, last, FROM, 1);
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
                  viewed_length(job) * min64(abs64(job->view[s].stride), CACHE_LINE_BYTES) > SHARED_CACHE_BYTES;
    return shared && lines->count > 2; /* for two, the room that they take costs as much as it saves */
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
        if (!reaches_array)
            continue;
        memmove(&p->loops[position], &p->loops[position + 1], (size_t)(p->loop_count - 1 - position) * sizeof lines);
        p->loops[p->loop_count - 1] = lines;
        p->tile_loop--;
        p->takes_turns = true;
        p->lookahead.lane_bytes = 0;
    }
    w->line_bytes *= w->job->around[position].count;
}

void add_factors_pass(schedule *s, const axis_job *last, const axis_method *method, int around_count, int64_t bins)
{
    const axis_method along = {WITHIN_LINE, .kernels = method->kernels};
    axis_job job = *last;
    view *item = &job.view[TO];
    writer w = {s, &job, &along, along.kernels, .first_pass = -1, .shared = around_count};

    item->stride = item->unit;
    job.view[FROM] = *item;
    job.around_count = around_count;
    for (int i = 0; i < around_count; i++)
        job.around[i].stride[FROM] = job.around[i].stride[TO];

    pass *p = add_line_pass(&w, PASS_MULTIPLY, item, item, bins);

    p->joined = (int)min64(p->joined, p[-1].joined);
    p->multiplier = BY_FACTORS;
    p->valid = bins;
}

brim_status add_axis_passes(schedule *s, const axis_job *job, const axis_method *method)
{
    writer w = {s, job, method, method->kernels, s->pass_count, job->around_count, .middle_offset = -1};
    pass *passes = host_resized(s->passes, (size_t)s->pass_count + MAX_AXIS_PASSES, sizeof(pass));

    if (!passes)
        return BRIM_ERROR_MEMORY;
    s->passes = passes;
    if (method->vectorization == ACROSS_LINES)
        choose_lanes(&w);
    if (job->kind == BRIM_R2R && method->vectorization == ACROSS_LINES)
        add_r2r_tiles(&w);
    else if (job->kind == BRIM_R2R)
        add_r2r_line(&w);
    else if (method->vectorization == ACROSS_LINES || !is_even_real(job))
        add_complex(&w, &job->view[FROM], &job->view[TO]);
    else if (job->kind == BRIM_R2C)
        add_from_real(&w, &job->view[FROM], &job->view[TO]);
    else
        add_to_real(&w, &job->view[FROM], &job->view[TO]);
    aim_prefetches(&w, &passes[w.first_pass], &passes[s->pass_count - 1]);
    if (lines_share_cache_lines(&w))
        interleave_lines(&w, &passes[w.first_pass], &passes[s->pass_count - 1]);
    for (int i = w.first_pass; i < s->pass_count; i++)
        s->passes[i].line_bytes = (size_t)w.line_bytes;
    return BRIM_OK;
}
