#include "gpu/plan/primes.h"

#include "core/factor.h"
#include "core/integers.h"
#include "gpu/plan/tuning.h"

#include <math.h>

/* Padded lengths that Bluestein's method considers: a slightly longer one may need a stage less. */
enum { PADDED_CANDIDATES = 8 };

double stage_cost(int points)
{
    return STAGE_COST + RADIX_COST * points * points;
}

int max_radix(const gpu_schedule *s, bool idle)
{
    const int radix = s->problem.precision == BRIM_DOUBLE ? MAX_DOUBLE_RADIX : MAX_FLOAT_RADIX;

    return idle ? (int)min64(radix, MAX_IDLE_RADIX) : radix;
}

int max_direct_prime(const gpu_schedule *s)
{
    return s->problem.precision == BRIM_DOUBLE ? MAX_DOUBLE_PRIME : MAX_FLOAT_PRIME;
}

typedef struct inner_search {
    int max_radix;
    bool may_be_coprime;
    gpu_convolution trial;
    gpu_convolution best;
    double best_cost; /* for the whole length */
} inner_search;

static void consider_trial(inner_search *search)
{
    gpu_convolution *c = &search->trial;
    double cost = 0;

    c->coprime = search->may_be_coprime;
    for (int i = 0; i < c->count; i++) {
        cost += stage_cost(c->radix[i]) + log2(c->radix[i]);
        for (int j = 0; j < i; j++)
            c->coprime &= gcd64(c->radix[i], c->radix[j]) == 1;
    }
    cost = (cost - (c->coprime ? STAGE_COST / 2 * (c->count - 1) : 0)) * c->length;
    if (c->count >= 2 && cost < search->best_cost) {
        search->best = *c;
        search->best_cost = cost;
    }
}

/* Radices fall, so the middle stage, which does two butterflies and a multiply, has the smallest. */
static void search_radices(inner_search *search, int rest, int ceiling)
{
    gpu_convolution *c = &search->trial;

    if (rest == 1) {
        consider_trial(search);
        return;
    }
    for (int radix = ceiling; radix > 1 && c->count < MAX_INNER_FACTORS; radix--) {
        if (rest % radix != 0 || (radix > search->max_radix && largest_prime_factor(radix) != radix))
            continue;
        c->radix[c->count++] = radix;
        search_radices(search, rest / radix, radix);
        c->count--;
    }
}

static void search_length(inner_search *search, int length)
{
    search->trial = (gpu_convolution){.length = length};
    search_radices(search, length, (int)max64(search->max_radix, MAX_INNER_PRIME));
}

static void lay_out_convolution(gpu_convolution *c)
{
    int weight = 1;

    c->room = 1;
    for (int i = c->count - 1; i >= 0; i--) {
        c->weight[i] = weight;
        c->slot_weight[i] = c->room;
        weight *= c->radix[i];
        /* An odd stride keeps the middle stage's threads in different banks. */
        c->room = c->room * c->radix[i] | (i == c->count - 1);
    }
}

bool uses_rader(int prime)
{
    return largest_prime_factor(prime - 1) <= MAX_INNER_PRIME;
}

factor_method plan_convolution(const gpu_schedule *s, int prime, gpu_convolution *c)
{
    const bool rader = uses_rader(prime);
    inner_search search = {.max_radix = max_radix(s, false), .may_be_coprime = rader, .best_cost = INFINITY};

    if (rader)
        search_length(&search, prime - 1);
    for (int i = 0, length = 2 * prime - 3; !rader && i < PADDED_CANDIDATES; i++) {
        length = (int)next_smooth(length + 1, 7);
        search_length(&search, length);
    }
    *c = search.best;
    lay_out_convolution(c);
    c->reordered = rader;
    c->weighted = !rader;
    c->return_sign = rader ? -1 : 1; /* two forward transforms let Rader's one order serve both ends */
    c->room += rader;                /* for element 0, which stays outside the convolution */
    if (c->count == 0)               /* too long for the inner factors, and so for any tile */
        c->room = INT32_MAX;
    return rader ? FACTOR_RADER : FACTOR_BLUESTEIN;
}

void add_prime_costs(const gpu_schedule *s, int length, prime_costs *costs)
{
    const prime_factors factors = factorize(length);

    for (int f = 0; f < factors.count; f++) {
        gpu_convolution c;

        if (factors.prime[f] <= max_direct_prime(s)) {
            costs->butterfly = (int)max64(costs->butterfly, factors.prime[f]);
            continue;
        }
        costs->slowdown *=
            plan_convolution(s, (int)factors.prime[f], &c) == FACTOR_RADER ? RADER_SLOWDOWN : BLUESTEIN_SLOWDOWN;
        costs->room *= (double)c.room / (double)factors.prime[f];
    }
}
