/* Chooses how to vectorise an axis, by guessing the cycles that each method takes. */
#include "cpu/plan/job.h"

#include "core/factor.h"
#include "cpu/kernels/tiny.h"
#include "cpu/plan/access_costs.h"
#include "cpu/plan/short_rows.h"

/* Cycles for each vector. They need only rank the choices. */
#define PACKING_COST 2.0 /* packing or unpacking across lines */
#define LINE_PACKING_COST 3.0
#define ODD_LINE_COST 2.5   /* a copy between an odd real line and a complex one, without staging */
#define LOADING_SAVING 0.75 /* of what staging costs, where butterflies do its steps instead */
#define SQUARING_SAVING 0.5

/* Cycles for each odd real line that is cut up. */
#define HERMITIAN_COST 800.0
#define COPIED_LINE_COST 250.0       /* or that is copied whole */
#define ODD_LINE_START_COST 20.0     /* at each end, without staging */
#define LINE_PACKING_START_COST 45.0 /* for each line; waiting for distant memory hides half of it */

enum {
    /* Lengths whose primes stop here are promised little workspace, so only short ones may become convolutions. */
    LARGEST_SMOOTH_PRIME = 199,
    /* Up to this size, converting an odd real line a run at a time costs more than keeping half of its bins saves. */
    COMPLEX_COPY_BYTES = 16 << 10,
    /* The same for an R2C with a large prime, where half of the bins spare more arithmetic. */
    SUMMED_COPY_BYTES = 4 << 10,
    /* Beyond this length, wide vectors always fill. */
    NARROW_VECTOR_LENGTH = 2048,
    /* And beyond this, two factors that they can take at all fill them well enough. Pricing others only takes time. */
    NARROW_LINE_LENGTH = 400,
    /* A tile of whole real-to-real lines may be this large for each vector of them, and its primes take more. */
    R2R_TILE_BYTES = 2 << 20,
};

static void consider(axis_method option, double vector_cost, axis_method *best)
{
    option.cost = vector_cost / option.kernels->lanes;
    if (option.cost < best->cost)
        *best = option;
}

/* What the butterflies alone would take with the best of radices. Pricing a method takes most of the time of planning,
 * and most can be ruled out by this. */
static double least_cost(const kernel_set *kernels, int64_t n)
{
    if (n <= kernels->codelets[0].radix)
        return 0;
    return LEAST_OF_TYPICAL * typical_radices(kernels, (int)min64(n, MAX_TILE_LENGTH), NULL).cost;
}

static double least_line_cost(const kernel_set *kernels, int64_t n)
{
    return least_cost(kernels, n) + costs_of(kernels)->fused_transpose;
}

static bool may_beat(const axis_method *best, const kernel_set *kernels, double least_vector_cost)
{
    return least_vector_cost / kernels->lanes < best->cost;
}

/* One tile has whole lines. Its length is counted in the vectors that it takes for each vector of reals. */
static factorization r2r_across_lines(const axis_job *job, const kernel_set *kernels, int64_t lanes)
{
    const int64_t n = complex_length(job);
    const int64_t length = 2 * n * job->layers.count;

    if (n > MAX_TILE_LENGTH && (length * vector_bytes(kernels) > R2R_TILE_BYTES || job->low_memory ||
                                largest_prime_factor(n) > MAX_TILE_LENGTH))
        return (factorization){.cost = INFINITY};

    const radix_sequence r = choose_radices(kernels, (int)n, in_scratch(2 * vector_bytes(kernels)));

    return (factorization){1,
                           {length},
                           .cost = pass_cost(kernels, length, &r, false) + tile_cost(kernels, length, lanes, false) +
                                   2 * PACKING_COST};
}

static factor_request request_for(const axis_job *job, const kernel_set *kernels, bool within_line)
{
    return (factor_request){kernels,
                            complex_length(job),
                            within_line,
                            is_odd_real(job),
                            .centers = {job->centers[FROM], job->centers[TO]},
                            .rough = job->runs_once,
                            .short_factors = job->small_tiles};
}

/* Across lines, the order of the factors matters little, and only the last decides which bins share a tile. */
static factorization ordered_to_fold(const axis_job *job, factorization f)
{
    for (int i = f.count - 1; i >= 0 && f.cost < INFINITY; i--) {
        const int64_t length = f.length[i];

        f.length[i] = f.length[f.count - 1];
        f.length[f.count - 1] = length;
        if (folds_in_tile(job, &f))
            return f;
    }
    return (factorization){.cost = INFINITY};
}

