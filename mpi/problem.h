/* The whole transform, checked and with no defaults left, and one rank's part of it. */
#ifndef BRIM_MPI_PROBLEM_H
#define BRIM_MPI_PROBLEM_H

#include "box.h"

#include <brimstone_mpi.h>

typedef struct problem {
    brim_fft fft;
    dimensions transformed;
    dimensions halved; /* the last of those for R2C and C2R, and otherwise none */
} problem;

/* The two ends of the transform, or of one stage of it. */
typedef enum side { BEFORE, AFTER } side;

typedef struct part {
    box boxes[2]; /* for each side */
    view views[2];
    brim_mpi_exchange exchange; /* usual only if the environment is silent too */
} part;

brim_status problem_read(problem *p, const brim_fft *fft, unsigned skipped_axes);
brim_status part_read(part *mine, problem *p, const brim_fft *fft, const brim_mpi_layout *layout);

/* Fails with the first field in which `p` differs from the problem of rank 0. */
brim_status problem_match(const problem *p, const problem *of_first_rank);

/* These three are about the array once the dimensions in `done` have been transformed. */
bool problem_is_real(const problem *p, dimensions done);
int64_t problem_element_bytes(const problem *p, dimensions done);
box problem_domain(const problem *p, dimensions done);

static inline dimensions done_at(const problem *p, side s)
{
    return s == AFTER ? p->transformed : 0;
}

static inline const char *side_name(side s)
{
    return s == AFTER ? "output" : "input";
}

#endif
