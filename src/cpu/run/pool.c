#include "cpu/run/pool.h"

#include "cpu/plan/tables.h"

#include <stdalign.h>
#include <stdlib.h>

/* The most that each entry, and the one for a large workspace, keeps. More pays for its page faults on every call. */
#define ENTRY_BYTES ((size_t)8 << 20)
#define LARGE_BYTES ((size_t)512 << 20)

typedef struct workspace {
    size_t capacity;
    alignas(HOST_ALIGNMENT) char memory[];
} workspace;

/* Each thread keeps to one entry, so that its workspace stays in its own cache. */
static _Atomic(workspace *) *entry_for(workspace_pool *pool, size_t bytes)
{
    static atomic_uint callers;
    static _Thread_local unsigned number;

    if (bytes > ENTRY_BYTES)
        return &pool->large;
    if (number == 0)
        number = atomic_fetch_add(&callers, 1) + 1;
    return &pool->entries[number % POOL_ENTRIES].idle;
}

void *workspace_borrow(workspace_pool *pool, size_t bytes)
{
    workspace *found = atomic_exchange(entry_for(pool, bytes), NULL);

    if (found && found->capacity >= bytes)
        return found->memory;
    free(found);
    found = host_aligned(sizeof *found + bytes, 1);
    if (!found)
        return NULL;
    found->capacity = bytes;
    prefer_huge_pages(found->memory, bytes);
    return found->memory;
}

void workspace_give_back(workspace_pool *pool, void *memory)
{
    workspace *spare = (workspace *)((char *)memory - offsetof(workspace, memory));

    if (spare->capacity <= LARGE_BYTES)
        spare = atomic_exchange(entry_for(pool, spare->capacity), spare);
    if (spare)
        free(spare);
}

void workspace_pool_release(workspace_pool *pool)
{
    for (int i = 0; i < POOL_ENTRIES; i++)
        free(atomic_exchange(&pool->entries[i].idle, NULL));
    free(atomic_exchange(&pool->large, NULL));
}
