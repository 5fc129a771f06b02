/* Brimstone's plans are immutable, so equal problems share one, and the latest are kept after their last use. That
 * serves programs that plan for every transform. */
#ifndef FFTW_CACHE_H
#define FFTW_CACHE_H

#include "problem.h"

#include <stdatomic.h>

typedef struct shared_plan {
    brim_plan *plan;
    size_t workspace_bytes;
    _Atomic(void *) spare_workspace; /* left by a destroyed handle for the next, which saves its page faults */
    atomic_int references;
    problem problem;
} shared_plan;

/* Returns a reference, or NULL with the reason in `*fault`. */
shared_plan *cache_acquire(const problem *p, const char **fault);
void cache_release(shared_plan *shared);

/* Plans that are in use stay valid. */
void cache_clear(void);

#endif
