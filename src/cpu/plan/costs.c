#include "cpu/plan/costs.h"

#include "cpu/isa/core.h"

enum { K = 1 << 10, M = 1 << 20 };
enum { OTHER_NARROW, OTHER_WIDE, XEON_NARROW, XEON_WIDE, ZEN5_NARROW, ZEN5_WIDE, COLUMNS };

static const costs columns[COLUMNS] = {
#define CYCLES(name, a, b, c, d, e, f) \
    [0].name = (a), [1].name = (b), [2].name = (c), [3].name = (d), [4].name = (e), [5].name = (f),
#define LIMIT CYCLES
#include "cpu/plan/cost_table.inc"
};

enum { OTHER_CORE, LIKE_XEON, LIKE_ZEN5 };

const cost_profile cost_profiles[COST_PROFILES] = {
    [OTHER_CORE] = {"other", &columns[OTHER_NARROW], &columns[OTHER_WIDE]},
    [LIKE_XEON] = {"Xeon", &columns[XEON_NARROW], &columns[XEON_WIDE]},
    [LIKE_ZEN5] = {"Zen 5", &columns[ZEN5_NARROW], &columns[ZEN5_WIDE]},
};

const cost_profile *current_profile = &cost_profiles[OTHER_CORE];

/* A core takes the measured profile of its maker unless its second cache level is much smaller than that one's. */
__attribute__((constructor)) static void choose_profile(void)
{
    const core_traits core = this_core();

    if (core.maker != MAKER_OTHER && core.second_cache_bytes >= M)
        current_profile = &cost_profiles[core.maker == MAKER_AMD ? LIKE_ZEN5 : LIKE_XEON];
}
