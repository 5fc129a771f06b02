#include "gpu/fft/shape.h"

#include "core/integers.h"
#include "gpu/fft/primes.h"
#include "gpu/fft/tuning.h"

#include <math.h>

enum {
    RESERVED_SHARED_BYTES = 1024, /* the driver's, in every block */

    MAX_LANE_DIMS = 6
};

typedef struct shape_bounds {
    int max_cluster;
    int64_t full_bytes; /* a tile grows to about this */
    int64_t most_bytes;
    side cached_side; /* the one that stays in L2, or SIDE_COUNT */
} shape_bounds;

int blocks_by_shared_memory(const gpu_limits *limits, int64_t bytes)
{
    return (int)max64(1, limits->shared_per_multiprocessor / (bytes + RESERVED_SHARED_BYTES));
}

static int64_t tiles_along(const gpu_pass *pass, int d, int64_t batch)
{
    const gpu_dim *dim = &pass->dims[d];

    return dim->transformed ? 1 : divide_up(d == pass->batch_dim ? batch : dim->count, dim->extent);
}

static int64_t count_tiles(const gpu_pass *pass, int64_t batch, bool units)
{
    int64_t tiles = 1;

    for (int d = 0; d < pass->dim_count; d++)
        if (pass->dims[d].counts_units == units && __builtin_mul_overflow(tiles, tiles_along(pass, d, batch), &tiles))
            return INT64_MAX / GPU_MAX_THREADS;
    return tiles;
}

int64_t pass_tiles(const gpu_pass *pass, int64_t batch)
{
    return count_tiles(pass, batch, false);
}

int64_t pass_units(const gpu_pass *pass, int64_t batch)
{
    return count_tiles(pass, batch, true);
}

static int64_t planned_tiles(const gpu_pass *pass)
{
    return pass_tiles(pass, pass->dims[pass->batch_dim].count);
}

static int64_t scalar_bytes(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    return at == SIDE_IN && pass->first ? (int64_t)problem_in_scalar_bytes(&s->problem) : element_bytes(s) / 2;
}

int64_t tile_stride_bytes(const gpu_schedule *s, const gpu_pass *pass, side at, int dim)
{
    const bool pairs = dim == pass->real_dim && pass->packed && (at == SIDE_IN) == (s->problem.kind == BRIM_R2C);

    return abs64(pass->dims[dim].stride[at]) * scalar_bytes(s, pass, at) * (pairs ? 2 : 1);
}

/* The dimension with the least stride above `floor`, or NO_INDEX. */
static int next_by_stride(const gpu_pass *pass, side at, int64_t floor)
{
    int next = NO_INDEX;

    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = abs64(pass->dims[d].stride[at]);

        if (pass->dims[d].count > 1 && stride > floor &&
            (next == NO_INDEX || stride < abs64(pass->dims[next].stride[at])))
            next = d;
    }
    return next;
}

/* Follows the dimensions outwards while they continue one another, calling for lanes until the run is `wanted` bytes.
 * Gaps between single elements count as part of a run: nothing can be done about them. */
static int64_t follow_run(const gpu_schedule *s, const gpu_pass *pass, side at, int64_t wanted, int *extents)
{
    int64_t run = 0;

    for (int d = next_by_stride(pass, at, 0); d != NO_INDEX;) {
        const gpu_dim *dim = &pass->dims[d];
        const int64_t stride = tile_stride_bytes(s, pass, at, d);

        if (run > 0 && (stride > 2 * run || run >= GPU_LINE_BYTES * GPU_WARP))
            break;
        if (!dim->transformed && run < wanted)
            extents[d] = (int)max64(extents[d], min64(dim->count, divide_up(wanted, stride)));
        run = stride * extents[d];
        if (!dim->transformed && extents[d] < dim->count)
            break;
        d = next_by_stride(pass, at, abs64(dim->stride[at]));
    }
    return run > 0 ? run : GPU_LINE_BYTES;
}

static void read_extents(const gpu_pass *pass, int *extents)
{
    for (int d = 0; d < pass->dim_count; d++)
        extents[d] = pass->dims[d].extent;
}

int64_t tile_run_bytes(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    int extents[MAX_DIMS] = {0};

    read_extents(pass, extents);
    return follow_run(s, pass, at, 0, extents);
}

static void widen_for_run(const gpu_schedule *s, int64_t wanted, gpu_pass *pass)
{
    int extents[MAX_DIMS] = {0};

    read_extents(pass, extents);
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        follow_run(s, pass, at, wanted, extents);
    for (int d = 0; d < pass->dim_count; d++)
        pass->dims[d].extent = extents[d];
}

