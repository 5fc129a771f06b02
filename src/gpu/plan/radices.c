#include "gpu/plan/radices.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/status.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/r2r.h"
#include "gpu/plan/tables.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum { MAX_BUTTERFLY_STAGES = 8, MAX_LARGE_PRIMES = 4 };

/* Radices along one or two dimensions; the second is 1 where there is one. */
typedef struct butterfly {
    int dim[MAX_STAGE_FACTORS];
    int radix[MAX_STAGE_FACTORS];
} butterfly;

typedef struct sequence {
    int count;
    butterfly stages[MAX_BUTTERFLY_STAGES];
} sequence;

typedef struct stage_search {
    const gpu_schedule *s;
    const gpu_pass *pass;
    int max_radix;
    int max_prime;
    int dim_count;
    int dims[MAX_PASS_SUBTRANSFORMS];
    int rest[MAX_DIMS];
    int prime_count;
    butterfly primes[MAX_LARGE_PRIMES]; /* these follow the butterflies, so that few need twiddles */
    int64_t run[SIDE_COUNT];
    double copy_cost;
    sequence trial;
    sequence best;
    double best_cost;
} stage_search;

static double run_cost(int64_t run)
{
    const double bytes = (double)max64(run, 1);

    return fmax(0, SHORT_RUN_COST / bytes - SHORT_RUN_COST / GPU_LINE_BYTES) +
           (run % GPU_SECTOR_BYTES ? RAGGED_RUN_COST / bytes : 0);
}

/* What it costs that a stage's threads are contiguous in global memory only up to its own factors. */
static double coalescing_cost(const stage_search *search, side at, const butterfly *stage)
{
    int64_t run = search->run[at];

    for (int i = 0; i < MAX_STAGE_FACTORS && stage->radix[i] > 1; i++) {
        const int64_t stride = tile_stride_bytes(search->s, search->pass, at, stage->dim[i]);

        if (stride > 0)
            run = min64(run, stride * (search->pass->dims[stage->dim[i]].extent / stage->radix[i]));
    }
    return fmax(0, run_cost(run) - run_cost(search->run[at]));
}

/* The same on the side of a Hermitian tile's bins. A C2R loads those that one real butterfly needs, and an R2C's last
 * stage stores half of what a complex one would. */
static double bin_coalescing_cost(const stage_search *search, const sequence *q, side at)
{
    const gpu_pass *pass = search->pass;
    const int lower = pass->dims[pass->real_dim].extent / q->stages[q->count - 1].radix[0];
    const int bins = (at == SIDE_IN && q->count + search->prime_count > 1 ? q->stages[0].radix[0] : lower) / 2 + 1;
    const int64_t run = min64(search->run[at], tile_stride_bytes(search->s, pass, at, pass->real_dim) * bins);

    return fmax(0, run_cost(run) - run_cost(search->run[at])) * (at == SIDE_IN ? RAGGED_LOAD_SHARE : 1);
}

static bool has_real_stage(const gpu_pass *pass, side at)
{
    if (!pass->half_length)
        return false;
    return pass->kind == BRIM_R2C ? at == SIDE_OUT : at == SIDE_IN && !loads_bins_twice(pass);
}

/* Only a tile that has whole contiguous lines gains from one. */
static bool has_reorder_stage(const stage_search *search, side at)
{
    const gpu_pass *pass = search->pass;

    return pass->r2r_axis != NO_INDEX && pass->lines[SIDE_IN] && pass->lines[SIDE_OUT] &&
           r2r_interleaves(&search->s->problem.axes[pass->r2r_axis], at) &&
           abs64(pass->dims[search->dims[0]].stride[at]) == 1;
}

/* A real tile's butterflies take whole lines. */
static bool takes_radix(const stage_search *search, int dim, int radix)
{
    return search->pass->kind == BRIM_R2R ? search->rest[dim] == radix : search->rest[dim] % radix == 0;
}

/* A warp's floats end inside sectors twice as often as complex values do, so a small Hermitian tile stores them by a
 * copy. */
static bool copies_reals(const stage_search *search, int radix)
{
    const gpu_pass *pass = search->pass;
    const int64_t stride = tile_stride_bytes(search->s, pass, SIDE_OUT, pass->real_dim);

    return pass->tile_bytes <= COPIED_REALS_BYTES && stride == sizeof(float) &&
           stride * (pass->dims[pass->real_dim].extent / radix) % GPU_SECTOR_BYTES != 0;
}

