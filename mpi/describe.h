#ifndef BRIM_MPI_DESCRIBE_H
#define BRIM_MPI_DESCRIBE_H

#include "plan.h"

/* Sets the description of a plan that is otherwise complete. */
brim_status describe(brim_mpi_plan *plan);

#endif
