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

/* A filter that is too large to stay in L2 is read once for all the items of a tile. A fused tile has one. */
static void share_filter(const gpu_schedule *s, const shape_bounds *bounds, double bytes_per_point, gpu_pass *pass)
{
    const double most_bytes = (double)min64(SHARING_TILE_BYTES, bounds->most_bytes);

    if (!filter_misses_l2(s, pass) || bounds->cached_side != SIDE_COUNT)
        return;
    for (gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++)
        while (!dim->transformed && dim->filter_stride == 0 && dim->count % (2 * (int64_t)dim->extent) == 0 &&
               2 * tile_points(pass) * bytes_per_point <= most_bytes)
            dim->extent *= 2;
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
            share_filter(s, &bounds, bytes_per_point, &candidate);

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

/* The frames of a tile then find in L1 what their neighbours have loaded. */
static bool frames_overlap(const problem *p)
{
    const int64_t hop = abs64(p->in.batch_stride[p->batch_rank - 1]);

    return p->rank == 1 && hop > abs64(p->in.stride[0]) && hop < p->in.length[0] * abs64(p->in.stride[0]);
}

void shape_pass(const gpu_schedule *s, gpu_pass *pass)
{
    /* Whole real lines make too few work items to share out. */
    const int max_cluster = pass->kind == BRIM_R2R ? 1 : s->limits.max_cluster;
    const int64_t full_bytes = frames_overlap(&s->problem) ? FRAMES_TILE_BYTES : FULL_TILE_BYTES;

    shape_within(s, (shape_bounds){max_cluster, full_bytes, s->limits.shared_per_block, SIDE_COUNT}, pass);
}

/* A unit is everything that any of the passes' tiles reach across. Gives its bytes, or infinity. */
static double mark_units(const gpu_schedule *s, gpu_pass *passes, int count)
{
    for (int d = 0; d < passes->dim_count; d++) {
        bool looped = true;

        for (int i = 0; i < count; i++) {
            const gpu_dim *dim = &passes[i].dims[d];

            looped &= !dim->transformed && dim->extent == 1 && dim->count == passes->dims[d].count;
        }
        for (int i = 0; i < count; i++)
            passes[i].dims[d].counts_units = looped;
    }
    if (!passes->dims[passes->batch_dim].counts_units)
        return INFINITY;
    return unit_bytes(s, passes);
}

/* `unit` is a unit's share of L2. */
static double fused_time(const gpu_pass *passes, int count, double unit)
{
    double share = FUSED_SHARE + FUSED_UNIT_COST * unit * unit;
    double filtering_time = 0;
    double other_time = 0;

    /* Nothing overwrites the array that they meet in while it is in L2, unless it is a ring. */
    if (passes->buffer[SIDE_OUT] != passes[count - 1].buffer[SIDE_OUT])
        share += passes->first ? FUSED_RING_COST : FUSED_WRITE_BACK_COST;
    for (int i = 0; i < count; i++)
        *(passes[i].filters ? &filtering_time : &other_time) += passes[i].time;
    /* A pass that filters waits for arithmetic, so the whole saving is of the others' time. */
    return filtering_time > 0 ? filtering_time + (2 * share - 1) * other_time : share * other_time;
}

double shape_fused_passes(const gpu_schedule *s, gpu_pass *passes, int count)
{
    int largest = 0;

    for (int i = 0; i < count; i++) {
        shape_within(s, (shape_bounds){1, FULL_TILE_BYTES, s->limits.shared_per_block, i ? SIDE_IN : SIDE_OUT},
                     &passes[i]);
        if (passes[i].time >= IMPOSSIBLE_TIME)
            return IMPOSSIBLE_TIME;
        if (passes[i].tile_bytes >= passes[largest].tile_bytes)
            largest = i;
    }

    /* All get the largest one's shared memory and threads, so the others should use them. */
    const int64_t full_bytes = passes[largest].tile_bytes;
    const int64_t most_bytes = min64(s->limits.shared_per_block, (int64_t)((double)full_bytes * FUSED_TILE_SLACK));

    for (int i = 0; i < count; i++) {
        if (i == largest)
            continue;
        for (gpu_dim *dim = passes[i].dims; dim < passes[i].dims + passes[i].dim_count; dim++)
            dim->extent = dim->transformed ? dim->extent : 1;
        shape_within(s, (shape_bounds){1, full_bytes, most_bytes, i ? SIDE_IN : SIDE_OUT}, &passes[i]);
    }

    const double unit = mark_units(s, passes, count) / (double)s->limits.l2_bytes;

    if (unit > FUSED_UNIT_L2_SHARE ||
        unit * (double)pass_units(passes, passes->dims[passes->batch_dim].count) < FUSED_TOTAL_L2_SHARE)
        return IMPOSSIBLE_TIME;
    for (int i = 0; i < count - 1; i++)
        passes[i].fused_with_next = true;
    return fused_time(passes, count, unit);
}
