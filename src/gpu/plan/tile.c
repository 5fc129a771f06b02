#include "gpu/plan/tile.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/lag.h"
#include "gpu/plan/layout.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/radices.h"
#include "gpu/plan/registers.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum { MAX_RESIDENT_BLOCKS = 16 };

static int blocks_by_registers(int registers, int threads)
{
    const int64_t warps_each =
        GPU_REGISTERS / GPU_REGISTER_PARTITIONS / (GPU_WARP * round_up(registers, GPU_REGISTER_GRAIN));

    return (int)(warps_each * GPU_REGISTER_PARTITIONS / divide_up(threads, GPU_WARP));
}

/* Loads wait in what shared memory leaves of L1. Short runs need more of it, and so do fused passes. */
static int blocks_by_l1(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, bool fused)
{
    gpu_limits limits = s->limits;

    if (pass->cluster > 1 || (!fused && tile_run_bytes(s, pass, SIDE_IN) > LONGEST_RUN_BYTES))
        return MAX_RESIDENT_BLOCKS;
    limits.shared_per_multiprocessor = (int64_t)(UNCROWDED_SHARE * (double)limits.shared_per_multiprocessor);
    return (int)max64(2, blocks_by_shared_memory(&limits, tile->shared_bytes));
}

static int resident_blocks(const gpu_schedule *s, const gpu_pass *passes, const gpu_tile *tiles, int count, int threads)
{
    int64_t blocks = min64(MAX_RESIDENT_BLOCKS, s->limits.threads_per_multiprocessor / round_up(threads, GPU_WARP));

    for (int i = 0; i < count; i++) {
        blocks = min64(blocks, blocks_by_shared_memory(&s->limits, tiles[i].shared_bytes));
        blocks = min64(blocks, blocks_by_l1(s, &passes[i], &tiles[i], count > 1));
        blocks = min64(blocks, blocks_by_registers(registers_needed(s, &passes[i], &tiles[i], threads), threads));
    }
    return (int)blocks;
}

/* What the indices of a stage's loops from `first` on cost an item. A bin's partner and root cost most. */
static double index_points(const gpu_pass *pass, const gpu_tile *tile, const gpu_stage *stage, int first)
{
    const bool pairs = stage->kind == STAGE_PREPROCESS || stage->kind == STAGE_POSTPROCESS;
    bool moves_bin = false;
    double points = 0;

    for (int i = first; i < stage->loop_count; i++) {
        const gpu_factor *factor = &tile->factors[stage->loops[i].factor];

        points += factor->method == FACTOR_LANES ? 0 : LOOP_INDEX_POINTS;
        moves_bin |= factor->dim == pass->real_dim;
    }
    return points + (stage->kind == STAGE_UNFOLD && moves_bin ? UNFOLDING_POINTS : 0) +
           (pairs && moves_bin ? PAIRING_POINTS : 0);
}

/* Gives the points that the busiest thread handles. */
static double choose_rounds(const gpu_pass *pass, const gpu_tile *tile, int threads, gpu_stage *stage)
{
    const double first_round = index_points(pass, tile, stage, 0);
    double least = INFINITY;

    for (int loops = 0; loops <= (stage->remote ? 0 : stage->loop_count); loops++) {
        const int round_items = threads - threads % items_in_loops(stage, loops);

        if (round_items == 0 || (stage->filters && round_items < threads)) /* its threads may keep sums, too */
            break;

        const double rounds = (double)divide_up(block_items(pass, stage), round_items);
        const double points = rounds * stage_values(stage) * (stage->kind == STAGE_REAL_COPY ? 0.5 : 1) + first_round +
                              (rounds - 1) * index_points(pass, tile, stage, loops);

        if (points < least) {
            least = points;
            stage->round_items = round_items;
            stage->fixed_loops = loops;
        }
    }
    return least;
}

/* The same over all stages. */
static double thread_points(const gpu_pass *pass, gpu_tile *tile, int threads)
{
    double points = 0;

    for (int i = 0; i < tile->stage_count; i++)
        points += choose_rounds(pass, tile, threads, &tile->stages[i]);
    return points;
}

