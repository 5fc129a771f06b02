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

/* The sum over j of sin(2 pi j k / n) * differences[j], with the largest sine factored out as in ir_rotate(). */
static ir_complex sine_sum(ir_builder *b, const ir_complex *differences, int k, int n)
{
    double sines[MAX_BUTTERFLY / 2] = {0};
    int lead = 1;

    for (int j = 1; j <= n / 2; j++) {
        sines[j] = root_of_unity((int64_t)j * k, n).im;
        lead = fabs(sines[j]) > fabs(sines[lead]) ? j : lead;
    }

    const double largest = sines[lead];

    if (n == 3 && b->accurate_thirds)
        return ir_csub(b, differences[1], times_constant(b, differences[1], (double)(1 - sqrtl(0.75L))));
    for (int j = 1; j <= n / 2; j++)
        sines[j] = j == lead ? 0 : sines[j] / largest;
    return times_constant(b, weighted_sum(b, differences[lead], differences, sines, n / 2), largest);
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
    for (int k = 1; k <= n / 2; k++) {
        double factors[MAX_BUTTERFLY / 2] = {0};

        for (int j = 1; j <= n / 2; j++)
            factors[j] = root_of_unity((int64_t)j * k, n).re;

        const ir_complex cosines = weighted_sum(b, first, sums, factors, n / 2);
        const ir_complex sines = times_i(b, sine_sum(b, differences, k, n), sign);

        v[k] = ir_cadd(b, cosines, sines);
        v[n - k] = ir_csub(b, cosines, sines);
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
    } else if (n == prime || (n == 9 && b->accurate_thirds)) {
        build_odd_sums(b, v, n, sign);
    } else {
        const int n1 = power == n ? prime : power;

        build_two_factors(b, v, n1, n / n1, sign);
    }
    if (real)
        share_mirrored_bins(b, v, n);
}
