/* Laying a tile out in shared memory. Any order of its digits will do, and only each stride's remainder decides the
 * bank conflicts, so try a few orders and improve the remainders one digit at a time. */
#include "core/integers.h"
#include "gpu/fft/geometry.h"
#include "gpu/fft/tile.h"
#include "gpu/fft/tuning.h"

#include <math.h>

enum {
    BANK_ROW_BYTES = 128,
    MAX_BANKS = 16,      /* counted in whole elements: this many threads are served together */
    SAMPLE_THREADS = 48, /* enough to see the patterns of radices that are no power of two */
    SWEEPS = 2,
    DENSE = -1
};

typedef struct layout {
    int order[MAX_DIGITS];     /* innermost first */
    int remainder[MAX_DIGITS]; /* by digit: of its stride, or DENSE */
} layout;

static bool is_butterfly_digit(const gpu_stage *stage, int digit)
{
    for (int i = 0; i < stage->digit_count; i++)
        if (stage->digit[i] == digit)
            return true;
    return false;
}

static int counter_slot_weight(const gpu_tile *tile, gpu_counter counter)
{
    return counter.inner == NO_INDEX ? 1 : tile->digits[counter.digit].convolution.slot_weight[counter.inner];
}

static int64_t global_stride(const gpu_schedule *s, const gpu_pass *pass, const gpu_digit *digit, side at)
{
    const int64_t stride = tile_stride_bytes(s, pass, at, digit->dim) * digit->weight[at];

    return stride > 0 ? stride : INT64_MAX / GPU_MAX_BLOCKS; /* a broadcast needs no neighbours */
}

/* Lists a stage's counters, taking the digits in `order`. */
static void list_counters(const gpu_tile *tile, const int *order, gpu_stage *stage)
{
    const bool real = stage->kind == STAGE_PACK || stage->kind == STAGE_UNPACK;

    stage->counter_count = 0;
    for (int i = 0; i < tile->digit_count; i++) {
        const int d = order[i];
        const gpu_digit *digit = &tile->digits[d];
        const gpu_convolution *c = &digit->convolution;
        int size = digit->method == DIGIT_DIRECT && !stage->remote ? digit->room : digit->size;

        if (real && d == stage->digit[0])
            size = size / 2 + 1;
        if (!is_butterfly_digit(stage, d))
            stage->counters[stage->counter_count++] = (gpu_counter){d, NO_INDEX, size};
        else if (stage->kind == STAGE_CONVOLUTION)
            for (int inner = c->count - 1; inner >= 0; inner--)
                if (inner != inner_digit_of(c, stage->step))
                    stage->counters[stage->counter_count++] = (gpu_counter){d, inner, c->radix[inner]};
    }
    stage->items = 1;
    for (int i = 0; i < stage->counter_count; i++)
        stage->items *= stage->counters[i].size;
}

static void sort_digits(int count, const int64_t *keys, int *order)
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
    int64_t keys[MAX_DIGITS] = {0};

    for (int d = 0; d < tile->digit_count; d++)
        keys[d] = global_stride(s, pass, &tile->digits[d], at);
    sort_digits(tile->digit_count, keys, order);
}

/* Sets the strides, and gives the tile's size in elements. */
static int64_t apply(const layout *l, int banks, gpu_tile *tile)
{
    int64_t size = 1;

    for (int i = 0; i < tile->digit_count; i++) {
        gpu_digit *digit = &tile->digits[l->order[i]];
        const int remainder = l->remainder[l->order[i]];

        digit->shared_stride = (int)(remainder == DENSE ? size : size + ((remainder - size) & (banks - 1)));
        size += (int64_t)digit->shared_stride * (digit->room - 1);
    }
    return size;
}

