#include "ir/butterfly.h"

#include "core/factor.h"
#include "core/integers.h"

#include <math.h>

ir_complex ir_cadd(ir_builder *b, ir_complex x, ir_complex y)
{
    const ir_value re = ir_add(b, x.re, y.re);

    return (ir_complex){re, ir_add(b, x.im, y.im)};
}

ir_complex ir_csub(ir_builder *b, ir_complex x, ir_complex y)
{
    const ir_value re = ir_sub(b, x.re, y.re);

    return (ir_complex){re, ir_sub(b, x.im, y.im)};
}

ir_complex ir_cmul(ir_builder *b, ir_complex x, ir_complex y)
{
    const ir_value re = ir_fma(b, x.re, y.re, ir_neg(b, ir_mul(b, x.im, y.im)));

    return (ir_complex){re, ir_fma(b, x.im, y.re, ir_mul(b, x.re, y.im))};
}

ir_complex ir_cscale(ir_builder *b, ir_complex x, ir_value factor)
{
    const ir_value re = ir_mul(b, x.re, factor);

    return (ir_complex){re, ir_mul(b, x.im, factor)};
}

ir_complex ir_conjugate(ir_builder *b, ir_complex x)
{
    return (ir_complex){x.re, ir_neg(b, x.im)};
}

static ir_complex times_constant(ir_builder *b, ir_complex x, double factor)
{
    return ir_cscale(b, x, ir_real(b, ir_at(b, x.re)->type, factor));
}

static ir_complex times_i(ir_builder *b, ir_complex x, int sign)
{
    return times_constant(b, (ir_complex){ir_neg(b, x.im), x.re}, sign);
}

/* The root's larger part is factored out and applied last, where the next addition absorbs it. */
ir_complex ir_rotate(ir_builder *b, ir_complex x, int64_t k, int64_t n)
{
    const complex_double root = root_of_unity(k, n);
    const ir_complex rotated = times_i(b, x, 1);

    if (fabs(root.re) >= fabs(root.im))
        return times_constant(b, ir_cadd(b, x, times_constant(b, rotated, root.im / root.re)), root.re);
    return times_constant(b, ir_cadd(b, rotated, times_constant(b, x, root.re / root.im)), root.im);
}

static bool is_zero(const ir_builder *b, ir_value x)
{
    return ir_at(b, x)->op == IR_CONSTANT && ir_at(b, x)->real == 0;
}

void mirror_lower_bins(ir_builder *b, ir_complex *v, int n)
{
    for (int k = 0; 2 * k <= n; k++) {
        if (2 * k % n == 0)
            v[k].im = ir_real(b, ir_at(b, v[k].re)->type, 0);
        else
            v[n - k] = ir_conjugate(b, v[k]);
    }
}

static bool are_hermitian(ir_builder *b, const ir_complex *v, int n)
{
    for (int k = 1; 2 * k <= n; k++)
        if (!is_zero(b, v[0].im) || v[n - k].re != v[k].re || v[n - k].im != ir_neg(b, v[k].im))
            return false;
    return true;
}

/* Conjugate-pair split radix: the two odd quarters share one factored-out constant. */
static void build_power_of_two(ir_builder *b, ir_complex *v, int n, int sign)
{
    const int quarter = n / 4;
    const bool hermitian = are_hermitian(b, v, n);
    ir_complex even[MAX_BUTTERFLY / 2] = {0};
    ir_complex after[MAX_BUTTERFLY / 4] = {0};
    ir_complex before[MAX_BUTTERFLY / 4] = {0};

    for (int j = 0; j < n; j += 2)
        even[j / 2] = v[j];
    for (int j = 0; j < n; j += 4) {
        after[j / 4] = v[j + 1];
        before[j / 4] = v[(j + n - 1) % n];
    }
    build_dft(b, even, n / 2, sign);
    build_dft(b, after, quarter, sign);
    build_dft(b, before, quarter, sign);

    for (int k = 0; k < quarter; k++) {
        const ir_complex x = ir_rotate(b, after[k], (int64_t)sign * k, n);
        const ir_complex y = hermitian ? ir_conjugate(b, x) : ir_rotate(b, before[k], (int64_t)-sign * k, n);
        const ir_complex sum = ir_cadd(b, x, y);
        const ir_complex rotated = times_i(b, ir_csub(b, x, y), sign);

        v[k] = ir_cadd(b, even[k], sum);
        v[k + 2 * quarter] = ir_csub(b, even[k], sum);
        v[k + quarter] = ir_cadd(b, even[k + quarter], rotated);
        v[k + 3 * quarter] = ir_csub(b, even[k + quarter], rotated);
    }
}

