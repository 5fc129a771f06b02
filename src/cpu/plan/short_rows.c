#include "cpu/plan/short_rows.h"

#include "cpu/kernels/tiny.h"
#include "cpu/plan/access_costs.h"

/* Of what moving rows and starting their kernel cost, where it takes its loop for adjacent ones. */
#define ADJACENT_SHARE 0.4

enum {
    /* Its tiles take no scratch, and serve only to share the rows between threads, */
    ROWS_TILE_BYTES = 32 << 10,
    /* unless they go through that for their steps. */
    STAGED_TILE_BYTES = 8 << 10,
};

static bool has_packed_rows(const axis_job *job, side s)
{
    return has_rows(&job->view[s]) && !job->centers[s];
}

static tile_kernel *kernel_for(const axis_job *job, const tiny_kernels *tiny)
{
    if (job->kind == BRIM_R2R || job->n > LONGEST_SHORT_ROW || job->period || job->multiplies)
        return NULL;
    return has_packed_rows(job, FROM) && has_packed_rows(job, TO) ? tiny->rows[job->kind][job->n] : NULL;
}

static int rows_at_once(const axis_job *job, const kernel_set *kernels)
{
    return kernels->lanes * (job->kind == BRIM_C2C ? 1 : 2);
}

axis_method short_rows_method(const axis_job *job, const isa *set, brim_precision precision, int lane_loop)
{
    const kernel_set *kernels = set->kernels[precision];
    const loop *lanes = &job->around[lane_loop];
    axis_method m = {ACROSS_LINES, kernels, lane_loop, kernel_for(job, set->tiny[precision]), .cost = INFINITY};

    if (!m.row_kernel || lanes->exponent || lanes->channels)
        return m;

    const costs *k = costs_of(kernels);
    const int at_once = rows_at_once(job, kernels);
    const double waste = (double)round_up(lanes->count, at_once) / (double)lanes->count;
    const double vectors = (double)job->n * waste / at_once; /* for each row */
    const bool is_adjacent =
        lanes->count >= at_once && job->reach <= k->unhinted_rows_bytes &&
        are_adjacent_rows(job->kind, job->n, kernels->real_bytes, lanes->stride[FROM], lanes->stride[TO]);
    const double share = is_adjacent ? ADJACENT_SHARE : 1;
    const double moving = share * (job->n < kernels->registers ? k->short_row : k->spilled_row);
    /* The loops inside that one would each cross the array. */
    const bool has_gaps = lane_loop < job->around_count - 1 && job->reach > k->near_columns_bytes;

    m.factors =
        (factorization){1,
                        {complex_length(job)},
                        .cost = moving + k->operation * codelet_of(kernels, job->n)->operations / (double)job->n};
    m.cost =
        ((m.factors.cost + (has_gaps ? k->far : 0)) * vectors + share * k->short_rows_start / (double)lanes->count) /
        (double)complex_length(job);
    for (side s = FROM; s < SIDE_COUNT; s++)
        m.cost += row_staging_cost(job, kernels, s) / kernels->lanes;
    return m;
}

void add_short_rows(writer *w)
{
    const axis_job *job = w->job;
    pass *p = begin_pass(w, PASS_ROWS, &job->view[FROM], &job->view[TO]);

    p->row_kernel = w->method->row_kernel;
    p->row_kind = job->kind;
    p->vector_lanes = rows_at_once(job, w->kernels);
    p->elements = (loop){.count = job->n, .axis = job->axis};
    for (side s = FROM; s < SIDE_COUNT; s++) {
        const view *v = &job->view[s];

        lay_out_rows(p, s, v);
        p->endpoint[s].far =
            !is_converted(v) && !is_fetched_unasked(w) && reach_of(w, s) > costs_of(w->kernels)->unhinted_rows_bytes;
        p->elements.stride[s] = v->stride;
        p->elements.index_stride[s] = v->index_stride;
    }
    p->loaded = viewed_numbers(job, FROM);
    p->stored = viewed_numbers(job, TO);
    add_tile_loop(p, job->around[w->method->lane_loop],
                  (is_staged_anywhere(p) ? STAGED_TILE_BYTES : ROWS_TILE_BYTES) / (job->n * vector_bytes(w->kernels)));
    p->tile_cycles = w->method->factors.cost * (double)(job->n * p->tile_vectors);
}
