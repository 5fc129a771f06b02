/* Whether the ranks' boxes cover an array exactly once. */
#ifndef BRIM_MPI_COVER_H
#define BRIM_MPI_COVER_H

#include "problem.h"

/* Holds one rank's box against the earlier ones, so that the ranks share the work. */
brim_status check_overlap(const box *boxes, int rank, side s);

/* For boxes that do not overlap. Of all ranks, only the one nearest to a gap fails. */
brim_status check_gaps(const problem *p, const box *boxes, int rank, int ranks, side s);

#endif
