/* The one source of roots of unity, and the complex arithmetic that tables are made with. */
#ifndef BRIM_CORE_ROOTS_H
#define BRIM_CORE_ROOTS_H

#include "brimstone.h"

#include <stdint.h>

typedef struct complex_double {
    double re;
    double im;
} complex_double;

/* exp(2 pi i k / n) for any k, within one unit in the last place, and exact at multiples of a right angle. */
complex_double root_of_unity(int64_t k, int64_t n);

/* The same values for k = sign * j, with j from 0 to n - 1. */
void put_all_roots(complex_double *roots, int64_t n, int sign);

static inline complex_double complex_product(complex_double a, complex_double b)
{
    return (complex_double){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Every root of one order, from two tables of about its square root. */
typedef struct root_table {
    int shift;
    const complex_double *coarse;
    const complex_double *fine; /* less 1, so that they lose no accuracy */
} root_table;

/* The roots exp(sign 2 pi i k / order), kept in `numbers`, which has room for root_table_numbers(order). */
root_table root_table_in(complex_double *numbers, int64_t order, int sign);
int64_t root_table_numbers(int64_t order);

/* For an exponent from 0 to the order less 1. */
static inline complex_double root_at(const root_table *roots, int64_t exponent)
{
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    const pair coarse = *(const pair *)&roots->coarse[exponent >> roots->shift];
    const complex_double fine = roots->fine[exponent & (((int64_t)1 << roots->shift) - 1)];
    const pair root = coarse + (coarse * fine.re + (pair){coarse[1], coarse[0]} * fine.im * (pair){-1, 1});

    return (complex_double){root[0], root[1]};
}

static inline complex_double complex_scaled(complex_double x, double by)
{
    return (complex_double){x.re * by, x.im * by};
}

/* Tables of floats or of doubles, as `real_bytes` says. */

static inline double get_real(int real_bytes, const void *table, int64_t index)
{
    return real_bytes == sizeof(float) ? ((const float *)table)[index] : ((const double *)table)[index];
}

static inline complex_double get_complex(int real_bytes, const void *table, int64_t index)
{
    return (complex_double){get_real(real_bytes, table, 2 * index), get_real(real_bytes, table, 2 * index + 1)};
}

static inline void put_real(int real_bytes, void *table, int64_t index, double x)
{
    if (real_bytes == sizeof(float))
        ((float *)table)[index] = (float)x;
    else
        ((double *)table)[index] = x;
}

static inline void put_complex(int real_bytes, void *table, int64_t index, complex_double x)
{
    put_real(real_bytes, table, 2 * index, x.re);
    put_real(real_bytes, table, 2 * index + 1, x.im);
}

/* Writes Bluestein's chirp, scale * exp(sign pi i j^2 / n), for j from 0 to n - 1. */
brim_status put_chirp(int real_bytes, void *table, int64_t n, int sign, double scale);

#endif
