/* The entries of the matrix of a short real-to-real axis. */
#ifndef BRIM_CPU_R2R_WEIGHTS_H
#define BRIM_CPU_R2R_WEIGHTS_H

#include "core/problem.h"
#include "core/roots.h"

enum { LONGEST_R2R_MATRIX = 64 };

typedef struct r2r_weights {
    const problem_axis *axis;
    int period;
    complex_double roots[2 * (LONGEST_R2R_MATRIX + 1)]; /* the first quarter of those of order 8 times the period */
} r2r_weights;

void start_r2r_weights(r2r_weights *w, const problem_axis *axis);

/* Of input j in output k. */
double r2r_weight(const r2r_weights *w, int j, int k);

#endif
