#include "cpu/plan/access_costs.h"

#define ODD_ROWS_SHARE 0.7 /* of a transposition, since a real row has half the bytes */

/* Cycles for starting to stage: a run, a tile whose lanes fill no vector, one that is strided, and a strided line. */
#define RUN_COST 15.0
#define NARROW_TILE_COST 100.0
#define STRIDED_TILE_COST 250.0
#define DENSE_LINE_COST 100.0
#define SPARSE_LINE_COST 800.0 /* its numbers share no cache lines, and the hardware does not prefetch them */

/* The same for a row of a tile's adjacent ones, and for one that fills no vector. */
#define ROW_COST 4.0
#define TINY_ROW_COST 30.0

/* Cycles for a cache line that has left the first level since its neighbours were reached. */
#define RELOADING_COST 3.0
#define REWRITING_COST 6.0
/* And the second. Loads overlap, so they feel that only when it happens to most. */
#define FAR_RELOADING_COST 10.0
#define FAR_REWRITING_COST 15.0
/* And for each number, if has_scattered_lanes(). */
#define SCATTERED_COST 4.0

enum {
    /* Of a tile, as far as prices go. */
    USUAL_LANES = 64,
    LEAST_VECTOR_BYTES = 16,
    /* No prefetcher follows such a stride. */
    SCATTERED_BYTES = 1024,
    /* Fewer lanes are no better for being near. */
    LEAST_NEARER_LANES = 16,
};

/* A store into a cache line of its own must fetch the line, and write it back. */
static double staging_cost(const costs *k, int lanes, const view *v, side s, ptrdiff_t stride, int64_t run)
{
    const double each = abs64(stride) == v->unit ? k->convert : STRIDED_COST * lanes;
    const double lines = abs64(stride) > 2 * v->unit ? STRIDED_COST * lanes : 0;
    const double written = s == TO && abs64(stride) >= CACHE_LINE_BYTES ? lines : 0;

    return each + lines + written + RUN_COST * lanes / (double)run;
}

/* A vector of complex numbers has this many vectors of the job's own. */
static double viewed_share(const axis_job *job)
{
    return job->kind == BRIM_R2R ? (double)job->n / (double)(2 * complex_length(job)) : 1;
}

/* How many cache lines each of `count` numbers takes. */
static double lines_each(int64_t count, ptrdiff_t stride)
{
    return lesser(1, (double)divide_up(count * max64(abs64(stride), 1), CACHE_LINE_BYTES) / (double)count);
}

/* For each number, of the cache lines that a tile shares with others. `lanes` is NULL for a single line. */
static double revisiting_cost(const axis_job *job, const loop *lanes, side s)
{
    const int parts = numbers_per_view(job, s);
    const int64_t count = line_numbers(job, s);
    const ptrdiff_t stride = job->view[s].stride / parts;
    const int64_t width = lanes ? min64(lanes->count, USUAL_LANES) : 1;
    const ptrdiff_t pitch = lanes ? lanes->stride[s] : 0;
    const double own = lesser(lines_each(count, stride), lines_each(width, pitch));
    const bool has_runs = min64(abs64(stride), abs64(pitch)) < CACHE_LINE_BYTES;
    const int64_t lines = (int64_t)(own * (double)(count * width));
    const int64_t room = max64(room_in_cache(lines, has_runs ? CACHE_LINE_BYTES : abs64(stride) | abs64(pitch)),
                               max64(room_in_cache(count, stride), room_in_cache(width, pitch)));
    double least = own;

    if (room <= FIRST_CACHE_BYTES)
        return 0;
    for (const loop *l = job->around + job->fixed; l < job->around + job->around_count; l++)
        least = lesser(least, lines_each(l->count, l->stride[s]));

    const double reloading = room > 2 * SECOND_CACHE_BYTES ? FAR_RELOADING_COST : RELOADING_COST;
    const double rewriting = room > SECOND_CACHE_BYTES ? FAR_REWRITING_COST : REWRITING_COST;

    return (own - least) * parts * (s == FROM ? reloading : rewriting);
}