/* Bluestein's inner factors keep the elements in order, so only Rader's scatter them. */
static double end_cost(const stage_search *search, const sequence *q, side at)
{
    const bool first = at == time_side(search->pass);
    const bool prime = first ? q->count == 0 : search->prime_count > 0;

    if (has_real_stage(search->pass, at) || has_reorder_stage(search, at) || q->count + search->prime_count == 0 ||
        (at == SIDE_OUT && search->pass->keeps_results))
        return 0;
    if (search->pass->hermitian && at == SIDE_OUT && first && copies_reals(search, q->stages[0].radix[0]))
        return INFINITY;
    if (search->pass->hermitian && !first)
        return prime ? INFINITY : bin_coalescing_cost(search, q, at);
    if (!prime)
        return coalescing_cost(search, at, &q->stages[first ? 0 : q->count - 1]);

    const butterfly *stage = &search->primes[first ? 0 : search->prime_count - 1];

    return uses_rader(stage->radix[0]) ? coalescing_cost(search, at, stage) : 0;
}

static double cluster_cost(const stage_search *search, const butterfly *first)
{
    const int64_t stride = tile_stride_bytes(search->s, search->pass, SIDE_OUT, first->dim[0]);

    if (search->pass->cluster == 1)
        return 0;
    if (first->radix[0] % search->pass->cluster != 0)
        return INFINITY;
    return 2 * run_cost(stride * (first->radix[0] / search->pass->cluster));
}

/* The last butterfly's results lie n / radix apart along the axis. */
static bool joins_nyquist_bins(const stage_search *search, const sequence *q)
{
    const int64_t gap = search->s->needs.nyquist_gap;

    return gap && search->pass->last && search->pass->multiplier[SIDE_OUT].kind == MULTIPLIER_NONE &&
           search->prime_count == 0 && gap * q->stages[q->count - 1].radix[0] % search->s->problem.axes[0].n == 0;
}

static bool is_real_butterfly(const stage_search *search, int number)
{
    return search->pass->hermitian && number == 0;
}

/* `number` is its place in the sequence. */
static double butterfly_cost(const stage_search *search, const butterfly *stage, int number)
{
    const int points = stage->radix[0] * stage->radix[1];
    const int values = is_real_butterfly(search, number) ? points / 2 : points;
    const double items = tile_points(search->pass) / points;
    double cost = stage_cost(values);

    if (values <= search->max_radix && search->s->problem.precision == BRIM_DOUBLE)
        cost += WIDE_RADIX_COST * (double)max64(0, values - max_radix(search->s, false));
    if (is_real_butterfly(search, number) && items < GPU_WARP && !search->pass->idle)
        cost += STAGE_COST * (GPU_WARP / items - 1);
    if (search->pass->idle && is_team_prime(points) && !is_real_butterfly(search, number) &&
        search->rest[stage->dim[0]] > points)
        cost += TWIDDLED_TEAMS_COST;
    if (number == 0 && search->max_radix == LONE_FLOAT_RADIX)
        cost += FIRST_TABLE_COST * (twiddle_row(TWIDDLE_STEP, points - 1) + 1) / points;
    return cost;
}

static void search_from(stage_search *search, double cost);

static void try_stage(stage_search *search, butterfly stage, double cost)
{
    sequence *q = &search->trial;

    q->stages[q->count++] = stage;
    cost += butterfly_cost(search, &stage, q->count - 1);
    if (q->count == 1)
        cost += fmin(search->copy_cost, end_cost(search, q, time_side(search->pass))) + cluster_cost(search, &stage);
    for (int i = 0; i < MAX_STAGE_FACTORS; i++)
        search->rest[stage.dim[i]] /= stage.radix[i];
    search_from(search, cost);
    for (int i = 0; i < MAX_STAGE_FACTORS; i++)
        search->rest[stage.dim[i]] *= stage.radix[i];
    q->count--;
}

