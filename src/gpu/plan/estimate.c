#include "gpu/plan/estimate.h"

#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/tuning.h"

#include <math.h>

/* Whether every run starts on a sector boundary and fills whole sectors, given an aligned array. */
static bool runs_are_aligned(const gpu_schedule *s, const gpu_pass *pass, side at, int64_t run)
{
    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = tile_stride_bytes(s, pass, at, d);

        if (pass->dims[d].count > 1 && stride >= run && stride % GPU_SECTOR_BYTES != 0)
            return false;
    }
    return run % GPU_SECTOR_BYTES == 0;
}

static double run_slowdown(const gpu_schedule *s, const gpu_pass *pass, side at, int64_t run)
{
    const double shortness = fmax(0, SHORT_RUN_BYTES / (double)run - SHORT_RUN_BYTES / GPU_LINE_BYTES);

    const double raggedness = RAGGED_RUN_BYTES / (double)run * (at == SIDE_IN ? RAGGED_LOAD_SHARE : 1);

    return 1 + shortness + (runs_are_aligned(s, pass, at, run) ? 0 : raggedness);
}

static double cluster_slowdown(const gpu_pass *pass, int resident)
{
    const int doublings = floor_log2(pass->cluster);
    const double slowdown = (1 + CLUSTER_SLOWDOWN * (doublings + 1)) * (resident == 1 ? LONE_CLUSTER_SLOWDOWN : 1);

    if (!pass->half_length)
        return slowdown;
    return slowdown * (pass->kind == BRIM_R2C ? 1 + POSTPROCESS_CLUSTER_SLOWDOWN * doublings * doublings
                                              : 1 + PREPROCESS_CLUSTER_SLOWDOWN * doublings);
}

/* A cluster deals out the first factor of some dimension, which is the least significant one of the output. Gives the
 * output run that the best such dimension leaves, or 0 if there is none. */
static int64_t cluster_run_bytes(const gpu_schedule *s, const gpu_pass *pass)
{
    int64_t run = 0;

    for (int d = 0; d < pass->dim_count; d++) {
        const gpu_dim *dim = &pass->dims[d];

        for (int radix = pass->cluster; dim->transformed && radix <= max_radix(s, pass->idle); radix += pass->cluster)
            if (dim->extent % radix == 0)
                run = max64(run, tile_stride_bytes(s, pass, SIDE_OUT, d) * (radix / pass->cluster));
    }
    return run;
}

/* Of all tiles' lanes, those that hold data. */
static double filled_share(const gpu_pass *pass)
{
    double share = 1;

    for (int d = 0; d < pass->dim_count; d++)
        if (!pass->dims[d].transformed)
            share *= (double)pass->dims[d].count / (double)round_up(pass->dims[d].count, pass->dims[d].extent);
    return share;
}

/* A large tile leaves few other blocks to compute while it loads. */
static double occupancy_slowdown(const gpu_schedule *s, const gpu_pass *pass, bool fused, int resident)
{
    if (fused && problem_kind(&s->problem) == BRIM_R2R)
        return 1 + FUSED_R2R_TILE_SLOWDOWN * (double)pass->tile_bytes / (double)s->limits.shared_per_multiprocessor;
    return resident == 1 ? ONE_BLOCK_SLOWDOWN : resident == 2 ? TWO_BLOCK_SLOWDOWN : 1;
}

static double narrow_slowdown(const gpu_schedule *s, const gpu_pass *pass)
{
    return 1 + narrow_sides(s, pass) *
                   (pass->cluster > 1 ? NARROW_CLUSTER_SLOWDOWN * floor_log2(pass->cluster) : -NARROW_SAVING);
}

double estimate_time(const gpu_schedule *s, const gpu_pass *pass, side cached_side, double arithmetic_slowdown)
{
    const double block_points = tile_points(pass) / pass->cluster;
    const double block_traffic = 2 * block_points * (double)value_bytes(s, pass);
    const double blocks = (double)planned_tiles(pass) * pass->cluster;
    const int resident = blocks_by_shared_memory(&s->limits, pass->tile_bytes);
    int64_t run[SIDE_COUNT] = {tile_run_bytes(s, pass, SIDE_IN), tile_run_bytes(s, pass, SIDE_OUT)};
    /* Real lines that came through L2 are stored over themselves there. */
    const bool stores_in_cache =
        cached_side == SIDE_IN && pass->lines[SIDE_OUT] && pass->buffer[SIDE_IN] == pass->buffer[SIDE_OUT];
    double slowdown = occupancy_slowdown(s, pass, cached_side != SIDE_COUNT, resident) * narrow_slowdown(s, pass);
    double runs = 1;

    if (pass->cluster > 1) {
        const int64_t dealt_run = cluster_run_bytes(s, pass);

        run[SIDE_OUT] = min64(run[SIDE_OUT], dealt_run * (dealt_run % GPU_SECTOR_BYTES ? 1 : CLUSTER_RUN_MERGING));
        if (run[SIDE_OUT] == 0 || block_points < LEAST_CLUSTER_POINTS)
            return IMPOSSIBLE_TIME;
        slowdown *= cluster_slowdown(pass, resident);
    }
    if (pass->filters)
        slowdown *= 1 + FILTERING_SLOWDOWN * sqrt(tile_points(pass) / FILTERING_TILE_POINTS);
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        runs += (run_slowdown(s, pass, at, run[at]) - 1) / 2 *
                (at == cached_side || stores_in_cache ? CACHED_RUN_SHARE : 1);
    slowdown *= runs * arithmetic_slowdown * (1 - EMPTY_LANE_SAVING * (1 - filled_share(pass))) *
                (pass->twiddle_n ? TWIDDLE_SLOWDOWN : 1);

    const double share = SHARE_OF_BANDWIDTH * s->limits.multiprocessors / blocks;

    return LAUNCH_TIME + (pass->cluster > 1 ? CLUSTER_TIME : 0) +
           slowdown * block_traffic / fmin(share, LONE_BLOCK_RATE);
}
