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

/* The largest prime that has a codelet. */
enum { LARGEST_CODELET_PRIME = 13 };

/* Between a tile's elements where its first stage loads them and its last stores them; 0 in scratch. */
typedef struct tile_ends {
    ptrdiff_t in_stride;
    ptrdiff_t out_stride;
} tile_ends;

#define IN_SCRATCH ((tile_ends){0, 0})

/* For any `n` that a tile can have, or that its primes are padded to. */
radix_sequence choose_radices(const kernel_set *kernels, int n, tile_ends ends);

/* Only the cost and the count of stages that such a length tends to have. It takes no search. */
radix_sequence typical_radices(const kernel_set *kernels, int n);

/* The vectors of scratch that its primes need. */
int64_t prime_scratch(const kernel_set *kernels, const radix_sequence *r);

#endif
