/* Whether the products of matrices.h are to solve a problem, and in which vectors. */
#ifndef BRIM_CPU_MATRIX_CHOICE_H
#define BRIM_CPU_MATRIX_CHOICE_H

#include "cpu/kernels/sets.h"
#include "cpu/kernels/tiny.h"

enum { MOST_MATRIX_AXES = 3, MATRIX_STACK_BYTES = 8 << 10 /* between two products */ };

/* How the products see an array. */
typedef struct matrix_shape {
    const matrix_kernels *kernels;
    int64_t width; /* reals in a vector */
    int64_t row;   /* and in a row */
    int64_t row_vectors;
    int64_t rows; /* of the whole batch */
} matrix_shape;

matrix_shape matrix_shape_of(const problem *p, const isa *set);

/* Of that axis's product. */
int64_t column_count(const problem *p, const matrix_shape *s, int axis);

/* One that does both products, or NULL. */
direct_kernel *square_kernel(const problem *p, const matrix_shape *s);

/* Whether they can solve `p`, a slice of its batch at a time if need be, and that is faster than passes. */
bool matrices_outrun_passes(const problem *p, const isa *widest);

/* Whether the whole batch fits one plan, too. */
bool matrices_suit(const problem *p, const isa *widest);

#endif
