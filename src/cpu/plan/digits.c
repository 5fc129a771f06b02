#include "cpu/plan/digits.h"

#include "core/factor.h"
#include "cpu/plan/axis.h"

#include <math.h>

/* They need only rank the choices, and were fitted to timings on AVX2 and AVX-512 processors. */
#define TRANSPOSE_COST 3.5
#define WIDE_TRANSPOSE_FACTOR 1.5 /* for the widest vectors, which need one more round of shuffles */
#define TURN_COST 2.5             /* what twiddles add to a transposition */
#define CROWDED_COST 3.0          /* see crowded_legs() */
#define TWIDDLE_PASS_COST 3.5     /* the copy that applies a middle digit's twiddles */
#define SECOND_CACHE_COST 1.2     /* each stage of a tile that has outgrown the first cache level */
#define FAR_COST 10.0             /* a pass beyond the second, in long runs */
#define SURPLUS_COST 1000.0       /* more workspace than is promised: only if nothing else will do */

enum {
    /* Runs this long make good use of distant memory, and tiles this small leave the cache room for the next one. Tiles
     * of long transforms give up first half of the one and then the other. */
    FAR_RUN_BYTES = 512,
    FAR_TILE_BYTES = 64 << 10,
    /* More than any length has up to MAX_TILE_LENGTH. */
    MAX_DIVISORS = 768,
    /* Digits average no less than this: a shorter one does too little to repay its pass. */
    SHORT_DIGIT = 16,
    /* At multiples of this distance, 32 legs fall into no more than four sets of the first cache level. */
    CROWDED_STRIDE = 1024,
};

/* The divisors of a length that fit a tile, and what a pass over each costs once that has been asked. */
typedef struct splitter {
    split_request request;
    bool far;
    int count;
    int divisor[MAX_DIVISORS];
    float cost[MAX_DIVISORS];
} splitter;

int64_t choose_tile_pairs(const kernel_set *kernels, int64_t elements, bool far)
{
    const int64_t near_run = FIRST_CACHE_BYTES / 3 / elements;
    const int64_t far_run = max64(min64(FAR_RUN_BYTES, FAR_TILE_BYTES / elements),
                                  min64(FAR_RUN_BYTES / 2, SECOND_CACHE_BYTES / 2 / elements));

    return max64(1, max64(near_run, far ? far_run : 0) / pair_bytes(kernels));
}

/* How often `small` must double to reach `large`. */
static double doublings(int64_t small, int64_t large)
{
    return small < large ? log2((double)large / (double)small) : 0;
}

double pass_cost(const kernel_set *kernels, int64_t length, bool far)
{
    const recipe r = choose_recipe(kernels, (int)length);
    const int64_t tile_bytes = length * choose_tile_pairs(kernels, length, far) * pair_bytes(kernels);
    const double outgrown = fmin(doublings(FIRST_CACHE_BYTES, tile_bytes), 2);

    return r.cost + SECOND_CACHE_COST * outgrown * r.count +
           (far ? FAR_COST * (1 + doublings(FAR_TILE_BYTES, tile_bytes) / 2) : 0);
}

double tile_cost(const kernel_set *kernels, int64_t length, int64_t lanes, bool far)
{
    const int64_t pairs = min64(choose_tile_pairs(kernels, length, far), pairs_for(kernels, lanes));

    return TILE_COST / (double)(length * pairs) +
           (far ? FAR_COST * doublings(pairs * pair_bytes(kernels), FAR_RUN_BYTES) / 2 : 0);
}

/* It goes between the two tiles of the scratch, or one of them and as many rows. */
double transpose_cost(const kernel_set *kernels, int64_t length)
{
    const double outgrown = fmin(doublings(FIRST_CACHE_BYTES, 2 * length * pair_bytes(kernels)), 2);

    return TRANSPOSE_COST * (is_widest(kernels) ? WIDE_TRANSPOSE_FACTOR : 1) + SECOND_CACHE_COST * outgrown * 2;
}

static void list_divisors(splitter *s)
{
    const prime_factors factors = factorize(s->request.n);
    int latest = 0; /* a repeated prime extends only the divisors that it has just made */

    s->divisor[s->count++] = 1;
    for (int i = 0; i < factors.count; i++) {
        const int first = i > 0 && factors.prime[i] == factors.prime[i - 1] ? latest : 0;

        latest = s->count;
        for (int j = first; j < latest && s->count < MAX_DIVISORS; j++)
            if (s->divisor[j] * factors.prime[i] <= MAX_TILE_LENGTH)
                s->divisor[s->count++] = s->divisor[j] * (int)factors.prime[i];
    }
}

