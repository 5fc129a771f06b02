/* Any order of a tile's factors will do, and only each stride's remainder decides the bank conflicts, so try a few
 * orders and improve the remainders one factor at a time. */
#include "gpu/plan/layout.h"

#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum {
    BANK_ROW_BYTES = 128,
    MAX_BANKS = 32,      /* counted in whole values: this many threads are served together */
    SAMPLE_THREADS = 48, /* enough to see the patterns of radices that are no power of two */
    REMOTE_SAMPLE_THREADS = 64,
    SWEEPS = 2,
    DENSE = -1
};

typedef struct layout {
    int order[MAX_FACTORS];     /* innermost first */
    int remainder[MAX_FACTORS]; /* by factor: of its stride, or DENSE */
} layout;

static bool is_butterfly_factor(const gpu_stage *stage, int factor)
{
    for (int i = 0; i < stage->factor_count; i++)
        if (stage->factor[i] == factor)
            return true;
    return false;
}

static int loop_slot_weight(const gpu_tile *tile, gpu_item_loop loop)
{
    return loop.inner == NO_INDEX ? 1 : tile->factors[loop.factor].convolution.slot_weight[loop.inner];
}

static int64_t global_stride(const gpu_schedule *s, const gpu_pass *pass, const gpu_factor *factor, side at)
{
    const int64_t stride = tile_stride_bytes(s, pass, at, factor->dim) * factor->weight[at];

    return stride > 0 ? stride : INT64_MAX / GPU_MAX_BLOCKS; /* a broadcast needs no neighbours */
}

/* Lists a stage's loops, taking the factors in `order`. */
static void list_loops(const gpu_pass *pass, const gpu_tile *tile, const int *order, gpu_stage *stage)
{
    const bool real = stage->kind == STAGE_PREPROCESS || stage->kind == STAGE_POSTPROCESS;

    stage->loop_count = 0;
    for (int i = 0; i < tile->factor_count; i++) {
        const int d = order[i];
        const gpu_factor *factor = &tile->factors[d];
        const gpu_convolution *c = &factor->convolution;
        int size = factor->method == FACTOR_DIRECT && !stage->remote && stage->kind != STAGE_REAL_COPY ? factor->room
                                                                                                       : factor->size;

        if (stage->kind == STAGE_UNFOLD && factor->method != FACTOR_LANES) {
            if (d > 0)
                continue;
            size = pass->dims[factor->dim].extent / stage->points / 2 + 1;
        }
        if (stage->fills_padding && d == 0)
            size = 2 * factor->room;
        if (real && d == stage->factor[0])
            size = size / 2 + 1;
        if (stage->kind == STAGE_REORDER && d == stage->factor[0])
            size = (size + 1) / 2;
        if (!is_butterfly_factor(stage, d))
            stage->loops[stage->loop_count++] = (gpu_item_loop){d, NO_INDEX, size};
        else if (stage->kind == STAGE_CONVOLUTION)
            for (int inner = c->count - 1; inner >= 0; inner--)
                if (inner != inner_factor_of(c, stage->phase))
                    stage->loops[stage->loop_count++] = (gpu_item_loop){d, inner, c->radix[inner]};
    }
    stage->items = 1;
    for (int i = 0; i < stage->loop_count; i++)
        stage->items *= stage->loops[i].size;
}

static void sort_factors(int count, const int64_t *keys, int *order)
{
    for (int d = 0; d < count; d++) {
        int place = d;

        for (; place > 0 && keys[order[place - 1]] > keys[d]; place--)
            order[place] = order[place - 1];
        order[place] = d;
    }
}

static void order_as_global(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, side at, int *order)
{
    int64_t keys[MAX_FACTORS] = {0};

    for (int d = 0; d < tile->factor_count; d++)
        keys[d] = global_stride(s, pass, &tile->factors[d], at);
    sort_factors(tile->factor_count, keys, order);
}

/* Sets the strides, and gives the tile's size in elements. */
static int64_t apply(const layout *l, int banks, gpu_tile *tile)
{
    int64_t size = 1;

    for (int i = 0; i < tile->factor_count; i++) {
        gpu_factor *factor = &tile->factors[l->order[i]];
        const int remainder = l->remainder[l->order[i]];

        factor->shared_stride = (int)(remainder == DENSE ? size : size + ((remainder - size) & (banks - 1)));
        size += (int64_t)factor->shared_stride * (factor->room - 1);
    }
    return size;
}

