/* How far a result is from the exact one, as a relative L2 error. */
#ifndef BENCH_ACCURACY_H
#define BENCH_ACCURACY_H

#include "cases.h"

/* `output` is in host memory, and was computed from input_fill()'s numbers. Every element of it counts. */
double accuracy_error(const bench_case *c, const void *output);

/* The most that the library promises for this case. */
double accuracy_limit(const bench_case *c);

#endif
