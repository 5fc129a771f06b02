/* One rank's own work on a box: a transform along some of its axes, or a copy, from one view to another. */
#ifndef BRIM_MPI_LOCAL_H
#define BRIM_MPI_LOCAL_H

#include "problem.h"

/* Owns the library's plans. Equal ones are made once, since a GPU compiles each. */
typedef struct local_plans {
    const problem *problem;
    brim_device *device;
    bool is_gpu;
    size_t scratch_bytes; /* the most workspace that any of them needs */
    struct known_plan *known;
} local_plans;

void local_plans_destroy(local_plans *plans);

typedef struct local_work {
    box box; /* empty where there is nothing to do */
    view from, to;
    dimensions axes;
    int cut;               /* slices are parts of this dimension */
    int slices;            /* at least 1 */
    const brim_plan *plan; /* NULL for a copy that needs none */
} local_work;

/* Sets the plan of `work`, which follows the transforms along `done`. */
brim_status local_plan(local_plans *plans, local_work *work, dimensions done);

/* Where the arrays of one call are. */
typedef struct call {
    const local_plans *plans;
    char *arrays[ARRAYS];
    brim_stream stream;
} call;

/* Queues one slice. */
brim_status local_run(const local_work *work, int slice, const call *c);

/* Waits for what is queued. */
brim_status local_finish(const call *c);

#endif
