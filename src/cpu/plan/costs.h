/* The constants of the planner's cost model, for the processor that it runs on. cost_table.inc explains each. */
#ifndef BRIM_CPU_PLAN_COSTS_H
#define BRIM_CPU_PLAN_COSTS_H

#include "cpu/kernels/kernels.h"

#include <math.h>

/* Data under this size stays in the first cache level, and addresses this far apart share one of its sets. */
enum { FIRST_CACHE_BYTES = 24 << 10, CACHE_WAY_BYTES = 4096 };

/* What a tile can count on of the second level. */
enum { SECOND_CACHE_BYTES = 256 << 10 };

typedef struct costs {
#define CYCLES(name, ...) double name;
#define LIMIT(name, ...) int64_t name;
#include "cpu/plan/cost_table.inc"
#undef CYCLES
#undef LIMIT
} costs;

typedef struct cost_profile {
    const char *core;
    const costs *narrow;
    const costs *wide;
} cost_profile;

enum { COST_PROFILES = 5 };

/* The first is for cores that are like none of the others. */
extern const cost_profile cost_profiles[COST_PROFILES];

/* Chosen when the library is loaded. Tests and the tuner may change it while no plan is being made. */
extern const cost_profile *current_profile;

static inline const costs *costs_of(const kernel_set *kernels)
{
    return vector_bytes(kernels) == CACHE_LINE_BYTES ? current_profile->wide : current_profile->narrow;
}

/* Unlike fmin(), this needs no call. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

/* How often `small` must double to reach `large`. */
static inline double doublings(int64_t small, int64_t large)
{
    return small < large ? log2((double)large / (double)small) : 0;
}

#endif