/* Adds up terms[j] * factors[j] for j from 1 to `count`, onto `sum`. Small terms go first, which rounds less. */
static ir_complex weighted_sum(ir_builder *b, ir_complex sum, const ir_complex *terms, double *factors, int count)
{
    for (int added = 0; added < count; added++) {
        int next = 1;

        for (int j = 2; j <= count; j++)
            next = fabs(factors[j]) < fabs(factors[next]) ? j : next;
        sum = ir_cadd(b, sum, times_constant(b, terms[next], factors[next]));
        factors[next] = INFINITY;
    }
    return sum;
}

/* The same from nothing, with the largest factor taken out as in ir_rotate(). */
static ir_complex factored_sum(ir_builder *b, const ir_complex *terms, const long double *factors, int count)
{
    double ratios[MAX_BUTTERFLY / 2] = {0};
    int lead = 1;

    for (int j = 2; j <= count; j++)
        lead = fabsl(factors[j]) > fabsl(factors[lead]) ? j : lead;

    const double largest = (double)factors[lead];

    for (int j = 1; j <= count; j++)
        ratios[j] = j == lead ? 0 : (double)(factors[j] / largest);
    return times_constant(b, weighted_sum(b, terms[lead], terms, ratios, count), largest);
}

/* Of root k of n, between -pi and pi. A constant that is made of several roots is then rounded only once. */
static long double angle_of(int k, int n)
{
    return 2 * acosl(-1) * (2 * (k % n) > n ? k % n - n : k % n) / n;
}

/* The sum over j of sin(2 pi j k / n) * differences[j]. */
static ir_complex sine_sum(ir_builder *b, const ir_complex *differences, int k, int n)
{
    long double sines[MAX_BUTTERFLY / 2] = {0};

    if (n == 3 && b->accurate_thirds)
        return ir_csub(b, differences[1], times_constant(b, differences[1], (double)(1 - sqrtl(0.75L))));
    for (int j = 1; j <= n / 2; j++)
        sines[j] = sinl(angle_of(j * k, n));
    return factored_sum(b, differences, sines, n / 2);
}

/* `first`, and the sum over j of cos(2 pi j k / n) * sums[j]. */
static ir_complex cosine_sum(ir_builder *b, ir_complex first, const ir_complex *sums, int k, int n)
{
    double cosines[MAX_BUTTERFLY / 2] = {0};

    for (int j = 1; j <= n / 2; j++)
        cosines[j] = root_of_unity((int64_t)j * k, n).re;
    return weighted_sum(b, first, sums, cosines, n / 2);
}

/* From its sums of cosines and of sines. */
static void put_outputs(ir_builder *b, ir_complex *v, ir_complex cosines, const ir_complex *differences, int k, int n,
                        int sign)
{
    const ir_complex sines = times_i(b, sine_sum(b, differences, k, n), sign);

    v[k] = ir_cadd(b, cosines, sines);
    v[n - k] = ir_csub(b, cosines, sines);
}

/* Pairs j with n - j, which leaves real factors only. */
static void build_odd_sums(ir_builder *b, ir_complex *v, int n, int sign)
{
    const ir_complex first = v[0];
    ir_complex sums[MAX_BUTTERFLY / 2] = {0};
    ir_complex differences[MAX_BUTTERFLY / 2] = {0};

    for (int j = 1; j <= n / 2; j++) {
        sums[j] = ir_cadd(b, v[j], v[n - j]);
        differences[j] = ir_csub(b, v[j], v[n - j]);
        v[0] = ir_cadd(b, v[0], sums[j]);
    }
    for (int k = 1; k <= n / 2; k++)
        put_outputs(b, v, cosine_sum(b, first, sums, k, n), differences, k, n, sign);
}

/* The index up to n / 2 whose square is -j^2, modulo a prime n that is 1 more than a multiple of 4. */
static int partner_of(int j, int n)
{
    int partner = 1;

    while ((partner * partner + j * j) % n != 0)
        partner++;
    return partner;
}

/* Output k's partner has k's cosines, with each input's exchanged for its partner's. So sums and differences of
 * partners halve those products: it is the first step of a cyclic convolution in Rader's order. */
