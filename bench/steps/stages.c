#include "stages.h"

#include "support.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { ALIGNMENT = 64 };

array array_of(const brim_fft *fft, bool output)
{
    const bool real = fft->kind == BRIM_R2R || fft->kind == (output ? BRIM_C2R : BRIM_R2C);
    array a = {fft->precision, !real, fft->rank + 1, {fft->batch}, NULL};

    memcpy(a.shape + 1, fft->n, sizeof fft->n);
    if (!real && fft->kind != BRIM_C2C)
        a.shape[fft->rank] = a.shape[fft->rank] / 2 + 1;
    return a;
}

size_t element_bytes(const array *a)
{
    return (a->precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float)) * (a->complex ? 2 : 1);
}

/* From one index of a dimension to the next; dimension -1 is the whole array. */
static size_t pitch(const array *a, int dimension)
{
    size_t bytes = element_bytes(a);

    for (int d = dimension + 1; d < a->rank; d++)
        bytes *= (size_t)a->shape[d];
    return bytes;
}

size_t array_bytes(const array *a)
{
    return pitch(a, -1);
}

static size_t scalars_of(const array *a)
{
    return array_bytes(a) / (a->precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float));
}

double scalar_at(const array *a, size_t i)
{
    return a->precision == BRIM_DOUBLE ? ((const double *)a->data)[i] : ((const float *)a->data)[i];
}

array allocated(array a)
{
    const size_t scalars = scalars_of(&a);

    a.data = aligned_alloc(ALIGNMENT, roundup(array_bytes(&a), ALIGNMENT));
    if (!a.data)
        err(EXIT_FAILURE, "%zu bytes", array_bytes(&a));
    for (size_t i = 0; i < scalars; i++) {
        const double x = (double)(int64_t)mix_bits(scalars + i) * 0x1p-63;

        if (a.precision == BRIM_DOUBLE)
            ((double *)a.data)[i] = x;
        else
            ((float *)a.data)[i] = (float)x;
    }
    return a;
}

void array_free(array *a)
{
    free(a->data);
}

double difference(const array *a, const array *b)
{
    double errors = 0;
    double squares = 0;

    for (size_t i = 0, scalars = scalars_of(a); i < scalars; i++) {
        errors += (scalar_at(a, i) - scalar_at(b, i)) * (scalar_at(a, i) - scalar_at(b, i));
        squares += scalar_at(b, i) * scalar_at(b, i);
    }
    return sqrt(errors / squares);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
/* A row of numbers times a row of factors, or where that does not vary times one. */
#define DEFINE_ROW(real, parts, by_parts, varies)                                                                \
    static void row_##real##_##parts##by_parts##varies(const void *numbers, const void *factors, void *products, \
                                                       int64_t count)                                            \
    {                                                                                                            \
        const real *x = numbers, *by = factors;                                                                  \
        const real re = by[0], im = by[(by_parts)-1];                                                            \
        real *out = products;                                                                                    \
        _Pragma("GCC ivdep") for (int64_t j = 0; j < count; j++)                                                 \
        {                                                                                                        \
            const real a = x[(parts)*j], b = x[(parts) * (j + 1) - 1];                                           \
            const real c = (varies) ? by[(by_parts)*j] : re, d = (varies) ? by[(by_parts) * (j + 1) - 1] : im;   \
            out[(parts)*j] = (by_parts) == 2 ? a * c - b * d : a * c;                                            \
            if ((parts) == 2)                                                                                    \
                out[2 * j + 1] = (by_parts) == 2 ? a * d + b * c : b * c;                                        \
        }                                                                                                        \
    }
#define DEFINE_ROWS(real, parts, by_parts) DEFINE_ROW(real, parts, by_parts, 0) DEFINE_ROW(real, parts, by_parts, 1)

