/* Memory that all ranks of one machine see. MPI's windows offer that too, but they are files in /dev/shm, which is
 * small in containers, and a rank that cannot make one leaves the others waiting. */
#ifndef BRIM_MPI_SHARED_MEMORY_H
#define BRIM_MPI_SHARED_MEMORY_H

#include <brimstone_mpi.h>

/* Collective. If the system refuses any rank, that is no error, and `*memory` is NULL on all. */
brim_status shared_memory_map(void **memory, size_t bytes, MPI_Comm comm);

/* Waits for no other rank. NULL does nothing. */
void shared_memory_unmap(void *memory, size_t bytes);

#endif
