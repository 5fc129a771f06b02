/* Axes split into sub-transforms, the order in which they are transformed, and where each lies between passes. */
#ifndef BRIM_GPU_PLAN_DECOMPOSE_H
#define BRIM_GPU_PLAN_DECOMPOSE_H

#include "gpu/plan/schedule.h"

enum { MAX_AXIS_SUBTRANSFORMS = 8, MAX_OPERATIONS = 2 * MAX_SUBTRANSFORMS };

/* Shorter real sub-transforms gain nothing from the half-length method. */
enum { LEAST_HALVED_LENGTH = 4 };

typedef struct axis_split {
    int count;
    bool convolved; /* Bluestein's method over the whole axis: the sub-transforms are those of its padded length */
} axis_split;

typedef struct subtransform {
    int axis;
    int64_t n;
    int64_t weight[SIDE_COUNT];
    int64_t middle_stride;
    bool real;
    bool dc_nyquist_apart; /* in a low-memory schedule, those bins bypass the work array */
    bool convolved;
} subtransform;

/* Whether it runs as a complex transform of half the length. */
static inline bool is_half_length(const subtransform *part)
{
    return part->real && part->n % 2 == 0 && part->n >= LEAST_HALVED_LENGTH;
}

/* How many of its values lie between passes. */
static inline int64_t kept_count(const subtransform *part)
{
    return !part->real ? part->n : part->dc_nyquist_apart ? (part->n - 1) / 2 : part->n / 2 + 1;
}

/* Transforming one sub-transform. A convolved axis goes forward through its sub-transforms, then back. */
typedef struct operation {
    int subtransform;
    bool inverse;
} operation;

/* The first pass writes the middle buffer, the last reads it, and the others work in place there. */
typedef struct decomposition {
    const step_needs *needs;
    bool low_memory;
    int count;
    subtransform list[MAX_SUBTRANSFORMS]; /* by axis, most significant in the input first */
    int operation_count;
    operation operations[MAX_OPERATIONS];
    gpu_buffer middle;
    int64_t middle_batch_stride[BRIM_MAX_RANK];
    int64_t work_scalars;
    int64_t symmetric_length;
} decomposition;

/* False if a length has too few prime factors for its split. */
bool split_axes(const gpu_schedule *s, const axis_split *splits, decomposition *parts);

#endif
