/* Failures, and how one rank's becomes everyone's. */
#ifndef BRIM_MPI_STATUS_H
#define BRIM_MPI_STATUS_H

#include <brimstone_mpi.h>

void set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define FAIL(status, ...) (set_error(__VA_ARGS__), (status))
#define OUT_OF_MEMORY() FAIL(BRIM_ERROR_MEMORY, "out of host memory for the plan")

#define TRY(call)                           \
    do {                                    \
        const brim_status status_ = (call); \
        if (status_ != BRIM_OK)             \
            return status_;                 \
    } while (0)

/* For a rank that must go on after a failure, since others wait for it. */
#define UNLESS_FAILED(status, call) ((status) = (status) == BRIM_OK ? (call) : (status))

/* Each passes on the result of a call, and takes over its message. */
brim_status from_library(brim_status status);
brim_status from_mpi(int code);

/* Collective. Gives every rank the status and the message of the first that failed. It is a barrier for memory too. */
brim_status agree(MPI_Comm comm, brim_status mine);

/* Returns from the function on every rank if `call` failed on any. */
#define TRY_TOGETHER(comm, call)                     \
    do {                                             \
        const brim_status mine_ = (call);            \
        const brim_status all_ = agree(comm, mine_); \
        if (all_ != BRIM_OK || mine_ != BRIM_OK)     \
            return all_ != BRIM_OK ? all_ : mine_;   \
    } while (0)

#endif
