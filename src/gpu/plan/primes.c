#include "gpu/plan/primes.h"

#include "core/factor.h"
#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/r2r.h"
#include "gpu/plan/tables.h"
#include "gpu/plan/tuning.h"

#include <math.h>

/* Padded lengths that Bluestein's method considers: a slightly longer one may need a stage less. */
enum { PADDED_CANDIDATES = 8 };

/* From here on, a butterfly is mostly sums whose length grows with its prime. */
enum { LEAST_SUMMED_PRIME = 7 };

double stage_cost(int points)
{
    return STAGE_COST + RADIX_COST * points * points;
}

int max_radix(const gpu_schedule *s, bool idle)
{
    const int radix = s->problem.precision == BRIM_DOUBLE ? MAX_DOUBLE_RADIX : MAX_FLOAT_RADIX;

    return idle ? (int)min64(radix, MAX_IDLE_RADIX) : radix;
}

int widest_radix(const gpu_schedule *s, const gpu_pass *pass)
{
    const bool plain = !pass->idle && !pass->filters && !pass->keeps_results && pass->r2r_axis == NO_INDEX &&
                       pass->kind != BRIM_R2R && (!is_odd_real(pass) || can_be_hermitian(s, pass));

    const bool lone_line = pass->cluster == 1 && tile_points(pass) == pass->dims[0].extent && !pass->half_length &&
                           !is_odd_real(pass) && blocks_by_shared_memory(&s->limits, pass->tile_bytes) == 1;

    if (plain && lone_line && s->problem.precision == BRIM_FLOAT)
        return LONE_FLOAT_RADIX;
    return (int)max64(max_radix(s, pass->idle), plain ? WIDE_DOUBLE_RADIX : 0);
}

/* An item of little but convolved primes in double would show their error. One direct butterfly hides it. */
int max_direct_prime(const gpu_schedule *s, int axis)
{
    const problem *p = &s->problem;
    int64_t points = (int64_t)problem_item_bytes(p) / element_bytes(s);

    if (p->precision == BRIM_FLOAT)
        return MAX_FLOAT_PRIME;
    for (int other = 0; other < p->rank; other++) {
        const int64_t n = axis_fft(&p->axes[other]).n;
        const int64_t prime = other != axis && n <= SHORT_ITEM_POINTS ? largest_prime_factor(n) : 1;

        if (prime > MAX_DOUBLE_PRIME && prime <= MAX_SHORT_DOUBLE_PRIME) {
            if (other < axis)
                return MAX_DOUBLE_PRIME;
            points /= prime;
        }
    }
    return points <= SHORT_ITEM_POINTS ? MAX_SHORT_DOUBLE_PRIME : MAX_DOUBLE_PRIME;
}

typedef struct inner_search {
    int max_radix;
    bool may_be_coprime;
    gpu_convolution trial;
    gpu_convolution best;
    double best_cost; /* for the whole length */
} inner_search;

static void consider_trial(inner_search *search)
{
    gpu_convolution *c = &search->trial;
    double cost = 0;

    c->coprime = search->may_be_coprime;
    for (int i = 0; i < c->count; i++) {
        cost += stage_cost(c->radix[i]) + log2(c->radix[i]);
        for (int j = 0; j < i; j++)
            c->coprime &= gcd64(c->radix[i], c->radix[j]) == 1;
    }
    cost = (cost - (c->coprime ? STAGE_COST / 2 * (c->count - 1) : 0)) * c->length;
    if (c->count >= 2 && cost < search->best_cost) {
        search->best = *c;
        search->best_cost = cost;
    }
}

/* Radices fall, so the middle stage, which does two butterflies and a multiply, has the smallest. */
static void search_radices(inner_search *search, int rest, int ceiling)
{
    gpu_convolution *c = &search->trial;

    if (rest == 1) {
        consider_trial(search);
        return;
    }
    for (int radix = ceiling; radix > 1 && c->count < MAX_INNER_FACTORS; radix--) {
        if (rest % radix != 0 || (radix > search->max_radix && largest_prime_factor(radix) != radix))
            continue;
        c->radix[c->count++] = radix;
        search_radices(search, rest / radix, radix);
        c->count--;
    }
}

static void search_length(inner_search *search, int length)
{
    search->trial = (gpu_convolution){.length = length};
    search_radices(search, length, (int)max64(search->max_radix, MAX_INNER_PRIME));
}

static void lay_out_convolution(gpu_convolution *c)
{
    int weight = 1;

    c->room = 1;
    for (int i = c->count - 1; i >= 0; i--) {
        c->weight[i] = weight;
        c->slot_weight[i] = c->room;
        weight *= c->radix[i];
        /* An odd stride keeps the middle stage's threads in different banks. */
        c->room = c->room * c->radix[i] | (i == c->count - 1);
    }
}

bool is_team_prime(int points)
{
    return points >= LEAST_TEAM_PRIME && largest_prime_factor(points) == points;
}

