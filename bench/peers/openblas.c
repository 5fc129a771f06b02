#include <cblas.h>

#include "cblas_scaling.h"

static void *prepare(const bench_job *job)
{
    openblas_set_num_threads(job->threads);
    return cblas_can_do(job->c) ? job->out : NULL;
}

static void run(const bench_job *job, void *prepared)
{
    (void)prepared;
    scale_with_cblas(job);
}

const contender bench_peer = {"OpenBLAS", prepare, run, NULL, NULL};
