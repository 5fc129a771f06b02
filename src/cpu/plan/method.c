/* Chooses how to transform an axis, by guessing the cycles that each way takes. */
#include "cpu/plan/axis.h"

#include "core/factor.h"

/* Cycles for each vector. They need only rank the choices. */
#define CONVERT_COST 2.0 /* staging adjacent numbers */
#define TANGLE_TILE_COST 2.0
#define LINE_PASS_COST 2.5 /* any of the passes along a line */

/* Cycles for each number that is staged alone, each run of staged numbers, and each odd real line that is cut up. */
#define STRIDED_COST 1.5
#define RUN_COST 15.0
#define MIRROR_COST 800.0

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

static double line_port_cost(const kernel_set *kernels, const view *v, int64_t n)
{
    return is_contiguous(v) ? 0 : staging_cost(kernels, v, v->stride, n);
}

static double across_port_cost(const axis_job *job, const axis_method *m, side which)
{
    const view *v = &job->view[which];
    const loop *lanes = m->lane_loop < 0 ? NULL : &job->around[m->lane_loop];
    const bool has_rows = m->digits.count == 1;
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
    if (lanes && (!has_rows || stages_along_lanes(job->n, lanes, lanes->stride[which], v->stride)))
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

/* Several digits need room for a vector's width of lines, which must not dwarf the array. */
static digits across_digits(const axis_job *job, const kernel_set *kernels, int64_t lanes)
{
    const int64_t n = complex_length(job);

    if (n <= MAX_TILE_LENGTH) {
        const recipe r = choose_recipe(kernels, (int)n, (tile_ends){job->view[FROM].stride, job->view[TO].stride});
        const double cost = pass_cost(kernels, n, &r, false) + tile_cost(kernels, n, lanes, false);

        return (digits){1, {n}, cost + (is_tangled(job) ? TANGLE_TILE_COST : 0)};
    }
    if (is_tangled(job) ||
        ((job->frugal || lanes < 4 * (int64_t)kernels->lanes) && n * vector_bytes(kernels) > CPU_SPARE_BYTES / 2))
        return (digits){.cost = INFINITY};
    return choose_digits((split_request){kernels, n, false, is_odd_real(job)});
}

static void consider_across(const axis_job *job, const kernel_set *kernels, int lane_loop, axis_method *best)
{
    const int64_t lanes = lane_loop < 0 ? 1 : job->around[lane_loop].count;
    const axis_method m = {WAY_ACROSS, kernels, lane_loop, .digits = across_digits(job, kernels, lanes)};

    consider(m,
             (m.digits.cost + across_port_cost(job, &m, FROM) + across_port_cost(job, &m, TO)) *
                 lane_waste(kernels, lanes),
             best);
}

static void consider_lines(const axis_job *job, const kernel_set *kernels, axis_method *best)
{
    const int64_t n = complex_length(job);
    const int64_t prime = largest_prime_factor(n);
    const double ends = line_port_cost(kernels, &job->view[FROM], n) + line_port_cost(kernels, &job->view[TO], n) +
                        (is_tangled(job) ? LINE_PASS_COST : 0);
    const double mirroring = (STRIDED_COST / 2 + MIRROR_COST / (double)n) * kernels->lanes;
    const axis_method along = {WAY_ALONG, kernels,
                               .digits = choose_digits((split_request){kernels, n, true, is_odd_real(job)})};

    consider(along, along.digits.cost + ends + (is_odd_real(job) ? mirroring : 0), best);
    if (prime <= LARGEST_CODELET_PRIME || n < 4 * (int64_t)kernels->lanes ||
        (prime <= LARGEST_SMOOTH_PRIME && 4 * n * complex_bytes(kernels) > CPU_SPARE_BYTES / 2))
        return;
    /* Multiples of a square of lanes split into digits that fill them. */
    for (int largest = 2; largest <= 7; largest += largest == 2 ? 1 : 2) {
        const int64_t square = (int64_t)kernels->lanes * kernels->lanes;
        const int64_t padded = square * next_smooth(divide_up(2 * n - 2, square), largest);
        const axis_method m = {WAY_BLUESTEIN, kernels, .padded = padded,
                               .digits = choose_digits((split_request){kernels, padded, true, false})};

        consider(m, 2 * (m.digits.cost + LINE_PASS_COST) * (double)padded / (double)n + LINE_PASS_COST + ends, best);
    }
}

axis_method choose_method(const axis_job *job, const isa *widest, brim_precision precision)
{
    axis_method best = {.cost = INFINITY};

    for (const isa *set = widest; set; set = job->n > NARROW_VECTOR_LENGTH ? NULL : isa_narrower(set)) {
        const kernel_set *kernels = set->kernels[precision];

        for (int i = job->around_count - 1; i >= job->fixed; i--)
            consider_across(job, kernels, job->around[i].exponent ? -1 : i, &best);
        if (job->around_count == job->fixed)
            consider_across(job, kernels, -1, &best);
        if (job->period == 0)
            consider_lines(job, kernels, &best);
    }
    return best;
}
