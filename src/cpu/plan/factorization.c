#include "cpu/plan/factorization.h"

#include "core/factor.h"
#include "core/workspace.h"
#include "cpu/plan/register_steps.h"

#include <string.h>

#define FINALIST_MARGIN 1.25  /* over the best cost: rough prices beyond it are not worth making exact */
#define UNCROWDED_MARGIN 1.05 /* the same for a line too short to crowd the cache, which is what they leave out */
#define SURPLUS_COST 1000.0   /* more workspace than is promised: only if nothing else will do */

enum {
    /* A prime beyond MAX_TILE_LENGTH may still have tiles of its own, which spares tables as long as the whole line.
     * They take about 400 bytes of each thread's scratch for each point. */
    LONGEST_PRIME_TILE = 1 << 17,
    /* More than any length has up to MAX_TILE_LENGTH. */
    MAX_DIVISORS = 768,
    /* Factors average no less than this: a shorter one does too little to repay its pass. */
    SHORT_FACTOR = 16,
    /* The runs of any short factor of a multiple of this lie at multiples of a cache's way. */
    CROWDED_LENGTH = 1 << 15,
    /* Two threads would each have too short a part of runs of up to this size. */
    NARROW_LANES_BYTES = 1 << 10,
    /* Factorisations that are priced exactly, after all have been priced roughly: more take longer to plan. */
    FINALISTS = 10,
};

typedef struct factor_price {
    float cost; /* 0 until it has been asked */
    bool rough;
    bool is_one_codelet; /* which can transpose */
    bool can_square;
} factor_price;

/* The divisors of a length that fit a tile, rising, and what a pass over each costs. */
typedef struct factorizer {
    factor_request request;
    bool far;
    bool may_crowd;
    bool rough; /* long factors are priced without searching for their radices */
    int count;
    known_primes primes;
    int divisor[MAX_DIVISORS];
    factor_price price[MAX_DIVISORS][SIDE_COUNT];
} factorizer;

static void list_divisors(factorizer *s)
{
    const prime_factors factors = factorize(s->request.n);
    int latest = 0; /* a repeated prime extends only the divisors that it has just made */

    s->divisor[s->count++] = 1;
    for (int i = 0; i < factors.count; i++) {
        const int first = i > 0 && factors.prime[i] == factors.prime[i - 1] ? latest : 0;

        latest = s->count;
        for (int j = first; j < latest && s->count < MAX_DIVISORS; j++)
            if (s->divisor[j] * factors.prime[i] <=
                (j == 0 && s->request.within_line ? LONGEST_PRIME_TILE : MAX_TILE_LENGTH))
                s->divisor[s->count++] = s->divisor[j] * (int)factors.prime[i];
    }
    for (int i = 1; i < s->count; i++) {
        const int divisor = s->divisor[i];
        int rank = i;

        for (; s->divisor[rank - 1] > divisor; rank--)
            s->divisor[rank] = s->divisor[rank - 1];
        s->divisor[rank] = divisor;
    }
    memset(s->price, 0, (size_t)s->count * sizeof *s->price);
}

static bool is_rough(const factorizer *s, int length)
{
    return s->rough && length > s->request.kernels->codelets[0].radix;
}

static radix_sequence factor_radices(factorizer *s, int length, side end)
{
    const kernel_set *kernels = s->request.kernels;
    const ptrdiff_t stride = s->request.within_line ? s->request.n / length * complex_bytes(kernels) : 0;

    if (is_rough(s, length))
        return typical_radices(kernels, length, &s->primes);
    return choose_radices_knowing(
        kernels, length, (tile_ends){stride, end == TO ? stride : 0, .run_bytes = CACHE_LINE_BYTES}, &s->primes);
}