static void try_partners(stage_search *search, int first, int radix, double cost)
{
    const int dim = search->dims[first];
    /* Only a cluster cares which of the two comes first. */
    const bool ordered = search->pass->cluster > 1 && search->trial.count == 0;

    try_stage(search, (butterfly){{dim, dim}, {radix, 1}}, cost);
    for (int second = ordered ? 0 : first + 1; second < search->dim_count; second++)
        for (int partner = search->max_radix / radix; partner > 1 && second != first; partner--)
            if (takes_radix(search, search->dims[second], partner))
                try_stage(search, (butterfly){{dim, search->dims[second]}, {radix, partner}}, cost);
}

static void search_from(stage_search *search, double cost)
{
    const bool whole_lines = search->pass->kind == BRIM_R2R;
    const bool real = is_real_butterfly(search, search->trial.count);
    const int composite = search->max_radix * (real ? 2 : 1);
    const int largest = whole_lines ? MAX_ITEM_POINTS : (int)max64(composite, search->max_prime);
    int64_t left = 1;

    for (int i = 0; i < search->dim_count; i++)
        left *= search->rest[search->dims[i]];
    if (left == 1) {
        cost += fmin(search->copy_cost, end_cost(search, &search->trial, !time_side(search->pass)));
        if (search->pass->hermitian) { /* the later stages have a little more than half of the bins */
            const int radix = search->trial.stages[0].radix[0];

            cost += STAGE_COST * (search->trial.count - 1 + 3 * search->prime_count) * (2 - radix % 2) / radix;
        }
        if (search->s->needs.nyquist_gap && !joins_nyquist_bins(search, &search->trial))
            cost += NYQUIST_KERNEL_COST;
        if (cost < search->best_cost) {
            search->best = search->trial;
            search->best_cost = cost;
        }
        return;
    }

    double least = cost;

    for (int64_t reach = 1 + real; reach < left; reach *= whole_lines ? largest : search->max_radix)
        least += STAGE_COST;
    if (least >= search->best_cost || search->trial.count == MAX_BUTTERFLY_STAGES)
        return;
    for (int radix = largest; radix >= (real ? LEAST_REAL_RADIX : 2); radix--)
        for (int i = 0; i < search->dim_count; i++)
            if (takes_radix(search, search->dims[i], radix) &&
                (whole_lines || radix <= composite || largest_prime_factor(radix) == radix))
                try_partners(search, i, radix, cost);
}

static void start_search(stage_search *search)
{
    const gpu_pass *pass = search->pass;
    int points = 1;

    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        search->run[at] = tile_run_bytes(search->s, pass, at);
    for (int d = 0; d < pass->dim_count; d++) {
        if (!pass->dims[d].transformed)
            continue;

        const prime_factors factors = factorize(pass->dims[d].extent);
        const int max_prime = max_direct_prime(search->s, pass->dims[d].axis);

        search->max_prime = (int)max64(search->max_prime, max_prime);
        search->dims[search->dim_count++] = d;
        search->rest[d] = 1;
        points *= pass->dims[d].extent;
        for (int f = 0; f < factors.count; f++) {
            if (pass->kind == BRIM_R2R || factors.prime[f] <= max_prime)
                search->rest[d] *= (int)factors.prime[f];
            else
                search->primes[search->prime_count++] = (butterfly){{d, d}, {(int)factors.prime[f], 1}};
        }
    }
    search->copy_cost =
        points <= SHORT_TRANSFORM_POINTS && narrow_sides(search->s, pass) == 0 ? SHORT_COPY_COST : COPY_COST;
    if (pass->filters) /* it would copy on the way back too, and already waits for arithmetic */
        search->copy_cost = STAGE_COST;
}

/* Appends the next factor of a transformed dimension. */
static int add_factor(const gpu_pass *pass, int dim, int size, gpu_tile *tile)
{
    int done = 1;

    for (int i = 0; i < tile->factor_count; i++)
        done *= tile->factors[i].dim == dim ? tile->factors[i].size : 1;

    gpu_factor *factor = &tile->factors[tile->factor_count];

    *factor = (gpu_factor){.method = FACTOR_DIRECT, .dim = dim, .size = size, .room = size};
    factor->weight[time_side(pass)] = pass->dims[dim].extent / done / size;
    factor->weight[!time_side(pass)] = done;
    if (tile->factor_count == 0)
        factor->room = pass->hermitian ? size / 2 + 1 : size / pass->cluster;
    return tile->factor_count++;
}

