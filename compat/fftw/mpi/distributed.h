/* An FFTW-MPI plan is one of Brimstone's distributed plans, or for a 1D transform two, with twiddles between them. */
#ifndef FFTW_MPI_DISTRIBUTED_H
#define FFTW_MPI_DISTRIBUTED_H

#include "twiddles.h"

/* How one of the two arrays is laid out. */
typedef struct slabs {
    int axis; /* that is distributed, 0 or 1 */
    ptrdiff_t block;
    bool is_transposed; /* axis 1 is the slowest in memory */
} slabs;

/* A transform of tuples, whose numbers lie side by side. */
typedef struct request {
    brim_kind kind;
    int sign;
    int rank;
    const ptrdiff_t *n;
    ptrdiff_t howmany;
    const r2r_kind *kinds;
    unsigned skipped_axes;
    slabs from, to;
    void *in, *out;
    MPI_Comm comm;
} request;

/* Collective. Returns NULL on every rank or on none. `second` is NULL, or follows in place on the output, after
 * `between`, which the plan takes over and which is NULL for want of memory. */
handle distributed_create(const request *first, twiddles *between, const request *second);

/* Reports why there is no plan, and returns NULL. */
handle distributed_refuse(const char *reason);

#endif
