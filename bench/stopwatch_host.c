#include "stopwatch.h"
#include "support.h"

#include <unistd.h>

/* Long enough for the previous contender's idle threads to stop spinning; see configure_libraries(). */
enum { SETTLING_MICROSECONDS = 3000 };

double stopwatch_host(const bench_job *job, const entry *e, int calls)
{
    if (job->threads > 1)
        usleep(SETTLING_MICROSECONDS);
    /* Wakes the threads and refills the caches, which matters only to short calls. */
    entry_run(job, e, calls / 4 + (calls > 1));
    const double start = seconds_now();
    entry_run(job, e, calls);
    return seconds_now() - start;
}
