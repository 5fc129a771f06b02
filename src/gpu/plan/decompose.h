/* Axes split into sub-transforms, the order in which they are transformed, and where each lies between passes. */
#ifndef BRIM_GPU_PLAN_DECOMPOSE_H
#define BRIM_GPU_PLAN_DECOMPOSE_H

#include "gpu/plan/schedule.h"

enum { MAX_AXIS_SUBTRANSFORMS = 8, MAX_OPERATIONS = 2 * MAX_SUBTRANSFORMS };

/* Shorter real sub-transforms gain nothing from the half-length method. */
enum { LEAST_HALVED_LENGTH = 4 };

typedef struct subtransform {
    int axis;
    int64_t n;
    int64_t weight[SIDE_COUNT];
    bool real;
    bool direct;           /* a real-to-real axis that one butterfly transforms */
    bool dc_nyquist_apart; /* in a low-memory schedule, those bins bypass the work array */
    bool counts_blocks;    /* no transform, but the overlap-save blocks of its axis */
    int64_t filter_weight;
    bool convolved;
    bool transposes_last;
    bool twiddles_late;
    bool mirrored; /* the second of two of a type I axis, whose input is symmetric, so that half of it is kept */
} subtransform;

static inline bool is_least_significant(const subtransform *part)
{
    return part->weight[SIDE_IN] == 1 && !part->counts_blocks;
}

static inline bool applies_twiddles(const subtransform *part)
{
    return is_least_significant(part) == part->twiddles_late;
}

/* Whether it runs as a complex transform of half the length. */
static inline bool is_half_length(const subtransform *part)
{
    return part->real && part->n % 2 == 0 && part->n >= LEAST_HALVED_LENGTH;
}

/* How many of its values lie between passes. */
static inline int64_t kept_count(const subtransform *part)
{
    return !part->real && !part->mirrored ? part->n : part->dc_nyquist_apart ? (part->n - 1) / 2 : part->n / 2 + 1;
}

/* A convolved or real-to-real axis is whole while a pass works on another. Its least significant sub-transform then
 * stands for all of it. */
static inline bool is_resting(const problem *p, const subtransform *part, int active_axis)
{
    return part->axis != active_axis && (part->convolved || problem_kind(p) == BRIM_R2R);
}

/* How many values of a sub-transform exist while a pass works on `active_axis`, and their weight in the axis's index.
 */
static inline int64_t count_during(const problem *p, const subtransform *part, int active_axis)
{
    if (!is_resting(p, part, active_axis))
        return kept_count(part);
    return is_least_significant(part) ? problem_out_extent(p, part->axis) : 1;
}

static inline int64_t weight_during(const problem *p, const subtransform *part, int active_axis, side at)
{
    return part->weight[is_resting(p, part, active_axis) ? SIDE_IN : at];
}

/* Transforming one sub-transform. A convolved axis goes forward through its sub-transforms, then back, and a
 * convolution plan through all of them. */
typedef struct operation {
    int subtransform;
    bool inverse;
} operation;

/* An array that passes meet in. */
typedef struct meeting_array {
    gpu_buffer buffer;
    int64_t stride[MAX_DIMS]; /* for each sub-transform, and then each batch dimension */
    int64_t work_scalars;
} meeting_array;

/* The first pass writes the middle array, the last reads it, and the others work in place there. For a real-to-real
 * problem it is real, so the passes of one axis meet in a complex array of their own. */
typedef struct decomposition {
    const gpu_filtering *filtering;
    bool low_memory;
    bool merges_rows; /* so the passes meet in a work array without padding */
    int count;
    subtransform list[MAX_SUBTRANSFORMS]; /* by axis, most significant in the input first */
    double points;                        /* complex ones, that the pass with the fewest goes through */
    int operation_count;
    operation operations[MAX_OPERATIONS];
    int centering[SIDE_COUNT][BRIM_MAX_RANK]; /* the operation whose pass shifts a centred axis, or NO_INDEX */
    bool moves[SIDE_COUNT];                   /* whether steps move elements from one tile's place to another's */
    meeting_array middle;
    meeting_array within_axis[BRIM_MAX_RANK];
    int64_t symmetric_length[BRIM_MAX_RANK];
} decomposition;

/* Whether this operation is the first to go back, so that the multiply by a spectrum comes just before it. */
static inline bool turns_back_at(const decomposition *parts, int m)
{
    return m > 0 && m < parts->operation_count && parts->operations[m].inverse && !parts->operations[m - 1].inverse;
}

/* What an axis's sub-transforms multiply to. */
int64_t split_length(const problem_axis *axis, bool convolved);

/* The least distance between two rows of the output, in scalars. */
int64_t output_row_pitch(const problem *p);

/* False if a length has too few prime factors for its split. */
bool split_axes(const gpu_schedule *s, const axis_split *splits, decomposition *parts);

#endif
