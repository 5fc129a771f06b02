/* A transform's error, from one pass over its output.
 *
 * The exact inverse of the output, in long double, is the input plus an error of the same relative L2 size. It is
 * evaluated at a sample of points in every batch item. Each such point sums all of the item's bins, so one wrong bin
 * anywhere shows, and the cost does not depend on how hard the length is. */
#ifndef BENCH_INVERSION_H
#define BENCH_INVERSION_H

#include "cases.h"

double inversion_error(const bench_case *c, const void *output);

#endif