/* It takes some number of small tiles to keep memory busy. More only take longer each, and the parts of a sector are
 * then stored further apart in time. Too many large ones leave L1 no room for what is being loaded. */
static double crowding(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, double sharing)
{
    const double bytes = tile_points(pass) * (double)value_bytes(s, pass) / (is_odd_real(pass) ? 2 : 1) / pass->cluster;
    const bool starves =
        (double)tile->shared_bytes * sharing > UNCROWDED_SHARE * (double)s->limits.shared_per_multiprocessor;
    const bool ragged =
        bytes < 2 * SMALL_TILE_BYTES && !pass->fused_with_next && run_alignment(s, pass, SIDE_OUT) < GPU_SECTOR_BYTES;
    const double share = bytes < SMALL_TILE_BYTES ? 1 : ragged ? 0.5 : 0;
    const double pace = fmax(1, (double)s->limits.memory_rate / s->limits.multiprocessors / USUAL_MEMORY_RATE);
    const double resident_bytes = bytes * sharing / pow(pace, PACE_POWER);
    const double lacking = fmax(0, 1 - resident_bytes / BUSY_BYTES);

    return share * (resident_bytes / CROWDING_BYTES + LACKING_COST * lacking) + (starves ? STARVED_COST : 0);
}

/* Of all of the pass's tiles. */
static double l2_share(const gpu_schedule *s, const gpu_pass *pass)
{
    return blocks_per_multiprocessor(s, pass) * (double)pass->tile_bytes * s->limits.multiprocessors /
           (double)s->limits.l2_bytes;
}

/* On one multiprocessor, in the mean. A short kernel feels that its last wave of blocks is not full. */
static double blocks_side_by_side(const gpu_schedule *s, const gpu_pass *pass, int resident, bool fused)
{
    const double blocks = blocks_per_multiprocessor(s, pass);

    return !fused && l2_share(s, pass) <= 1 ? blocks / ceil(blocks / resident) : fmin(resident, blocks);
}

/* The time that a multiprocessor spends on each tile: its arithmetic, slowed if too few warps hide one another's
 * latency, and the wait for memory, which resident blocks share. */
static double threads_cost(const gpu_schedule *s, const gpu_pass *passes, gpu_tile *tiles, int count, int threads)
{
    const int resident = resident_blocks(s, passes, tiles, count, threads);
    const double warps = (double)divide_up(threads, GPU_WARP);
    double cost = 0;
    double slowdown = resident == 1 ? LONE_BLOCK_COST : 0;
    bool waits = true;

    if (resident == 0)
        return INFINITY;
    for (int i = 0; i < count; i++) {
        const double sharing = blocks_side_by_side(s, &passes[i], resident, count > 1);
        const double points = thread_points(&passes[i], &tiles[i], threads) + tiles[i].stage_count * STAGE_SETUP_POINTS;
        const bool light = is_odd_real(&passes[i]) && !passes[i].hermitian && s->problem.precision == BRIM_FLOAT;
        const double wait = MEMORY_WAIT_POINTS * (light ? ODD_REAL_WAIT : 1) +
                            (filter_misses_l2(s, &passes[i]) ? FILTER_WAIT_POINTS : 0) +
                            (passes[i].cluster > 1 ? CLUSTER_WAIT_POINTS : 0) + (count > 1 ? FUSED_WAIT_POINTS : 0);

        cost += points * (warps + FETCH_WARPS + HIDING_WARPS / sharing) + wait / sharing;
        waits &= waits_for_memory(s, &passes[i]);
        slowdown = fmax(slowdown, crowding(s, &passes[i], &tiles[i], sharing));
    }
    return waits ? cost * (1 + slowdown) : cost;
}

/* Functions are for code that is worth compiling side by side. Their calls delay each block a little, which only a
 * kernel of many waves hides. */
