/* A reshape by messages. It goes in rounds, so that one slice travels while the next is transformed. */
#ifndef BRIM_MPI_RESHAPE_H
#define BRIM_MPI_RESHAPE_H

#include "group.h"
#include "local.h"
#include "schedule.h"

/* Which pieces go by way of a packed copy, in the array PACKED. */
typedef enum packing {
    PACK_NONE,      /* MPI walks host memory as fast as a copy would */
    PACK_SCATTERED, /* but a GPU's with a call to the driver for each row */
    PACK_ALL        /* or not at all */
} packing;

typedef struct reshape {
    int rounds;
    struct round *round;
    MPI_Request *requests;
    int64_t packed_bytes; /* the most that one round needs */
} reshape;

typedef struct reshape_request {
    const schedule *schedule;
    int stage; /* the one before the reshape */
    int rank;
    view from, to;
    packing packing;
} reshape_request;

/* `r` starts as zeros. Destroy it after a failure too. */
brim_status reshape_create(reshape *r, const reshape_request *request, local_plans *plans);
void reshape_destroy(reshape *r);

/* Collective. Runs each slice of `before` and sends it off. Other ranks wait for this one's messages, so they go even
 * after a failure: one that comes in as `status` is passed on. */
brim_status reshape_run(const reshape *r, const local_work *before, const call *c, MPI_Comm comm, brim_status status);

#endif
