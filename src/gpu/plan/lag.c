#include "gpu/plan/lag.h"

#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum {
    USUAL_FUSED_BLOCKS = 5, /* on a multiprocessor: registers seldom allow more */
    ROUNDING_TILES = 2      /* by which a tile's ticket may come before its even share of a round */
};

static double units_in_wave(const gpu_schedule *s, const gpu_pass *passes, int resident_blocks)
{
    return (double)s->limits.multiprocessors * resident_blocks / (double)round_tiles(passes);
}

static int likely_resident_blocks(const gpu_schedule *s, const gpu_pass *passes)
{
    int64_t blocks = USUAL_FUSED_BLOCKS;

    for (int i = 0; i < kernel_passes(passes); i++)
        blocks = min64(blocks, blocks_by_shared_memory(&s->limits, passes[i].tile_bytes));
    return (int)blocks;
}

double lag_units(const gpu_schedule *s, const gpu_pass *passes, int resident_blocks)
{
    const double lag = 1 + FUSED_LAG_WAVES * units_in_wave(s, passes, resident_blocks);

    if (kernel_passes(passes) < MAX_KERNEL_PASSES)
        return lag;
    return fmax(lag, FILTERING_LAG_L2_SHARE * (double)s->limits.l2_bytes / unit_bytes(s, passes));
}

double likely_lag_units(const gpu_schedule *s, const gpu_pass *passes)
{
    return lag_units(s, passes, likely_resident_blocks(s, passes));
}

int ring_slots_wanted(const gpu_schedule *s, const gpu_pass *passes)
{
    const double slack = RING_SLACK_WAVES * units_in_wave(s, passes, likely_resident_blocks(s, passes));

    return 1 + (int)ceil(likely_lag_units(s, passes) + slack);
}

void choose_lags(const gpu_schedule *s, gpu_pass *passes, int resident_blocks)
{
    const double units = lag_units(s, passes, resident_blocks);

    for (int i = 1; i < kernel_passes(passes); i++) {
        const int64_t tiles = pass_tiles(&passes[i], 1);
        const double earlier = (double)passes[i - 1].lag / (double)pass_tiles(&passes[i - 1], 1);

        passes[i].lag = (int64_t)ceil((earlier + units) * (double)tiles) + ROUNDING_TILES;
        if (passes->ring_slots) /* or a producer would wait for a later ticket */
            passes[i].lag = min64(passes[i].lag, (passes->ring_slots - 1) * tiles);
    }
}