static gpu_functions choose_functions(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, bool fused)
{
    const bool is_plain = pass->primes.odd_doublings == 0 && problem_kind(&s->problem) == BRIM_C2C;
    int values = 0;

    if (!s->limits.compiles_functions_apart || !tile->quick)
        return FUNCTIONS_NONE;
    if (fused) /* an earlier pass would spill what the later ones need, and other lengths have more indices */
        return is_plain && !pass->fused_with_next ? FUNCTION_FOR_ALL_STAGES : FUNCTIONS_NONE;
    for (int i = 0; i < tile->stage_count; i++)
        values += stage_values(&tile->stages[i]);
    return values >= APART_VALUES && l2_share(s, pass) >= APART_L2_SHARE ? FUNCTIONS_FOR_LATER_STAGES : FUNCTIONS_NONE;
}

static void give_threads(const gpu_schedule *s, const gpu_pass *passes, gpu_tile *tiles, int count, int threads)
{
    for (int i = 0; i < count; i++) {
        tiles[i].threads = threads;
        thread_points(&passes[i], &tiles[i], threads);
        tiles[i].resident_blocks = resident_blocks(s, passes, tiles, count, threads);
        tiles[i].spare_registers = gpu_thread_registers(threads, (int)max64(1, tiles[i].resident_blocks)) -
                                   GPU_REGISTER_GRAIN - registers_needed(s, &passes[i], &tiles[i], threads);
    }
}

/* Whether teams can share the stage, and gain by it. */
static bool suits_teams(const gpu_tile *tile, const gpu_stage *stage)
{
    if (!is_team_prime(stage->points))
        return false;

    const gpu_factor *factor = &tile->factors[stage->factor[0]];

    if (stage->kind == STAGE_CONVOLUTION) /* every result of its middle stage needs a whole butterfly */
        return factor->convolution.coprime && stage->phase != factor->convolution.count - 1;
    return (stage->kind == STAGE_BUTTERFLY || stage->kind == STAGE_REAL_BUTTERFLY || stage->kind == STAGE_UNFOLD) &&
           factor->method == FACTOR_DIRECT && !stage->adds_nyquist_bins;
}

/* On an idle GPU, a kernel takes as long as its longest thread. Teams take the place of the tile's threads. */
static void form_teams(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile)
{
    const double blocks = blocks_per_multiprocessor(s, pass);
    int size = 0;
    int teams = MOST_TEAMS;

    if (pass->cluster > 1 || pass->filters || pass->keeps_results || pass->kind == BRIM_R2R || tile->quick)
        return;
    for (const gpu_stage *stage = tile->stages; stage < tile->stages + tile->stage_count; stage++)
        size = suits_teams(tile, stage) ? (int)max64(size, round_up(stage->items, GPU_WARP)) : size;
    if (size == 0)
        return;
    size = (int)max64(size, round_up(tile->threads / teams, GPU_WARP));
    while (teams > 1 &&
           (blocks * teams * size > TEAM_WARPS * GPU_WARP || resident_blocks(s, pass, tile, 1, teams * size) < blocks))
        teams--;
    if (teams == 1 || teams * size < tile->threads)
        return;
    give_threads(s, pass, tile, 1, teams * size);
    /* Registers that further blocks would need keep it from spilling. */
    tile->resident_blocks = (int)min64(tile->resident_blocks, (int64_t)ceil(blocks) + 1);
    for (gpu_stage *stage = tile->stages; stage < tile->stages + tile->stage_count; stage++) {
        if (suits_teams(tile, stage)) {
            stage->teams = teams;
            stage->teams_share_code =
                stage->kind == STAGE_CONVOLUTION || (stage->kind == STAGE_BUTTERFLY && pass->twiddle_n == 0 &&
                                                     tile->factors[stage->factor[0]].weight[time_side(pass)] == 1);
            stage->round_items = size;
            stage->fixed_loops = 0;
        }
    }
}

