/* What every part of the harness leans on: seeded random numbers, memory that is there, and verdicts. */
#ifndef BRIM_TESTS_SUPPORT_H
#define BRIM_TESTS_SUPPORT_H

#include "core/integers.h"

#include <brimstone.h>

/* SplitMix64: number `index` of one fixed sequence, so that huge arrays need no stored copy. */
static inline uint64_t random_at(uint64_t index)
{
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;

    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* From -1 to 1. */
static inline double random_real_at(uint64_t index)
{
    return (double)(int64_t)random_at(index) * 0x1p-63;
}

typedef struct generator {
    uint64_t index;
} generator;

generator generator_from(uint64_t seed);
double random_real(generator *g);
int64_t random_between(generator *g, int64_t least, int64_t most);
bool one_in(generator *g, int chances);

/* Zeroed memory, or the end of the process. */
void *must_allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));

static inline size_t real_bytes(brim_precision precision)
{
    return precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float);
}

static inline double real_at(brim_precision precision, const void *array, int64_t index)
{
    return precision == BRIM_DOUBLE ? ((const double *)array)[index] : ((const float *)array)[index];
}

static inline void set_real(brim_precision precision, void *array, int64_t index, double value)
{
    if (precision == BRIM_DOUBLE)
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

/* BRIM_INPUT_HALF and BRIM_INPUT_BFLOAT16, by plain arithmetic. Rounding is to the nearest, and to even on a tie. */
double narrow_value(brim_input type, uint16_t bits);
uint16_t narrow_bits(brim_input type, double value);

/* Starts as {0}. */
typedef struct verdict {
    bool failed;
    bool skipped;
    double error; /* relative L2 */
    char reason[768];
} verdict;

/* Records the first reason for failing. Returns false. */
bool reject(verdict *v, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Rejects, with the library's message, unless `status` is BRIM_OK. */
bool succeeded(verdict *v, brim_status status);

/* The contract's bound on the relative L2 error. */
double error_bound(const brim_fft *fft);

/* Rejects an error beyond the bound, NaN included, and keeps the largest seen. */
bool within_bound(verdict *v, const char *what, double error, double bound);

#endif
