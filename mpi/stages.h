/* Gives each stage its arrays, and plans this rank's work on them. */
#ifndef BRIM_MPI_STAGES_H
#define BRIM_MPI_STAGES_H

#include "plan.h"

/* What the ranks must map to share the whole array. */
int64_t shared_array_bytes(const problem *p);

/* For a plan that has its schedule and its group. It fills in the rest but for the description, and calls on no other
 * rank. */
brim_status stages_plan(brim_mpi_plan *plan);

#endif
