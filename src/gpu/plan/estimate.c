#include "gpu/plan/estimate.h"

#include "core/integers.h"
#include "gpu/plan/costs.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/lag.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum {
    PAGE_BYTES = 2 << 20,
    MOST_OVERLAPPING_BLOCKS = 16,
    USUAL_ITEM_BYTES = 160 /* of a butterfly without a large prime */
};

#define LEAST_CACHE_SLOWDOWN 1.5 /* hardly a kernel is estimated at less than this times its time in L2 */
#define TYPICAL_PADDING 1.03     /* of a tile in shared memory */

/* Microseconds, summed over a kernel's passes. */
typedef struct demand {
    double memory;
    double cache;
    double pages;        /* translating addresses */
    double loaded_lines; /* the same for the room that loads take in L1 while they are awaited */
    double blocks;       /* of one multiprocessor's, if they ran one after another and waited for no data */
    double exchanges;    /* the same for waiting on the peers of a cluster */
    double waves;        /* how many those are */
    double latency;      /* of a kernel's first blocks, which no others hide */
    double code;         /* the arithmetic in one thread's instructions, in all passes */
    double fetches;      /* the same in all of one multiprocessor's blocks */
    int64_t tile_bytes;
} demand;

/* Bytes a microsecond. */
static double memory_rate(const gpu_schedule *s)
{
    return gpu_costs.memory_share * (double)s->limits.memory_rate;
}

static double cache_rate(const gpu_schedule *s)
{
    return gpu_costs.cache_rate * s->limits.multiprocessors;
}

/* The same through the multiprocessors that the pass has blocks for. */
static double reached_cache_rate(const gpu_schedule *s, const gpu_pass *pass)
{
    return fmin(cache_rate(s), gpu_costs.cache_rate * all_tiles(pass) * pass->cluster);
}

/* A cluster deals out the first factor of some dimension, which is the most significant one of the input and the least
 * of the output. Gives the shorter of the two runs that the best such factor leaves, or 0 if there is none. */
static int64_t cluster_run_bytes(const gpu_schedule *s, const gpu_pass *pass)
{
    const int largest = max_radix(s, pass->idle);
    int64_t run = 0;

    for (int d = 0; d < pass->dim_count; d++) {
        const gpu_dim *dim = &pass->dims[d];

        for (int radix = pass->cluster; dim->transformed && radix <= largest; radix += pass->cluster) {
            if (dim->extent % radix != 0)
                continue;

            const int64_t loaded = max64(1, tile_stride_bytes(s, pass, SIDE_IN, d)) * (dim->extent / radix);

            run = max64(run, min64(loaded, tile_stride_bytes(s, pass, SIDE_OUT, d) * (radix / pass->cluster)));
        }
    }
    return run;
}

/* Of all tiles' lanes, those that hold data. */
static double filled_share(const gpu_pass *pass)
{
    double share = 1;

    for (const gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++)
        if (!dim->transformed)
            share *= (double)dim->count / (double)round_up(dim->count, max64(dim->extent, dim->unit_extent));
    return share;
}

/* By one block. */
static double pages_spanned(const gpu_schedule *s, const gpu_pass *pass, side at, int64_t run)
{
    double bytes = 0;
    double runs = 1;

    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = tile_stride_bytes(s, pass, at, d);

        bytes += (double)stride * (pass->dims[d].extent - 1);
        runs *= stride >= run ? pass->dims[d].extent : 1;
    }
    return fmin(runs, 1 + bytes / PAGE_BYTES) / pass->cluster;
}

/* Rises from 0 to 1, and is a half at 1. */
static double soft_step(double x, int steepness)
{
    const double power = __builtin_powi(x, steepness);

    return power / (1 + power);
}

static double shortness(int64_t run)
{
    return fmax(0, 1 / (double)run - 1.0 / GPU_LINE_BYTES);
}

/* How many more pieces of `grain` bytes a run touches than it fills. */
static double overhang(int64_t alignment, int64_t grain)
{
    return fmax(0, 1 - (double)alignment / (double)grain);
}

