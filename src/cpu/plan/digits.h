/* Splits a length into the passes that transform it soonest. Costs are guesses, in cycles for each pair. */
#ifndef BRIM_CPU_PLAN_DIGITS_H
#define BRIM_CPU_PLAN_DIGITS_H

#include "cpu/plan/schedule.h"

/* Sizes that data must stay under to be in each level of a typical core's cache. */
enum { FIRST_CACHE_BYTES = 24 << 10, SECOND_CACHE_BYTES = 384 << 10, SHARED_CACHE_BYTES = 4 << 20 };

/* Zipping or unzipping a pair, and the fixed cycles of a tile. */
#define ZIP_COST 0.7
#define TILE_COST 60.0

typedef struct digits {
    int count;
    int64_t length[MAX_DIGITS];
    double cost; /* infinite if there is no way */
} digits;

typedef struct split_request {
    const kernel_set *kernels;
    int64_t n;
    bool along;     /* the lanes come from the line itself */
    bool hermitian; /* only half of the first digit's outputs are kept */
} split_request;

/* At least two. */
digits choose_digits(split_request request);

/* Pairs in each element of a tile with that many elements, whose runs lie `far` from the core or not. */
int64_t choose_tile_pairs(const kernel_set *kernels, int64_t elements, bool far);

/* Its butterflies, and its trips through the caches. */
double pass_cost(const kernel_set *kernels, int64_t length, bool far);

/* What a pass adds to that for the shape of its tiles, when there are `lanes` lanes. */
double tile_cost(const kernel_set *kernels, int64_t length, int64_t lanes, bool far);

/* Moving a pair across the lanes of a tile of that length. */
double transpose_cost(const kernel_set *kernels, int64_t length);

static inline bool is_widest(const kernel_set *kernels)
{
    return kernels->lanes * kernels->real_bytes == CACHE_LINE_BYTES;
}

/* The work that is done for `count` lanes, over the work that is needed. */
static inline double lane_waste(const kernel_set *kernels, int64_t count)
{
    return (double)round_up(count, kernels->lanes) / (double)count;
}

#endif
