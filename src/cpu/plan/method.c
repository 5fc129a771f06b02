/* Chooses how to vectorise an axis, by guessing the cycles that each method takes. */
#include "cpu/plan/job.h"

#include "core/factor.h"

/* Cycles for each vector. They need only rank the choices. */
#define CONVERT_COST 2.0 /* staging adjacent numbers */
#define REAL_TILE_COST 2.0
#define LINE_PASS_COST 2.5 /* any of the passes along a line */

/* Cycles for each number that is staged alone, each run of staged numbers, and each odd real line that is cut up. */
#define STRIDED_COST 1.5
#define RUN_COST 15.0
#define HERMITIAN_COST 800.0

enum {
    /* Lengths whose primes stop here are promised little workspace, so only short ones may become convolutions. */
    LARGEST_SMOOTH_PRIME = 199,
    /* Beyond this length, wide vectors always fill. */
    NARROW_VECTOR_LENGTH = 2048,
};

static double staging_cost(const kernel_set *kernels, const view *v, ptrdiff_t stride, int64_t run)
{
    const double each = abs64(stride) == v->unit ? CONVERT_COST : STRIDED_COST * kernels->lanes;
    const double lines = abs64(stride) > 2 * v->unit ? STRIDED_COST * kernels->lanes : 0;

    return each + lines + RUN_COST * kernels->lanes / (double)run;
}

static double line_endpoint_cost(const kernel_set *kernels, const view *v, int64_t n)
{
    return is_contiguous(v) ? 0 : staging_cost(kernels, v, v->stride, n);
}

static double tile_endpoint_cost(const axis_job *job, const axis_method *m, side which)
{
    const view *v = &job->view[which];
    const loop *lanes = m->lane_loop < 0 ? NULL : &job->around[m->lane_loop];
    const bool has_rows = m->factors.count == 1;
    const bool by_scalars = complex_length(job) < m->kernels->lanes;
    const double transposing = by_scalars
                                   ? STRIDED_COST * m->kernels->lanes
                                   : transpose_cost(m->kernels, complex_length(job), costs_of(m->kernels)->transpose);

    if (lanes && is_plain(v) && lanes->stride[which] == v->unit && lanes->count >= m->kernels->lanes)
        return 0;
    if (lanes && is_plain(v) && lanes->stride[which] == v->unit)
        return RUN_COST + STRIDED_COST * (double)lanes->count;
    if (has_rows && is_plain(v) && (v->stride == v->unit || complex_length(job) == 1))
        return transposing + (is_far(job) ? costs_of(m->kernels)->far_rows : 0);
    if (lanes && (!has_rows || stages_by_lanes(job->n, lanes, lanes->stride[which], v->stride)))
        return staging_cost(m->kernels, v, lanes->stride[which], min64(lanes->count, 64));
    return transposing + staging_cost(m->kernels, v, v->stride, job->n);
}

/* The narrowest vectors may have no fused multiply-add. */
static double cycles_per_number(const kernel_set *kernels, double vector_cost)
{
    return vector_cost * (vector_bytes(kernels) == 16 ? 1.3 : 1) / kernels->lanes;
}

static void consider(axis_method option, double vector_cost, axis_method *best)
{
    option.cost = cycles_per_number(option.kernels, vector_cost);
    if (option.cost < best->cost)
        *best = option;
}

/* Several passes need room for a vector's width of lines, which must not dwarf the array. */
static factorization factors_across_lines(const axis_job *job, const kernel_set *kernels, int64_t lanes)
{
    const int64_t n = complex_length(job);

    if (n <= MAX_TILE_LENGTH) {
        const radix_sequence r =
            choose_radices(kernels, (int)n, (tile_ends){job->view[FROM].stride, job->view[TO].stride});
        const double cost = pass_cost(kernels, n, &r, false) + tile_cost(kernels, n, lanes, false);

        return (factorization){1, {n}, cost + (is_even_real(job) ? REAL_TILE_COST : 0)};
    }
    if (is_even_real(job) ||
        ((job->low_memory || lanes < 4 * (int64_t)kernels->lanes) && n * vector_bytes(kernels) > CPU_SPARE_BYTES / 2))
        return (factorization){.cost = INFINITY};
    return choose_factors((factor_request){kernels, n, false, is_odd_real(job)});
}

static void consider_across_lines(const axis_job *job, const kernel_set *kernels, int lane_loop, axis_method *best)
{
    const int64_t lanes = lane_loop < 0 ? 1 : job->around[lane_loop].count;
    const axis_method m = {ACROSS_LINES, kernels, lane_loop, .factors = factors_across_lines(job, kernels, lanes)};

    consider(m,
             (m.factors.cost + tile_endpoint_cost(job, &m, FROM) + tile_endpoint_cost(job, &m, TO)) *
                 lane_waste(kernels, lanes),
             best);
}

static void consider_within_line(const axis_job *job, const kernel_set *kernels, axis_method *best)
{
    const int64_t n = complex_length(job);
    const int64_t prime = largest_prime_factor(n);
    const double ends = line_endpoint_cost(kernels, &job->view[FROM], n) +
                        line_endpoint_cost(kernels, &job->view[TO], n) + (is_even_real(job) ? LINE_PASS_COST : 0);
    const double conjugating = (STRIDED_COST / 2 + HERMITIAN_COST / (double)n) * kernels->lanes;
    const axis_method within_line = {WITHIN_LINE, kernels,
                                     .factors = choose_factors((factor_request){kernels, n, true, is_odd_real(job)})};

    consider(within_line, within_line.factors.cost + ends + (is_odd_real(job) ? conjugating : 0), best);
    if (prime <= LARGEST_CODELET_PRIME || n < 4 * (int64_t)kernels->lanes ||
        (prime <= LARGEST_SMOOTH_PRIME && 4 * n * complex_bytes(kernels) > CPU_SPARE_BYTES / 2))
        return;
    /* A multiple of the square of the lanes has two factors that fill whole vectors. */
    for (int largest = 2; largest <= 7; largest += largest == 2 ? 1 : 2) {
        const int64_t square = (int64_t)kernels->lanes * kernels->lanes;
        const int64_t padded = square * next_smooth(divide_up(2 * n - 2, square), largest);
        const axis_method m = {WITHIN_CONVOLUTION, kernels, .padded = padded,
                               .factors = choose_factors((factor_request){kernels, padded, true, false})};

        consider(m, 2 * (m.factors.cost + LINE_PASS_COST) * (double)padded / (double)n + LINE_PASS_COST + ends, best);
    }
}

axis_method choose_method(const axis_job *job, const isa *widest, brim_precision precision)
{
    axis_method best = {.cost = INFINITY};

    for (const isa *set = widest; set; set = job->n > NARROW_VECTOR_LENGTH ? NULL : isa_narrower(set)) {
        const kernel_set *kernels = set->kernels[precision];

        for (int i = job->around_count - 1; i >= job->fixed; i--)
            consider_across_lines(job, kernels, job->around[i].exponent ? -1 : i, &best);
        if (job->around_count == job->fixed)
            consider_across_lines(job, kernels, -1, &best);
        if (job->period == 0)
            consider_within_line(job, kernels, &best);
    }
    return best;
}
