/* The contract, in long double: FFTW for the transform, and plain loops for every step around it. */
#ifndef BRIM_TESTS_ORACLE_H
#define BRIM_TESTS_ORACLE_H

#include "scenario.h"

typedef struct exact {
    long double re;
    long double im;
} exact;

/* `in` and `out` hold the elements of the scenario's two shapes in row-major order; a real number has `im` 0. Decibels
 * come out as power. Not for concurrent use.
 *
 * Rounding errors go with the size of all bins, and a few low modes may be much smaller by chance, as may the real
 * part of a product that a C2R keeps alone. Returns how many times smaller those are in root mean square, and at
 * least 1. */
double oracle_transform(const scenario *s, const exact *in, exact *out);

#endif
