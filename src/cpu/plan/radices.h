/* Which stages transform a tile of a given length soonest. Costs are guesses, in cycles for each vector. */
#ifndef BRIM_CPU_PLAN_RADICES_H
#define BRIM_CPU_PLAN_RADICES_H

#include "cpu/kernels/stages.h"

typedef struct radix_choice {
    stage_method method;
    int radix;
    const codelet *codelet;
    int convolution; /* its length, for Rader's and Bluestein's methods */
} radix_choice;

typedef struct radix_sequence {
    int count;
    radix_choice stage[MAX_STAGES];
    bool copies_in; /* the tile goes through scratch at that end, because its stride crowds the cache */
    bool copies_out;
    double cost;
} radix_sequence;

/* The largest prime that has a codelet, and the largest that may be summed directly. */
enum { LARGEST_CODELET_PRIME = 23, LARGEST_SUMMED_PRIME = 199 };

/* Between a tile's elements where its first stage loads them and its last stores them; 0 in scratch. */
typedef struct tile_ends {
    ptrdiff_t in_stride;
    ptrdiff_t out_stride;
    ptrdiff_t run_bytes; /* which is their distance there; 0 if it is not known */
    bool twiddled;       /* a copy out of scratch would spare the last stage its closing twiddles */
} tile_ends;

static inline tile_ends in_scratch(ptrdiff_t run_bytes)
{
    return (tile_ends){.run_bytes = run_bytes};
}

/* Of a first stage. */
double codelet_cost(const kernel_set *kernels, const codelet *c);

/* NULL if the radix has none. */
const codelet *codelet_of(const kernel_set *kernels, int64_t radix);

/* Whether the numbers of a first or last butterfly evict each other, where the tile's `n` elements lie `stride` apart.
 */
bool crowds_cache(const kernel_set *kernels, int64_t n, int radix, ptrdiff_t stride);

/* For any `n` that a tile can have, or that its primes are padded to. */
radix_sequence choose_radices(const kernel_set *kernels, int n, tile_ends ends);

/* The methods that have been chosen for primes without a codelet, each of which takes several searches. Starts as {0}.
 */
typedef struct known_primes {
    int count;
    radix_choice choice[MAX_STAGES];
    double cost[MAX_STAGES];
} known_primes;

/* The same, for one of many lengths that have primes in common. */
radix_sequence choose_radices_knowing(const kernel_set *kernels, int n, tile_ends ends, known_primes *known);

/* Only the cost and the count of stages that such a length tends to have. Its codelets take no search, and its primes
 * take none if `known` is NULL. */
radix_sequence typical_radices(const kernel_set *kernels, int n, known_primes *known);

/* Searching seldom finds a cost below this part of the typical one. */
#define LEAST_OF_TYPICAL 0.8

/* The vectors of scratch that its primes need. */
int64_t prime_scratch(const radix_sequence *r);

#endif
