/* A transform as FFTW's guru interface states it, built up dimension by dimension, without its arrays. */
#ifndef FFTW_PROBLEM_H
#define FFTW_PROBLEM_H

#include "precision.h"

#include <stdbool.h>

/* All but one have two points or more, so more than this many are beyond BRIM_MAX_ELEMENTS. */
enum { MOST_DIMENSIONS = 50 };

typedef struct dimension {
    int64_t n, in_stride, out_stride;
    int64_t r2r; /* a brim_r2r */
} dimension;

/* It has no padding, so that equal problems are equal in their first problem_bytes() bytes. */
typedef struct problem {
    const char *fault; /* why there can be no plan, or NULL */
    double scale;
    brim_kind kind;
    brim_direction direction;
    unsigned flags; /* those of brim_fft */
    int threads;
    int rank;
    int count; /* of dimensions: the transformed axes, slowest first, and then the batch */
    dimension dimensions[MOST_DIMENSIONS];
} problem;

/* Starts a transform of one point, a copy, which is what rank 0 means. `sign` matters to C2C alone. */
void problem_begin(problem *p, brim_kind kind, int sign, unsigned flags);

/* All axes come before the batch. `kind` is NULL unless the problem is R2R. */
void problem_add_axis(problem *p, iodim64 axis, const r2r_kind *kind);
void problem_add_batch(problem *p, iodim64 batch);

/* For a rank beyond BRIM_MAX_RANK: makes a batch of the leading axes of `p`, and sets `leading` to the transform along
 * them. That one runs in place, on the input of a C2R before it, and otherwise on the output afterwards. */
void problem_split_rank(problem *p, problem *leading);

/* `p` has at most BRIM_MAX_RANK axes. */
brim_status problem_plan(const problem *p, brim_device *device, brim_plan **plan);

static inline bool problem_is_split(const problem *p)
{
    return p->flags & (BRIM_SPLIT_INPUT | BRIM_SPLIT_OUTPUT);
}

/* Numbers from an array's first element to its lowest address, and to just beyond its highest. */
typedef struct span {
    int64_t first, end;
} span;

span problem_span(const problem *p, bool of_output);

static inline size_t span_bytes(span s)
{
    return (size_t)(s.end - s.first) * sizeof(real);
}

/* Returns the copy's first element. */
real *copy_span(void *to, const real *array, span s);

static inline size_t problem_bytes(const problem *p)
{
    return offsetof(problem, dimensions) + (size_t)p->count * sizeof(dimension);
}

#endif
