#include "cpu/plan/recipe.h"

#include "core/factor.h"
#include "core/integers.h"

#include <math.h>

/* Cycles for each pair. They need only rank the choices, and were fitted to timings of single stages. */
#define OPERATION_COST 0.5 /* one arithmetic instruction */
#define STAGE_COST 2.4     /* the least that a stage takes, for its loads and stores */
#define SPILL_COST 0.3     /* each time that a butterfly's values fill the registers over again */
#define TWIDDLE_COST 2.0
#define LEAST_BIT_COST 1.6 /* no stage with twiddles takes less for each factor of two, which bounds the search */
#define SUM_TERM_COST 0.5  /* for each leg of a prime that is summed directly */
#define GATHER_COST 2.4    /* a trip through scratch in a prime's butterfly */
#define CALL_COST 80.0     /* starting a convolution, for all of its pairs together */

/* Up to here a direct sum is quick, and more accurate than a convolution. */
enum { ALWAYS_SUMMED = 31 };

static double codelet_cost(const kernel_set *kernels, const codelet *c)
{
    const double spills = 2 * c->radix > kernels->registers ? 2.0 * c->radix / kernels->registers - 1 : 0;
    const double arithmetic = OPERATION_COST * c->operations / c->radix;

    return (arithmetic > STAGE_COST ? arithmetic : STAGE_COST) + SPILL_COST * spills;
}

/* Extends `so_far` by codelets from `c` on whose product is `n`, and keeps the cheapest outcome in `best`. */
static void search_codelets(const kernel_set *kernels, const codelet *c, int n, recipe *so_far, recipe *best)
{
    const double cost = so_far->cost;

    if (n == 1) {
        *best = *so_far;
        return;
    }
    for (; c->radix && so_far->count < MAX_STAGES; c++) {
        if (c->radix > n || n % c->radix != 0)
            continue;
        so_far->cost = cost + codelet_cost(kernels, c) + (so_far->count ? TWIDDLE_COST : 0);

        const int rest = n / c->radix;
        const double least_rest = LEAST_BIT_COST * floor_log2(rest);

        if (so_far->cost + least_rest >= best->cost)
            continue;
        so_far->stage[so_far->count++] = (recipe_stage){BY_CODELET, c->radix, c, 0};
        search_codelets(kernels, c, rest, so_far, best);
        so_far->count--;
    }
    so_far->cost = cost;
}

static void consider_convolution(const kernel_set *kernels, recipe_stage option, recipe_stage *best, double *best_cost)
{
    const double each = 2 * choose_recipe(kernels, option.convolution).cost + GATHER_COST;
    const double chirps = option.method == BY_BLUESTEIN ? 2 * TWIDDLE_COST : 0;
    const double cost = (each * option.convolution + CALL_COST) / option.radix + 2 * GATHER_COST + chirps;

    if (cost < *best_cost) {
        *best = option;
        *best_cost = cost;
    }
}

static void add_prime(const kernel_set *kernels, int prime, recipe *r)
{
    recipe_stage best = {BY_SUM, prime, NULL, 0};
    double cost = SUM_TERM_COST * 2 * (double)round_up(prime / 2, ODD_BLOCK) + 2 * GATHER_COST;

    if (prime > ALWAYS_SUMMED) {
        /* Convolutions within convolutions would add up their errors. */
        if (largest_prime_factor(prime - 1) <= ALWAYS_SUMMED)
            consider_convolution(kernels, (recipe_stage){BY_RADER, prime, NULL, prime - 1}, &best, &cost);
        for (int largest = 3; largest <= 7; largest += 2) {
            const int padded = (int)next_smooth(2 * prime - 2, largest);

            consider_convolution(kernels, (recipe_stage){BY_BLUESTEIN, prime, NULL, padded}, &best, &cost);
        }
    }
    r->cost += cost + (r->count ? TWIDDLE_COST : 0);
    r->stage[r->count++] = best;
}

/* The largest radix goes first, where it needs no twiddles. */
recipe choose_recipe(const kernel_set *kernels, int n)
{
    const prime_factors factors = factorize(n);
    recipe so_far = {0};
    recipe best = {.cost = INFINITY};

    for (int i = factors.count - 1; i >= 0 && factors.prime[i] > LARGEST_CODELET_PRIME; i--) {
        add_prime(kernels, (int)factors.prime[i], &so_far);
        n /= (int)factors.prime[i];
    }
    search_codelets(kernels, kernels->codelets, n, &so_far, &best);
    return best;
}

int64_t recipe_scratch(const kernel_set *kernels, const recipe *r)
{
    int64_t most = 0;

    for (int i = 0; i < r->count; i++) {
        const recipe_stage *s = &r->stage[i];

        if (s->method == BY_SUM) {
            most = max64(most, s->radix);
        } else if (s->method != BY_CODELET) {
            const recipe inner = choose_recipe(kernels, s->convolution);

            most = max64(most, 2 * (int64_t)s->convolution + recipe_scratch(kernels, &inner));
        }
    }
    return most;
}
