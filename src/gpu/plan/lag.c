#include "gpu/plan/lag.h"

#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum {
    USUAL_FUSED_BLOCKS = 5, /* on a multiprocessor: registers seldom allow more */
    LEAST_RING_SLOTS = 3,   /* one being written, one waiting, one being read */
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

static double units_in_l2(const gpu_schedule *s, const gpu_pass *passes, double share)
{
    return share * (double)s->limits.l2_bytes / unit_bytes(s, passes);
}

/* Enough that a unit's last producer has ended when its first consumer starts, if L2 holds that much. */
static double lag_units(const gpu_schedule *s, const gpu_pass *passes, int resident_blocks)
{
    const double wave = units_in_wave(s, passes, resident_blocks);
    const double cached = units_in_l2(s, passes, LAG_L2_SHARE) / (kernel_passes(passes) - 1) - 1;
    const double gap = fmax(LEAST_LAG_WAVES * wave, fmin(MOST_LAG_WAVES * wave, cached));

    return 1 + (passes->ring_slots ? fmin(gap, RING_LAG_SHARE * (passes->ring_slots - 2)) : gap);
}

double likely_lag_units(const gpu_schedule *s, const gpu_pass *passes)
{
    return lag_units(s, passes, likely_resident_blocks(s, passes));
}

int ring_slots_wanted(const gpu_schedule *s, const gpu_pass *passes)
{
    return (int)fmax(LEAST_RING_SLOTS, units_in_l2(s, passes, RING_L2_SHARE));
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
