#include "group.h"

#include "shared_memory.h"
#include "status.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Only used below MPI_THREAD_MULTIPLE, where the program makes one call at a time. */
static group *groups;
static int latest_serial;

static group *find(MPI_Comm comm, const brim_device_info *device)
{
    for (group *g = groups; g; g = g->next) {
        int likeness = MPI_UNEQUAL;

        MPI_Comm_compare(comm, g->comm, &likeness);
        if (likeness == MPI_CONGRUENT && strcmp(g->info.name, device->name) == 0)
            return g;
    }
    return NULL;
}

/* Launchers often bind several ranks to one socket, and each would then start a thread on all of its cores. */
static brim_status survey_machine(group *g)
{
    MPI_Comm machine;
    cpu_set_t mine = {0}, all;
    int neighbours = 1;

    (void)sched_getaffinity(0, sizeof mine, &mine);
    TRY(from_mpi(MPI_Comm_split_type(g->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine)));
    MPI_Comm_size(machine, &neighbours);

    const int code = MPI_Allreduce(&mine, &all, sizeof all, MPI_BYTE, MPI_BOR, machine);

    MPI_Comm_free(&machine);
    TRY(from_mpi(code));
    g->is_one_machine = neighbours == g->ranks;
    g->fair_threads = CPU_COUNT(&all) > neighbours ? CPU_COUNT(&all) / neighbours : 1;
    return BRIM_OK;
}

static brim_status create(group **created, MPI_Comm comm, const brim_device_info *device)
{
    group *g = *created = malloc(sizeof *g);

    if (g)
        *g = (group){.comm = MPI_COMM_NULL, .info = *device, .references = 1};
    TRY_TOGETHER(comm, g ? from_library(brim_device_open(&g->device, device->name)) : OUT_OF_MEMORY());
    TRY(from_mpi(MPI_Comm_dup(comm, &g->comm)));
    MPI_Comm_rank(comm, &g->rank);
    MPI_Comm_size(comm, &g->ranks);
    return survey_machine(g);
}

brim_status group_join(group **joined, MPI_Comm comm, const brim_device_info *device)
{
    int level = MPI_THREAD_MULTIPLE;

    MPI_Query_thread(&level);

    const bool may_share = level != MPI_THREAD_MULTIPLE;
    group *found = may_share ? find(comm, device) : NULL;
    const int serial = found ? found->serial : 0;
    int most[3];

    /* Ranks destroy their plans when they like, so some may have a group that others have left. */
    TRY(from_mpi(MPI_Allreduce((int[]){serial, -serial, latest_serial}, most, 3, MPI_INT, MPI_MAX, comm)));
    if (found && most[0] == -most[1]) {
        found->references++;
        *joined = found;
        return BRIM_OK;
    }
    TRY(create(joined, comm, device));
    if (may_share) {
        (*joined)->serial = latest_serial = most[2] + 1;
        (*joined)->next = groups;
        groups = *joined;
    }
    return BRIM_OK;
}

void group_leave(group *g)
{
    int is_finalized = 1;

    if (!g || --g->references > 0)
        return;
    for (group **link = &groups; *link; link = &(*link)->next) {
        if (*link == g) {
            *link = g->next;
            break;
        }
    }
    MPI_Finalized(&is_finalized);
    if (!is_finalized && g->comm != MPI_COMM_NULL)
        MPI_Comm_free(&g->comm);
    shared_memory_unmap(g->shared.memory, g->shared.bytes);
    if (g->device) {
        brim_free(g->device, g->work.memory);
        brim_free_host(g->device, g->pinned.memory);
    }
    brim_device_close(g->device);
    free(g);
}

static brim_status grow(group *g, buffer *b, size_t bytes)
{
    const bool is_pinned = b == &g->pinned;
    void *memory;

    if (bytes <= b->bytes)
        return BRIM_OK;
    TRY(from_library((is_pinned ? brim_alloc_host : brim_alloc)(g->device, &memory, bytes)));
    (is_pinned ? brim_free_host : brim_free)(g->device, b->memory);
    *b = (buffer){memory, bytes};
    return BRIM_OK;
}

brim_status group_reserve(group *g, size_t work_bytes, size_t pinned_bytes)
{
    TRY(grow(g, &g->work, work_bytes));
    return grow(g, &g->pinned, pinned_bytes);
}

brim_status group_share(group *g, size_t bytes, bool willing, bool *is_shared)
{
    const int can = willing && g->is_one_machine && g->info.type == BRIM_DEVICE_CPU && bytes < g->info.memory_bytes;
    int all_can;
    void *memory;

    TRY(from_mpi(MPI_Allreduce(&can, &all_can, 1, MPI_INT, MPI_LAND, g->comm)));
    if (all_can && bytes > g->shared.bytes) {
        TRY(shared_memory_map(&memory, bytes, g->comm));
        if (memory) {
            shared_memory_unmap(g->shared.memory, g->shared.bytes);
            g->shared = (buffer){memory, bytes};
        }
    }
    *is_shared = all_can && bytes <= g->shared.bytes;
    return BRIM_OK;
}
