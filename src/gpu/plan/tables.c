#include "gpu/plan/tables.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "cpu/spectra.h"
#include "gpu/plan/r2r.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SUMMED_LENGTH = 280 }; /* of a convolution in double; the work grows with its square */

typedef struct tables {
    int real_bytes;
    char *memory;
    size_t bytes;
} tables;

static brim_status reserve(tables *t, int64_t count, size_t item_bytes, table_offset *offset)
{
    const size_t bytes = ((size_t)count * item_bytes + GPU_LINE_BYTES - 1) / GPU_LINE_BYTES * GPU_LINE_BYTES;
    char *grown = host_resized(t->memory, t->bytes + bytes, 1);

    if (!grown)
        return BRIM_ERROR_MEMORY;
    memset(grown + t->bytes, 0, bytes);
    *offset = (table_offset)t->bytes;
    t->memory = grown;
    t->bytes += bytes;
    return BRIM_OK;
}

static brim_status reserve_complex(tables *t, int64_t count, table_offset *offset)
{
    return reserve(t, count, 2 * (size_t)t->real_bytes, offset);
}

static void set_complex(const tables *t, table_offset table, int64_t index, complex_double value)
{
    put_complex(t->real_bytes, t->memory + table, index, value);
}

static void set_short(const tables *t, table_offset table, int64_t index, int64_t value)
{
    void *first = t->memory + table;

    ((uint16_t *)first)[index] = (uint16_t)value;
}

/* For a butterfly of `radix` that is followed by transforms of length `lower`. */
static brim_status add_twiddles(tables *t, int radix, int lower, int sign, int step, table_offset *table)
{
    if (lower == 1)
        return BRIM_OK;
    TRY(reserve_complex(t, (int64_t)(twiddle_row(step, radix - 1) + 1) * lower, table));
    for (int power = 1; power < radix; power++)
        for (int64_t j = 0; j < lower && twiddle_is_stored(step, power); j++)
            set_complex(t, *table, (int64_t)twiddle_row(step, power) * lower + j,
                        root_of_unity(j * sign * power, (int64_t)radix * lower));
    return BRIM_OK;
}

static brim_status add_chirp(tables *t, int64_t n, int sign, table_offset *table)
{
    TRY(reserve_complex(t, n, table));
    return put_chirp(t->real_bytes, t->memory + *table, n, sign, 1);
}

static int inner_value(const gpu_convolution *c, int index, int inner)
{
    return index / c->weight[inner] % c->radix[inner];
}

static int slot_of(const gpu_convolution *c, int index)
{
    int slot = 0;

    for (int i = 0; i < c->count; i++)
        slot += inner_value(c, index, i) * c->slot_weight[i];
    return slot;
}

/* Which term of the convolution lies at `index`. */
static int term_at(const gpu_convolution *c, int index)
{
    int term = 0;

    for (int i = 0; i < c->count; i++)
        term += inner_value(c, index, i) * (c->coprime ? c->length / c->radix[i] : c->weight[i]);
    return term % c->length;
}

/* Where the forward transform leaves frequency k. */
static int index_of_frequency(const gpu_convolution *c, int k)
{
    int index = 0;

    for (int i = 0; i < c->count; i++) {
        index += k % c->radix[i] * c->weight[i];
        k /= c->coprime ? 1 : c->radix[i];
    }
    return index;
}

static brim_status add_rader_order(tables *t, int prime, gpu_convolution *c)
{
    const int64_t root = primitive_root(prime);
    int *powers = host_zeroed((size_t)c->length, sizeof *powers);

    if (!powers)
        return BRIM_ERROR_MEMORY;
    for (int q = 0; q < c->length; q++)
        powers[q] = q ? (int)(powers[q - 1] * root % prime) : 1;
    set_short(t, c->slots, 0, c->room - 1);
    for (int index = 0; index < c->length; index++) {
        set_short(t, c->elements, index, powers[term_at(c, index)]);
        set_short(t, c->slots, powers[term_at(c, index)], slot_of(c, index));
    }
    free(powers);
    return BRIM_OK;
}

/* Each bin of Rader's spectrum but the first is a Gauss sum, whose magnitude is known. That takes half of its error. */
static void restore_magnitudes(int prime, complex_double *spectrum)
{
    const long double magnitude = sqrtl(prime) / (prime - 1);

    for (complex_double *bin = spectrum + 1; bin < spectrum + prime - 1; bin++) {
        const long double gain = magnitude / hypotl(bin->re, bin->im);

        *bin = (complex_double){(double)(gain * bin->re), (double)(gain * bin->im)};
    }
}

typedef struct long_complex {
    long double re;
    long double im;
} long_complex;

static long_complex long_root(int64_t k, int64_t n)
{
    const long double turn = 6.28318530717958647692528676655900577L; /* musl has no M_PIl */
    const long double angle = turn * (long double)(k % n) / (long double)n;

    return (long_complex){cosl(angle), sinl(angle)};
}

/* The few stages of a short convolution round so little that its tables' errors would show. So this sums the spectrum
 * that cpu/spectra.h defines from roots in long double, and takes the chirp from those too. */
