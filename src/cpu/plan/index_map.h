/* Where an array holds the numbers of a transform's axis, once it is centred, padded or cut to its low modes. */
#ifndef BRIM_CPU_PLAN_INDEX_MAP_H
#define BRIM_CPU_PLAN_INDEX_MAP_H

#include "cpu/plan/pass.h"

typedef enum segment_kind {
    SEGMENT_HELD,
    SEGMENT_ABSENT, /* loaded as zeros, or not stored */
    SEGMENT_NYQUIST /* of an even count of modes: halved on loading, and stored with its negative frequency added */
} segment_kind;

/* Neighbouring indices of the transform, up to `end`, and how much further on their elements lie in the array. */
typedef struct segment {
    int64_t end;
    int64_t offset;
    segment_kind kind;
} segment;

/* Low modes, their Nyquist bin, a gap, that bin again, the negative frequencies, and all that lies beyond. */
enum { MAX_SEGMENTS = 6 };

typedef struct index_map {
    int axis;
    ptrdiff_t stride;               /* of the array */
    segment segments[MAX_SEGMENTS]; /* in order, and the last has no end */
} index_map;

/* Of the input's axis or the output's. */
index_map map_axis(const problem *p, side s, int axis);

static inline const segment *segment_at(const index_map *map, int64_t index)
{
    const segment *found = map->segments;

    while (index >= found->end)
        found++;
    return found;
}

#endif
