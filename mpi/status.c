#include "status.h"

#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 512 };

static _Thread_local char message[MESSAGE_BYTES];

const char *brim_mpi_last_error(void)
{
    return message;
}

void set_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

brim_status from_library(brim_status status)
{
    return status == BRIM_OK ? status : FAIL(status, "%s", brim_last_error());
}

brim_status from_mpi(int code)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;

    if (code == MPI_SUCCESS)
        return BRIM_OK;
    MPI_Error_string(code, text, &length);
    return FAIL(BRIM_ERROR_DEVICE, "MPI failed: %.*s", length, text);
}

brim_status agree(MPI_Comm comm, brim_status mine)
{
    int rank, first;

    TRY(from_mpi(MPI_Comm_rank(comm, &rank)));
    atomic_thread_fence(memory_order_release);
    TRY(from_mpi(MPI_Allreduce(mine == BRIM_OK ? &(int){INT_MAX} : &rank, &first, 1, MPI_INT, MPI_MIN, comm)));
    atomic_thread_fence(memory_order_acquire);
    if (first == INT_MAX)
        return BRIM_OK;

    struct {
        brim_status status;
        char message[MESSAGE_BYTES];
    } failure = {.status = mine};

    memcpy(failure.message, message, sizeof message);
    TRY(from_mpi(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm)));
    return FAIL(failure.status, "rank %d: %s", first, failure.message);
}
