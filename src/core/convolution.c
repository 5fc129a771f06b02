#include "core/convolution.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"

#include <stdlib.h>

/* The powers of one root. A whole table would take longer to make than the transform that uses it. */
typedef struct root_table {
    int fine_bits;
    complex_double *coarse;
    complex_double *fine; /* each less 1, so that combining the two rounds little more than once */
} root_table;

static bool root_table_create(root_table *table, int64_t n, int sign)
{
    table->fine_bits = floor_log2(n) / 2;

    const int64_t fine_count = (int64_t)1 << table->fine_bits;
    const int64_t coarse_count = divide_up(n, fine_count);

    table->coarse = host_aligned((size_t)(coarse_count + fine_count), sizeof *table->coarse);
    if (!table->coarse)
        return false;
    table->fine = table->coarse + coarse_count;
    for (int64_t k = 0; k < coarse_count; k++)
        table->coarse[k] = root_of_unity(sign * k * fine_count, n);
    for (int64_t k = 0; k < fine_count; k++)
        table->fine[k] = root_less_one(sign * k, n);
    return true;
}

static complex_double root_at(const root_table *table, int64_t k)
{
    const complex_double coarse = table->coarse[k >> table->fine_bits];
    const complex_double step = complex_product(coarse, table->fine[k & (((int64_t)1 << table->fine_bits) - 1)]);

    return (complex_double){coarse.re + step.re, coarse.im + step.im};
}

/* Replaces `radix` values `gap` apart by their DFT. `unit` holds the radix-th roots, and `scratch` as many values. */
static void small_dft(complex_double *v, int64_t gap, int64_t radix, const complex_double *unit,
                      complex_double *scratch)
{
    for (int64_t j = 0; j < radix; j++)
        scratch[j] = v[j * gap];
    for (int64_t k = 0; k < radix; k++) {
        complex_double sum = scratch[0];

        for (int64_t j = 1, power = k; j < radix; j++, power += power + k < radix ? k : k - radix) {
            const complex_double term = complex_product(scratch[j], unit[power]);

            sum = (complex_double){sum.re + term.re, sum.im + term.im};
        }
        v[k * gap] = sum;
    }
}

typedef struct table_dft {
    int64_t n;
    root_table roots;
    prime_factors factors;
    complex_double *scratch;
} table_dft;

/* Decimation in time, depth first so that most of the work stays in the cache. `unit` holds the roots for this level's
 * radix, then those for the next. */
static void transform_level(const table_dft *dft, int level, const complex_double *unit, const complex_double *in,
                            int64_t stride, complex_double *out)
{
    const int64_t radix = dft->factors.prime[level];
    const int64_t part = dft->n / stride / radix;

    for (int64_t j = 0; j < radix; j++) {
        if (part == 1)
            out[j] = in[j * stride];
        else
            transform_level(dft, level + 1, unit + radix, in + j * stride, stride * radix, out + j * part);
    }
    for (int64_t k = 0; k < part; k++) {
        for (int64_t j = 1; j < radix && k > 0; j++)
            out[j * part + k] = complex_product(out[j * part + k], root_at(&dft->roots, j * k * stride));
        small_dft(out + k, part, radix, unit, dft->scratch);
    }
}

/* Up to here a spectrum is summed directly in long double, so that its own rounding adds nothing to a transform's. */
enum { MAX_SUMMED_LENGTH = 400 };

static complex_double *summed_spectrum(const complex_double *in, int64_t n, int sign)
{
    complex_double *out = host_aligned(2 * (size_t)n, sizeof *out);

    if (!out)
        return NULL;

    complex_double *roots = out + n;

    for (int64_t k = 0; k < n; k++)
        roots[k] = root_of_unity(sign * k, n);
    for (int64_t k = 0; k < n; k++) {
        long double re = 0;
        long double im = 0;

        for (int64_t j = 0, power = 0; j < n; j++, power += power + k < n ? k : k - n) {
            re += (long double)in[j].re * roots[power].re - (long double)in[j].im * roots[power].im;
            im += (long double)in[j].re * roots[power].im + (long double)in[j].im * roots[power].re;
        }
        out[k] = (complex_double){(double)(re / n), (double)(im / n)};
    }
    return out;
}

/* A plain FFT, as it runs once for each table. Overwrites `in`. */
static complex_double *transformed_spectrum(complex_double *in, int64_t n, int sign)
{
    table_dft dft = {.n = n, .factors = factorize(n)};
    int64_t unit_count = 0;

    for (int level = 0; level < dft.factors.count; level++)
        unit_count += dft.factors.prime[level];

    complex_double *units = host_aligned(2 * (size_t)unit_count, sizeof *units);
    complex_double *out = units && root_table_create(&dft.roots, n, sign) ? host_aligned((size_t)n, sizeof *out) : NULL;

    if (out) {
        dft.scratch = units;
        for (int level = 0; level < dft.factors.count; level++) {
            for (int64_t k = 0; k < dft.factors.prime[level]; k++)
                *dft.scratch++ = root_of_unity(sign * k, dft.factors.prime[level]);
        }
        for (int64_t k = 0; k < n; k++)
            in[k] = (complex_double){in[k].re / (double)n, in[k].im / (double)n};
        transform_level(&dft, 0, units, in, 1, out);
    }
    free(dft.roots.coarse);
    free(units);
    return out;
}

/* The DFT of `in` over n, in new memory; frees `in`. */
static brim_status mean_spectrum(complex_double *in, int64_t n, int sign, complex_double **spectrum)
{
    *spectrum = n <= MAX_SUMMED_LENGTH ? summed_spectrum(in, n, sign) : transformed_spectrum(in, n, sign);
    free(in);
    return *spectrum ? BRIM_OK : BRIM_ERROR_MEMORY;
}

brim_status rader_spectrum(int64_t prime, int sign, complex_double **spectrum)
{
    const int64_t root = primitive_root(prime);
    complex_double *sequence = host_zeroed((size_t)prime - 1, sizeof *sequence);

    if (!sequence)
        return BRIM_ERROR_MEMORY;
    for (int64_t q = 0, power = 1; q < prime - 1; q++, power = multiply_mod(power, root, prime))
        sequence[q] = root_of_unity(sign * power, prime);
    return mean_spectrum(sequence, prime - 1, 1, spectrum);
}

brim_status bluestein_spectrum(int64_t n, int64_t padded, int sign, complex_double **spectrum)
{
    complex_double *sequence = host_zeroed((size_t)padded, sizeof *sequence);

    if (!sequence)
        return BRIM_ERROR_MEMORY;
    for (int64_t j = 0; j < n; j++)
        sequence[j] = sequence[(padded - j) % padded] = chirp(j, n, -sign);
    return mean_spectrum(sequence, padded, -1, spectrum);
}
