/* The exact result of a real-to-real case, from FFTW in long double. */
#ifndef BENCH_R2R_REFERENCE_H
#define BENCH_R2R_REFERENCE_H

#include "cases.h"

/* The caller frees it. */
long double *r2r_reference(const bench_case *c);

#endif