static double tile_points(const gpu_pass *pass)
{
    double points = 1;

    for (int d = 0; d < pass->dim_count; d++)
        points *= pass->dims[d].extent;
    return points;
}

/* The nearest dimension that has more to give, or NO_INDEX. */
static int next_lane_dim(const gpu_pass *pass)
{
    int lane_dims = 0;

    for (int d = 0; d < pass->dim_count; d++)
        lane_dims += !pass->dims[d].transformed && pass->dims[d].extent > 1;
    for (int d = next_by_stride(pass, SIDE_OUT, 0); d != NO_INDEX;) {
        const gpu_dim *dim = &pass->dims[d];

        if (!dim->transformed && dim->extent < dim->count && (dim->extent > 1 || lane_dims < MAX_LANE_DIMS))
            return d;
        d = next_by_stride(pass, SIDE_OUT, abs64(dim->stride[SIDE_OUT]));
    }
    return NO_INDEX;
}

/* `bytes_per_point` includes the room that convolutions need. */
static void fill_tile(const gpu_schedule *s, const shape_bounds *bounds, double bytes_per_point, gpu_pass *pass)
{
    const int64_t enough_tiles = (int64_t)BLOCKS_TO_FILL * s->limits.multiprocessors;

    for (int d = next_lane_dim(pass); d != NO_INDEX; d = next_lane_dim(pass)) {
        const double points = tile_points(pass);
        const double bytes = points * bytes_per_point;

        if (bytes * 1.4 > (double)bounds->full_bytes || 2 * bytes > (double)bounds->most_bytes ||
            (points >= LEAST_TILE_POINTS && planned_tiles(pass) < 2 * enough_tiles))
            break;
        pass->dims[d].extent = (int)min64(pass->dims[d].count, 2 * (int64_t)pass->dims[d].extent);
    }
    for (int d = 0; d < pass->dim_count; d++) {
        gpu_dim *dim = &pass->dims[d];
        const int64_t tiles = divide_up(dim->count, dim->extent);

        if (!dim->transformed && tiles <= 4) /* a nearly empty last tile would matter */
            dim->extent = (int)divide_up(dim->count, tiles);
    }
    pass->idle = planned_tiles(pass) * pass->cluster < enough_tiles;
}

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

    return 1 + shortness + (runs_are_aligned(s, pass, at, run) ? 0 : RAGGED_RUN_BYTES / (double)run);
}

static double cluster_slowdown(const gpu_schedule *s, const gpu_pass *pass, int resident)
{
    const int doublings = floor_log2(pass->cluster);
    const double slowdown = (1 + CLUSTER_SLOWDOWN * (doublings + 1)) * (resident == 1 ? LONE_CLUSTER_SLOWDOWN : 1);

    if (!pass->packed)
        return slowdown;
    return slowdown *
           (s->problem.kind == BRIM_R2C ? 1 + UNPACK_CLUSTER_SLOWDOWN * doublings * doublings : PACK_CLUSTER_SLOWDOWN);
}