/* The table goes by how many of the array and the factor are complex, and by whether the factor varies. */
#define DEFINE_LOOPS(real)                                                                  \
    DEFINE_ROWS(real, 1, 1)                                                                 \
    DEFINE_ROWS(real, 2, 1)                                                                 \
    DEFINE_ROWS(real, 2, 2)                                                                 \
    static row_product *const rows_##real[3][2] = {{row_##real##_110, row_##real##_111},    \
                                                   {row_##real##_210, row_##real##_211},    \
                                                   {row_##real##_220, row_##real##_221}};   \
    static void power_##real(const real *restrict x, real *restrict out, size_t count)      \
    {                                                                                       \
        for (size_t j = 0; j < count; j++)                                                  \
            out[j] = x[2 * j] * x[2 * j] + x[2 * j + 1] * x[2 * j + 1];                     \
    }                                                                                       \
    static void decibels_##real(real *x, size_t count)                                      \
    {                                                                                       \
        for (size_t j = 0; j < count; j++)                                                  \
            x[j] = 10 * _Generic(*x, float : log10f, double : log10)(x[j]);                 \
    }                                                                                       \
    static void convert_##real(const int16_t *restrict x, real *restrict out, size_t count) \
    {                                                                                       \
        for (size_t j = 0; j < count; j++)                                                  \
            out[j] = x[j];                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_LOOPS(float)
DEFINE_LOOPS(double)

/* The last dimensions are one row, as far as the factor has all of them or none. */
product product_of(const array *a, const array *by)
{
    const bool varies = by->shape[by->rank - 1] > 1;
    product p = {(a->precision == BRIM_DOUBLE ? rows_double : rows_float)[a->complex + by->complex][varies],
                 .count = a->shape[a->rank - 1], .rank = a->rank - 1, .factor = by->data};

    while (p.rank > 0 && by->shape[p.rank - 1] == (varies ? a->shape[p.rank - 1] : 1))
        p.count *= a->shape[--p.rank];
    p.row_bytes = (size_t)p.count * element_bytes(a);
    for (int d = 0; d < p.rank; d++) {
        p.shape[d] = a->shape[d];
        p.factor_pitch[d] = by->shape[d] > 1 ? pitch(by, d) : 0;
    }
    return p;
}

/* Returns the offset of the next row. */
static size_t multiply_from(const product *p, int d, const char *factor, const char *from, char *to, size_t at)
{
    for (int64_t i = 0; i < p->shape[d]; i++, factor += p->factor_pitch[d]) {
        if (d + 1 < p->rank) {
            at = multiply_from(p, d + 1, factor, from, to, at);
        } else {
            p->row(from + at, factor, to + at, p->count);
            at += p->row_bytes;
        }
    }
    return at;
}

void multiply(const product *p, const char *from, char *to)
{
    if (p->rank == 0)
        p->row(from, p->factor, to, p->count);
    else
        multiply_from(p, 0, p->factor, from, to, 0);
}

static void shift_from(const array *a, int d, int axes, bool back, const char *from, char *to)
{
    const size_t n = (size_t)a->shape[d];
    const size_t bytes = pitch(a, d);
    const size_t by = d == 0 ? 0 : back ? n - n / 2 : n / 2;

    if (d == axes) {
        memcpy(to + by * bytes, from, (n - by) * bytes);
        memcpy(to, from + (n - by) * bytes, by * bytes);
        return;
    }
    for (size_t i = 0; i < n; i++)
        shift_from(a, d + 1, axes, back, from + i * bytes, to + (i + by < n ? i + by : i + by - n) * bytes);
}

void shift(const array *from, int axes, bool back, const array *to)
{
    shift_from(from, 0, axes, back, from->data, to->data);
}

void take_power(const array *from, bool decibels, const array *to)
{
    if (from->precision == BRIM_DOUBLE)
        power_double((const double *)from->data, (double *)to->data, scalars_of(to));
    else
        power_float((const float *)from->data, (float *)to->data, scalars_of(to));
    if (decibels && from->precision == BRIM_DOUBLE)
        decibels_double((double *)to->data, scalars_of(to));
    else if (decibels)
        decibels_float((float *)to->data, scalars_of(to));
}

int16_t *new_integers(const array *like)
{
    int16_t *integers = resize(NULL, scalars_of(like), sizeof *integers);

    for (size_t i = 0; i < scalars_of(like); i++)
        integers[i] = (int16_t)mix_bits(i);
    return integers;
}

void convert_integers(const int16_t *from, const array *to)
{
    if (to->precision == BRIM_DOUBLE)
        convert_double(from, (double *)to->data, scalars_of(to));
    else
        convert_float(from, (float *)to->data, scalars_of(to));
}

static void copy_modes_from(const array *a, const array *b, int d, const char *from, char *to)
{
    const size_t n = (size_t)a->shape[d];
    const size_t m = (size_t)b->shape[d];
    const size_t from_pitch = pitch(a, d);
    const size_t to_pitch = pitch(b, d);
    const size_t high = d == 0 || d == a->rank - 1 ? 0 : (MIN(n, m) - 1) / 2;
    const size_t low = d == 0 ? n : d == a->rank - 1 ? MIN(n, m) - 1 : high + 1;

    if (d == a->rank - 1)
        memcpy(to, from, low * to_pitch);
    for (size_t i = 0; d < a->rank - 1 && i < low; i++)
        copy_modes_from(a, b, d + 1, from + i * from_pitch, to + i * to_pitch);
    memset(to + low * to_pitch, 0, (m - low - high) * to_pitch);
    for (size_t i = high; i > 0; i--)
        copy_modes_from(a, b, d + 1, from + (n - i) * from_pitch, to + (m - i) * to_pitch);
}

void copy_modes(const array *from, const array *to)
{
    copy_modes_from(from, to, 0, from->data, to->data);
}
