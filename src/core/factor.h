/* Prime factors, smooth numbers and primitive roots. */
#ifndef BRIM_CORE_FACTOR_H
#define BRIM_CORE_FACTOR_H

#include <stdint.h>

enum { MAX_PRIME_FACTORS = 63 };

typedef struct prime_factors {
    int count;
    int64_t prime[MAX_PRIME_FACTORS]; /* ascending, with repeats */
} prime_factors;

prime_factors factorize(int64_t n);

/* 1 for n = 1. */
int64_t largest_prime_factor(int64_t n);

/* The least number from `n` up with no prime factor above `largest_prime`, which is from 2 to 13. */
int64_t next_smooth(int64_t n, int largest_prime);

int64_t power_mod(int64_t base, int64_t exponent, int64_t n);

/* The least number whose powers run through 1 .. prime - 1. */
int64_t primitive_root(int64_t prime);

#endif
