/* The random input of a case: a function of each number's index, so that no check needs to keep a copy. */
#ifndef BENCH_INPUT_H
#define BENCH_INPUT_H

#include "cases.h"

/* Uniform in [-1, 1] and exact in the case's number type. In C2R input, bins 0 and n/2 of each row are zero: that makes
 * it Hermitian, which the peers need. */
double input_number(const bench_case *c, int64_t index);

void input_fill(const bench_case *c, void *host);

#endif