/* One block size for the `count` passes of a kernel. Gives its cost. */
static double choose_threads(const gpu_schedule *s, const gpu_pass *passes, gpu_tile *tiles, int count)
{
    /* With one warp, the copies around a huge butterfly would unroll beyond the instruction cache. */
    const int fewest = has_huge_butterfly(s, passes) ? 2 * GPU_WARP : GPU_WARP;
    int best = fewest;
    double least = INFINITY;

    for (int threads = fewest; threads <= GPU_MAX_THREADS; threads += GPU_WARP) {
        const double cost = threads_cost(s, passes, tiles, count, threads);

        if (cost < least) {
            least = cost;
            best = threads;
        }
    }

    /* A cluster in double gains 3% from the full level, unless it loads so much that it would spill. */
    bool quick = passes->cluster == 1 || s->problem.precision == BRIM_FLOAT || loads_bins_twice(passes);

    for (int i = 0; i < count; i++)
        quick &= is_quick(s, &passes[i]);
    for (int i = 0; i < count; i++)
        tiles[i].quick = quick;
    give_threads(s, passes, tiles, count, best);
    if (count == 1)
        form_teams(s, passes, tiles);
    for (int i = 0; i < count; i++)
        tiles[i].functions = choose_functions(s, &passes[i], &tiles[i], count > 1);
    return least;
}

/* Decimation in time undoes the stages in reverse, from the order in which they left the bins. */
static void add_inverse_stages(gpu_tile *tile)
{
    const int middle = tile->stage_count - 1;

    for (int i = 0; i <= middle; i++) {
        tile->stages[middle + i] = tile->stages[middle - i];
        tile->stages[middle + i].inverse = true;
    }
    tile->stages[middle].filters = true;
    tile->stage_count += middle;
}

static brim_status plan_tile(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile)
{
    TRY(choose_stages(s, pass, tile));
    choose_layout(s, pass, tile);
    if (pass->filters)
        add_inverse_stages(tile);
    return BRIM_OK;
}

/* The threads that sit a long real butterfly out hold its registers all the same. */
static double hermitian_cost(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile)
{
    const int radix = tile->factors[0].size;
    const bool few = radix * value_bytes(s, pass) > LONG_REAL_ITEM_BYTES && tile_points(pass) < radix * FEW_REAL_ITEMS;

    return choose_threads(s, pass, tile, 1) * (few ? FEW_REAL_ITEMS_SLOWDOWN : HERMITIAN_SLOWDOWN);
}

/* A Hermitian tile spares an even length its pre- or post-processing, but has one bin more than a round number.
 * A short C2R with an odd half takes it in any case, as pre-processing would add a quarter to its error. */
static brim_status try_hermitian(const gpu_schedule *s, gpu_pass *pass, gpu_tile *tile, double cost)
{
    gpu_pass other = *pass;
    gpu_tile other_tile = {0};

    if (!pass->half_length || pass->cluster > 1 || !tile->quick || !can_be_hermitian(s, pass))
        return BRIM_OK;
    other.hermitian = true;
    other.half_length = false;
    other.dims[pass->real_dim].extent *= 2;
    TRY(plan_tile(s, &other, &other_tile));
    if (pass->kind == BRIM_C2R && pass->dims[pass->real_dim].extent % 2 &&
        pass->dims[pass->real_dim].extent <= SHORT_TRANSFORM_POINTS)
        cost = INFINITY;
    if (other_tile.shared_bytes <= s->limits.shared_per_block && hermitian_cost(s, &other, &other_tile) < cost) {
        *pass = other;
        *tile = other_tile;
    }
    return BRIM_OK;
}

brim_status gpu_schedule_tiles(gpu_schedule *s)
{
    s->tiles = host_zeroed((size_t)s->pass_count, sizeof *s->tiles);
    if (!s->tiles)
        return BRIM_ERROR_MEMORY;
    for (int i = 0; i < s->pass_count; i++) {
        s->passes[i].hermitian = is_odd_real(&s->passes[i]) && can_be_hermitian(s, &s->passes[i]);
        TRY(plan_tile(s, &s->passes[i], &s->tiles[i]));
    }
    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i])) {
        const double cost = choose_threads(s, &s->passes[i], &s->tiles[i], kernel_passes(&s->passes[i]));

        if (s->passes[i].fused_with_next)
            choose_lags(s, &s->passes[i], s->tiles[i].resident_blocks);
        else
            TRY(try_hermitian(s, &s->passes[i], &s->tiles[i], cost));
    }
    return BRIM_OK;
}
