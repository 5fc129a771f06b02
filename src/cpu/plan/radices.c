#include "cpu/plan/radices.h"

#include "core/factor.h"
#include "core/integers.h"
#include "cpu/plan/costs.h"

#include <float.h>

enum {
    /* Up to here a direct sum is quick, and more accurate than a convolution. */
    ALWAYS_SUMMED = 31,
    /* Addresses this far apart share a set of the second cache level, wherever pages are large. */
    SECOND_WAY_BYTES = 64 << 10,
    SECOND_WAYS = 16,
    /* A tile in scratch is aligned, and has at least this many ways of the first level to itself. */
    FIRST_WAYS = 8,
    /* Long sequences cost about as much as if every stage had this radix. */
    TYPICAL_RADIX = 16,
    /* In each transform of a convolution that outgrows the first cache level. */
    CONVOLUTION_STAGES = 2,
    /* A butterfly that outgrows the registers further is two layers of smaller ones, and spills only between those. */
    MOST_SPILLS = 2,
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
    bool crowds; /* the first stage may */
    radix_sequence so_far;
    radix_sequence best;
} search;

const codelet *codelet_of(const kernel_set *kernels, int64_t radix)
{
    const codelet *c = kernels->codelets;

    while (c->radix > radix)
        c++;
    return c->radix && c->radix == radix ? c : NULL;
}

double codelet_cost(const kernel_set *kernels, const codelet *c)
{
    const costs *k = costs_of(kernels);
    const double spills =
        c->radix > kernels->registers ? lesser((double)c->radix / kernels->registers - 1, MOST_SPILLS) : 0;

    return k->stage + (k->operation * c->operations + k->butterfly) / c->radix + k->spill * spills;
}

/* How many of a butterfly's inputs share a set of the first level. Those at a multiple of a way nearly do so too, as in
 * rows of n/2 + 1 bins, and each of them then lies in two cache lines. */
static int64_t inputs_in_a_set(int radix, int64_t distance)
{
    const int64_t skew = (distance + CACHE_LINE_BYTES) % LINE_PAIR_BYTES - CACHE_LINE_BYTES;
    const int64_t apart = CACHE_WAY_BYTES / min64((distance - skew) & (skew - distance), CACHE_WAY_BYTES);

    return skew ? min64(radix, LINE_PAIR_BYTES / abs64(skew)) / apart : radix / apart;
}

/* How badly the inputs of a butterfly evict each other from the cache, where elements lie `stride` apart. */
static double crowding(const search *s, int radix, ptrdiff_t stride, int64_t ways)
{
    const int64_t distance = s->n / radix * abs64(stride);

    if (distance < LINE_PAIR_BYTES || radix <= ways)
        return 0;

    const int64_t sharing = inputs_in_a_set(radix, distance);
    const bool thrashes =
        radix * min64(distance & -distance, SECOND_WAY_BYTES) > SECOND_WAYS * (int64_t)SECOND_WAY_BYTES;

    const double size = s->costs->crowded_anyhow + (double)radix / s->kernels->registers;

    return lesser(doublings(ways, sharing), 1) * size * (thrashes ? s->costs->thrashing : 1);
}

static bool overfills_sets(int64_t n, int radix, ptrdiff_t stride, int64_t most)
{
    const int64_t distance = n / radix * abs64(stride);

    return distance >= LINE_PAIR_BYTES && inputs_in_a_set(radix, distance) > most;
}

bool crowds_cache(const kernel_set *kernels, int64_t n, int radix, ptrdiff_t stride)
{
    return overfills_sets(n, radix, stride, costs_of(kernels)->ways);
}

static double scratch_crowding(const search *s, int radix)
{
    return s->costs->crowded_scratch * crowding(s, radix, s->ends.run_bytes, FIRST_WAYS);
}

/* At an end of the tile, where a copy through scratch may cost less; or in scratch, where `stride` is 0. */
static double crowding_cost(const search *s, int radix, ptrdiff_t stride, double weight, double copy, bool *copies)
{
    const double inside = weight * scratch_crowding(s, radix);
    const double outside = stride ? weight * crowding(s, radix, stride, s->costs->ways) : inside;

    *copies = outside > inside + copy;
    return *copies ? inside + copy : outside;
}

