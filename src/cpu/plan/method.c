/* Chooses how to transform an axis, by guessing the cycles that each way takes. */
#include "cpu/plan/axis.h"

#include "core/factor.h"

#include <math.h>

/* Cycles for each pair. They need only rank the choices. */
#define ZIP_COST 0.7
#define TRANSPOSE_COST 3.5
#define TURN_COST 6.0
#define CONVERT_COST 4.0 /* staging adjacent numbers */
#define TANGLE_TILE_COST 3.4
#define LINE_PASS_COST 6.5    /* any of the passes along a line */
#define SECOND_CACHE_COST 1.2 /* each stage of a tile that has outgrown the first cache level */
#define FAR_COST 12.0         /* a pass through distant memory, in long runs */
#define BIT_COST 1.6          /* each factor of two in a length that has not been split yet */

/* Cycles for each number that is staged alone, for each run of staged numbers, and for each tile. */
#define STRIDED_COST 1.5
#define RUN_COST 40.0
#define TILE_COST 70.0

enum {
    /* The digit that a length is assumed to split into before its divisors are tried. */
    TYPICAL_DIGIT_BITS = 9,
    /* Lengths whose primes stop here are promised little workspace, so only short ones may become convolutions. */
    LARGEST_SMOOTH_PRIME = 199,
    /* Beyond this length, wide vectors always fill. */
    NARROW_VECTOR_LENGTH = 2048,
    MAX_DIVISORS = 1024,
};

typedef struct splitter {
    const kernel_set *kernels;
    bool along;
    bool hermitian;
    bool far;
} splitter;

/* The share of the work that is done for `count` lanes, over the share that is needed. */
static double waste(const kernel_set *kernels, int64_t count)
{
    return (double)round_up(count, kernels->lanes) / (double)count;
}

static double pass_cost(const splitter *s, int64_t length, int64_t lanes)
{
    const recipe r = choose_recipe(s->kernels, (int)length);
    const int64_t pairs = min64(choose_tile_pairs(s->kernels, length, s->far), divide_up(lanes, s->kernels->lanes));
    const int64_t run_bytes = pairs * pair_bytes(s->kernels);
    double cost = r.cost + TILE_COST / (double)(length * pairs);

    if (2 * length * run_bytes > FIRST_CACHE_BYTES)
        cost += SECOND_CACHE_COST * r.count;
    if (s->far)
        cost += FAR_COST * (1 + fmax(0, log2((double)FAR_RUN_BYTES / (double)run_bytes)) / 2);
    return cost;
}

/* For a length that is too long for a tile. */
static double rough_cost(const splitter *s, int64_t length)
{
    const prime_factors factors = factorize(length);
    double cost = ceil(log2((double)length) / TYPICAL_DIGIT_BITS) * (TURN_COST + (s->far ? FAR_COST : 0));

    for (int i = 0; i < factors.count; i++)
        cost += factors.prime[i] > LARGEST_CODELET_PRIME ? choose_recipe(s->kernels, (int)factors.prime[i]).cost
                                                         : BIT_COST * log2((double)factors.prime[i]);
    return cost;
}

/* Those that fit a tile, 1 first. */
static int list_divisors(int64_t n, int64_t divisors[MAX_DIVISORS])
{
    const prime_factors factors = factorize(n);
    int count = 1;
    int latest = 0; /* a repeated prime extends only the divisors that it has just made */

    divisors[0] = 1;
    for (int i = 0; i < factors.count; i++) {
        const int first = i > 0 && factors.prime[i] == factors.prime[i - 1] ? latest : 0;

        latest = count;
        for (int j = first; j < latest && count < MAX_DIVISORS; j++)
            if (divisors[j] * factors.prime[i] <= MAX_TILE_LENGTH)
                divisors[count++] = divisors[j] * factors.prime[i];
    }
    return count;
}

static int64_t kept_of(const splitter *s, int64_t first_digit)
{
    return s->hermitian ? first_digit / 2 + 1 : first_digit;
}

/* The cost of `digit` as the next one of `d`, with `rest` left for later ones, which cost `rest_cost`. Along a line the
 * last digit gives the first pass its lanes, and the first digit gives the others theirs. */
static double split_cost(const splitter *s, const digits *d, int64_t digit, int64_t rest, double rest_cost)
{
    const int64_t kept = d->count == 0 ? kept_of(s, digit) : digit;
    const double later = rest_cost * (double)kept / (double)digit;

    if (s->along && rest < s->kernels->lanes)
        return INFINITY;
    if (!s->along || d->count > 0)
        return pass_cost(s, digit, INT32_MAX) + TURN_COST + later;
    if (kept < s->kernels->lanes)
        return INFINITY;
    return (pass_cost(s, digit, rest) + TURN_COST * waste(s->kernels, kept)) * waste(s->kernels, rest) +
           later * waste(s->kernels, kept);
}

static double last_digit_cost(const splitter *s, int64_t n, int64_t first_digit)
{
    return n > MAX_TILE_LENGTH ? INFINITY : pass_cost(s, n, s->along ? kept_of(s, first_digit) : INT32_MAX);
}

