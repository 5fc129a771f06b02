/* Which stages transform a tile of a given length soonest. Costs are guesses, in cycles for each pair. */
#ifndef BRIM_CPU_PLAN_RECIPE_H
#define BRIM_CPU_PLAN_RECIPE_H

#include "cpu/stages.h"

typedef struct recipe_stage {
    stage_method method;
    int radix;
    const codelet *codelet;
    int convolution; /* its length, for Rader's and Bluestein's methods */
} recipe_stage;

typedef struct recipe {
    int count;
    recipe_stage stage[MAX_STAGES];
    double cost;
} recipe;

/* The largest prime that has a codelet. */
enum { LARGEST_CODELET_PRIME = 13 };

/* For any `n` from 1 to about twice MAX_TILE_LENGTH. */
recipe choose_recipe(const kernel_set *kernels, int n);

/* The pairs of scratch that its primes need. */
int64_t recipe_scratch(const kernel_set *kernels, const recipe *r);

#endif
