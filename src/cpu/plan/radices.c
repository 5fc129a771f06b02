#include "cpu/plan/radices.h"

#include "core/factor.h"
#include "core/integers.h"
#include "cpu/plan/costs.h"

#include <float.h>

#define SUM_TERM_COST 0.4 /* for each input of a prime that is summed directly */
#define GATHER_COST 1.6   /* a trip through scratch in a prime's butterfly */
#define CALL_COST 80.0    /* starting a convolution, for all of its vectors together */

enum {
    /* Up to here a direct sum is quick, and more accurate than a convolution. */
    ALWAYS_SUMMED = 31,
    /* Addresses this far apart share a set of the first cache level. */
    CACHE_WAY_BYTES = 4096,
    /* Likewise in the second, wherever pages are large. Missing that too costs this many times as much. */
    SECOND_WAY_BYTES = 64 << 10,
    SECOND_WAYS = 16,
    THRASHING_PENALTY = 6,
    /* Long sequences cost about as much as if every stage had this radix. */
    TYPICAL_RADIX = 16,
};

/* Looks for the codelets that finish a radix sequence. */
typedef struct search {
    const kernel_set *kernels;
    const costs *costs;
    int n;
    tile_ends ends;
    double least_bit_cost; /* no stage with twiddles takes less for each factor of two, which bounds the search */
    int count;
    const codelet *codelet[MAX_CODELETS]; /* those that divide the length */
    double cost[MAX_CODELETS];
    radix_sequence so_far;
    radix_sequence best;
} search;

static double codelet_cost(const kernel_set *kernels, const codelet *c)
{
    const costs *k = costs_of(kernels);
    const double spills = c->radix > kernels->registers ? (double)c->radix / kernels->registers - 1 : 0;

    return k->stage + (k->operation * c->operations + k->butterfly) / c->radix + k->spill * spills;
}

/* How badly the inputs of a butterfly evict each other from the cache, where elements lie `stride` apart. */
static double crowding(const search *s, int radix, ptrdiff_t stride)
{
    const int64_t distance = s->n / radix * abs64(stride);
    const int64_t sharing = radix * min64(distance & -distance, CACHE_WAY_BYTES) / CACHE_WAY_BYTES;
    const bool thrashes =
        radix * min64(distance & -distance, SECOND_WAY_BYTES) > SECOND_WAYS * (int64_t)SECOND_WAY_BYTES;

    return lesser(doublings(s->costs->ways, sharing), 1) * radix / s->kernels->registers *
           (thrashes ? THRASHING_PENALTY : 1);
}

/* Extends `so_far` by codelets from number `next` on whose product is `n`. Radices fall, so that the largest needs no
 * twiddles, unless that would crowd the first stage's loads. */
static void search_codelets(search *s, int next, int n)
{
    radix_sequence *r = &s->so_far;
    const double cost = r->cost;

    if (n == 1) {
        s->best = *r;
        return;
    }
    for (int i = next; i < s->count && r->count < MAX_STAGES; i++) {
        const int radix = s->codelet[i]->radix;

        if (radix > n || n % radix != 0 || (r->count > 0 && radix > LARGEST_COMMON_RADIX))
            continue;

        const double loads = r->count ? 0 : s->costs->crowded_load * crowding(s, radix, s->ends.in_stride);
        const double stores = radix < n ? 0 : s->costs->crowded_store * crowding(s, radix, s->ends.out_stride);

        r->cost = cost + s->cost[i] + (r->count ? s->costs->twiddle : 0) + lesser(loads, s->costs->copy) +
                  lesser(stores, s->costs->copy);
        r->copies_in = r->count ? r->copies_in : loads > s->costs->copy;
        r->copies_out = stores > s->costs->copy;
        if (r->cost + s->least_bit_cost * floor_log2(n / radix) >= s->best.cost)
            continue;

        const bool may_rise = r->count == 0 && crowding(s, s->codelet[0]->radix, s->ends.in_stride) > 0;

        r->stage[r->count++] = (radix_choice){BY_CODELET, radix, s->codelet[i], 0};
        search_codelets(s, may_rise ? 0 : i, n / radix);
        r->count--;
    }
    r->cost = cost;
}