/* For the pass that loads the line, or for any later one. They differ only where the line can crowd the cache. */
static const factor_price *price_of(factorizer *s, int index, side end)
{
    factor_price *price = &s->price[index][s->may_crowd ? end : TO];

    if (price->cost == 0 || (price->rough && !s->rough)) {
        const kernel_set *kernels = s->request.kernels;
        const costs *k = costs_of(kernels);
        const radix_sequence r = factor_radices(s, s->divisor[index], end);
        const bool shared = s->request.n * complex_bytes(kernels) < k->shared_cache_bytes;
        const double trip = s->far ? k->far * (shared ? k->shared_part : 1) : 0;

        *price = (factor_price){
            (float)(pass_cost(kernels, s->divisor[index], &r, s->far) + trip), is_rough(s, s->divisor[index]),
            r.count == 1 && r.stage[0].codelet && r.stage[0].codelet->variants[MULTIPLYING],
            is_rough(s, s->divisor[index]) ? s->divisor[index] % 4 == 0 : squaring_kernel(&r) != NULL};
    }
    return price;
}

/* The last pass of a long line has its runs furthest apart, and they evict each other if they are many and the length
 * has a large power of two. */
static bool has_crowded_last_pass(const factorizer *s, int count)
{
    return s->far && s->request.within_line && count > 2 && s->request.n % CROWDED_LENGTH == 0;
}

/* What the next of `parts` factors of `rest` should be, in a line of `count`. */
static double next_share(const factorizer *s, int64_t rest, int parts, int count)
{
    const double equal = parts == 1 ? (double)rest : parts == 2 ? sqrt((double)rest) : pow((double)rest, 1.0 / parts);
    const double last = (double)costs_of(s->request.kernels)->far_last_length;

    return parts == 2 && has_crowded_last_pass(s, count) && equal > last ? (double)rest / last : equal;
}

/* The divisor of `rest` that is nearest to that; 0, the index of 1, for none. */
static int nearest_share(const factorizer *s, int64_t rest, int parts, int count)
{
    const double share = next_share(s, rest, parts, count);
    int above = 1;

    for (int step = 1 << floor_log2(s->count); step > 0; step /= 2)
        if (above + step <= s->count && s->divisor[above + step - 1] < share)
            above += step;
    if (parts == 1)
        return above < s->count && s->divisor[above] == rest ? above : 0;

    int below = above - 1;

    while (below > 0 && rest % s->divisor[below] != 0)
        below--;
    while (above < s->count && rest % s->divisor[above] != 0)
        above++;
    if (above == s->count)
        return below;
    return below > 0 && (double)s->divisor[below] * s->divisor[above] >= share * share ? below : above;
}

static double first_transpose_cost(const factorizer *s, const factorization *f, const factor_price *first)
{
    const kernel_set *kernels = s->request.kernels;
    const costs *k = costs_of(kernels);
    const bool whole_table = has_whole_table(kernels, s->request.n, f->count);
    /* The twiddles and the transposed output compete with the tile for the cache. */
    const double crowding = k->far_transpose * doublings(FIRST_CACHE_BYTES, f->length[0] * k->far_run_bytes);
    /* Between two factors its runs are adjacent, and otherwise far apart. */
    const double gaps =
        f->count > 2 ? k->far_run * doublings(f->length[0] * complex_bytes(kernels), k->far_run_bytes) : 0;
    const double either = (s->far ? crowding + gaps : 0) + (whole_table ? 0 : k->short_table);

    if (first->is_one_codelet && !s->request.hermitian)
        return k->fused_transpose + either;
    return transpose_cost(kernels, f->length[0], k->twiddled_transpose) + either + (s->far ? k->far_lone_transpose : 0);
}

static int64_t kept_bins(const factorizer *s, const factorization *f)
{
    return s->request.hermitian ? f->length[0] / 2 + 1 : f->length[0];
}

static double split_store_cost(const factorizer *s)
{
    enum { ARRAYS = 3 }; /* a ragged line's two ends, and its buffer */
    const costs *k = costs_of(s->request.kernels);
    const bool is_cold = ARRAYS * s->request.n * complex_bytes(s->request.kernels) > FIRST_CACHE_BYTES;

    return k->split_store + (is_cold ? k->cold_split_store : 0);
}

