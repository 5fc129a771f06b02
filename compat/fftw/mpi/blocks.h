/* FFTW's distribution: along one axis, each rank in turn takes a block of indices until none are left. */
#ifndef FFTW_MPI_BLOCKS_H
#define FFTW_MPI_BLOCKS_H

#include "interface.h"

#include <stdbool.h>

typedef struct range {
    ptrdiff_t start, count;
} range;

/* The size that `block` stands for, which may be FFTW_MPI_DEFAULT_BLOCK. */
ptrdiff_t block_size(ptrdiff_t n, ptrdiff_t block, MPI_Comm comm);

range own_block(ptrdiff_t n, ptrdiff_t block, MPI_Comm comm);

/* A 1D transform is seen as a matrix. The input is distributed in whole rows and the output in whole columns, unless it
 * is scrambled, which swaps the two. */
typedef struct matrix {
    ptrdiff_t rows, columns; /* both 0 where the transform is not factored */
    ptrdiff_t in_block, out_block;
} matrix;

matrix matrix_for(ptrdiff_t n, ptrdiff_t howmany, MPI_Comm comm, int sign, unsigned flags);

#endif
