/* Times back-to-back calls of one contender, in the way that suits the device. */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include "contender.h"

/* A contender that has prepared a job. */
typedef struct entry {
    const contender *who;
    void *prepared;
    double error;
    double seconds; /* of one call: the median */
} entry;

/* Returns the seconds that `calls` calls took. */
typedef double stopwatch(const bench_job *job, const entry *e, int calls);

stopwatch stopwatch_host;

/* These exist only where the CUDA toolkit was found. */
void stopwatch_use_gpu(int ordinal);
stopwatch stopwatch_launches;
stopwatch stopwatch_graph;

static inline void entry_run(const bench_job *job, const entry *e, int calls)
{
    for (int i = 0; i < calls; i++)
        e->who->run(job, e->prepared);
}

#endif
