/* The process's worker threads. They start when first needed, and again in a child after fork(). */
#ifndef BRIM_CPU_RUN_THREADS_H
#define BRIM_CPU_RUN_THREADS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct thread_job {
    /* Does items `first` to `end` - 1. No two calls that run at once have the same `thread`, which is below
     * `threads`. */
    void (*work)(const void *context, int thread, int64_t first, int64_t end);
    const void *context;
    int64_t items;
    int threads;        /* at most; the caller is one of them */
    double cycles;      /* a guess at the whole job's time on one */
    double call_cycles; /* the same for the whole call if this is its first job, and otherwise 0 */
} thread_job;

/* Returns when every item is done. Workers use the caller's floating-point mode. The caller does whatever they do not,
 * so this succeeds even if none can be started, or if they are busy with another caller's job. True if
 * they did any. */
bool threads_run(const thread_job *job);

/* On a monotonic clock. */
int64_t nanoseconds(void);

#endif
