/* The one source of roots of unity, and the complex arithmetic that tables are made with. */
#ifndef BRIM_CORE_ROOTS_H
#define BRIM_CORE_ROOTS_H

#include <stdint.h>

typedef struct complex_double {
    double re;
    double im;
} complex_double;

/* exp(2 pi i k / n) for any k, within one unit in the last place, and exact at multiples of a quarter turn. */
complex_double root_of_unity(int64_t k, int64_t n);

/* That root less 1, to full relative accuracy however small the angle. */
complex_double root_less_one(int64_t k, int64_t n);

/* Bluestein's chirp, exp(sign * pi i j^2 / n), for j >= 0. */
complex_double chirp(int64_t j, int64_t n, int sign);

static inline complex_double complex_product(complex_double a, complex_double b)
{
    return (complex_double){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

#endif
