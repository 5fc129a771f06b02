#include "cover.h"

#include "status.h"

#include <inttypes.h>
#include <stdio.h>

brim_status check_overlap(const box *boxes, int rank, side s)
{
    for (int other = 0; other < rank; other++)
        if (box_shared_volume(&boxes[rank], &boxes[other]) > 0)
            return FAIL(BRIM_ERROR_ARGUMENT, "the %s box overlaps that of rank %d", side_name(s), other);
    return BRIM_OK;
}

static int64_t held_volume(const box *region, const box *boxes, int ranks)
{
    int64_t held = 0;

    for (int rank = 0; rank < ranks; rank++)
        held += box_shared_volume(region, &boxes[rank]);
    return held;
}

static bool is_covered(const box *region, const box *boxes, int ranks)
{
    return held_volume(region, boxes, ranks) == box_volume(region);
}

/* Bisects a region that is not covered, down to one element. */
static box first_gap(box region, const box *boxes, int ranks)
{
    for (int d = 0; d < DIMENSIONS; d++) {
        while (region.count[d] > 1) {
            const box lower = box_part(region, d, 0, 2);

            region = box_part(region, d, is_covered(&lower, boxes, ranks), 2);
        }
    }
    return region;
}

/* Steps from a box to the gap. It is 0 for a box that could grow into the gap without meeting another. */
static int64_t distance(const box *b, const box *gap, const box *boxes, int ranks)
{
    box face = *b;
    int64_t steps = 0;

    for (int d = 0; d < DIMENSIONS; d++) {
        const int64_t beyond = larger(b->start[d] - gap->start[d], gap->start[d] + 1 - b->start[d] - b->count[d]);

        if (beyond > 0) {
            steps += beyond;
            face.start[d] = gap->start[d];
            face.count[d] = 1;
        }
    }
    if (box_volume(b) == 0)
        return INT64_MAX;
    return steps == 1 && held_volume(&face, boxes, ranks) == 0 ? 0 : steps;
}

brim_status check_gaps(const problem *p, const box *boxes, int rank, int ranks, side s)
{
    const box domain = problem_domain(p, done_at(p, s));

    if (is_covered(&domain, boxes, ranks))
        return BRIM_OK;

    const box gap = first_gap(domain, boxes, ranks);
    const int64_t mine = distance(&boxes[rank], &gap, boxes, ranks);
    char indices[BRIM_MAX_RANK * sizeof ", 281474976710656"];
    int length = 0;

    for (int other = 0; other < ranks; other++)
        if (distance(&boxes[other], &gap, boxes, ranks) < mine)
            return BRIM_OK;
    for (int d = 1; d <= p->fft.rank; d++)
        length += sprintf(indices + length, "%s%" PRId64, d > 1 ? ", " : "", gap.start[d]);
    return FAIL(BRIM_ERROR_ARGUMENT, "the %s boxes leave a gap: this one is the nearest to (%s), which none holds",
                side_name(s), indices);
}
