/* Divides the steps of a small item between kernels of their own, which short_steps.c runs, and an inner plan. */
#ifndef BRIM_CPU_OUTER_STEPS_H
#define BRIM_CPU_OUTER_STEPS_H

#include "cpu/kernels/sets.h"
#include "cpu/plan/centering.h"
#include "cpu/plan/step_factors.h"

/* Larger items hardly feel what it takes to start a pass, and would need more of the stack. */
enum { LONGEST_BYTES = (8 << 10) + CACHE_LINE_BYTES };

static inline const problem_array *array_on(const problem *p, side s)
{
    return s == FROM ? &p->in : &p->out;
}

static inline bool converts(const problem *p, side s)
{
    return s == FROM ? problem_converts_input(p) : problem_converts_output(p) || p->store.output != BRIM_OUTPUT_VALUES;
}

static inline int number_parts(const problem *p, side s)
{
    return s == TO && p->store.output != BRIM_OUTPUT_VALUES ? 2 : array_scalars(array_on(p, s));
}

static inline int64_t item_numbers(const problem *p, side s)
{
    int64_t numbers = 1;

    for (int a = 0; a < p->rank; a++)
        numbers *= array_on(p, s)->length[a];
    return numbers;
}

static inline ptrdiff_t item_bytes(const problem *p, side s)
{
    return item_numbers(p, s) * number_parts(p, s) * (ptrdiff_t)precision_bytes(p->precision);
}

/* Centring stays with the inner plan, which may wrap another in shifts. */
static inline problem outer_steps(const problem *p)
{
    return without_centering(p, (uint32_t[]){UINT32_MAX, UINT32_MAX});
}

static inline bool has_steps(const problem *outer, side s)
{
    return converts(outer, s) || count_factors(outer, s) > 0;
}

/* The steps that the inner plan's own kernels do, which is sooner. */
typedef struct kept_steps {
    bool load;
    bool spectrum;
    bool power;
} kept_steps;

/* Whether some step gains from a kernel of its own, around an inner plan that is direct. This reads no table. */
brim_status short_steps_suit(const problem *p, const isa *widest, bool *suit);

/* Which steps the inner plan keeps, and whether it is then direct. */
brim_status examine_inner(const problem *p, const isa *widest, bool *is_direct, kept_steps *kept);

problem inner_problem(const problem *p, kept_steps kept);

/* The inner problem of a line whose only step is centring. */
problem between_shifts(const problem *p);

#endif