/* Extends `so_far` by codelets from number `next` on whose product is `n`. Radices fall, so that the largest needs no
 * twiddles, unless that would crowd the first stage. */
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

        if (radix > n || (r->count > 0 && !s->codelet[i]->variants[TWIDDLED]) || n % radix != 0)
            continue;

        const double staged = cost + s->cost[i] + (r->count ? s->costs->twiddle : 0);
        const double least_rest = s->least_bit_cost * floor_log2(n / radix);

        if (staged + least_rest >= s->best.cost) /* before the crowding, which takes longer to price */
            continue;

        r->cost = staged;
        if (r->count == 0)
            r->cost +=
                crowding_cost(s, radix, s->ends.in_stride, s->costs->crowded_load, s->costs->copy, &r->copies_in);
        if (r->count == 0 || radix == n)
            r->cost += crowding_cost(s, radix, radix == n ? s->ends.out_stride : 0, s->costs->crowded_store,
                                     s->ends.twiddled ? s->costs->twiddled_copy : s->costs->copy, &r->copies_out);
        if (r->cost + least_rest >= s->best.cost)
            continue;

        r->stage[r->count++] = (radix_choice){BY_CODELET, radix, s->codelet[i], 0};
        search_codelets(s, r->count == 1 && s->crowds ? 0 : i, n / radix);
        r->count--;
    }
    r->cost = cost;
}

