#include "cpu/plan/costs.h"

#include "cpu/isa/core.h"

enum { K = 1 << 10, M = 1 << 20 };
enum {
    ZEN3_NARROW,
    ICL_NARROW,
    ICL_WIDE,
    SPR_NARROW,
    SPR_WIDE,
    ZEN4_NARROW,
    ZEN4_WIDE,
    ZEN5_NARROW,
    ZEN5_WIDE,
    COLUMNS
};

static const costs columns[COLUMNS] = {
#define CYCLES(name, a, b, c, d, e, f, g, h, i)                                                                     \
    [0].name = (a), [1].name = (b), [2].name = (c), [3].name = (d), [4].name = (e), [5].name = (f), [6].name = (g), \
    [7].name = (h), [8].name = (i),
#define LIMIT CYCLES
#include "cpu/plan/cost_table.inc"
};

enum { OTHER_CORE, LIKE_ICL, LIKE_SPR, LIKE_ZEN4, LIKE_ZEN5 };

const cost_profile cost_profiles[COST_PROFILES] = {
    [OTHER_CORE] = {"other", &columns[ZEN3_NARROW], &columns[ICL_WIDE]},
    [LIKE_ICL] = {"Ice Lake", &columns[ICL_NARROW], &columns[ICL_WIDE]},
    [LIKE_SPR] = {"Sapphire Rapids", &columns[SPR_NARROW], &columns[SPR_WIDE]},
    [LIKE_ZEN4] = {"Zen 4", &columns[ZEN4_NARROW], &columns[ZEN4_WIDE]},
    [LIKE_ZEN5] = {"Zen 5", &columns[ZEN5_NARROW], &columns[ZEN5_WIDE]},
};

const cost_profile *current_profile = &cost_profiles[OTHER_CORE];

/* A core takes a profile of its maker unless its second cache level is much smaller than that one's. */
__attribute__((constructor)) static void choose_profile(void)
{
    enum { ZEN5_FAMILY = 0x1a };
    const core_traits core = this_core();

    if (core.maker == MAKER_AMD && core.second_cache_bytes >= M)
        current_profile = &cost_profiles[core.family >= ZEN5_FAMILY ? LIKE_ZEN5 : LIKE_ZEN4];
    if (core.maker == MAKER_INTEL && core.second_cache_bytes >= M)
        current_profile = &cost_profiles[core.second_cache_bytes / M >= 2 ? LIKE_SPR : LIKE_ICL];
}