/* Slots into the tile, of the item that gives bin j in an unfolding stage. */
static int unfolded_offset(const gpu_tile *tile, const gpu_stage *stage, int j)
{
    const gpu_factor *factor = tile->factors;
    const bool mirrored = j % factor->size >= factor->room;
    const gpu_factor *end = tile->factors + tile->factor_count;
    int offset = 0;

    for (j -= mirrored; factor < end && factor->method != FACTOR_LANES; j /= factor->size, factor++)
        if (!is_butterfly_factor(stage, (int)(factor - tile->factors)))
            offset += factor->shared_stride * (mirrored ? factor->size - 1 - j % factor->size : j % factor->size);
    return offset;
}

/* What a value of a loop adds to an item's address, in units of its accesses. */
static int loop_offset(const gpu_tile *tile, const gpu_stage *stage, gpu_item_loop loop, int value)
{
    const int stride = tile->factors[loop.factor].shared_stride * loop_slot_weight(tile, loop);

    if (stage->kind == STAGE_REAL_COPY)
        return loop.factor == 0 ? value / 2 * 2 * stride + value % 2 : 2 * stride * value;
    return stage->kind == STAGE_UNFOLD && loop.factor == 0 ? unfolded_offset(tile, stage, value) : stride * value;
}

/* How many times longer than without conflicts one of the stage's accesses takes. */
static double conflict_slowdown(const gpu_tile *tile, const gpu_stage *stage, int complex_banks)
{
    const int banks = complex_banks * (stage->kind == STAGE_REAL_COPY ? 2 : 1);
    const int threads = (int)min64(SAMPLE_THREADS, stage->items);
    int values[COUNT_OF(stage->loops)] = {0};
    int offsets[COUNT_OF(stage->loops)] = {0};
    int address = 0;
    int wavefronts = 0;

    for (int first = 0; first < threads; first += banks) {
        int hits[MAX_BANKS] = {0};
        int worst = 0;

        for (int thread = first; thread < min64(first + banks, threads); thread++) {
            worst = (int)max64(worst, ++hits[address & (banks - 1)]);
            for (int i = 0; i < stage->loop_count; i++) {
                values[i] = values[i] + 1 < stage->loops[i].size ? values[i] + 1 : 0;
                address -= offsets[i];
                offsets[i] = loop_offset(tile, stage, stage->loops[i], values[i]);
                address += offsets[i];
                if (values[i] > 0)
                    break;
            }
        }
        wavefronts += worst;
    }
    return wavefronts / (double)divide_up(threads, banks);
}

/* How often padding breaks what a warp stores in its peers, so that it goes on inside a sector. */
static double ragged_runs(const gpu_tile *tile, const gpu_stage *stage, int value_size)
{
    const int threads = (int)min64(REMOTE_SAMPLE_THREADS, stage->items);
    int next = 0;
    int runs = 0;

    for (int thread = 0; thread < threads; thread++) {
        int address = 0;

        for (int i = 0, rest = thread; rest > 0; rest /= stage->loops[i++].size)
            address += loop_offset(tile, stage, stage->loops[i], rest % stage->loops[i].size);
        runs += thread % GPU_WARP != 0 && address != next && address * value_size % GPU_SECTOR_BYTES != 0;
        next = address + 1;
    }
    return (double)runs * GPU_WARP / threads;
}

typedef struct layout_search {
    const gpu_schedule *s;
    gpu_tile *tile;
    int banks;
    int exchanges; /* stages that store to shared memory */
    int64_t dense_bytes;
} layout_search;

static double layout_cost(const layout_search *search, const layout *l)
{
    gpu_tile *tile = search->tile;
    const gpu_limits *limits = &search->s->limits;
    const int value_size = BANK_ROW_BYTES / search->banks;
    const int64_t bytes = apply(l, search->banks, tile) * value_size;
    const int resident = blocks_by_shared_memory(limits, bytes);
    double conflicts = 0;

    if (bytes > limits->shared_per_block && bytes > search->dense_bytes)
        return INFINITY;
    for (int i = 0; i < tile->stage_count; i++)
        conflicts +=
            conflict_slowdown(tile, &tile->stages[i], search->banks) * (i > 0 && i < search->exchanges ? 2 : 1);
    if (tile->stages[0].remote)
        conflicts += RAGGED_REMOTE_COST / value_size * ragged_runs(tile, &tile->stages[0], value_size);
    return conflicts / (2 * search->exchanges) + PADDING_COST * (double)bytes / (double)search->dense_bytes +
           1.0 / resident;
}

