/* What the plans of one communicator and device share: a private communicator, and workspace for the largest of them.
 * A program with many plans so pays for one. Under MPI_THREAD_MULTIPLE plans may run at once, and each has its own. */
#ifndef BRIM_MPI_GROUP_H
#define BRIM_MPI_GROUP_H

#include <brimstone_mpi.h>
#include <stdbool.h>

typedef struct buffer {
    char *memory;
    size_t bytes;
} buffer;

typedef struct group {
    MPI_Comm comm;
    int rank, ranks;
    brim_device *device; /* a handle of its own, whose threads planning may set */
    brim_device_info info;
    bool is_one_machine;
    int fair_threads; /* this rank's share of its machine's processors */
    buffer work, pinned, shared;
    int references;
    int serial; /* the same on all of its ranks, and unlike that of their other groups */
    struct group *next;
} group;

/* Collective. Leave the group after a failure too. */
brim_status group_join(group **joined, MPI_Comm comm, const brim_device_info *device);

/* NULL does nothing. */
void group_leave(group *g);

/* Grows the device's and the pinned buffer. After a failure the earlier plans still have theirs. */
brim_status group_reserve(group *g, size_t work_bytes, size_t pinned_bytes);

/* Collective. Grows the memory that all ranks see if every one is `willing`, and tells whether there now is enough. */
brim_status group_share(group *g, size_t bytes, bool willing, bool *is_shared);

#endif