/* A cluster deals out the first digit of some dimension, which is the least significant one of the output. Gives the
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

static double estimate_time(const gpu_schedule *s, const gpu_pass *pass, side cached_side, double arithmetic_slowdown)
{
    const double block_points = tile_points(pass) / pass->cluster;
    const double block_traffic = 2 * block_points * (double)element_bytes(s);
    const double blocks = (double)planned_tiles(pass) * pass->cluster;
    const int resident = blocks_by_shared_memory(&s->limits, pass->tile_bytes);
    int64_t run[SIDE_COUNT] = {tile_run_bytes(s, pass, SIDE_IN), tile_run_bytes(s, pass, SIDE_OUT)};
    double slowdown = resident == 1 ? ONE_BLOCK_SLOWDOWN : resident == 2 ? TWO_BLOCK_SLOWDOWN : 1;
    double runs = 1;

    if (pass->cluster > 1) {
        const int64_t dealt_run = cluster_run_bytes(s, pass);

        run[SIDE_OUT] = min64(run[SIDE_OUT], dealt_run * (dealt_run % GPU_SECTOR_BYTES ? 1 : CLUSTER_RUN_MERGING));
        if (run[SIDE_OUT] == 0 || block_points < LEAST_CLUSTER_POINTS)
            return IMPOSSIBLE_TIME;
        slowdown *= cluster_slowdown(s, pass, resident);
    }
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        runs += (run_slowdown(s, pass, at, run[at]) - 1) / 2 * (at == cached_side ? CACHED_RUN_SHARE : 1);
    slowdown *= runs * arithmetic_slowdown * (1 - EMPTY_LANE_SAVING * (1 - filled_share(pass))) *
                (pass->twiddle_n ? TWIDDLE_SLOWDOWN : 1);

    const double share = SHARE_OF_BANDWIDTH * s->limits.multiprocessors / blocks;

    return LAUNCH_TIME + (pass->cluster > 1 ? CLUSTER_TIME : 0) +
           slowdown * block_traffic / fmin(share, LONE_BLOCK_RATE);
}

static void shape_within(const gpu_schedule *s, shape_bounds bounds, gpu_pass *pass)
{
    const gpu_pass bare = *pass;
    prime_costs costs = {1, 1};

    pass->time = IMPOSSIBLE_TIME;
    if (tile_points(&bare) * (double)element_bytes(s) > (double)(bounds.most_bytes * bounds.max_cluster))
        return;
    for (int d = 0; d < bare.dim_count; d++)
        add_prime_costs(s, bare.dims[d].extent, &costs);

    const double bytes_per_point = costs.room * (double)element_bytes(s);

    for (int64_t run = element_bytes(s) / 2; run <= LONGEST_RUN_BYTES; run *= 2) {
        for (int cluster = 1; cluster <= bounds.max_cluster; cluster *= 2) {
            gpu_pass candidate = bare;

            candidate.cluster = cluster;
            widen_for_run(s, run < element_bytes(s) ? 1 : run, &candidate);
            fill_tile(s, &bounds, bytes_per_point, &candidate);

            const double bytes = ceil(tile_points(&candidate) * bytes_per_point / cluster);

            if (bytes > (double)bounds.most_bytes)
                continue;
            candidate.tile_bytes = (int64_t)bytes;
            candidate.time = estimate_time(s, &candidate, bounds.cached_side, costs.slowdown);
            if (candidate.time * LARGER_TILE_GAIN < pass->time)
                *pass = candidate;
        }
    }
}

void shape_pass(const gpu_schedule *s, gpu_pass *pass)
{
    shape_within(s, (shape_bounds){s->limits.max_cluster, FULL_TILE_BYTES, s->limits.shared_per_block, SIDE_COUNT},
                 pass);
}

/* A unit is everything that either pass's tiles reach across. Gives its bytes, or infinity. */
static double mark_units(const gpu_schedule *s, gpu_pass *pair)
{
    for (int d = 0; d < pair[0].dim_count; d++) {
        gpu_dim *before = &pair[0].dims[d];
        gpu_dim *after = &pair[1].dims[d];

        before->counts_units = after->counts_units = !before->transformed && !after->transformed &&
                                                     before->extent == 1 && after->extent == 1 &&
                                                     before->count == after->count;
    }
    if (!pair[0].dims[pair[0].batch_dim].counts_units)
        return INFINITY;
    return (double)pass_tiles(&pair[0], 1) * tile_points(&pair[0]) * (double)element_bytes(s);
}

double shape_fused_pair(const gpu_schedule *s, gpu_pass *pair)
{
    const gpu_pass bare[2] = {pair[0], pair[1]};
    const double l2 = (double)s->limits.l2_bytes;
    shape_bounds bounds[2] = {{1, FULL_TILE_BYTES, s->limits.shared_per_block, SIDE_OUT},
                              {1, FULL_TILE_BYTES, s->limits.shared_per_block, SIDE_IN}};

    for (int i = 0; i < 2; i++) {
        shape_within(s, bounds[i], &pair[i]);
        if (pair[i].time >= IMPOSSIBLE_TIME)
            return IMPOSSIBLE_TIME;
    }

    /* Both passes get the larger one's shared memory and threads, so the smaller should use them. */
    const int smaller = pair[1].tile_bytes < pair[0].tile_bytes;

    bounds[smaller].full_bytes = pair[!smaller].tile_bytes;
    bounds[smaller].most_bytes = min64(s->limits.shared_per_block, pair[!smaller].tile_bytes * 9 / 8);
    pair[smaller] = bare[smaller];
    shape_within(s, bounds[smaller], &pair[smaller]);

    const double unit = mark_units(s, pair) / l2;

    if (unit > FUSED_UNIT_L2_SHARE ||
        unit * (double)pass_units(pair, pair->dims[pair->batch_dim].count) < FUSED_TOTAL_L2_SHARE)
        return IMPOSSIBLE_TIME;
    pair->fused_with_next = true;

    double share = FUSED_SHARE + FUSED_UNIT_COST * unit * unit;

    if (pair[0].buffer[SIDE_OUT] != pair[1].buffer[SIDE_OUT]) /* nothing overwrites it in L2, unless it is a ring */
        share += pair[0].first ? FUSED_RING_COST : FUSED_WRITE_BACK_COST;
    return share * (pair[0].time + pair[1].time);
}
