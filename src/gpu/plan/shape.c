#include "gpu/plan/shape.h"

#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/tuning.h"

#include <math.h>

/* Each takes a factor of the tile. */
enum { MAX_LANE_DIMS = 6 };

typedef struct shape_bounds {
    int max_cluster;
    int64_t full_bytes; /* a tile grows to about this */
    int64_t most_bytes;
    side cached_side; /* the one that stays in L2, or SIDE_COUNT */
} shape_bounds;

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

        if (bytes * NEARLY_FULL_FACTOR > (double)bounds->full_bytes || 2 * bytes > (double)bounds->most_bytes ||
            (points >= LEAST_TILE_POINTS && planned_tiles(pass) < 2 * enough_tiles))
            break;
        pass->dims[d].extent = (int)min64(pass->dims[d].count, 2 * (int64_t)pass->dims[d].extent);
    }
    for (int d = 0; d < pass->dim_count; d++) {
        gpu_dim *dim = &pass->dims[d];
        const int64_t tiles = divide_up(dim->count, dim->extent);

        if (!dim->transformed && tiles <= FEW_TILES)
            dim->extent = (int)divide_up(dim->count, tiles);
    }
    pass->idle = planned_tiles(pass) * pass->cluster < enough_tiles;
}

static void shape_within(const gpu_schedule *s, shape_bounds bounds, gpu_pass *pass)
{
    const gpu_pass bare = *pass;
    prime_costs costs = {1, 1, 1};

    pass->time = IMPOSSIBLE_TIME;
    if (tile_points(&bare) * (double)value_bytes(s, pass) > (double)(bounds.most_bytes * bounds.max_cluster))
        return;
    for (int d = 0; d < bare.dim_count; d++) {
        if (pass->kind == BRIM_R2R)
            costs.butterfly = (int)max64(costs.butterfly, bare.dims[d].extent);
        else
            add_prime_costs(s, bare.dims[d].extent, &costs);
    }

    const double bytes_per_point = costs.room * (double)value_bytes(s, pass);

    /* A large butterfly makes few work items, and a warp needs one for each thread. */
    bounds.full_bytes = max64(bounds.full_bytes, value_bytes(s, pass) * costs.butterfly * LEAST_PRIME_ITEMS);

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
    /* Whole real lines make too few work items to share out. */
    const int max_cluster = pass->kind == BRIM_R2R ? 1 : s->limits.max_cluster;

    shape_within(s, (shape_bounds){max_cluster, FULL_TILE_BYTES, s->limits.shared_per_block, SIDE_COUNT}, pass);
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
    return (double)pass_tiles(&pair[0], 1) * tile_points(&pair[0]) * (double)value_bytes(s, pair);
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
    bounds[smaller].most_bytes =
        min64(s->limits.shared_per_block, (int64_t)((double)pair[!smaller].tile_bytes * FUSED_TILE_SLACK));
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
    /* A pass that filters waits for arithmetic, so the whole saving is of the other's time. */
    if (pair[0].filters || pair[1].filters)
        return pair[pair[1].filters].time + (2 * share - 1) * pair[pair[0].filters].time;
    return share * (pair[0].time + pair[1].time);
}