static void list_codelets(search *s, int n)
{
    for (const codelet *c = s->kernels->codelets; c->radix; c++) {
        if (c->radix > n || n % c->radix != 0)
            continue;
        s->codelet[s->count] = c;
        s->cost[s->count] = codelet_cost(s->kernels, c);
        s->least_bit_cost =
            lesser(s->least_bit_cost, (s->cost[s->count] + s->costs->twiddle) / floor_log2(2 * c->radix - 1));
        s->count++;
    }
}

static void consider_convolution(const kernel_set *kernels, radix_choice option, radix_choice *best, double *best_cost)
{
    const costs *k = costs_of(kernels);
    const double each = 2 * choose_radices(kernels, option.convolution, IN_SCRATCH).cost + GATHER_COST;
    const double chirps = option.method == BY_BLUESTEIN ? 2 * k->twiddle : 0;
    const double cost = (each * option.convolution + CALL_COST) / option.radix + 2 * GATHER_COST + chirps;

    if (cost < *best_cost) {
        *best = option;
        *best_cost = cost;
    }
}

static void add_prime(const kernel_set *kernels, int prime, radix_sequence *r)
{
    const costs *k = costs_of(kernels);
    radix_choice best = {BY_SUM, prime, NULL, 0};
    double cost = SUM_TERM_COST * (double)round_up(prime / 2, ODD_BLOCK) + 2 * GATHER_COST;

    if (prime > ALWAYS_SUMMED) {
        /* Convolutions within convolutions would add up their errors. */
        if (largest_prime_factor(prime - 1) <= ALWAYS_SUMMED)
            consider_convolution(kernels, (radix_choice){BY_RADER, prime, NULL, prime - 1}, &best, &cost);
        for (int largest = 3, tried = 0; largest <= 7; largest += 2) {
            const int padded = (int)next_smooth(2 * prime - 2, largest);

            if (padded != tried)
                consider_convolution(kernels, (radix_choice){BY_BLUESTEIN, prime, NULL, padded}, &best, &cost);
            tried = padded;
        }
    }
    r->cost += cost + (r->count ? k->twiddle : 0);
    r->stage[r->count++] = best;
}

/* Unrolled, this divides only by constants. */
static int without_codelet_primes(int n)
{
    unsigned rest = (unsigned)n >> __builtin_ctz((unsigned)n);

#pragma GCC unroll 16
    for (unsigned odd = 3; odd <= LARGEST_CODELET_PRIME; odd += 2)
        while (rest % odd == 0)
            rest /= odd;
    return (int)rest;
}

radix_sequence choose_radices(const kernel_set *kernels, int n, tile_ends ends)
{
    search s = {kernels, costs_of(kernels), n, ends, .least_bit_cost = DBL_MAX, .best.cost = INFINITY};

    for (int rest = without_codelet_primes(n); rest > 1;) {
        const int prime = (int)largest_prime_factor(rest);

        add_prime(kernels, prime, &s.so_far);
        rest /= prime;
        n /= prime;
    }
    list_codelets(&s, n);
    search_codelets(&s, 0, n);
    return s.best;
}

radix_sequence typical_radices(const kernel_set *kernels, int n)
{
    const double twiddle = costs_of(kernels)->twiddle;
    const double stage_count = fmax(2, log2(n) / log2(TYPICAL_RADIX));
    const codelet *c = kernels->codelets;

    while (c->radix > TYPICAL_RADIX)
        c++;
    return (radix_sequence){.count = (int)ceil(stage_count),
                            .cost = stage_count * (codelet_cost(kernels, c) + twiddle) - twiddle};
}

int64_t prime_scratch(const kernel_set *kernels, const radix_sequence *r)
{
    int64_t most = 0;

    for (int i = 0; i < r->count; i++) {
        const radix_choice *s = &r->stage[i];

        if (s->method == BY_SUM) {
            most = max64(most, s->radix);
        } else if (s->method != BY_CODELET) {
            const radix_sequence inner = choose_radices(kernels, s->convolution, IN_SCRATCH);

            most = max64(most, 2 * (int64_t)s->convolution + prime_scratch(kernels, &inner));
        }
    }
    return most;
}