/* Of the bytes on that side, those that cross to device memory. The arrays stay in L2 only if all fit. But a kernel
 * starts with what the one before it wrote last, and if it overwrites that, it is never written back. */
static double missing_share(const gpu_schedule *s, const gpu_pass *pass, side at, double bytes)
{
    const gpu_cost_table *c = &gpu_costs;
    const double size = bytes / (double)s->limits.l2_bytes;
    const bool has_work = pass->buffer[SIDE_IN] == BUFFER_WORK || pass->buffer[SIDE_OUT] == BUFFER_WORK;
    const double arrays = 2 + has_work - problem_in_place(&s->problem);
    const double share = soft_step(size * arrays / c->cached_share, 4);

    if (at == SIDE_IN ? pass->first : pass->last || pass->buffer[SIDE_OUT] == BUFFER_WORK)
        return share;
    return share * soft_step(size / c->handed_share, 2);
}

/* Whether runs that end inside a sector have their neighbours in another unit, and so are far apart in time. */
static bool units_cut_runs(const gpu_schedule *s, const gpu_pass *pass, side at, int64_t run)
{
    for (int d = 0; d < pass->dim_count; d++)
        if (pass->dims[d].unit_extent && pass->dims[d].count > 1 && tile_stride_bytes(s, pass, at, d) < run)
            return true;
    return false;
}

static double tile_values(const gpu_pass *pass)
{
    return all_tiles(pass) * tile_points(pass) * filled_share(pass);
}

/* Padding is neither loaded nor stored. */
static double side_bytes(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    const problem *p = &s->problem;
    const problem_array *array = array_at(p, at);
    double scalars = tile_values(pass) * (pass->kind == BRIM_R2R || is_odd_real(pass) ? 1 : 2);

    if ((at == SIDE_IN ? pass->first : pass->last) &&
        (s->filtering.role != FILTERING_NONE || pass->multiplier[at].kind != MULTIPLIER_NONE)) {
        double whole = (double)problem_items(p) * array_scalars(array);

        for (int axis = 0; axis < p->rank; axis++)
            whole *= (double)array->length[axis];
        scalars = fmin(scalars, whole);
    }
    return scalars * (double)side_scalar_bytes(s, pass, at);
}

static void add_traffic(const gpu_schedule *s, const gpu_pass *pass, side at, bool cached, demand *sum)
{
    const gpu_cost_table *c = &gpu_costs;
    const bool loads = at == SIDE_IN;
    const double bytes = side_bytes(s, pass, at);
    const int64_t run = tile_run_bytes(s, pass, at);
    const bool mirrored = meets_mirrored_bins(s, pass, at);
    const int64_t alignment = mirrored ? element_bytes(s) : run_alignment(s, pass, at);
    const double lines = overhang(alignment, GPU_LINE_BYTES) / (double)run;
    const double sectors = (alignment < GPU_SECTOR_BYTES) / (double)run;
    const double scattered = soft_step(pages_spanned(s, pass, at, run) / c->cached_pages, 3);
    double in_cache =
        1 + (loads ? c->cached_load_line * lines : c->cached_store_line * lines + c->ragged_cached_store * sectors);

    if (!loads && pass->cluster > 1) {
        const int64_t dealt = cluster_run_bytes(s, pass);

        in_cache += c->dealt_run * shortness(dealt) +
                    (dealt < run && dealt % GPU_SECTOR_BYTES) * c->ragged_dealt_run / (double)dealt;
    }
    sum->cache += bytes * in_cache / reached_cache_rate(s, pass);
    if (pass->multiplier[at].kind != MULTIPLIER_NONE)
        sum->cache += bytes / cache_rate(s);
    if (loads)
        sum->loaded_lines += bytes * (1 + GPU_LINE_BYTES * lines) / cache_rate(s);
    sum->pages += bytes / (double)run * scattered * c->page_miss / cache_rate(s);
    if (cached)
        return;

    double in_memory =
        1 + mirrored * c->mirrored_run / (double)run +
        (loads ? c->short_load * shortness(run) : c->short_store * shortness(run) + c->ragged_store * sectors);

    if (units_cut_runs(s, pass, at, run))
        in_memory += c->cut_run / (double)run + c->ragged_cut * sectors;
    sum->memory += bytes * missing_share(s, pass, at, bytes) * in_memory / memory_rate(s);
}

