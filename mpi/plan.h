/* A distributed plan: for each stage this rank's own work, and the reshape that follows it. Ranks that share memory
 * keep the whole array there, in FIRST_WORK, and a reshape is only a barrier. */
#ifndef BRIM_MPI_PLAN_H
#define BRIM_MPI_PLAN_H

#include "reshape.h"

/* The memory that an array of the plan's own is part of. */
typedef enum home { IN_WORK, IN_PINNED, IN_SHARED, HOMES } home;

typedef struct place {
    home home;
    int64_t offset;
} place;

struct brim_mpi_plan {
    schedule schedule;
    part part;
    group *group;
    bool shares_memory;
    packing packing;
    local_plans plans;
    local_work work[MOST_STAGES];
    reshape reshapes[MOST_STAGES - 1];
    array_name packed_in[MOST_STAGES - 1]; /* what serves each reshape as PACKED */
    place places[ARRAYS];
    brim_mpi_counts counts;
    char *description;
};

#endif