static double digit_cost(splitter *s, int index)
{
    if (s->cost[index] == 0)
        s->cost[index] = (float)pass_cost(s->request.kernels, s->divisor[index], s->far);
    return s->cost[index];
}

/* The divisor of `rest` that is nearest to an equal share among `parts` digits; 0, the index of 1, for none. */
static int nearest_share(const splitter *s, int64_t rest, int parts)
{
    const double share = parts == 1 ? (double)rest : pow((double)rest, 1.0 / parts);
    double least = parts == 1 ? share - 1 : 0; /* only divisors between this and `most` can still be nearer */
    double most = parts == 1 ? share + 1 : INFINITY;
    int best = 0;

    for (int i = 1; i < s->count; i++) {
        const double divisor = s->divisor[i];

        if (divisor > least && divisor < most && rest % s->divisor[i] == 0) {
            least = fmin(divisor, share * share / divisor);
            most = fmax(divisor, share * share / divisor);
            best = i;
        }
    }
    return best;
}

/* A lone, wide butterfly at either end has more legs in the caller's array than a set of the cache has ways. */
static double crowded_legs(const splitter *s, int64_t digit)
{
    const bool wide = !s->far && digit > SHORT_DIGIT && digit <= s->request.kernels->codelets[0].radix;

    return wide && s->request.n / digit * complex_bytes(s->request.kernels) % CROWDED_STRIDE == 0 ? CROWDED_COST : 0;
}

/* Along a line, the last digit gives the first pass its lanes, and the first digit gives the others theirs. */
static double turned_cost(splitter *s, const digits *d, int first, double later)
{
    const kernel_set *kernels = s->request.kernels;
    const int64_t kept = s->request.hermitian ? d->length[0] / 2 + 1 : d->length[0];
    const int64_t last = d->length[d->count - 1];

    /* A second pass whose tile has every lane reads without gaps. */
    for (int i = 1; i < d->count; i++) {
        const bool gapless = i == 1 && kept <= kernels->lanes * choose_tile_pairs(kernels, d->length[i], s->far);

        later += tile_cost(kernels, d->length[i], s->request.along ? kept : INT32_MAX, s->far && !gapless);
    }
    later *= (double)kept / (double)d->length[0];
    if (!s->request.along)
        return digit_cost(s, first) + TWIDDLE_PASS_COST + later;
    if (kept < kernels->lanes || last < kernels->lanes)
        return INFINITY;

    /* A turn's table and what it writes compete with its tile for the cache. */
    const double crowding = s->far ? FAR_COST * doublings(FIRST_CACHE_BYTES, d->length[0] * FAR_RUN_BYTES) / 4 : 0;
    const double turn = (transpose_cost(kernels, d->length[0]) + TURN_COST) * lane_waste(kernels, kept);
    const double own = digit_cost(s, first) + tile_cost(kernels, d->length[0], last, s->far) + turn + crowding;

    return crowded_legs(s, d->length[0]) + crowded_legs(s, last) + own * lane_waste(kernels, last) +
           later * lane_waste(kernels, kept);
}

/* An odd real line keeps half a bin more than half of its first digit, so a short one swells the workspace. */
static double surplus_cost(const splitter *s, int64_t first_digit)
{
    const int64_t surplus = s->request.n / first_digit * complex_bytes(s->request.kernels) / 2;

    return s->request.hermitian && surplus > SPARE_BYTES ? SURPLUS_COST : 0;
}

/* Starts with divisor number `first`, and splits what is left as evenly as it can. */
static digits try_digits(splitter *s, int first, int count)
{
    digits d = {count, {s->divisor[first]}, INFINITY};
    int64_t rest = s->request.n / d.length[0];
    double later = TWIDDLE_PASS_COST * (count - 2);

    for (int i = 1; i < count; i++) {
        const int next = nearest_share(s, rest, count - i);

        if (next == 0)
            return d;
        d.length[i] = s->divisor[next];
        rest /= d.length[i];
        later += digit_cost(s, next);
    }
    d.cost = turned_cost(s, &d, first, later) + surplus_cost(s, d.length[0]);
    return d;
}

digits choose_digits(split_request request)
{
    splitter s = {request, .far = request.n * complex_bytes(request.kernels) > SECOND_CACHE_BYTES};
    digits best = {.cost = INFINITY};

    list_divisors(&s);
    for (int count = 2; count <= MAX_DIGITS; count++) {
        if (count > 2 && best.cost < INFINITY && (!s.far || pow(SHORT_DIGIT, count) > (double)request.n))
            break;
        for (int first = 1; first < s.count; first++) {
            const digits d = try_digits(&s, first, count);

            if (d.cost < best.cost)
                best = d;
        }
    }
    return best;
}