/* Within a line, the last factor gives the first pass its lanes, and the earlier factors give the others theirs. */
static double factorization_cost(const factorizer *s, const factorization *f, const factor_price *first,
                                 bool ends_in_one_codelet, double later)
{
    const kernel_set *kernels = s->request.kernels;
    const int64_t kept = kept_bins(s, f);
    const int64_t last = f->length[f->count - 1];
    /* Such lines go through each pass several at a time, so finding their tiles costs next to nothing. */
    const bool grouped = s->request.within_line &&
                         s->request.n * complex_bytes(kernels) <= costs_of(kernels)->line_group_bytes &&
                         first->is_one_codelet && ends_in_one_codelet && !s->request.hermitian;

    /* A pass whose tile has every lane reads without gaps. */
    for (int64_t i = 1, lanes = kept; i < f->count && !grouped; lanes *= s->request.hermitian ? 1 : f->length[i], i++) {
        const int64_t widest = choose_tile_vectors(kernels, f->length[i], s->far);
        const bool gapless = lanes <= kernels->lanes * widest;

        if (i < f->count - 1) /* each of its twiddles first fills a vector */
            later += costs_of(kernels)->convert * 2 / (double)min64(widest, vectors_for(kernels, lanes));
        later += tile_cost(kernels, f->length[i], s->request.within_line ? lanes : INT32_MAX, s->far && !gapless);
    }
    if (has_crowded_last_pass(s, f->count))
        later += costs_of(kernels)->far_run * doublings(costs_of(kernels)->far_last_length, last);
    later *= (double)kept / (double)f->length[0];
    if (!s->request.within_line)
        return first->cost + costs_of(kernels)->twiddle_pass + later;

    const double own = first->cost + (grouped ? 0 : tile_cost(kernels, f->length[0], last, s->far)) +
                       (last % kernels->lanes ? costs_of(kernels)->split_load : 0);

    later += kept % kernels->lanes ? split_store_cost(s) : 0;
    return (own + first_transpose_cost(s, f, first) * lane_waste(kernels, kept)) * lane_waste(kernels, last) +
           later * lane_waste(kernels, kept);
}

/* An odd real line keeps half a bin more than half of its first factor, so a short one swells the workspace. */
static double surplus_cost(const factorizer *s, int64_t first_factor)
{
    const int64_t surplus = s->request.n / first_factor * complex_bytes(s->request.kernels) / 2;

    return s->request.hermitian && surplus > CPU_SPARE_BYTES ? SURPLUS_COST : 0;
}

static double scratch_cost(const factorizer *s, const factorization *f)
{
    int64_t longest = 0;

    for (int i = 0; i < f->count && s->request.short_factors; i++)
        longest = max64(longest, f->length[i]);
    return TILE_POINT_COST * (double)longest;
}

/* A side that the twiddles cannot centre takes a sweep of its own. */
static double centering_cost(const factorizer *s, int64_t first_factor)
{
    enum { CONVERSIONS = 4 }; /* its copy and its factor take as long as this many */
    const bool *centers = s->request.centers;
    const int sweeps = (centers[FROM] && first_factor % 2 != 0) + (centers[TO] && s->request.n / first_factor % 2 != 0);

    return sweeps * CONVERSIONS * costs_of(s->request.kernels)->convert;
}

/* Threads divide the second of two passes by its lanes. Where those are few, each thread's runs are so short that its
 * core prefetches the other's, and two are slower than one. */
static double sharing_cost(const factorizer *s, const factorization *f)
{
    const bool is_narrow = f->length[0] * complex_bytes(s->request.kernels) <= NARROW_LANES_BYTES;

    return s->far && s->request.within_line && f->count == 2 && is_narrow ? costs_of(s->request.kernels)->narrow_lanes
                                                                          : 0;
}

static bool can_load(const factorizer *s, const factorization *f, const factor_price *first)
{
    const factor_request *r = &s->request;

    return r->saving[FROM] > 0 && first->is_one_codelet && has_whole_table(r->kernels, r->n, f->count) &&
           loading_kernel(codelet_of(r->kernels, f->length[0]), r->load, false);
}

