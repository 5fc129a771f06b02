/* Rank 0 makes a file without a name, which vanishes however the job ends, and the others open it through /proc. */
#include "shared_memory.h"

#include "status.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct address {
    char path[64]; /* empty if there is no file */
    struct stat identity;
} address;

static int create_file(address *a, size_t bytes)
{
    struct rlimit limit;

    /* Going beyond the limit would raise a signal. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur)
        return -1;

    const int file = memfd_create("brimstone", MFD_CLOEXEC);

    if (file >= 0 && ftruncate(file, (off_t)bytes) == 0 && fstat(file, &a->identity) == 0)
        (void)snprintf(a->path, sizeof a->path, "/proc/%ld/fd/%d", (long)getpid(), file);
    return file;
}

/* Where ranks have containers of their own, the path may lead to some other process's file. */
static void *map_file(const address *a, size_t bytes)
{
    struct stat found;
    const bool is_it =
        stat(a->path, &found) == 0 && found.st_dev == a->identity.st_dev && found.st_ino == a->identity.st_ino;
    const int file = is_it ? open(a->path, O_RDWR | O_CLOEXEC) : -1;

    if (file < 0)
        return NULL;

    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    close(file);
    if (memory == MAP_FAILED)
        return NULL;
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

brim_status shared_memory_map(void **memory, size_t bytes, MPI_Comm comm)
{
    address a = {0};
    int rank = 0, all_have_it = 0;

    MPI_Comm_rank(comm, &rank);

    const int file = rank == 0 ? create_file(&a, bytes) : -1;
    int code = MPI_Bcast(&a, sizeof a, MPI_BYTE, 0, comm);

    *memory = map_file(&a, bytes);
    if (code == MPI_SUCCESS)
        code = MPI_Allreduce(&(int){*memory != NULL}, &all_have_it, 1, MPI_INT, MPI_LAND, comm);
    if (file >= 0)
        close(file);
    if (!all_have_it) {
        shared_memory_unmap(*memory, bytes);
        *memory = NULL;
    }
    return from_mpi(code);
}

void shared_memory_unmap(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}