static void build_partnered_sums(ir_builder *b, ir_complex *v, int n, int sign)
{
    const ir_complex first = v[0];
    ir_complex differences[MAX_BUTTERFLY / 2] = {0};
    ir_complex together[MAX_BUTTERFLY / 4] = {0};
    ir_complex apart[MAX_BUTTERFLY / 4] = {0};
    int lesser[MAX_BUTTERFLY / 4] = {0};
    int count = 0;

    for (int j = 1; j <= n / 2; j++) {
        const int partner = partner_of(j, n);

        if (partner < j)
            continue;

        const ir_complex own = ir_cadd(b, v[j], v[n - j]);
        differences[j] = ir_csub(b, v[j], v[n - j]);
        const ir_complex other = ir_cadd(b, v[partner], v[n - partner]);
        differences[partner] = ir_csub(b, v[partner], v[n - partner]);

        lesser[++count] = j;
        together[count] = ir_cadd(b, own, other);
        apart[count] = ir_csub(b, own, other);
        v[0] = ir_cadd(b, v[0], together[count]);
    }
    for (const int *k = lesser + 1; k <= lesser + count; k++) {
        double means[MAX_BUTTERFLY / 4] = {0};
        long double half_gaps[MAX_BUTTERFLY / 4] = {0};

        for (int i = 1; i <= count; i++) {
            const long double own = cosl(angle_of(lesser[i] * *k, n));
            const long double other = cosl(angle_of(partner_of(lesser[i], n) * *k, n));

            means[i] = (double)((own + other) / 2);
            half_gaps[i] = (own - other) / 2;
        }

        const ir_complex shared = weighted_sum(b, first, together, means, count);
        const ir_complex opposed = factored_sum(b, apart, half_gaps, count);

        put_outputs(b, v, ir_cadd(b, shared, opposed), differences, *k, n, sign);
        put_outputs(b, v, ir_csub(b, shared, opposed), differences, partner_of(*k, n), n, sign);
    }
}

/* DFTs of n1 points, then of n2. Coprime lengths use the prime-factor index maps, which need no twiddles. */
static void build_two_factors(ir_builder *b, ir_complex *v, int n1, int n2, int sign)
{
    const int n = n1 * n2;
    const bool coprime = gcd64(n1, n2) == 1;
    const bool hermitian = are_hermitian(b, v, n);
    ir_complex grid[MAX_BUTTERFLY] = {0};

    for (int j2 = 0; j2 < n2; j2++) {
        ir_complex column[MAX_BUTTERFLY] = {0};

        for (int j1 = 0; j1 < n1; j1++)
            column[j1] = v[(j1 * n2 + j2 * (coprime ? n1 : 1)) % n];
        build_dft(b, column, n1, sign);
        for (int k1 = 0; k1 < n1; k1++)
            grid[k1 * n2 + j2] = coprime ? column[k1] : ir_rotate(b, column[k1], (int64_t)sign * k1 * j2, n);
    }
    for (int row = 0; row < n; row += n2) {
        if (hermitian)
            mirror_lower_bins(b, &grid[row], n2);
        build_dft(b, &grid[row], n2, sign);
    }
    for (int k = 0; k < n; k++)
        v[k] = grid[k % n1 * n2 + (coprime ? k % n2 : k / n1)];
}

static bool are_real(const ir_builder *b, const ir_complex *v, int n)
{
    for (int j = 0; j < n; j++)
        if (!is_zero(b, v[j].im))
            return false;
    return true;
}

/* Bins k and n - k of real inputs are conjugates. The one that was built first serves for both, so the other dies. */
static void share_mirrored_bins(ir_builder *b, ir_complex *v, int n)
{
    for (int k = 1; 2 * k < n; k++) {
        if (v[k].re <= v[n - k].re)
            v[n - k] = ir_conjugate(b, v[k]);
        else
            v[k] = ir_conjugate(b, v[n - k]);
    }
}

void build_dft(ir_builder *b, ir_complex *v, int n, int sign)
{
    if (n <= 1)
        return;

    const bool real = are_real(b, v, n);
    const int prime = (int)largest_prime_factor(n);
    int power = prime;

    while (n % (power * prime) == 0)
        power *= prime;

    if (n == 2) {
        const ir_complex sum = ir_cadd(b, v[0], v[1]);

        v[1] = ir_csub(b, v[0], v[1]);
        v[0] = sum;
    } else if (prime == 2) {
        build_power_of_two(b, v, n, sign);
    } else if (n == prime && n % 4 == 1 && n > 5) {
        build_partnered_sums(b, v, n, sign);
    } else if (n == prime || (n == 9 && b->accurate_thirds)) {
        build_odd_sums(b, v, n, sign);
    } else {
        const int n1 = power == n ? prime : power;

        build_two_factors(b, v, n1, n / n1, sign);
    }
    if (real)
        share_mirrored_bins(b, v, n);
}