static void sum_short_spectrum(const tables *t, int sign, const gpu_factor *factor, complex_double *spectrum)
{
    const gpu_convolution *c = &factor->convolution;
    const bool rader = factor->method == FACTOR_RADER;
    const int64_t prime = factor->size;
    const int64_t generator = primitive_root(prime);
    long_complex roots[MAX_SUMMED_LENGTH];
    long_complex terms[MAX_SUMMED_LENGTH] = {0};

    for (int64_t j = 0, power = 1; j < c->length; j++, power = power * generator % prime) {
        roots[j] = long_root(j, c->length);
        if (rader) {
            terms[j] = long_root(sign * power, prime);
        } else if (j < prime) {
            terms[j] = terms[j ? c->length - j : 0] = long_root(-sign * j * j, 2 * prime);
            set_complex(t, c->weights, j, (complex_double){(double)terms[j].re, (double)-terms[j].im});
        }
    }
    for (int k = 0; k < c->length; k++) {
        long_complex sum = {0};

        for (int j = 0, power = 0; j < c->length; j++, power += power + k < c->length ? k : k - c->length) {
            sum.re += terms[j].re * roots[power].re - terms[j].im * roots[power].im;
            sum.im += terms[j].re * roots[power].im + terms[j].im * roots[power].re;
        }
        spectrum[k] = (complex_double){(double)(sum.re / c->length), (double)(sum.im / c->length)};
    }
}

static brim_status add_convolution(tables *t, int sign, gpu_factor *factor)
{
    gpu_convolution *c = &factor->convolution;
    const int last_radix = c->radix[c->count - 1];
    complex_double *spectrum;

    for (int i = 0; i < c->count && !c->coprime; i++)
        TRY(add_twiddles(t, c->radix[i], c->weight[i], -1, c->twiddle_step, &c->twiddles[i]));
    TRY(reserve(t, factor->size, sizeof(uint16_t), &c->slots));
    TRY(reserve_complex(t, c->length, &c->spectrum));
    if (factor->method == FACTOR_RADER) {
        TRY(reserve(t, c->length, sizeof(uint16_t), &c->elements));
        TRY(add_rader_order(t, factor->size, c));
        TRY(rader_spectrum(factor->size, sign, &spectrum));
        restore_magnitudes(factor->size, spectrum);
    } else {
        for (int j = 0; j < factor->size; j++)
            set_short(t, c->slots, j, slot_of(c, j));
        TRY(add_chirp(t, factor->size, sign, &c->weights));
        TRY(bluestein_spectrum(factor->size, c->length, sign, &spectrum));
    }
    if (t->real_bytes == sizeof(double) && c->length <= MAX_SUMMED_LENGTH)
        sum_short_spectrum(t, sign, factor, spectrum);
    for (int k = 0; k < c->length; k++) {
        const int index = index_of_frequency(c, k);

        set_complex(t, c->spectrum, index % last_radix * (c->length / last_radix) + index / last_radix, spectrum[k]);
    }
    free(spectrum);
    return BRIM_OK;
}

/* The spectrum of a convolved axis, in the digit-reversed order that the passes so far have left. */
static brim_status add_axis_spectrum(tables *t, const problem *p, gpu_pass *pass)
{
    gpu_multiplier *multiplier = &pass->spectrum;
    const problem_axis fft = axis_fft(&p->axes[multiplier->axis]);
    const gpu_dim *top = pass->dims;
    complex_double *spectrum;

    while (top->axis != multiplier->axis)
        top++;

    const int64_t padded = top->count * top->weight[SIDE_OUT];

    TRY(reserve_complex(t, padded, &multiplier->table));
    TRY((fft.kind == BRIM_R2C ? bluestein_half_spectrum : bluestein_spectrum)(fft.n, padded, p->sign, &spectrum));
    for (int64_t k = 0; k < padded; k++) {
        int64_t index = 0;
        int64_t rest = k;

        for (const gpu_dim *dim = top; dim->axis == multiplier->axis; rest /= dim->count, dim++)
            index += rest % dim->count * dim->weight[SIDE_OUT];
        set_complex(t, multiplier->table, index, spectrum[k]);
    }
    free(spectrum);
    return BRIM_OK;
}

static brim_status add_pass_tables(tables *t, const problem *p, gpu_pass *pass, gpu_tile *tile,
                                   table_offset *chirp_table)
{
    for (gpu_factor *factor = tile->factors; factor < tile->factors + tile->factor_count; factor++) {
        if (factor->method == FACTOR_DIRECT)
            TRY(add_twiddles(t, factor->size, factor->weight[time_side(pass)], pass->sign, TWIDDLE_STEP,
                             &factor->twiddles));
        if (factor->method == FACTOR_DIRECT && pass->filters)
            TRY(add_twiddles(t, factor->size, factor->weight[SIDE_IN], -pass->sign, TWIDDLE_STEP,
                             &factor->inverse_twiddles));
        if (is_convolution(factor))
            TRY(add_convolution(t, pass->sign, factor));
    }
    if (pass->multiplier[SIDE_IN].kind == MULTIPLIER_CHIRP)
        TRY(add_chirp(t, pass->multiplier[SIDE_IN].limit, p->sign, chirp_table));
    pass->multiplier[SIDE_IN].table = pass->multiplier[SIDE_OUT].table = *chirp_table;
    return pass->spectrum.kind != MULTIPLIER_NONE ? add_axis_spectrum(t, p, pass) : BRIM_OK;
}

static brim_status add_all(tables *t, gpu_schedule *s)
{
    const problem *p = &s->problem;
    table_offset chirp_table = 0; /* an axis's first and last pass share it */

    for (int i = 0; i < s->pass_count; i++)
        TRY(add_pass_tables(t, p, &s->passes[i], &s->tiles[i], &chirp_table));
    if (s->runs.count) {
        TRY(reserve(t, 1, overlap_table_bytes(&s->runs.sums), &s->runs.table));
        memcpy(t->memory + s->runs.table, s->runs.sums.table, overlap_table_bytes(&s->runs.sums));
    }
    return BRIM_OK;
}

brim_status gpu_tables_build(gpu_schedule *s, void **memory, size_t *bytes)
{
    tables t = {.real_bytes = (int)precision_bytes(s->problem.precision)};
    const brim_status status = add_all(&t, s);

    *memory = t.memory;
    *bytes = t.bytes;
    return status;
}