bool uses_rader(int prime)
{
    return largest_prime_factor(prime - 1) <= MAX_INNER_PRIME;
}

factor_method plan_convolution(const gpu_schedule *s, int prime, gpu_convolution *c)
{
    const bool rader = uses_rader(prime);
    inner_search search = {
        .max_radix = (int)min64(MAX_INNER_RADIX, max_radix(s, false)), .may_be_coprime = rader, .best_cost = INFINITY};

    if (rader)
        search_length(&search, prime - 1);
    for (int i = 0, length = 2 * prime - 3; !rader && i < PADDED_CANDIDATES; i++) {
        length = (int)next_smooth(length + 1, 7);
        search_length(&search, length);
    }
    *c = search.best;
    lay_out_convolution(c);
    c->twiddle_step = prime <= SHORT_CONVOLVED_PRIME ? c->length : TWIDDLE_STEP;
    c->reordered = rader;
    c->weighted = !rader;
    c->return_sign = rader ? -1 : 1; /* two forward transforms let Rader's one order serve both ends */
    c->room += rader;                /* for element 0, which stays outside the convolution */
    if (c->count == 0)               /* too long for the inner factors, and so for any tile */
        c->room = INT32_MAX;
    return rader ? FACTOR_RADER : FACTOR_BLUESTEIN;
}

bool has_huge_butterfly(const gpu_schedule *s, const gpu_pass *pass)
{
    return pass->kind != BRIM_R2R && value_bytes(s, pass) * pass->primes.butterfly > HUGE_ITEM_BYTES;
}

/* For a prime whose butterflies each point goes through `times` times. */
static void add_butterflies(int prime, int times, tile_primes *primes)
{
    primes->terms += prime >= LEAST_SUMMED_PRIME ? times * prime : 0;
    primes->largest = (int)max64(primes->largest, prime);
}

static void add_convolved_prime(const gpu_schedule *s, int prime, tile_primes *primes)
{
    const prime_factors inner = factorize(prime - 1);
    gpu_convolution c;

    if (plan_convolution(s, prime, &c) == FACTOR_RADER) {
        primes->rader_doublings += log2(prime);
        for (int f = 0; f < inner.count; f++)
            add_butterflies((int)inner.prime[f], 2, primes);
    } else {
        primes->bluestein_doublings += log2(2 * prime);
    }
    primes->room *= (double)c.room / prime;
}

bool can_be_hermitian(const gpu_schedule *s, const gpu_pass *pass)
{
    if (pass->real_dim == NO_INDEX || pass->r2r_axis != NO_INDEX || s->low_memory || s->runs.sums.frames)
        return false;
    for (int d = 0; d < pass->dim_count; d++)
        if (pass->dims[d].transformed && d != pass->real_dim)
            return false;

    const prime_factors factors = factorize(pass->dims[pass->real_dim].count);
    int64_t direct = 1;
    int convolved = 0;

    for (int f = 0; f < factors.count; f++) {
        if (factors.prime[f] > max_direct_prime(s, pass->dims[pass->real_dim].axis))
            convolved++;
        else
            direct *= factors.prime[f];
    }
    return direct >= LEAST_REAL_RADIX && convolved <= 1;
}

/* Packs the primes, largest first, into butterflies. The search for radices seldom needs fewer. */
static int count_stages(const gpu_schedule *s, const gpu_pass *pass, int64_t points)
{
    const prime_factors factors = factorize(points);
    const int widest = widest_radix(s, pass);
    int64_t radices[MAX_PRIME_FACTORS];
    int count = 0;

    for (int f = factors.count - 1; f >= 0; f--) {
        int stage = 0;

        while (stage < count && radices[stage] * factors.prime[f] > widest)
            stage++;
        radices[stage] = factors.prime[f] * (stage < count ? radices[stage] : 1);
        count += stage == count;
    }
    return count;
}

tile_primes primes_of_tile(const gpu_schedule *s, const gpu_pass *pass)
{
    const bool whole_lines = pass->kind == BRIM_R2R;
    tile_primes primes = {.room = 1, .butterfly = 1};
    int64_t direct_points = 1;

    for (const gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++) {
        const prime_factors factors = factorize(dim->transformed ? dim->extent : 1);

        for (int f = 0; f < factors.count; f++) {
            const int prime = (int)factors.prime[f];

            if (prime > max_direct_prime(s, dim->axis) && !whole_lines) {
                add_convolved_prime(s, prime, &primes);
                continue;
            }
            direct_points *= prime;
            primes.doublings += log2(prime);
            primes.odd_doublings += prime > 2 ? log2(prime) : 0;
            primes.butterfly = (int)max64(primes.butterfly, whole_lines ? dim->extent : prime);
            add_butterflies(prime, 1, &primes);
        }
    }
    primes.stages = count_stages(s, pass, direct_points);
    if (is_odd_real(pass) && can_be_hermitian(s, pass))
        primes.room *= 2.0 / LEAST_REAL_RADIX;
    return primes;
}
