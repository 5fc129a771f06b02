/* The bytes that a strided array covers, and exact answers on whether two of them meet. */
#ifndef BRIM_CORE_FOOTPRINT_H
#define BRIM_CORE_FOOTPRINT_H

#include "core/problem.h"

typedef struct dimension {
    int64_t count;
    int64_t stride; /* bytes */
} dimension;

/* For a split array, that of either part. */
typedef struct footprint {
    int64_t element_bytes;
    int rank;
    dimension dimensions[MAX_DIMENSIONS]; /* a problem's batch dimensions, then its axes */
} footprint;

/* Byte offsets from element (0, 0, ...). */
typedef struct extent {
    int64_t first;
    int64_t end;
} extent;

/* The question is NP-hard, so a contrived layout may exhaust the search. */
typedef enum overlap { OVERLAP_NONE, OVERLAP_FOUND, OVERLAP_UNDECIDED } overlap;

/* `array` is the problem's input or output. */
footprint footprint_of(const problem *p, const problem_array *array);

/* The extent of the dimensions from `from` on. */
extent footprint_extent(const footprint *f, int from);

/* Whether `a` shares a byte with a `b` that starts `distance` bytes after it. */
overlap footprints_overlap(const footprint *a, const footprint *b, int64_t distance);

/* Whether two of its elements share a byte. */
overlap footprint_overlaps_itself(const footprint *f);

/* For two footprints that start at the same byte: along how many leading dimensions they step together, with no index
 * of one meeting another index of the other. */
int footprints_separable_rank(const footprint *a, const footprint *b);

static inline extent extent_repeated(extent e, dimension d)
{
    const int64_t reach = (d.count - 1) * d.stride;

    return reach < 0 ? (extent){e.first + reach, e.end} : (extent){e.first, e.end + reach};
}

#endif