/* The widest vectors do it, whichever the method has, and rows without factors run on from one another. */
double row_staging_cost(const axis_job *job, const kernel_set *kernels, side s)
{
    if (!is_converted(&job->view[s]))
        return 0;

    const int64_t bytes = line_numbers(job, s) * (has_reals(job, s) ? 1 : 2) * kernels->real_bytes;
    const double start = !job->view[s].needs_index ? 0 : bytes < LEAST_VECTOR_BYTES ? TINY_ROW_COST : ROW_COST;

    return (costs_of(kernels)->convert * (double)bytes / CACHE_LINE_BYTES + start) * kernels->lanes /
           (double)complex_length(job);
}

double line_access_cost(const axis_job *job, const kernel_set *kernels, side s)
{
    const view *v = &job->view[s];

    if (is_contiguous(v) || (step_along(v) == STEP_POWER && is_even_real(job)))
        return 0;

    if (v->stride == v->unit && has_pass_for_steps(job, v, s, kernels))
        return row_staging_cost(job, kernels, s);

    const int lanes = viewed_lanes(job, kernels);
    const double start = v->stride == v->unit                  ? 0
                         : abs64(v->stride) < CACHE_LINE_BYTES ? DENSE_LINE_COST
                                                               : SPARSE_LINE_COST;

    return (staging_cost(costs_of(kernels), lanes, v, s, v->stride, viewed_length(job)) +
            (start / (double)viewed_length(job) + revisiting_cost(job, NULL, s)) * lanes) *
           viewed_share(job);
}

static double moving_cost(const axis_job *job, const axis_method *m, const loop *lanes, side s)
{
    const costs *k = costs_of(m->kernels);
    const view *v = &job->view[s];
    const int width = viewed_lanes(job, m->kernels);
    const int64_t length = viewed_length(job);
    const bool is_whole = m->factors.count == 1;
    const double transposing =
        length < m->kernels->lanes ? STRIDED_COST * width : transpose_cost(m->kernels, length, k->transpose);
    const double start = v->steps || !lanes ? 0 : STRIDED_TILE_COST / (double)(length * divide_up(lanes->count, width));

    if (has_odd_rows(job, m, s))
        return ODD_ROWS_SHARE * transposing + row_staging_cost(job, m->kernels, s);
    if (lanes && is_plain(v) && lanes->stride[s] == v->unit && lanes->count >= width)
        return 0;
    if (lanes && is_plain(v) && lanes->stride[s] == v->unit)
        return RUN_COST + STRIDED_COST * (double)lanes->count + NARROW_TILE_COST / (double)length;
    if (is_whole && is_plain(v) && (v->stride == v->unit || viewed_numbers(job, s) == 1))
        return transposing + (is_far(job, m->kernels) ? k->far_rows : 0);
    if (lanes && (!is_whole || stages_by_lanes(length * job->layers.count, lanes, lanes->stride[s], v->stride)))
        return start + staging_cost(k, width, v, s, lanes->stride[s], min64(lanes->count, USUAL_LANES));
    if (is_whole && is_converted(v) && has_rows(v) && v->symmetry == SYMMETRY_NONE && job->kind != BRIM_R2R)
        return transposing + row_staging_cost(job, m->kernels, s) + (is_far(job, m->kernels) ? k->far_rows : 0);
    return start + transposing + staging_cost(k, width, v, s, v->stride, job->n);
}

/* Whether the lanes lie far apart in both arrays, although another loop's would be nearer in both. */
static bool has_scattered_lanes(const axis_job *job, const loop *lanes)
{
    const ptrdiff_t *own = lanes->stride;

    if (min64(abs64(own[FROM]), abs64(own[TO])) < SCATTERED_BYTES)
        return false;
    for (const loop *l = job->around + job->fixed; l < job->around + job->around_count; l++)
        if (l->count >= LEAST_NEARER_LANES && abs64(l->stride[FROM]) < abs64(own[FROM]) &&
            abs64(l->stride[TO]) < abs64(own[TO]))
            return true;
    return false;
}

double tile_access_cost(const axis_job *job, const axis_method *m)
{
    const loop *lanes = m->lane_loop < 0 ? NULL : &job->around[m->lane_loop];
    const double scattering = m->lane_loop >= 0 && has_scattered_lanes(job, lanes) ? SCATTERED_COST : 0;
    double cost = 0;

    for (side s = FROM; s < SIDE_COUNT; s++)
        cost += moving_cost(job, m, lanes, s) +
                (scattering + revisiting_cost(job, lanes, s)) * viewed_lanes(job, m->kernels);
    return cost * viewed_share(job);
}
