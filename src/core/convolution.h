/* A convolution after checking and normalising: all that a device sees of a brim_convolution.
 *
 * Along each axis, out[k] = scale * sum over j of taps[j] * in[offset + k * step - j], where `in` is 0 beyond its ends
 * or, if `circular`, periodic. Modes and correlation have become the offset, the strides and `conjugate`. */
#ifndef BRIM_CORE_CONVOLUTION_H
#define BRIM_CORE_CONVOLUTION_H

#include "core/problem.h"

/* Each output is the sum of so many convolutions, whose arrays lie these strides apart. */
typedef struct term_run {
    int64_t terms; /* or 0 */
    int64_t in_stride;
    int64_t taps_stride;
} term_run;

typedef struct convolution_problem {
    /* Its precision, arrays, load.zero, rank, store.scale and batch. Both arrays are real or both interleaved, they do
     * not overlap, and the axes' lengths are the input's. Batch dimensions after the first are in no set order. */
    problem signal;

    /* Of the signal's form, in the precision's scalars. Taps and inputs that reach no output have been dropped, and a
     * circular convolution has no more taps than inputs. */
    problem_array taps;
    bool conjugate; /* the taps */
    bool circular;
    int64_t offset[BRIM_MAX_RANK];
    int64_t step; /* along the last axis, for decimation; along the others it is 1 */

    /* There is a filter for each index of the batch dimensions along which taps.batch_stride is not 0. Item (i0, i1,
     * ..) uses number i0 * filter_stride[0] + i1 * filter_stride[1] + ..., in which order they are packed once
     * prepared. */
    int64_t filters;
    int64_t filter_stride[BRIM_MAX_RANK];

    term_run run; /* only for convolution_ops.create_runs */
} convolution_problem;

static inline void convolution_number_filters(convolution_problem *c)
{
    c->filters = 1;
    for (int i = c->signal.batch_rank - 1; i >= 0; i--) {
        c->filter_stride[i] = c->taps.batch_stride[i] ? c->filters : 0;
        c->filters *= c->taps.batch_stride[i] ? c->signal.batch[i] : 1;
    }
}

/* From the first output to the last, before decimation. */
static inline int64_t convolution_span(const convolution_problem *c, int axis)
{
    return (c->signal.out.length[axis] - 1) * (axis == c->signal.rank - 1 ? c->step : 1) + 1;
}

/* For a convolution that is not circular: the least length of a circular one that holds the input and the taps from
 * its index 0, padded with zeros, and has the wanted outputs from its index `offset`. */
static inline int64_t convolution_least_period(const convolution_problem *c, int axis)
{
    const int64_t full = c->signal.in.length[axis] + c->taps.length[axis] - 1;
    const int64_t end = c->offset[axis] + convolution_span(c, axis);

    return full - c->offset[axis] > end ? full - c->offset[axis] : end;
}

#endif
