/* The passes that only real-to-real transforms have. */
#include "cpu/plan/writer.h"

/* What a pass along a line packs at once. */
enum { PACKED_TILE_BYTES = 8 << 10 };

static loop line_loop(const axis_job *job)
{
    const view *v = job->view;

    return (loop){job->n, {v[FROM].stride, v[TO].stride}, job->axis, .index_stride = {1, 1}};
}

void add_r2r_tiles(writer *w)
{
    const axis_job *job = w->job;
    pass *p = begin_pass(w, PASS_R2R, &job->view[FROM], &job->view[TO]);

    p->elements = line_loop(job);
    p->layers = job->layers;
    p->loaded = p->stored = job->n * job->layers.count;
    add_tile_loop(p, w->lanes, w->tile_vectors);
    for (int i = 0; i < MAX_TILE_AXES && job->r2r[i] && job->n > 1; i++) {
        const tile_ends ends = in_scratch(2 * p->loaded / job->r2r[i]->n * p->tile_vectors * vector_bytes(w->kernels));

        p->r2r[p->r2r_count++] =
            (r2r_axis){*job->r2r[i], .radices = choose_radices(w->kernels, (int)r2r_complex_length(job->r2r[i]), ends)};
    }
    lay_out_endpoint(p, FROM);
    lay_out_endpoint(p, TO);
    guess_cycles(w, p);
}

/* As with a complex line, a short one's steps are a pass of their own, by way of packed reals. */
static bool copies_for_steps(const writer *w, side s)
{
    const axis_job *job = w->job;

    return job->view[s].steps && job->view[s].stride == job->view[s].unit && !job->low_memory &&
           job->n * w->kernels->real_bytes <= costs_of(w->kernels)->near_line_bytes;
}

static view r2r_reals(writer *w, side s)
{
    if (!copies_for_steps(w, s))
        return w->job->view[s];

    view line = new_line(w, w->job->n * w->kernels->real_bytes);

    line.stride = line.unit = w->kernels->real_bytes;
    return line;
}

static void add_packing(writer *w, side s, const view *reals, const view *line)
{
    pass *p = s == FROM ? begin_pass(w, PASS_PACK, reals, line) : begin_pass(w, PASS_UNPACK, line, reals);

    p->elements = line_loop(w->job);
    p->r2r[p->r2r_count++].axis = *w->job->r2r[0];
    p->endpoint[s].staged = !is_contiguous(reals);
    add_tile_loop(p, (loop){packing_outline(w->job->r2r[0], s).groups, .axis = NO_AXIS},
                  PACKED_TILE_BYTES / vector_bytes(w->kernels));
    guess_cycles(w, p);
}

/* Whether the reals on that side are the FFT's numbers as they lie. */
static bool is_packed_already(const writer *w, side s, const view *reals)
{
    return is_contiguous(reals) && packing_outline(w->job->r2r[0], s).pattern == PATTERN_PAIRS;
}

static view r2r_numbers(writer *w, side s, view reals)
{
    const ptrdiff_t unit = complex_bytes(w->kernels);

    if (!is_packed_already(w, s, &reals))
        return new_line(w, complex_length(w->job) * unit);
    reals.stride = reals.unit = unit;
    return reals;
}

/* That spares a second buffer, but packs each number twice, and is slower than a pass even beyond the caches. */
static bool packs_while_loading(const writer *w)
{
    return w->job->low_memory && w->method->vectorization == WITHIN_LINE &&
           !is_packed_already(w, FROM, &w->job->view[FROM]);
}

void add_r2r_line(writer *w)
{
    const view *given = w->job->view;
    const view reals[] = {r2r_reals(w, FROM), r2r_reals(w, TO)};
    const bool fused = packs_while_loading(w);
    const view from =
        fused ? (view){reals->buffer, .index_stride = 1, .steps = reals->steps, .needs_index = reals->needs_index}
              : r2r_numbers(w, FROM, reals[FROM]);
    const view to = r2r_numbers(w, TO, reals[TO]);
    pass *first = &w->schedule->passes[w->first_pass];

    if (copies_for_steps(w, FROM))
        add_line_pass(w, PASS_COPY, &given[FROM], &reals[FROM], w->job->n);
    if (!fused && !is_packed_already(w, FROM, &reals[FROM]))
        add_packing(w, FROM, &reals[FROM], &from);
    add_complex_line(w, &from, &to);
    if (fused) {
        first->endpoint[FROM].packs = true;
        first->endpoint[FROM].bin_stride = reals->stride;
        first->r2r[0].axis = *w->job->r2r[0];
    }
    if (!is_packed_already(w, TO, &reals[TO]))
        add_packing(w, TO, &reals[TO], &to);
    if (copies_for_steps(w, TO))
        add_line_pass(w, PASS_COPY, &reals[TO], &given[TO], w->job->n);
}
