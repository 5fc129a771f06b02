#include "cpu/spectra.h"

#include "core/factor.h"
#include "core/memory.h"
#include "core/status.h"
#include "cpu/compile.h"
#include "cpu/run/execute.h"

#include <stdlib.h>

enum {
    /* Up to here a spectrum is summed directly in long double, so that it adds no error to a transform. */
    MAX_SUMMED_LENGTH = 400,
    /* The usual factor of such a sum: larger ones add up fewer errors, and take longer. */
    SUMMED_RADIX = 8,
    /* Up to here one of floats is computed in double, for the same reason. That takes three times its own memory. */
    MAX_WIDENED_LENGTH = 1 << 22,
};

typedef struct long_complex {
    long double re;
    long double im;
} long_complex;

/* The DFT of every `stride`-th of `count` numbers and then zeros, where `roots` are of order n * stride. Each level of
 * Cooley and Tukey's recursion adds only the error of its roots, so there are few. */
static void sum_recursively(const complex_double *in, int64_t count, int64_t stride, const complex_double *roots,
                            int64_t n, long_complex *out, long_complex *parts)
{
    int64_t radix = n <= 2 * SUMMED_RADIX ? n : SUMMED_RADIX;

    while (radix > 1 && n % radix != 0)
        radix--;
    radix = radix > 1 ? radix : largest_prime_factor(n);

    const int64_t rest = n / radix;

    for (int64_t j = 0; j < radix; j++) {
        const int64_t skipped = min64(j * stride, count);

        if (rest > 1)
            sum_recursively(in + skipped, count - skipped, stride * radix, roots, rest, parts + j * rest, out);
        else
            parts[j] = skipped < count ? (long_complex){in[skipped].re, in[skipped].im} : (long_complex){0, 0};
    }
    for (int64_t k = 0, bin = 0; k < n; k++, bin = bin + 1 < rest ? bin + 1 : 0) {
        long_complex sum = parts[bin];

        for (int64_t j = 1, power = k; j < radix; j++, power += power + k < n ? k : k - n) {
            const long_complex *x = &parts[j * rest + bin];

            sum.re += x->re * roots[power * stride].re - x->im * roots[power * stride].im;
            sum.im += x->re * roots[power * stride].im + x->im * roots[power * stride].re;
        }
        out[k] = sum;
    }
}

OWN_STACK_FRAME static void sum_directly(const complex_double *in, int64_t count, complex_double *out, int64_t n,
                                         int sign, double scale)
{
    complex_double roots[MAX_SUMMED_LENGTH];
    long_complex sums[MAX_SUMMED_LENGTH] = {0};
    long_complex scratch[MAX_SUMMED_LENGTH] = {0};

    put_all_roots(roots, n, sign);
    sum_recursively(in, count, 1, roots, n, sums, scratch);
    for (int64_t k = 0; k < n; k++)
        out[k] = (complex_double){(double)(sums[k].re * scale / n), (double)(sums[k].im * scale / n)};
}

static brim_status compile_and_run(cpu_plan *plan, const problem *p, const isa *widest, int threads, device_call call)
{
    TRY(cpu_plan_compile(plan, p, widest, threads));
    TRY(fill_spectra(plan->tables.spectra, widest, threads));
    call.workspace = table_new(&plan->tables, 1, (ptrdiff_t)plan->base.workspace_bytes);
    if (!call.workspace)
        return BRIM_ERROR_MEMORY;
    cpu_execute(plan, &call);
    return BRIM_OK;
}

/* Fills the table with the DFT of `count` numbers and then zeros, times its scale and over its length. */
static brim_status transform_into(const spectrum_table *s, const void *sequence, int64_t count, int sign,
                                  const isa *widest, int threads)
{
    const brim_precision precision = precision_of(s->real_bytes);
    const problem p = {
        .precision = precision,
        .sign = sign,
        .in = {precision_scalar(precision), ELEMENT_INTERLEAVED, .length = {count}, .stride = {2}},
        .rank = 1,
        .axes = {{.kind = BRIM_C2C, .n = s->length}},
        .store = {.scale = s->scale / (double)s->length},
        .out = {precision_scalar(precision), ELEMENT_INTERLEAVED, .length = {s->length}, .stride = {2}},
        .batch_rank = 1,
        .batch = {1},
        .max_workspace = SIZE_MAX,
        .runs_once = true,
    };

    if (s->length <= MAX_SUMMED_LENGTH) {
        sum_directly(sequence, count, s->numbers, s->length, sign, s->scale);
        return BRIM_OK;
    }

    cpu_plan plan = {0};
    const brim_status status =
        compile_and_run(&plan, &p, widest, threads, (device_call){.in = {sequence}, .out = {s->numbers}, .batch = 1});

    cpu_plan_release(&plan);
    return status;
}

static brim_status fill_rader(const spectrum_table *s, void *sequence, const isa *widest, int threads)
{
    const int64_t generator = primitive_root(s->n);

    for (int64_t q = 0, power = 1; q < s->length; q++, power = multiply_mod(power, generator, s->n))
        put_complex(s->real_bytes, sequence, q, root_of_unity(s->sign * power, s->n));
    return transform_into(s, sequence, s->length, 1, widest, threads);
}

