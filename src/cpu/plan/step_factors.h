/* All that the input or the output is multiplied by: the problem's factors, the windows, and phases that centre the
 * other side. Dimensions are numbered as the problem's axes, and then its batch dimensions. */
#ifndef BRIM_CPU_PLAN_STEP_FACTORS_H
#define BRIM_CPU_PLAN_STEP_FACTORS_H

#include "cpu/plan/tables.h"

/* It is indexed as the array lies. */
typedef struct step_factor {
    const char *table; /* or NULL, and the call has it at `slot` */
    int slot;
    bool complex;
    ptrdiff_t stride[MAX_DIMENSIONS];
} step_factor;

typedef struct factor_set {
    int paired_axis; /* NO_AXIS, or the real one of even length, along which a number is two neighbours */
    int count;
    step_factor *factor;
} factor_set;

/* The problem's own, without windows and phases. */
const factor_list *given_factors(const problem *p, side s);

int count_factors(const problem *p, side s);

/* A bit for each axis that has a window or phases. */
uint32_t weighted_axes(const problem *p, side s);

/* A bit for each dimension along which some factor changes. */
uint32_t factor_dimensions(const problem *p, side s);

/* One of the problem's own, with the table that the problem has, if any. */
step_factor given_factor(const problem *p, side s, int slot);

/* `twiddled` has a bit for each axis of this same side that the twiddles centre, which `p` no longer says. */
brim_status list_step_factors(table_store *store, const problem *p, side s, uint32_t twiddled, factor_set *set);

/* How far an iteration moves the index of its dimension, which counts reals where a number is a pair of them. */
static inline int64_t index_step(const factor_set *set, const loop *l, side s)
{
    return l->index_stride[s] * (l->axis == set->paired_axis ? 2 : 1);
}

/* The loops along the rows of a tile's staging, and from one row to the next. */
static inline const loop *staged_columns(const pass *p, side s)
{
    return p->endpoint[s].layout == LAYOUT_ROWS ? &p->elements : &p->lanes;
}

static inline const loop *staged_rows(const pass *p, side s)
{
    return p->endpoint[s].layout == LAYOUT_ROWS ? &p->lanes : &p->elements;
}

#endif
