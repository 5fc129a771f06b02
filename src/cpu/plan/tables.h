/* The constants that a plan holds. A function here that returns NULL has set the message for BRIM_ERROR_MEMORY. */
#ifndef BRIM_CPU_PLAN_TABLES_H
#define BRIM_CPU_PLAN_TABLES_H

#include "cpu/plan/schedule.h"

/* Owns every table of a plan. Starts as {0}. */
typedef struct table_store {
    struct table_block *latest;
    size_t bytes;
} table_store;

void *table_new(table_store *store, int64_t count, ptrdiff_t item_bytes);
void tables_release(table_store *store);

/* `count` numbers times `scale`, in the kernels' precision. */
char *table_of_numbers(table_store *store, const kernel_set *kernels, const complex_double *numbers, int64_t count,
                       double scale);

/* Every root of one order, from two tables of about its square root. */
typedef struct root_table {
    int shift;
    const complex_double *coarse;
    const complex_double *fine; /* less 1, so that they lose no digits */
} root_table;

const root_table *root_table_new(table_store *store, int64_t order, int sign);

/* For an exponent from 0 to the order less 1. */
static inline complex_double root_at(const root_table *roots, int64_t exponent)
{
    const complex_double coarse = roots->coarse[exponent >> roots->shift];
    const complex_double change = complex_product(coarse, roots->fine[exponent & (((int64_t)1 << roots->shift) - 1)]);

    return (complex_double){coarse.re + change.re, coarse.im + change.im};
}

static inline complex_double complex_scaled(complex_double x, double factor)
{
    return (complex_double){x.re * factor, x.im * factor};
}

static inline double get_real(const kernel_set *kernels, const char *table, int64_t index)
{
    return kernels->real_bytes == sizeof(float) ? ((const float *)table)[index] : ((const double *)table)[index];
}

static inline complex_double get_complex(const kernel_set *kernels, const char *table, int64_t index)
{
    return (complex_double){get_real(kernels, table, 2 * index), get_real(kernels, table, 2 * index + 1)};
}

static inline void put_real(const kernel_set *kernels, char *table, int64_t index, double x)
{
    if (kernels->real_bytes == sizeof(float))
        ((float *)table)[index] = (float)x;
    else
        ((double *)table)[index] = x;
}

static inline void put_complex(const kernel_set *kernels, char *table, int64_t index, complex_double x)
{
    put_real(kernels, table, 2 * index, x.re);
    put_real(kernels, table, 2 * index + 1, x.im);
}

/* Bluestein's chirp for `n` points, times `scale`. */
const char *chirp_table_new(table_store *store, const kernel_set *kernels, int64_t n, int sign, double scale);

/* A scale other than 1 needs two stages. */
const stages *stages_new(table_store *store, const kernel_set *kernels, const recipe *r, int sign, double scale);

brim_status make_pass_tables(table_store *store, schedule *s);

#endif
