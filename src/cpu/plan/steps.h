/* The problem's load and store steps, translated for the CPU. The rest of the planner asks only the questions here, and
 * run/steps.c does the work. */
#ifndef BRIM_CPU_PLAN_STEPS_H
#define BRIM_CPU_PLAN_STEPS_H

#include "cpu/plan/index_map.h"
#include "cpu/plan/sweeps.h"

/* What differs from one number to the next, on loading or on storing. */
typedef struct indexed_steps {
    uint32_t dimensions; /* a bit for each along which it does */
    int map_count;
    index_map *maps;
    factor_set factors;
    const tile_sweeps *sweeps; /* NULL, or all of that side's steps */
} indexed_steps;

/* A bin of a real transform whose index is 0 or n/2 on every axis is real. Where a schedule would leave rounding errors
 * in its imaginary part, each call ends by clearing that. Strides and offsets count the output's scalars. */
typedef struct real_bins {
    int batch_rank;
    iodim batch[BRIM_MAX_RANK];
    int64_t count;
    int64_t offset[]; /* within a batch item */
} real_bins;

typedef struct problem_steps {
    const isa *widest;
    brim_precision precision;
    int rank;
    int dimension_count;
    int64_t last_length; /* of the last axis */
    load_conversion load;
    indexed_steps indexed[SIDE_COUNT];
    int64_t folded;  /* as folded_distance() says */
    wide_real scale; /* what neither the twiddles nor `store` carry of it */
    store_conversion store;
    const real_bins *real_bins; /* NULL if none needs clearing */
} problem_steps;

/* Short rows with steps take their lanes from a batch of at least this many. Blocks of tiny items are its multiples. */
enum { LEAST_TINY_ITEMS = 8 };

/* Their kernels do no steps, so a block of rows goes through a pass for those. */
bool is_batch_of_short_rows(const problem *p);

bool has_load_steps(const problem *p);
bool has_store_steps(const problem *p);

static inline bool has_steps_on(const problem *p, side s)
{
    return s == FROM ? has_load_steps(p) : has_store_steps(p);
}

/* Whether the steps on that side need to know where a number lies, and along which dimensions they change. */
bool steps_need_index(const problem *p, side s);
uint32_t indexed_dimensions(const problem *p, side s);

/* Whether that side's steps are the same `step` places along dimension `outer` as `count` along `inner`. */
bool factors_continue(const problem *p, side s, int outer, int64_t step, int inner, int64_t count);

/* A bit for each axis along which that side's numbers are moved, padded or dropped. */
uint32_t mapped_axes(const problem *p, side s);

/* Whether a tile may take its numbers from where those of another tile go. */
bool loads_from_other_lines(const problem *p);

/* How much of the transform's axis the array on that side lacks, from 0 to below 1. */
double absent_share(const problem *p, side s, int axis);

/* Between the two bins of a complex line that are stored as their sum, or 0. */
int64_t folded_distance(const problem *p);

/* Whether that side's steps are one factor of a real transform's bins, adjacent along the real axis and the
 * same along the others. It commutes with their transforms, so it is left to the real axis, which can take it for
 * little. */
bool only_multiplies_real_axis(const problem *p, side s);

/* Whether those strides put an item of the array's shape into one run, with that many scalars for each element. */
bool has_packed_strides(const problem *p, const problem_array *array, const int64_t *stride, int64_t scalars);

/* Whether that side has steps that move no number, and its items and their factors are each one run of numbers. */
bool has_packed_steps(const problem *p, side s);

/* Whether one pass along packed items can take that side's steps, between its array and bins that lie elsewhere. */
bool has_steps_for_a_pass(const problem *p, side s);

/* Whether the store steps are only factors, and those and the output's items are each one run of numbers. */
bool only_multiplies_packed_items(const problem *p);

/* Whether the store steps may be nothing but a spectrum that the plan holds, of packed items. */
bool has_lone_spectrum(const problem *p);

problem without_spectrum(const problem *p);

/* Whether the output array can hold the numbers between two axes, each where its result will be. */
bool output_holds_bins(const problem *p);

/* The scale, where a table of twiddles can carry it for nothing; otherwise 1, and it is a store step. */
double scale_in_twiddles(const problem *p);

store_conversion store_conversion_of(const problem *p);

brim_status translate_steps(table_store *store, const problem *whole, const isa *widest, const schedule *s,
                            problem_steps *steps);

#endif
