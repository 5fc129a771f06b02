/* Divides the steps of a small array between kernels of their own, which short_steps.c runs, and an inner plan. */
#ifndef BRIM_CPU_OUTER_STEPS_H
#define BRIM_CPU_OUTER_STEPS_H

#include "cpu/compile.h"
#include "cpu/plan/centering.h"
#include "cpu/plan/step_factors.h"

/* Larger arrays hardly feel what it takes to start a pass, and would need more of the stack. */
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

static inline ptrdiff_t number_bytes(const problem *p, side s)
{
    return number_parts(p, s) * (ptrdiff_t)precision_bytes(p->precision);
}

static inline ptrdiff_t item_bytes(const problem *p, side s)
{
    return item_numbers(p, s) * number_bytes(p, s);
}

static inline bool fills_a_vector(const problem *p, ptrdiff_t bytes)
{
    return bytes >= vector_bytes(isa_baseline()->kernels[p->precision]);
}

static inline bool centers_side(const problem *p, side s)
{
    return problem_centers(p, s == FROM ? p->load.centered : p->store.centered);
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

/* A factor that a call passes, for a packed array that is cut into rows, and those into groups. Pitches count the
 * factor's scalars. */
typedef struct factor_rows {
    int64_t numbers; /* of a row, which lies within an item; 0 if the factor allows no such cut */
    bool varies;     /* along a row, where it is then packed */
    int64_t pitch;
    int64_t group; /* rows within an item, or 0 if those of the whole batch are one group */
    int64_t group_pitch;
} factor_rows;

factor_rows cut_into_rows(const problem *p, side s, const factor_array *f);

/* Whether some step gains from a kernel of its own, around an inner plan that is direct. This reads no table. */
brim_status short_steps_suit(const problem *p, const isa *widest, bool *suit);

/* A cap may change between measuring a plan and making it, so it must not decide whether the plan is wrapped. */
brim_status draft_uncapped(cpu_plan *draft, const problem *p, const isa *widest);

/* Which steps the inner plan keeps, and whether it is then direct. */
brim_status examine_inner(const problem *p, const isa *widest, bool *is_direct, kept_steps *kept);

problem inner_problem(const problem *p, kept_steps kept);

/* The inner problem of one whose only step is centring. */
problem between_shifts(const problem *p);

#endif
