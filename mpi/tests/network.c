/* Stands between the library and MPI, through MPI's profiling interface. It counts messages, and plays an MPI that
 * takes the memory of the simulated GPU, where it insists on contiguous pieces. */
#include "tests.h"

#include <stdlib.h>

enum { MOST_PENDING = 256 };

static traffic sent;
static bool bounces;
static struct {
    void *host, *receiver;
    size_t bytes;
} pending[MOST_PENDING];
static int pending_count;

traffic network_reset(bool takes_device_memory)
{
    const traffic before = sent;

    sent = (traffic){0};
    bounces = takes_device_memory;
    return before;
}

static size_t bytes_of(MPI_Datatype type)
{
    MPI_Count bytes;

    MPI_Type_size_x(type, &bytes);
    return (size_t)bytes;
}

static void *bounce(MPI_Datatype type, void *receiver)
{
    MPI_Aint lower_bound, extent;

    MPI_Type_get_extent(type, &lower_bound, &extent);
    EXPECT(lower_bound == 0 && (size_t)extent == bytes_of(type) && pending_count < MOST_PENDING);
    pending[pending_count].receiver = receiver;
    pending[pending_count].bytes = (size_t)extent;
    return pending[pending_count++].host = must_allocate((size_t)extent, 1);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request)
{
    sent.messages++;
    sent.bytes += count * (int64_t)bytes_of(datatype);
    if (bounces) {
        void *host = bounce(datatype, NULL);

        EXPECT_OK(brim_copy(the.device, host, buf, bytes_of(datatype)));
        buf = host;
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request)
{
    return PMPI_Irecv(bounces ? bounce(datatype, buf) : buf, count, datatype, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    const int code = PMPI_Waitall(count, array_of_requests, array_of_statuses);

    for (int i = 0; i < pending_count; i++) {
        if (pending[i].receiver)
            EXPECT_OK(brim_copy(the.device, pending[i].receiver, pending[i].host, pending[i].bytes));
        free(pending[i].host);
    }
    pending_count = 0;
    return code;
}