/* The items of a tile that have one filter share its loads. */
static void add_filter_traffic(const gpu_schedule *s, const gpu_pass *pass, demand *sum)
{
    double all = (double)element_bytes(s);
    double loaded = all * all_tiles(pass);

    for (const gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++) {
        all *= dim->filter_stride ? (double)dim->count : 1;
        loaded *= dim->filter_stride || dim->transformed ? dim->extent : 1;
    }
    sum->cache += loaded / cache_rate(s);
    sum->memory += (filter_misses_l2(s, pass) ? loaded : all) / memory_rate(s);
}

/* Picoseconds for each point. */
static double arithmetic(const gpu_schedule *s, const gpu_pass *pass)
{
    const gpu_cost_table *c = &gpu_costs;
    const tile_primes *primes = &pass->primes;
    const double doublings = pass->cluster > 1 ? log2(pass->cluster) : 0;
    double time = c->stage * primes->stages + c->doubling * primes->doublings +
                  c->odd_doubling * primes->odd_doublings + c->prime_term * primes->terms +
                  c->rader_doubling * primes->rader_doublings + c->bluestein_doubling * primes->bluestein_doublings;

    time += c->cluster_doubling * doublings;
    if (is_odd_real(pass))
        time *= c->odd_real_factor;
    if (pass->filters)
        time *= 2;
    if (pass->twiddle_n)
        time += c->twiddle;
    if (pass->half_length)
        time += c->half_length + (pass->kind == BRIM_R2C ? c->remote_postprocess * doublings : 0);
    if (loads_bins_twice(pass))
        time += has_other_transformed_dims(pass) ? c->mirrored_bins_twice : c->bins_twice;
    time += c->real_line * (pass->lines[SIDE_IN] + pass->lines[SIDE_OUT]) / 2;
    return time * (s->problem.precision == BRIM_DOUBLE ? c->double_factor : 1) / (pass->kind == BRIM_R2R ? 2 : 1);
}

static void add_pass(const gpu_schedule *s, const gpu_pass *pass, const bool *cached, demand *sum)
{
    const gpu_cost_table *c = &gpu_costs;
    const double waves = blocks_per_multiprocessor(s, pass);
    const double start = c->block_start + c->cluster_start * (pass->cluster > 1) +
                         (cached[SIDE_IN] || cached[SIDE_OUT] ? c->fused_start : 0);
    const double point_time = 1e-6 * arithmetic(s, pass);
    const double code = point_time * (double)max64(pass->primes.largest, USUAL_ITEM_BYTES / element_bytes(s));

    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        add_traffic(s, pass, at, cached[at], sum);
    if (pass->filters)
        add_filter_traffic(s, pass, sum);
    sum->code += code;
    sum->fetches += waves * code;
    sum->blocks += waves * (start + point_time * tile_points(pass) / pass->cluster);
    sum->exchanges += waves * 1e-6 * c->cluster_wait * (1 - 1.0 / pass->cluster) * (double)pass->tile_bytes;
    sum->latency += c->cluster_latency * (pass->cluster > GPU_PORTABLE_CLUSTER);
    sum->waves += waves;
    sum->tile_bytes = max64(sum->tile_bytes, pass->tile_bytes);
}

static int fitting_blocks(const gpu_schedule *s, const demand *sum)
{
    const int64_t bytes = (int64_t)(TYPICAL_PADDING * (double)sum->tile_bytes);

    return (int)min64(MOST_OVERLAPPING_BLOCKS, blocks_by_shared_memory(&s->limits, bytes));
}