/* Appends the digits of `n` to `d`, and returns their cost. It looks one digit ahead. */
static double split_digits(const splitter *s, int64_t n, digits *d)
{
    int64_t divisors[MAX_DIVISORS];
    const int count = d->count < MAX_DIGITS - 1 ? list_divisors(n, divisors) : 0;
    double best_cost = d->count > 0 ? last_digit_cost(s, n, d->length[0]) : INFINITY;
    int64_t best = n;

    for (int i = 1; i < count && (d->count == 0 || n > 1 << TYPICAL_DIGIT_BITS); i++) {
        const int64_t rest = n / divisors[i];
        const double rest_cost = rest > MAX_TILE_LENGTH
                                     ? rough_cost(s, rest)
                                     : last_digit_cost(s, rest, d->count ? d->length[0] : divisors[i]);
        const double cost = rest > 1 ? split_cost(s, d, divisors[i], rest, rest_cost) : INFINITY;

        if (cost < best_cost) {
            best_cost = cost;
            best = divisors[i];
        }
    }

    const digits before = *d;

    d->length[d->count++] = best;
    return best == n ? best_cost : split_cost(s, &before, best, n / best, split_digits(s, n / best, d));
}

/* At least two. */
static digits choose_digits(const kernel_set *kernels, int64_t n, bool along, bool hermitian)
{
    const splitter s = {kernels, along, hermitian, n * complex_bytes(kernels) > SECOND_CACHE_BYTES};
    digits d = {0};

    d.cost = largest_prime_factor(n) > MAX_TILE_LENGTH ? INFINITY : split_digits(&s, n, &d);
    return d;
}

static double staging_cost(const kernel_set *kernels, const view *v, ptrdiff_t stride, int64_t run)
{
    const double each = abs64(stride) == v->unit ? CONVERT_COST : STRIDED_COST * kernels->lanes;
    const double lines = abs64(stride) > 2 * v->unit ? STRIDED_COST * kernels->lanes : 0;

    return each + lines + RUN_COST * kernels->lanes / (double)run;
}

static double line_port_cost(const kernel_set *kernels, const view *v, int64_t n)
{
    return is_plain(v) && v->stride == v->unit ? ZIP_COST : staging_cost(kernels, v, v->stride, n) + ZIP_COST;
}

static double across_port_cost(const axis_job *job, const axis_method *m, side which)
{
    const view *v = &job->view[which];
    const loop *lanes = m->lane_loop < 0 ? NULL : &job->around[m->lane_loop];
    const bool has_rows = m->digits.count == 1;

    if (lanes && is_plain(v) && lanes->stride[which] == v->unit)
        return ZIP_COST;
    if (has_rows && is_plain(v) && (v->stride == v->unit || complex_length(job) == 1))
        return TRANSPOSE_COST;
    if (lanes && (!has_rows || job->n == 1 || abs64(lanes->stride[which]) <= abs64(v->stride)))
        return ZIP_COST + staging_cost(m->kernels, v, lanes->stride[which], min64(lanes->count, 64));
    return TRANSPOSE_COST + staging_cost(m->kernels, v, v->stride, job->n);
}

/* Wider vectors issue fewer instructions a cycle, and the narrowest may have no fused multiply-add. */
static double cycles_per_number(const kernel_set *kernels, double pair_cost)
{
    const int vector_bytes = kernels->lanes * kernels->real_bytes;

    return pair_cost * (vector_bytes == 32 ? 1 : 1.3) / kernels->lanes;
}

static void consider(axis_method option, double pair_cost, axis_method *best)
{
    option.cost = cycles_per_number(option.kernels, pair_cost);
    if (option.cost < best->cost)
        *best = option;
}

/* Several digits need room for a pair's width of lines, which must not dwarf the array. */
static digits across_digits(const axis_job *job, const kernel_set *kernels, int64_t lanes)
{
    const int64_t n = complex_length(job);

    if (n <= MAX_TILE_LENGTH) {
        const double cost = pass_cost(&(splitter){.kernels = kernels}, n, lanes);

        return (digits){1, {n}, cost + (is_tangled(job) ? TANGLE_TILE_COST : 0)};
    }
    if (is_tangled(job) || (lanes < 2 * (int64_t)kernels->lanes && n * pair_bytes(kernels) > SPARE_BYTES / 2))
        return (digits){.cost = INFINITY};
    return choose_digits(kernels, n, false, is_odd_real(job));
}

static void consider_across(const axis_job *job, const kernel_set *kernels, int lane_loop, axis_method *best)
{
    const int64_t lanes = lane_loop < 0 ? 1 : job->around[lane_loop].count;
    const axis_method m = {WAY_ACROSS, kernels, lane_loop, .digits = across_digits(job, kernels, lanes)};

    consider(m,
             (m.digits.cost + across_port_cost(job, &m, FROM) + across_port_cost(job, &m, TO)) * waste(kernels, lanes),
             best);
}

static void consider_lines(const axis_job *job, const kernel_set *kernels, axis_method *best)
{
    const int64_t n = complex_length(job);
    const int64_t prime = largest_prime_factor(n);
    const double ends = line_port_cost(kernels, &job->view[FROM], n) + line_port_cost(kernels, &job->view[TO], n) +
                        (is_tangled(job) ? LINE_PASS_COST + TILE_COST * kernels->lanes / (double)n : 0);
    const axis_method along = {WAY_ALONG, kernels, .digits = choose_digits(kernels, n, true, is_odd_real(job))};

    consider(along, along.digits.cost + ends, best);
    if (prime <= LARGEST_CODELET_PRIME || n < 4 * (int64_t)kernels->lanes ||
        (prime <= LARGEST_SMOOTH_PRIME && 4 * n * complex_bytes(kernels) > SPARE_BYTES / 2))
        return;
    /* Multiples of a square of lanes split into digits that fill them. */
    for (int largest = 2; largest <= 7; largest += largest == 2 ? 1 : 2) {
        const int64_t square = (int64_t)kernels->lanes * kernels->lanes;
        const int64_t padded = square * next_smooth(divide_up(2 * n - 2, square), largest);
        const axis_method m = {WAY_BLUESTEIN, kernels, .padded = padded,
                               .digits = choose_digits(kernels, padded, true, false)};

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
