#ifndef BRIM_MPI_DATATYPE_H
#define BRIM_MPI_DATATYPE_H

#include "box.h"

#include <brimstone_mpi.h>

/* A committed type for the bytes of a box in the order of its indices, from its first element. It may be of any size,
 * though MPI counts in ints. The caller frees it unless it is MPI_DATATYPE_NULL. */
brim_status datatype_of_box(MPI_Datatype *type, const view *v, const box *b);

#endif