static gpu_stage *add_stage(gpu_tile *tile, stage_kind kind)
{
    tile->stages[tile->stage_count] = (gpu_stage){.kind = kind, .points = 1};
    return &tile->stages[tile->stage_count++];
}

static void add_butterfly(const gpu_pass *pass, const butterfly *chosen, gpu_tile *tile)
{
    gpu_stage *stage =
        add_stage(tile, pass->hermitian && tile->factor_count == 0 ? STAGE_REAL_BUTTERFLY : STAGE_BUTTERFLY);

    for (int i = 0; i < MAX_STAGE_FACTORS && chosen->radix[i] > 1; i++) {
        stage->factor[stage->factor_count++] = add_factor(pass, chosen->dim[i], chosen->radix[i], tile);
        stage->points *= chosen->radix[i];
    }
}

static void add_convolution(const gpu_schedule *s, const gpu_pass *pass, const butterfly *prime, gpu_tile *tile)
{
    const int index = add_factor(pass, prime->dim[0], prime->radix[0], tile);
    gpu_factor *factor = &tile->factors[index];
    const gpu_convolution *c = &factor->convolution;

    factor->method = plan_convolution(s, factor->size, &factor->convolution);
    factor->room = c->room;
    for (int phase = 0; phase < 2 * c->count - 1; phase++) {
        gpu_stage *stage = add_stage(tile, STAGE_CONVOLUTION);

        stage->factor[stage->factor_count++] = index;
        stage->phase = phase;
        stage->points = c->radix[inner_factor_of(c, phase)];
    }
}

/* Reordering, pre- and post-processing pair the lower half of the most significant factor with the upper. Running
 * through that factor inside one work item shares the index arithmetic, if the other factors still give long runs. */
static void plan_pairing_stage(const stage_search *search, side at, const gpu_tile *tile, gpu_stage *stage)
{
    const int dim = stage->kind == STAGE_REORDER ? search->dims[0] : search->pass->real_dim;
    int top = 0;

    while (tile->factors[top].dim != dim ||
           tile->factors[top].weight[at] * tile->factors[top].size != search->pass->dims[dim].extent)
        top++;

    const gpu_factor *factor = &tile->factors[top];
    const int64_t wanted_run = at == SIDE_IN ? GPU_SECTOR_BYTES : POSTPROCESS_RUN_BYTES; /* L1 joins short loads */

    stage->factor[0] = top;
    stage->points = 2;
    if (factor->method == FACTOR_DIRECT && tile_stride_bytes(search->s, search->pass, at, dim) * factor->weight[at] >=
                                               min64(wanted_run, search->run[at])) {
        stage->factor_count = 1;
        stage->points = factor->size;
    }
}

/* In place, the padding of a C2R's rows held their last bins. Unless that is stored too, each row ends inside a sector,
 * which L2 may have to fetch again. A copy can do so where the row is one factor. */
static bool may_fill_padding(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile)
{
    const problem *p = &s->problem;

    for (int i = 0; i < p->batch_rank; i++)
        if (p->in.batch_stride[i] != p->out.batch_stride[i])
            return false;
    return p->aliasing == ALIASING_LINES && p->rank == 1 && pass->first && pass->last &&
           tile->factors[0].size == p->axes[0].n && p->out.stride[0] == 1 && p->in.stride[0] == 2 &&
           p->in.form == ELEMENT_INTERLEAVED && p->in.scalar == p->out.scalar &&
           p->in.length[0] == tile->factors[0].room && p->out.length[0] == p->axes[0].n && !problem_has_modes(p) &&
           !p->store.centered[0] && p->store.after.count == 0;
}

static void add_end_stage(const stage_search *search, side at, gpu_tile *tile)
{
    const bool needs_last_stage =
        at != time_side(search->pass) &&
        (tile->stage_count == 0 || (search->pass->cluster > 1 && search->best.count + search->prime_count == 1));

    if (has_real_stage(search->pass, at))
        add_stage(tile, at == SIDE_IN ? STAGE_PREPROCESS : STAGE_POSTPROCESS);
    else if (has_reorder_stage(search, at))
        add_stage(tile, STAGE_REORDER);
    else if (needs_last_stage ||
             (!(at == SIDE_OUT && search->pass->filters) && end_cost(search, &search->best, at) > search->copy_cost))
        add_stage(tile, search->pass->hermitian && at == time_side(search->pass) ? STAGE_REAL_COPY : STAGE_BUTTERFLY);
}