/* Several passes need room for a vector's width of lines, which must not dwarf the array. */
static factorization factors_across_lines(const axis_job *job, const kernel_set *kernels, int64_t lanes)
{
    const int64_t n = complex_length(job);

    if (job->kind == BRIM_R2R)
        return r2r_across_lines(job, kernels, lanes);
    if (n <= MAX_TILE_LENGTH) {
        const radix_sequence r = choose_radices(
            kernels, (int)n,
            (tile_ends){job->view[FROM].stride, job->view[TO].stride, vector_bytes(kernels), job->period != 0});
        const double cost = pass_cost(kernels, n, &r, false) + tile_cost(kernels, n, lanes, false) +
                            (job->small_tiles ? TILE_POINT_COST * (double)n : 0);

        return (factorization){1, {n}, .cost = cost + (is_even_real(job) ? costs_of(kernels)->real_tile : 0)};
    }
    /* A vector of one number is as full within a line, whose passes need no staging. */
    if (kernels->lanes == 1 && job->period == 0 && is_bare(&job->view[FROM]) && is_bare(&job->view[TO]))
        return (factorization){.cost = INFINITY};
    if (is_even_real(job) ||
        ((job->low_memory || (lanes < 4 * (int64_t)kernels->lanes && lanes % kernels->lanes != 0)) &&
         n * vector_bytes(kernels) > CPU_SPARE_BYTES / 2))
        return (factorization){.cost = INFINITY};

    return ordered_to_fold(job, choose_factors(request_for(job, kernels, false)));
}

/* Whether one kernel will do the tiles of several turns of the loop around the lanes; see groups_its_tiles(). */
static bool groups_tiles(const axis_job *job, const kernel_set *kernels, int lane_loop)
{
    const loop *lanes = &job->around[lane_loop];

    if (lane_loop <= job->fixed || lane_loop < job->around_count - 1 || job->kind != BRIM_C2C || job->period ||
        !codelet_of(kernels, job->n) || lanes->follows_batch || lanes->count < kernels->lanes)
        return false;
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (!is_plain(&job->view[s]) || lanes->stride[s] != job->view[s].unit)
            return false;
    return 2 * job->n * lanes->count * complex_bytes(kernels) <= costs_of(kernels)->line_group_bytes &&
           ((job->view[FROM].buffer != job->view[TO].buffer && !job->in_place) || lanes->count % kernels->lanes == 0);
}

static void consider_across_lines(const axis_job *job, const kernel_set *kernels, int lane_loop, double least,
                                  axis_method *best)
{
    const int64_t lanes = lane_loop < 0 ? 1 : job->around[lane_loop].count;
    const double waste = (double)round_up(lanes, viewed_lanes(job, kernels)) / (double)lanes;

    if (!may_beat(best, kernels, least * waste))
        return;

    axis_method m = {ACROSS_LINES, kernels, lane_loop, .factors = factors_across_lines(job, kernels, lanes)};

    if (lane_loop >= 0 && groups_tiles(job, kernels, lane_loop))
        m.factors.cost -=
            tile_cost(kernels, job->n, lanes, false) * (1 - costs_of(kernels)->grouped_tile / costs_of(kernels)->tile);

    consider(m, (m.factors.cost + tile_access_cost(job, &m)) * waste, best);
}

/* The passes along a line that come before and after its complex transform. */
static double line_processing_cost(const axis_job *job, const kernel_set *kernels)
{
    const costs *k = costs_of(kernels);

    if (job->kind != BRIM_R2R)
        return is_even_real(job) ? k->line_pass + k->line_start * kernels->lanes / (double)complex_length(job) : 0;
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (job->r2r[1] || packing_outline(job->r2r[0], s).groups < viewed_lanes(job, kernels))
            return INFINITY;

    const double start = LINE_PACKING_START_COST / (is_far(job, kernels) ? 2 : 1);

    return 2 * (LINE_PACKING_COST + start * kernels->lanes / (double)complex_length(job));
}

static bool has_plain_line(const axis_job *job, side s, const kernel_set *kernels)
{
    return is_contiguous(&job->view[s]) || has_pass_for_steps(job, &job->view[s], s, kernels);
}

/* No other line hides a lone one's wait between its passes. It is longer where a load cannot take its vector from
 * stores that are still under way, because they overlap. */
static double forwarding_cost(const axis_job *job, const axis_method *m)
{
    const int lanes = m->kernels->lanes;
    const double wait = costs_of(m->kernels)->forwarding * (m->factors.length[0] % lanes != 0 ? 1 : 0.5);

    return job->around_count == 0 ? wait * lanes / (double)complex_length(job) : 0;
}

static int64_t most_copied_bytes(const axis_job *job, const kernel_set *kernels)
{
    const bool has_codelets = largest_prime_factor(job->n) <= LARGEST_CODELET_PRIME;
    const bool is_quick = has_odd_line(job, kernels, FROM) && has_odd_line(job, kernels, TO) && has_codelets;

    if (job->kind == BRIM_R2C && !has_codelets)
        return SUMMED_COPY_BYTES;
    return job->kind == BRIM_C2R && is_quick ? costs_of(kernels)->hartley_copy_bytes : COMPLEX_COPY_BYTES;
}

/* Of both ends of an odd real line that is copied into a complex one, or else cut up. */
static double odd_line_cost(const axis_job *job, const kernel_set *kernels, bool copied)
{
    const double lines = kernels->lanes / (double)job->n;
    const double staged = STRIDED_COST / 4 * kernels->lanes + (copied ? COPIED_LINE_COST : HERMITIAN_COST) / 2 * lines;
    double cost = 0;

    for (side s = FROM; s < SIDE_COUNT; s++)
        cost += copied && has_odd_line(job, kernels, s)
                    ? ODD_LINE_COST + ODD_LINE_START_COST * lines + row_staging_cost(job, kernels, s)
                    : line_access_cost(job, kernels, s) + staged;
    return cost;
}

