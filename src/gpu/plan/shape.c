#include "gpu/plan/shape.h"

#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/tuning.h"

#include <math.h>

/* Each takes a factor of the tile. */
enum { MAX_LANE_DIMS = 6 };

enum { FUSED_TILE_SIZES = 3, MAX_ODD_CLUSTER = 5 };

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

static int64_t enough_tiles(const gpu_schedule *s)
{
    return (int64_t)BLOCKS_TO_FILL * s->limits.multiprocessors;
}

/* `bytes_per_point` includes the room that convolutions need. */
static void fill_tile(const gpu_schedule *s, const shape_bounds *bounds, double bytes_per_point, gpu_pass *pass)
{
    for (int d = next_lane_dim(pass); d != NO_INDEX; d = next_lane_dim(pass)) {
        const double points = tile_points(pass);
        const double bytes = points * bytes_per_point;

        if (bytes * NEARLY_FULL_FACTOR > (double)bounds->full_bytes || 2 * bytes > (double)bounds->most_bytes ||
            (points >= LEAST_TILE_POINTS && planned_tiles(pass) < 2 * enough_tiles(s)))
            break;
        pass->dims[d].extent = (int)min64(pass->dims[d].count, 2 * (int64_t)pass->dims[d].extent);
    }
}

/* Spares a dimension of few tiles a nearly empty last one, at the price of their alignment. Says whether it did. */
static bool even_out_tiles(gpu_pass *pass)
{
    const double points = tile_points(pass);

    for (gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++) {
        const int64_t tiles = divide_up(dim->count, dim->extent);

        if (!dim->transformed && tiles <= FEW_TILES)
            dim->extent = (int)divide_up(dim->count, tiles);
    }
    return tile_points(pass) < points;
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

static void try_clusters(const gpu_schedule *s, const shape_bounds *bounds, gpu_pass *candidate, gpu_pass *best)
{
    const double tile_bytes = tile_points(candidate) * candidate->primes.room * (double)value_bytes(s, candidate);

    for (int cluster = 1; cluster <= bounds->max_cluster; cluster++) {
        /* Small odd clusters suit lengths with few factors of two, but an odd real line cannot be dealt out. */
        const bool suits = __builtin_popcount(cluster) == 1 || (cluster <= MAX_ODD_CLUSTER && !is_odd_real(candidate));

        if (!suits || ceil(tile_bytes / cluster) > (double)bounds->most_bytes)
            continue;
        candidate->cluster = cluster;
        candidate->idle = planned_tiles(candidate) * cluster < enough_tiles(s) &&
                          (double)planned_tiles(candidate) * tile_bytes < IDLE_WORK_BYTES * s->limits.multiprocessors;
        candidate->tile_bytes = (int64_t)ceil(tile_bytes / cluster);
        candidate->time = estimate_pass(s, candidate, bounds->cached_side);
        if (candidate->time * LARGER_TILE_GAIN < best->time)
            *best = *candidate;
    }
}

/* The extents of a pass that was shaped before count for nothing. */
static void shape_within(const gpu_schedule *s, shape_bounds bounds, gpu_pass *pass)
{
    gpu_pass bare = *pass;
    double tried_points = 0;

    for (gpu_dim *dim = bare.dims; dim < bare.dims + bare.dim_count; dim++) {
        dim->extent = dim->transformed ? dim->extent : 1;
        dim->unit_extent = 0;
    }
    pass->time = IMPOSSIBLE_TIME;
    if (tile_points(&bare) * (double)value_bytes(s, pass) > (double)(bounds.most_bytes * bounds.max_cluster))
        return;
    if (bare.primes.room == 0)
        bare.primes = primes_of_tile(s, &bare);

    const double bytes_per_point = bare.primes.room * (double)value_bytes(s, pass);

    /* A large butterfly makes few work items, and a warp needs one for each thread. */
    const int64_t items = has_huge_butterfly(s, &bare) ? GPU_WARP : LEAST_PRIME_ITEMS;

    if (bare.primes.rader_doublings + bare.primes.bluestein_doublings > 0)
        bounds.full_bytes = max64(bounds.full_bytes, PRIME_TILE_BYTES);
    bounds.full_bytes = max64(bounds.full_bytes, value_bytes(s, pass) * bare.primes.butterfly * items);

    for (int64_t run = element_bytes(s) / 2; run <= LONGEST_RUN_BYTES; run *= 2) {
        gpu_pass candidate = bare;

        widen_for_run(s, run < element_bytes(s) ? 1 : run, &candidate);
        fill_tile(s, &bounds, bytes_per_point, &candidate);
        share_filter(s, &bounds, bytes_per_point, &candidate);
        if (tile_points(&candidate) == tried_points)
            continue;
        tried_points = tile_points(&candidate);
        try_clusters(s, &bounds, &candidate, pass);
        if (even_out_tiles(&candidate))
            try_clusters(s, &bounds, &candidate, pass);
    }
}

void shape_pass(const gpu_schedule *s, gpu_pass *pass)
{
    /* Whole real lines make too few work items to share out. */
    const int max_cluster = pass->kind == BRIM_R2R ? 1 : s->limits.max_cluster;
    const int64_t full_bytes = frames_overlap(&s->problem) ? FRAMES_TILE_BYTES : FULL_TILE_BYTES;

    shape_within(s, (shape_bounds){max_cluster, full_bytes, s->limits.shared_per_block, SIDE_COUNT}, pass);
}

/* A unit has whole tiles of every pass. Gives 0 if it needs all of the dimension for that. */
static int64_t least_unit_extent(const gpu_pass *passes, int count, int d)
{
    int64_t extent = 1;

    for (int i = 0; i < count; i++) {
        const gpu_dim *dim = &passes[i].dims[d];

        if (dim->transformed || dim->count != passes->dims[d].count)
            return 0;
        extent *= dim->extent / gcd64(extent, dim->extent);
    }
    return extent < passes->dims[d].count || d == passes->batch_dim ? extent : 0;
}

static void set_unit_extent(gpu_pass *passes, int count, int d, int64_t extent)
{
    for (int i = 0; i < count; i++)
        passes[i].dims[d].unit_extent = extent;
}

/* Gives a unit's bytes. A small one takes in neighbouring columns, so that they meet device memory together. */
static double mark_units(const gpu_schedule *s, gpu_pass *passes, int count)
{
    for (int d = 0; d < passes->dim_count; d++)
        set_unit_extent(passes, count, d, least_unit_extent(passes, count, d));
    for (int d = 0; d < passes->dim_count; d++) {
        const gpu_dim *dim = &passes->dims[d];

        while (dim->unit_extent && 2 * dim->unit_extent < dim->count &&
               dim->unit_extent * tile_stride_bytes(s, passes, SIDE_IN, d) < UNIT_RUN_BYTES &&
               unit_bytes(s, passes) <= SMALL_UNIT_L2_SHARE * (double)s->limits.l2_bytes)
            set_unit_extent(passes, count, d, 2 * dim->unit_extent);
    }
    return unit_bytes(s, passes);
}

/* Gives the largest tile's bytes, or 0 if a pass has no tile within the bound. */
static int64_t shape_alike(const gpu_schedule *s, gpu_pass *passes, int count, int64_t most_bytes)
{
    int largest = 0;

    for (int i = 0; i < count; i++) {
        shape_within(s, (shape_bounds){1, FULL_TILE_BYTES, most_bytes, i ? SIDE_IN : SIDE_OUT}, &passes[i]);
        /* Beside another pass's code, a huge butterfly's outgrows the instruction cache, and takes twice as long. */
        if (passes[i].time >= IMPOSSIBLE_TIME || has_huge_butterfly(s, &passes[i]))
            return 0;
        if (passes[i].tile_bytes >= passes[largest].tile_bytes)
            largest = i;
    }

    /* All get the largest one's shared memory and threads, so the others should use them. */
    const int64_t full_bytes = passes[largest].tile_bytes;
    const int64_t room = min64(s->limits.shared_per_block, (int64_t)((double)full_bytes * FUSED_TILE_SLACK));

    for (int i = 0; i < count; i++)
        if (i != largest)
            shape_within(s, (shape_bounds){1, full_bytes, room, i ? SIDE_IN : SIDE_OUT}, &passes[i]);
    return full_bytes;
}

static double fused_time(const gpu_schedule *s, gpu_pass *passes, int count)
{
    const double unit = mark_units(s, passes, count) / (double)s->limits.l2_bytes;

    if (unit > FUSED_UNIT_L2_SHARE ||
        unit * (double)pass_units(passes, passes->dims[passes->batch_dim].count) < FUSED_TOTAL_L2_SHARE)
        return IMPOSSIBLE_TIME;
    return estimate_kernel(s, passes);
}

/* A tile that suits one pass may leave too few blocks for the others, so smaller ones are tried too. */
double shape_fused_passes(const gpu_schedule *s, gpu_pass *passes, int count)
{
    double best_time = IMPOSSIBLE_TIME;
    int64_t best_bound = 0;
    int64_t bound = s->limits.shared_per_block;

    for (int i = 0; i < count - 1; i++)
        passes[i].fused_with_next = true;
    for (int tries = 0; tries < FUSED_TILE_SIZES; tries++) {
        const int64_t bytes = shape_alike(s, passes, count, bound);
        const double time = bytes ? fused_time(s, passes, count) : IMPOSSIBLE_TIME;

        if (time >= best_time)
            break;
        best_time = time;
        best_bound = bound;
        bound = bytes * 3 / 4;
    }
    return best_bound && shape_alike(s, passes, count, best_bound) ? fused_time(s, passes, count) : IMPOSSIBLE_TIME;
}
