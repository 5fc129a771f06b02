/* The terms of a tiny real-to-real transform, which kernels/tiny_matrices.h describes. */
#ifndef BRIM_CPU_R2R_MATRICES_H
#define BRIM_CPU_R2R_MATRICES_H

#include "core/problem.h"
#include "cpu/kernels/kernels.h"

enum { LONGEST_R2R_MATRIX = 64 };

int64_t r2r_matrices_bytes(const problem *p, const kernel_set *kernels);
void fill_r2r_matrices(const problem *p, const kernel_set *kernels, char *terms);

#endif
