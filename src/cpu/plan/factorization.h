/* Factors a length into the passes that transform it soonest. Costs are guesses, in cycles for each vector. */
#ifndef BRIM_CPU_PLAN_FACTORIZATION_H
#define BRIM_CPU_PLAN_FACTORIZATION_H

#include "cpu/plan/pass.h"
#include "cpu/plan/tiles.h"

#define TILE_POINT_COST 0.5 /* more for each point of the longest tile, where scratch is to be small */

typedef struct factorization {
    int count;
    int64_t length[MAX_FACTORS];
    double cost;     /* infinite if there is none */
    bool whole_line; /* one kernel does both of two factors, wherever the line is contiguous */
    bool loads;      /* the first butterflies do the request's load step */
} factorization;

typedef struct factor_request {
    const kernel_set *kernels;
    int64_t n;
    bool within_line;         /* the lanes come from the line itself */
    bool hermitian;           /* only half of the first pass's outputs are kept */
    bool centers[SIDE_COUNT]; /* its twiddles should, which takes an even first factor, or an even rest */
    bool rough;               /* prices need not be exact */
    bool short_factors;       /* their tiles are to be small, whatever that costs */
    register_step load;
    double saving[SIDE_COUNT]; /* if its butterflies do that, or store powers; 0 if they are not to */
} factor_request;

/* A codelet's radix, and then the lanes of a vector. */
factorization whole_line_factors(const factor_request *request);

/* At least two. */
factorization choose_factors(factor_request request);

static inline bool is_long_line(const kernel_set *kernels, int64_t n)
{
    return n * complex_bytes(kernels) > costs_of(kernels)->near_line_bytes;
}

/* Whether the first of `count` passes over a line of `n` has a twiddle for every number. */
static inline bool has_whole_table(const kernel_set *kernels, int64_t n, int count)
{
    return count == 2 && n * complex_bytes(kernels) <= costs_of(kernels)->whole_table_bytes;
}

/* The work that is done for `count` lanes, over the work that is needed. */
static inline double lane_waste(const kernel_set *kernels, int64_t count)
{
    return (double)round_up(count, kernels->lanes) / (double)count;
}

#endif