static double time_of(const gpu_schedule *s, const demand *sum, double block_slowdown)
{
    const gpu_cost_table *c = &gpu_costs;
    const int fitting = fitting_blocks(s, sum);
    const double full = (double)(fitting * sum->tile_bytes) / (double)s->limits.shared_per_multiprocessor;
    const double starved = c->starved_load * __builtin_powi(full, 8) * sum->loaded_lines;
    const double fetching = c->fetch * sum->fetches * soft_step(1e3 * sum->code / c->cached_code, 4);
    const double blocks = (sum->blocks + fetching + starved) * block_slowdown * (fitting == 1 ? 1 + c->lone_block : 1) /
                              pow(fmax(1, fmin(sum->waves, fitting)), c->overlap_power) +
                          sum->exchanges / fmax(1, fmin(sum->waves, fitting)) + sum->latency;

    return c->launch +
           sqrt(sum->memory * sum->memory + sum->cache * sum->cache + sum->pages * sum->pages + blocks * blocks);
}

double estimate_pass(const gpu_schedule *s, const gpu_pass *pass, side cached_side)
{
    demand sum = {0};

    if (pass->cluster > 1 &&
        (cluster_run_bytes(s, pass) == 0 || tile_points(pass) < LEAST_CLUSTER_POINTS * pass->cluster))
        return IMPOSSIBLE_TIME;
    add_pass(s, pass, (const bool[]){cached_side == SIDE_IN, cached_side == SIDE_OUT}, &sum);
    return time_of(s, &sum, 1);
}

/* Nearly the longer of the two, but still rising, so that short kernels can be ranked. */
static double with_enqueuing(double time)
{
    const double enqueue = ENQUEUE_SHARE * gpu_costs.enqueue;

    return sqrt(hypot(time * time, enqueue * enqueue));
}

double least_kernel_time(const gpu_schedule *s, double bytes, double unit_bytes, const double *tile_bytes, int count)
{
    const gpu_cost_table *c = &gpu_costs;
    const gpu_limits *limits = &s->limits;
    const double size = bytes / (double)limits->l2_bytes;
    const double narrowing = narrow_sides(s, &(gpu_pass){.first = true, .last = true}) ? 0.5 : 1;
    const double memory = 2 * bytes * narrowing * soft_step(size / c->cached_share, 4) *
                          soft_step(size / c->handed_share, 2) / memory_rate(s);
    const double cache = 2 * count * bytes * narrowing / cache_rate(s);

    for (int i = 0; i < count; i++)
        if (tile_bytes[i] > (double)(limits->shared_per_block * (count > 1 ? 1 : limits->max_cluster)))
            return count > 1 ? INFINITY : IMPOSSIBLE_TIME;
    if (count > 1 && unit_bytes > FUSED_UNIT_L2_SHARE * (double)limits->l2_bytes)
        return INFINITY;
    return c->launch + fmax(memory, LEAST_CACHE_SLOWDOWN * cache);
}

double estimate_kernel(const gpu_schedule *s, const gpu_pass *passes)
{
    const int count = kernel_passes(passes);
    demand sum = {0};

    if (count == 1)
        return with_enqueuing(estimate_pass(s, passes, SIDE_COUNT));

    const gpu_cost_table *c = &gpu_costs;
    const bool passes_through = passes->buffer[SIDE_OUT] != passes[count - 1].buffer[SIDE_OUT];
    const bool ring = passes_through && count == 2 && passes->first && passes[1].last;

    for (int i = 0; i < count; i++)
        add_pass(s, &passes[i], (const bool[]){i > 0, i < count - 1}, &sum);

    /* The units between the first pass and the last must all stay in L2. */
    const double share = (count - 1) * likely_lag_units(s, passes) * unit_bytes(s, passes) / (double)s->limits.l2_bytes;

    sum.memory += (2 * c->spill * pow(share, 4) + (passes_through && !ring ? c->write_back : 0)) *
                  side_bytes(s, passes, SIDE_OUT) / memory_rate(s);
    return c->launch + time_of(s, &sum, 1 + ring * c->ring_wait);
}