static void consider_within_line(const axis_job *job, const kernel_set *kernels, axis_method *best)
{
    const int64_t n = complex_length(job);
    const int64_t prime = largest_prime_factor(n);
    const double ends =
        line_access_cost(job, kernels, FROM) + line_access_cost(job, kernels, TO) + line_processing_cost(job, kernels);
    const bool as_complex =
        is_odd_real(job) && !job->low_memory && n * complex_bytes(kernels) <= most_copied_bytes(job, kernels);
    factor_request request = request_for(job, kernels, true);

    request.hermitian &= !as_complex;
    request.load = step_along(&job->view[FROM]);
    /* The load steps of a longer line are hidden by its wait for memory. */
    if (request.load != STEP_NONE && n * complex_bytes(kernels) <= costs_of(kernels)->short_line_bytes)
        request.saving[FROM] = LOADING_SAVING * line_access_cost(job, kernels, FROM);
    if (step_along(&job->view[TO]) == STEP_POWER)
        request.saving[TO] = SQUARING_SAVING * line_access_cost(job, kernels, TO);

    const axis_method within_line = {WITHIN_LINE, kernels, .keeps_all_bins = as_complex,
                                     .factors = choose_factors(request)};

    if (!is_odd_real(job) && has_plain_line(job, FROM, kernels) && has_plain_line(job, TO, kernels)) {
        const axis_method whole = {WITHIN_LINE, kernels, .factors = whole_line_factors(&request)};

        consider(whole, whole.factors.cost + ends, best);
    }
    consider(within_line,
             within_line.factors.cost + forwarding_cost(job, &within_line) +
                 (is_odd_real(job) ? odd_line_cost(job, kernels, as_complex) : ends),
             best);
    if (prime <= LARGEST_CODELET_PRIME || n < 4 * (int64_t)kernels->lanes ||
        (prime <= LARGEST_SMOOTH_PRIME && 4 * n * complex_bytes(kernels) > CPU_SPARE_BYTES / 2))
        return;

    const double copied_ends = is_odd_real(job) ? odd_line_cost(job, kernels, true) : ends;

    /* A multiple of the square of the lanes has two factors that fill whole vectors. The shortest may rule out others.
     */
    for (int64_t largest = 7, tried = 0; largest >= 2; largest -= largest == 3 ? 1 : 2) {
        const int64_t square = (int64_t)kernels->lanes * kernels->lanes;
        const int64_t padded = square * next_smooth(divide_up(2 * n - 2, square), (int)largest);
        const double growth = 2 * (double)padded / (double)n;
        const double fixed = (growth + 1) * costs_of(kernels)->line_pass + copied_ends;

        if (padded != tried && may_beat(best, kernels, growth * least_line_cost(kernels, padded) + fixed)) {
            const axis_method m = {WITHIN_CONVOLUTION, kernels, .padded = padded, .keeps_all_bins = true,
                                   .factors = choose_factors((factor_request){kernels, padded, .within_line = true,
                                                                              .short_factors = job->small_tiles})};

            consider(m, growth * m.factors.cost + fixed, best);
        }
        tried = padded;
    }
}

axis_method choose_method(const axis_job *job, const isa *widest, brim_precision precision)
{
    axis_method best = {.cost = INFINITY};
    double weight = 1; /* of the present set's cycles, in which the best cost is kept */

    if (job->woven) { /* its copy takes runs of the innermost loop */
        consider_across_lines(job, widest->kernels[precision], job->around_count - 1, 0, &best);
        return best;
    }
    for (const isa *set = widest; set;
         set = job->n > NARROW_VECTOR_LENGTH || job->runs_once ? NULL : isa_narrower(set)) {
        const kernel_set *kernels = set->kernels[precision];
        const double least = least_cost(kernels, complex_length(job));

        if (!may_beat(&best, kernels, least))
            break;
        if (job->period == 0 &&
            (best.vectorization != WITHIN_LINE || best.cost == INFINITY || complex_length(job) <= NARROW_LINE_LENGTH))
            consider_within_line(job, kernels, &best);
        for (int i = job->around_count - 1; i >= job->fixed; i--) {
            const axis_method rows = short_rows_method(job, set, precision, i);

            /* The longest fills wider vectors, and is quicker in those. */
            if (rows.cost < best.cost && (set == widest || job->n < LONGEST_SHORT_ROW))
                best = rows;
            consider_across_lines(job, kernels, job->around[i].exponent ? -1 : i, least, &best);
        }
        if (job->around_count == job->fixed)
            consider_across_lines(job, kernels, -1, least, &best);
        best.cost /= costs_of(kernels)->narrower;
        weight *= costs_of(kernels)->narrower;
    }
    best.cost *= weight;
    return best;
}