/* The sequence is the conjugate chirp at both j and -j. So its bin k comes from bins k and -k of the chirp alone, less
 * the numbers that those count twice, and no array but the plan's two tables is needed. */
static brim_status fill_bluestein(const spectrum_table *s, const void *chirp, const isa *widest, int threads)
{
    const double weight = s->scale / (double)s->length;
    const bool ends_meet = s->length == 2 * s->n - 2;
    const complex_double last = complex_scaled(get_complex(s->real_bytes, chirp, s->n - 1), ends_meet ? weight : 0);

    TRY(transform_into(s, chirp, s->n, -1, widest, threads));
    for (int64_t k = 0; 2 * k <= s->length; k++) {
        const int64_t opposite = k ? s->length - k : 0;
        const complex_double a = get_complex(s->real_bytes, s->numbers, k);
        const complex_double b = get_complex(s->real_bytes, s->numbers, opposite);
        const complex_double twice = complex_scaled(last, k % 2 ? -1 : 1);
        const complex_double bin = {a.re + b.re - twice.re - weight,
                                    (twice.im - a.im - b.im) * (s->conjugated ? -1 : 1)};

        put_complex(s->real_bytes, s->numbers, k, bin);
        put_complex(s->real_bytes, s->numbers, opposite, bin);
    }
    return BRIM_OK;
}

/* `temporary` owns whatever else this needs. */
static brim_status fill_spectrum(const spectrum_table *s, table_store *temporary, const isa *widest, int threads)
{
    if (s->real_bytes == sizeof(float) && s->length <= MAX_WIDENED_LENGTH) {
        complex_double *numbers = table_new(temporary, s->length, sizeof *numbers);
        spectrum_table wide = *s;

        wide.real_bytes = sizeof(double);
        wide.chirp = NULL;
        wide.numbers = numbers;
        TRY(numbers ? fill_spectrum(&wide, temporary, widest, threads) : BRIM_ERROR_MEMORY);
        for (int64_t k = 0; k < s->length; k++)
            put_complex(s->real_bytes, s->numbers, k, numbers[k]);
        return BRIM_OK;
    }
    if (s->method == BY_RADER) {
        void *sequence = table_new(temporary, s->length, 2 * (ptrdiff_t)s->real_bytes);

        return sequence ? fill_rader(s, sequence, widest, threads) : BRIM_ERROR_MEMORY;
    }

    const void *chirp = s->chirp ? s->chirp : chirp_table_new(temporary, s->real_bytes, s->n, s->sign, 1);

    return chirp ? fill_bluestein(s, chirp, widest, threads) : BRIM_ERROR_MEMORY;
}

brim_status fill_spectra(const spectrum_table *list, const isa *widest, int threads)
{
    brim_status status = BRIM_OK;

    for (table_store temporary = {0}; list && status == BRIM_OK; list = list->earlier) {
        status = fill_spectrum(list, &temporary, widest, threads);
        tables_release(&temporary);
    }
    return status;
}

/* With the baseline's kernels, so that another device's results do not depend on the host's instruction set. */
static brim_status spectrum_new(stage_method method, int64_t n, int64_t length, int sign, complex_double **spectrum)
{
    complex_double *numbers = host_aligned((size_t)length, sizeof *numbers);
    const spectrum_table s = {method, n, length, sign, 1, sizeof(double), .numbers = numbers};

    if (!numbers)
        return BRIM_ERROR_MEMORY;
    prefer_huge_pages(numbers, (size_t)length * sizeof *numbers);

    const brim_status status = fill_spectra(&s, isa_baseline(), 1);

    if (status == BRIM_OK)
        *spectrum = numbers;
    else
        free(numbers);
    return status;
}

brim_status rader_spectrum(int64_t prime, int sign, complex_double **spectrum)
{
    return spectrum_new(BY_RADER, prime, prime - 1, sign, spectrum);
}

brim_status bluestein_spectrum(int64_t n, int64_t padded, int sign, complex_double **spectrum)
{
    return spectrum_new(BY_BLUESTEIN, n, padded, sign, spectrum);
}

/* The sequence is the conjugate chirp from 1 - n to n/2. */
brim_status bluestein_half_spectrum(int64_t n, int64_t padded, int sign, complex_double **spectrum)
{
    complex_double *sequence = host_zeroed((size_t)padded, sizeof *sequence);
    complex_double *numbers = sequence ? host_aligned((size_t)padded, sizeof *numbers) : NULL;
    const spectrum_table s = {BY_BLUESTEIN, n, padded, sign, 1, sizeof(double), .numbers = numbers};
    brim_status status = numbers ? put_chirp(sizeof(double), numbers, n, -sign, 1) : BRIM_ERROR_MEMORY;

    for (int64_t j = 1 - n; status == BRIM_OK && j <= n / 2; j++)
        sequence[j < 0 ? padded + j : j] = numbers[abs64(j)];
    if (status == BRIM_OK)
        status = transform_into(&s, sequence, padded, -1, isa_baseline(), 1);
    free(sequence);
    if (status == BRIM_OK)
        *spectrum = numbers;
    else
        free(numbers);
    return status;
}