/* How many times longer than without conflicts one of the stage's accesses takes. */
static double conflict_factor(const gpu_tile *tile, const gpu_stage *stage, int banks)
{
    const int threads = (int)min64(SAMPLE_THREADS, stage->items);
    int values[COUNT_OF(stage->counters)] = {0};
    int address = 0;
    int turns = 0;

    for (int first = 0; first < threads; first += banks) {
        int hits[MAX_BANKS] = {0};
        int worst = 0;

        for (int thread = first; thread < min64(first + banks, threads); thread++) {
            worst = (int)max64(worst, ++hits[address & (banks - 1)]);
            for (int i = 0; i < stage->counter_count; i++) {
                const gpu_counter counter = stage->counters[i];
                const int stride = tile->digits[counter.digit].shared_stride * counter_slot_weight(tile, counter);

                address += stride;
                if (++values[i] < counter.size)
                    break;
                values[i] = 0;
                address -= stride * counter.size;
            }
        }
        turns += worst;
    }
    return turns / (double)divide_up(threads, banks);
}

typedef struct layout_search {
    const gpu_schedule *s;
    gpu_tile *tile;
    int banks;
    int64_t dense_bytes;
} layout_search;

static double layout_cost(const layout_search *search, const layout *l)
{
    gpu_tile *tile = search->tile;
    const gpu_limits *limits = &search->s->limits;
    const int64_t bytes = apply(l, search->banks, tile) * element_bytes(search->s);
    const int resident = blocks_by_shared_memory(limits, bytes);
    double conflicts = 0;

    if (bytes > limits->shared_per_block && bytes > search->dense_bytes)
        return INFINITY;
    for (int i = 0; i < tile->stage_count; i++)
        conflicts +=
            conflict_factor(tile, &tile->stages[i], search->banks) * (i > 0 && i < tile->stage_count - 1 ? 2 : 1);
    return conflicts / (2 * (tile->stage_count - 1)) + PADDING_COST * (double)bytes / (double)search->dense_bytes +
           1.0 / resident;
}

static double improve_remainders(const layout_search *search, layout *l)
{
    double best = layout_cost(search, l);

    for (int step = 0; step / SWEEPS < search->tile->digit_count; step++) {
        const int place = step % search->tile->digit_count;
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

/* Candidates 0 and 1 follow the input and the output. The others put one digit innermost and then the larger digits
 * first, as padding is cheap above a large digit. */
static layout candidate_layout(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, int candidate)
{
    layout l = {0};
    int64_t keys[MAX_DIGITS] = {0};

    for (int d = 0; d < tile->digit_count; d++) {
        l.remainder[d] = DENSE;
        keys[d] = d == candidate - SIDE_COUNT ? INT64_MIN : -tile->digits[d].room;
    }
    if (candidate < SIDE_COUNT)
        order_as_global(s, pass, tile, (side)candidate, l.order);
    else
        sort_digits(tile->digit_count, keys, l.order);
    return l;
}

/* The stages between the two ends are free to follow the layout. */
static void list_middle_counters(const layout *l, gpu_tile *tile)
{
    for (int i = 1; i < tile->stage_count - 1; i++)
        list_counters(tile, l->order, &tile->stages[i]);
}

void choose_layout(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile)
{
    layout best = candidate_layout(s, pass, tile, SIDE_IN);
    layout_search search = {s, tile, BANK_ROW_BYTES / (int)element_bytes(s), 0};
    /* Writes to another block are fast only if they are contiguous there. */
    const int candidates = pass->cluster > 1 ? 1 : SIDE_COUNT + tile->digit_count;
    double best_cost = INFINITY;

    list_counters(tile, candidate_layout(s, pass, tile, SIDE_OUT).order, &tile->stages[tile->stage_count - 1]);
    list_counters(tile, best.order, &tile->stages[0]);
    if (tile->stage_count == 1)
        return;

    search.dense_bytes = apply(&best, search.banks, tile) * element_bytes(s);
    for (int candidate = 0; candidate < candidates; candidate++) {
        layout l = candidate_layout(s, pass, tile, candidate);

        list_middle_counters(&l, tile);

        const double cost = improve_remainders(&search, &l);

        if (cost < best_cost) {
            best = l;
            best_cost = cost;
        }
    }
    list_middle_counters(&best, tile);
    tile->shared_bytes = apply(&best, search.banks, tile) * element_bytes(s);
}
