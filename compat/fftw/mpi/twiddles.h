/* The factors between the two halves of a 1D transform: exp(sign 2 pi i row column / n) for a block of columns. */
#ifndef FFTW_MPI_TWIDDLES_H
#define FFTW_MPI_TWIDDLES_H

#include "blocks.h"

typedef struct twiddles twiddles;

/* Returns NULL for want of memory. Free it with free(). */
twiddles *twiddles_create(matrix m, range columns, ptrdiff_t howmany, int sign);

void twiddles_apply(const twiddles *t, pair *block);

#endif
