/* A bounded pool of workspaces. It takes no lock, so it is quick, and sound after fork(). */
#ifndef BRIM_CPU_RUN_POOL_H
#define BRIM_CPU_RUN_POOL_H

#include "core/memory.h"

#include <stdatomic.h>

/* Workspaces kept: more serve more callers at once, and hold more memory. */
enum { POOL_ENTRIES = 16 };

/* Starts as {0}. */
typedef struct workspace_pool {
    struct {
        _Atomic(struct workspace *) idle;
        char padding[HOST_ALIGNMENT - sizeof(void *)];
    } entries[POOL_ENTRIES];
    _Atomic(struct workspace *) large; /* only one of these is kept */
} workspace_pool;

/* NULL, with the message set, if there is no memory. */
void *workspace_borrow(workspace_pool *pool, size_t bytes);
void workspace_give_back(workspace_pool *pool, void *memory);

void workspace_pool_release(workspace_pool *pool);

#endif