static double improve_remainders(const layout_search *search, layout *l)
{
    double best = layout_cost(search, l);

    for (int step = 0; step / SWEEPS < search->tile->factor_count; step++) {
        const int place = step % search->tile->factor_count;
        int *remainder = &l->remainder[l->order[place]];
        int chosen = *remainder;

        for (*remainder = DENSE; place > 0 && *remainder < search->banks; ++*remainder) {
            const double cost = layout_cost(search, l);

            if (cost < best) {
                best = cost;
                chosen = *remainder;
            }
        }
        *remainder = chosen;
    }
    return best;
}

/* Candidates 0 and 1 follow the input and the output. The others put one factor innermost and then the larger factors
 * first, as padding is cheap above a large factor. */
static layout candidate_layout(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, int candidate)
{
    layout l = {0};
    int64_t keys[MAX_FACTORS] = {0};

    for (int d = 0; d < tile->factor_count; d++) {
        l.remainder[d] = DENSE;
        keys[d] = d == candidate - SIDE_COUNT ? INT64_MIN : -tile->factors[d].room;
    }
    if (candidate < SIDE_COUNT)
        order_as_global(s, pass, tile, (side)candidate, l.order);
    else
        sort_factors(tile->factor_count, keys, l.order);
    return l;
}

/* The stages between the two ends are free to follow the layout. */
static void list_middle_loops(const gpu_pass *pass, const layout *l, gpu_tile *tile)
{
    for (int i = 1; i < tile->stage_count - 1; i++)
        list_loops(pass, tile, l->order, &tile->stages[i]);
}

/* An odd R2C stores only the lower half of its bins, so its last stage need not visit the others. */
static void skip_upper_bins(const gpu_pass *pass, gpu_tile *tile)
{
    gpu_stage *stage = &tile->stages[tile->stage_count - 1];

    if (!is_odd_real(pass) || pass->hermitian || pass->kind != BRIM_R2C || pass->cluster > 1)
        return;
    for (gpu_item_loop *loop = stage->loops; loop < stage->loops + stage->loop_count; loop++) {
        const gpu_factor *factor = &tile->factors[loop->factor];

        if (loop->inner == NO_INDEX && factor->dim == pass->real_dim &&
            factor->weight[SIDE_OUT] * factor->size == pass->dims[factor->dim].extent)
            loop->size = loop->size / 2 + 1;
    }
    stage->items = items_in_loops(stage, stage->loop_count);
}

void choose_layout(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile)
{
    layout best = candidate_layout(s, pass, tile, SIDE_IN);
    layout_search search = {s, tile, BANK_ROW_BYTES / (int)value_bytes(s, pass),
                            tile->stage_count - !pass->keeps_results, 0};
    /* Writes to another block are fast only if they are contiguous there. */
    const int candidates = pass->cluster > 1 ? 1 : SIDE_COUNT + tile->factor_count;
    double best_cost = INFINITY;

    list_loops(pass, tile, candidate_layout(s, pass, tile, SIDE_OUT).order, &tile->stages[tile->stage_count - 1]);
    list_loops(pass, tile, best.order, &tile->stages[0]);
    if (search.exchanges == 0)
        return;
    skip_upper_bins(pass, tile);

    search.dense_bytes = apply(&best, search.banks, tile) * value_bytes(s, pass);
    for (int candidate = 0; candidate < candidates; candidate++) {
        layout l = candidate_layout(s, pass, tile, candidate);

        list_middle_loops(pass, &l, tile);

        const double cost = improve_remainders(&search, &l);

        if (cost < best_cost) {
            best = l;
            best_cost = cost;
        }
    }
    list_middle_loops(pass, &best, tile);
    tile->shared_bytes = apply(&best, search.banks, tile) * value_bytes(s, pass);
}
