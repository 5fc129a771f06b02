/* A transform after checking and normalising: all that a device sees of a descriptor. */
#ifndef BRIM_CORE_PROBLEM_H
#define BRIM_CORE_PROBLEM_H

#include "brimstone.h"

#include <stdbool.h>

/* Strides here count scalars of their own array, so packed interleaved complex elements are 2 apart. A stride is 0
 * where there is only one element. */

typedef struct problem_axis {
    int64_t n;         /* may be 1 */
    int64_t in_length; /* input elements that exist; zeros stand in for the rest */
    int64_t in_stride;
    int64_t out_stride;
    const double *window; /* NULL, or in_length weights; valid only while planning */
} problem_axis;

typedef struct problem_batch {
    int64_t count; /* at least 1: a device never sees an empty batch */
    int64_t in_stride;
    int64_t out_stride;
} problem_batch;

typedef struct problem {
    brim_kind kind;
    brim_precision precision;
    int sign; /* -1 or +1 */
    double scale;

    /* Whenever this is set without the next, every line along the last axis starts at the same byte in the input as in
     * the output and shares no byte with another line, so a pass that reads whole lines before it writes them is safe.
     */
    bool in_place;
    /* A single item in place, of several axes, whose input and output meet in any way. Each result depends on all of
     * the input, so that is safe if the data lies in the workspace between one axis and the next. */
    bool moves_lines;
    /* A single item whose usual plan takes too much workspace. A device that can trade time for room should. */
    bool frugal;
    bool split_in;
    bool split_out;

    int rank; /* at least 1; the last axis is the real one of R2C and C2R */
    problem_axis axes[BRIM_MAX_RANK];

    /* At least 1. A call may run fewer items of batch[0], whose strides can be the smallest. The others are merged
     * where possible and sorted by falling output stride. */
    int batch_rank;
    problem_batch batch[BRIM_MAX_RANK];

    brim_input input;
    double input_zero;
    const void *spectrum; /* NULL, or host memory that is valid only while planning */
    brim_output output;
    bool centered;
} problem;

static inline size_t precision_bytes(brim_precision precision)
{
    return precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float);
}

static inline size_t scaling_element_bytes(const brim_scaling *scaling)
{
    return precision_bytes(scaling->precision) * (scaling->kind == BRIM_REAL_BY_REAL ? 1 : 2);
}

static inline size_t problem_in_scalar_bytes(const problem *p)
{
    switch (p->input) {
    case BRIM_INPUT_INT8:
    case BRIM_INPUT_UINT8:
        return 1;
    case BRIM_INPUT_INT16:
    case BRIM_INPUT_UINT16:
        return 2;
    case BRIM_INPUT_INT32:
        return 4;
    default:
        return precision_bytes(p->precision);
    }
}

static inline bool problem_in_is_complex(const problem *p)
{
    return p->kind != BRIM_R2C;
}

static inline bool problem_out_is_complex(const problem *p)
{
    return p->kind != BRIM_C2R && p->output == BRIM_OUTPUT_VALUES;
}

/* Scalars in one element of one array: 2 for interleaved complex numbers, else 1. */
static inline int problem_in_scalars(const problem *p)
{
    return problem_in_is_complex(p) && !p->split_in ? 2 : 1;
}

static inline int problem_out_scalars(const problem *p)
{
    return problem_out_is_complex(p) && !p->split_out ? 2 : 1;
}

/* Elements along `axis` on the frequency side: n, or n/2 + 1 on the real axis. */
static inline int64_t problem_bins(const problem *p, int axis)
{
    return p->kind != BRIM_C2C && axis == p->rank - 1 ? p->axes[axis].n / 2 + 1 : p->axes[axis].n;
}

/* Of one batch item's bins, as packed complex numbers. */
static inline size_t problem_item_bytes(const problem *p)
{
    size_t bytes = 2 * precision_bytes(p->precision);

    for (int axis = 0; axis < p->rank; axis++)
        bytes *= (size_t)problem_bins(p, axis);
    return bytes;
}

/* Input elements along `axis` when nothing is padded. */
static inline int64_t problem_in_extent(const problem *p, int axis)
{
    return p->kind == BRIM_C2R ? problem_bins(p, axis) : p->axes[axis].n;
}

static inline int64_t problem_out_extent(const problem *p, int axis)
{
    return p->kind == BRIM_R2C ? problem_bins(p, axis) : p->axes[axis].n;
}

#endif