/* Starts with divisor number `first`, and factors what is left as evenly as it can. */
static factorization try_factors(factorizer *s, int first, int count)
{
    factorization f = {count, {s->divisor[first]}, .cost = INFINITY};
    int64_t rest = s->request.n / f.length[0];
    int index[MAX_FACTORS] = {first};
    double later = costs_of(s->request.kernels)->twiddle_pass * (count - 2);

    for (int i = 1; i < count; i++) {
        index[i] = nearest_share(s, rest, count - i, count);
        if (index[i] == 0)
            return f;
        f.length[i] = s->divisor[index[i]];
        rest /= f.length[i];
    }
    if (s->request.within_line && min64(kept_bins(s, &f), f.length[count - 1]) < s->request.kernels->lanes)
        return f;
    for (int i = 1; i < count; i++)
        later += price_of(s, index[i], TO)->cost;

    const factor_price *ends[] = {price_of(s, first, FROM), price_of(s, index[count - 1], TO)};

    f.loads = can_load(s, &f, ends[FROM]);
    f.cost = factorization_cost(s, &f, ends[FROM], ends[TO]->is_one_codelet, later) + surplus_cost(s, f.length[0]) +
             scratch_cost(s, &f) + centering_cost(s, f.length[0]) + sharing_cost(s, &f) -
             f.loads * s->request.saving[FROM] - ends[TO]->can_square * s->request.saving[TO];
    return f;
}

/* A factorisation, as try_factors() takes it. */
typedef struct finalist {
    int first;
    int count;
    double cost;
} finalist;

/* Keeps the cheapest, in rising order, with room for one more after them. */
static int admit(finalist finalists[FINALISTS + 1], int count, finalist entrant)
{
    int rank = count;

    for (; rank > 0 && entrant.cost < finalists[rank - 1].cost; rank--)
        finalists[rank] = finalists[rank - 1];
    finalists[rank] = entrant;
    return count + (count < FINALISTS && entrant.cost < INFINITY);
}

factorization whole_line_factors(const factor_request *request)
{
    const kernel_set *kernels = request->kernels;
    const int64_t n = request->n;
    const costs *k = costs_of(kernels);
    const codelet *first = n % kernels->lanes == 0 ? codelet_of(kernels, n / kernels->lanes) : NULL;

    if (!first || !first->variants[WHOLE_LINE])
        return (factorization){.cost = INFINITY};

    const double second = k->whole_line +
                          k->operation * codelet_of(kernels, kernels->lanes)->operations / kernels->lanes +
                          (first->radix % kernels->lanes ? k->split_store : 0) +
                          (first->radix >= kernels->registers ? k->whole_line_spill : 0);
    const bool loads = request->saving[FROM] > 0 && loading_kernel(first, request->load, true);
    const double saving = loads * request->saving[FROM] + whole_line_can_square(first) * request->saving[TO];

    return (factorization){2,
                           {first->radix, kernels->lanes},
                           codelet_cost(kernels, first) + second * lane_waste(kernels, first->radix) - saving,
                           .whole_line = true,
                           .loads = loads};
}

factorization choose_factors(factor_request request)
{
    factorizer s; /* its lists are long, and seldom filled */
    finalist finalists[FINALISTS + 1];
    int admitted = 0;
    factorization best = {.cost = INFINITY};

    s.request = request;
    s.far = is_long_line(request.kernels, request.n);
    s.may_crowd = request.n * complex_bytes(request.kernels) > costs_of(request.kernels)->ways * CACHE_WAY_BYTES;
    s.rough = true;
    s.count = s.primes.count = 0;
    list_divisors(&s);
    for (int count = 2; count <= MAX_FACTORS; count++) {
        if (count > 2 && admitted > 0 &&
            ((!s.far && !request.short_factors) || pow(SHORT_FACTOR, count) > (double)request.n))
            break;
        for (int first = 1; first < s.count; first++)
            admitted = admit(finalists, admitted, (finalist){first, count, try_factors(&s, first, count).cost});
    }
    s.rough = request.rough;

    const double margin = s.may_crowd ? FINALIST_MARGIN : UNCROWDED_MARGIN;

    for (int i = 0; i < admitted && finalists[i].cost < margin * best.cost; i++) {
        const factorization f = try_factors(&s, finalists[i].first, finalists[i].count);

        if (f.cost < best.cost)
            best = f;
    }
    return best;
}