static void list_codelets(search *s, int n)
{
    s->count = 0;
    s->least_bit_cost = DBL_MAX;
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

static double convolution_cost(const kernel_set *kernels, radix_choice option, double transform)
{
    const costs *k = costs_of(kernels);
    const double chirps = option.method == BY_BLUESTEIN ? 2 * k->twiddle : 0;
    const double outgrown = lesser(doublings(FIRST_CACHE_BYTES, 2 * vector_bytes(kernels) * option.convolution), 2);

    return ((2 * (transform + CONVOLUTION_STAGES * k->second_cache * outgrown) + k->gather) * option.convolution +
            k->convolution_call) /
               option.radix +
           2 * k->gather + chirps;
}

static void consider_convolution(const kernel_set *kernels, radix_choice option, bool rough, radix_choice *best,
                                 double *best_cost)
{
    const double typical = typical_radices(kernels, option.convolution, NULL).cost;

    if (convolution_cost(kernels, option, LEAST_OF_TYPICAL * typical) >= *best_cost)
        return;

    const double cost = convolution_cost(
        kernels, option,
        rough ? typical : choose_radices(kernels, option.convolution, in_scratch(vector_bytes(kernels))).cost);

    if (cost < *best_cost) {
        *best = option;
        *best_cost = cost;
    }
}

static double choose_prime(const kernel_set *kernels, int prime, bool rough, radix_choice *best)
{
    double cost = prime > LARGEST_SUMMED_PRIME ? INFINITY
                                               : costs_of(kernels)->sum_term * (double)round_up(prime / 2, ODD_BLOCK) +
                                                     2 * costs_of(kernels)->gather;

    *best = (radix_choice){BY_SUM, prime, NULL, 0};
    if (prime <= ALWAYS_SUMMED)
        return cost;
    /* Convolutions within convolutions would add up their errors. */
    if (largest_prime_factor(prime - 1) <= ALWAYS_SUMMED)
        consider_convolution(kernels, (radix_choice){BY_RADER, prime, NULL, prime - 1}, rough, best, &cost);
    for (int largest = 7, tried = 0; largest >= (rough ? 7 : 3); largest -= 2) {
        const int padded = (int)next_smooth(2 * prime - 2, largest);

        if (padded != tried)
            consider_convolution(kernels, (radix_choice){BY_BLUESTEIN, prime, NULL, padded}, rough, best, &cost);
        tried = padded;
    }
    return cost;
}

static double recall_prime(const kernel_set *kernels, int prime, known_primes *known, radix_choice *choice)
{
    int i = 0;

    while (i < known->count && known->choice[i].radix != prime)
        i++;
    if (i == known->count) {
        i = known->count < MAX_STAGES ? known->count++ : 0;
        known->cost[i] = choose_prime(kernels, prime, false, &known->choice[i]);
    }
    *choice = known->choice[i];
    return known->cost[i];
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

/* Gives `r` a stage for each prime of `n` that has no codelet, and returns what is left of `n`. */
static int add_primes(const kernel_set *kernels, int n, known_primes *known, radix_sequence *r)
{
    for (int rest = without_codelet_primes(n); rest > 1; r->count++) {
        const int prime = (int)largest_prime_factor(rest);
        radix_choice *choice = &r->stage[r->count];

        r->cost += known ? recall_prime(kernels, prime, known, choice) : choose_prime(kernels, prime, true, choice);
        r->cost += r->count ? costs_of(kernels)->twiddle : 0;
        rest /= prime;
        n /= prime;
    }
    return n;
}

/* A prime's butterfly reaches each number once, so crowding matters only where it would wait for each in turn. A
 * convolution stores them all in one burst, and a narrow vector fetches each cache line again. */
static void spare_primes_crowding(search *s, bool is_last)
{
    radix_sequence *r = &s->so_far;
    const radix_choice *last = &r->stage[r->count - 1];
    const bool narrow = vector_bytes(s->kernels) < CACHE_LINE_BYTES;
    const int64_t most = s->costs->crowded_prime;

    r->copies_in = narrow && overfills_sets(s->n, r->stage->radix, s->ends.in_stride, most);
    r->copies_out = is_last && last->method != BY_SUM && overfills_sets(s->n, last->radix, s->ends.out_stride, most);
    r->cost += (r->copies_in + r->copies_out) * s->costs->copy;
}

radix_sequence choose_radices_knowing(const kernel_set *kernels, int n, tile_ends ends, known_primes *known)
{
    search s; /* clearing its lists would take longer than most searches */

    s.kernels = kernels;
    s.costs = costs_of(kernels);
    s.n = n;
    s.ends = ends;
    s.so_far.count = 0;
    s.so_far.cost = 0;
    s.so_far.copies_in = s.so_far.copies_out = false;
    s.best.cost = INFINITY;

    const int rest = add_primes(kernels, n, known, &s.so_far);

    if (s.so_far.count > 0)
        spare_primes_crowding(&s, rest == 1);
    list_codelets(&s, rest);

    const int largest = s.count > 0 ? s.codelet[0]->radix : 1;

    s.crowds = crowding(&s, largest, ends.in_stride, s.costs->ways) > 0 || scratch_crowding(&s, largest) > 0;
    search_codelets(&s, 0, rest);
    return s.best;
}

radix_sequence choose_radices(const kernel_set *kernels, int n, tile_ends ends)
{
    return choose_radices_knowing(kernels, n, ends, &(known_primes){0});
}

radix_sequence typical_radices(const kernel_set *kernels, int n, known_primes *known)
{
    const double twiddle = costs_of(kernels)->twiddle;
    radix_sequence r = {0};
    const int rest = add_primes(kernels, n, known, &r);

    if (rest == 1)
        return r;

    const double even = log2(rest) / log2(TYPICAL_RADIX);
    const double least = r.count || rest <= kernels->codelets[0].radix ? 1 : 2;
    const double stage_count = even > least ? even : least;

    r.cost +=
        stage_count * (codelet_cost(kernels, codelet_of(kernels, TYPICAL_RADIX)) + twiddle) - (r.count ? 0 : twiddle);
    r.count += (int)ceil(stage_count);
    return r;
}

/* The primes of a convolution's own length are all summed, and the largest takes the most. */
int64_t prime_scratch(const radix_sequence *r)
{
    int64_t most = 0;

    for (const radix_choice *s = r->stage; s < r->stage + r->count; s++)
        if (s->method == BY_SUM)
            most = max64(most, s->radix);
        else if (s->method != BY_CODELET)
            most = max64(most, 2 * (int64_t)s->convolution + largest_prime_factor(s->convolution));
    return most;
}
