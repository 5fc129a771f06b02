/* FFTW's way to copy or transpose an array is a batch of one-point transforms. This does those in cache-sized tiles. */
#ifndef FFTW_TRANSPOSE_H
#define FFTW_TRANSPOSE_H

#include "problem.h"

static inline bool is_transpose(const problem *p)
{
    return p->dimensions[0].n == 1 && p->scale == 1 && (p->kind == BRIM_R2R || p->kind == BRIM_C2C) &&
           !problem_is_split(p);
}

/* Arrays that meet need room for a copy of the input, unless they are squares. Without that it does nothing and returns
 * false. */
bool transpose(const problem *p, const real *in, real *out, void *room, size_t room_bytes);

#endif