/* A convolution's stages keep their phases. */
static void reverse_stages(gpu_tile *tile)
{
    for (gpu_stage *low = tile->stages, *high = low + tile->stage_count - 1; low < high; low++, high--) {
        const gpu_stage stage = *low;

        *low = *high;
        *high = stage;
    }
    for (gpu_stage *stage = tile->stages; stage < tile->stages + tile->stage_count; stage++)
        if (stage->kind == STAGE_CONVOLUTION)
            stage->phase = 2 * tile->factors[stage->factor[0]].convolution.count - 2 - stage->phase;
}

/* A copy of long rows takes one column of the tile to an item, whose values then share their index arithmetic. */
static void plan_copy_stage(const stage_search *search, side at, const gpu_tile *tile, gpu_stage *stage)
{
    for (int d = 0; d < tile->factor_count; d++) {
        const gpu_factor *factor = &tile->factors[d];

        if (factor->method == FACTOR_LANES && factor->size <= search->max_radix &&
            tile_stride_bytes(search->s, search->pass, at, factor->dim) >=
                2 * GPU_WARP * value_bytes(search->s, search->pass)) {
            *stage = (gpu_stage){STAGE_BUTTERFLY, 1, {d}, .remote = stage->remote, .points = factor->size};
            return;
        }
    }
}

static void finish_stages(const stage_search *search, gpu_tile *tile)
{
    const gpu_pass *pass = search->pass;
    bool dealt = pass->cluster == 1;

    for (int d = 0; d < pass->dim_count; d++)
        if (!pass->dims[d].transformed && pass->dims[d].extent > 1)
            tile->factors[tile->factor_count++] = (gpu_factor){.method = FACTOR_LANES,
                                                               .dim = d,
                                                               .size = pass->dims[d].extent,
                                                               .weight = {1, 1},
                                                               .room = pass->dims[d].extent};
    for (gpu_stage *stage = tile->stages; stage < tile->stages + tile->stage_count; stage++) {
        stage->remote =
            !dealt || (pass->cluster > 1 && (stage->kind == STAGE_POSTPROCESS || stage->kind == STAGE_REORDER));
        dealt |= stage->kind == STAGE_BUTTERFLY && stage->factor_count > 0;

        const side at = stage == tile->stages ? SIDE_IN : SIDE_OUT;

        if (pairs_values(stage))
            plan_pairing_stage(search, at, tile, stage);
        else if (stage->kind == STAGE_BUTTERFLY && stage->factor_count == 0)
            plan_copy_stage(search, at, tile, stage);
    }
}

brim_status choose_stages(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile)
{
    stage_search search = {.s = s, .pass = pass, .max_radix = widest_radix(s, pass), .best_cost = INFINITY};

    start_search(&search);
    search_from(&search, 0);
    if (search.best_cost == INFINITY)
        return FAIL(BRIM_ERROR_INTERNAL, "no radices suit a tile of %lld bytes", (long long)pass->tile_bytes);

    add_end_stage(&search, time_side(pass), tile);
    for (int i = 0; i < search.best.count; i++)
        add_butterfly(pass, &search.best.stages[i], tile);
    if (joins_nyquist_bins(&search, &search.best))
        tile->stages[tile->stage_count - 1].adds_nyquist_bins = true;
    for (int i = 0; i < search.prime_count; i++)
        add_convolution(s, pass, &search.primes[i], tile);
    add_end_stage(&search, !time_side(pass), tile);
    if (time_side(pass) == SIDE_OUT) {
        tile->stages[0].fills_padding = tile->stages[0].kind == STAGE_REAL_COPY && may_fill_padding(s, pass, tile);
        reverse_stages(tile);
    } else if (pass->hermitian && tile->stages[tile->stage_count - 1].kind == STAGE_BUTTERFLY) {
        tile->stages[tile->stage_count - 1].kind = STAGE_UNFOLD;
    }
    finish_stages(&search, tile);
    return BRIM_OK;
}
