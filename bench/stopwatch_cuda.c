#include "stopwatch.h"

#include <cuda_runtime_api.h>
#include <err.h>
#include <stdlib.h>

static cudaEvent_t start, stop;

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        errx(EXIT_FAILURE, "CUDA: %s", cudaGetErrorString(status));
}

void stopwatch_use_gpu(int ordinal)
{
    check(cudaSetDevice(ordinal));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
}

static double stop_and_read(cudaStream_t stream)
{
    float milliseconds;
    check(cudaEventRecord(stop, stream));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1e-3 * milliseconds;
}

double stopwatch_launches(const bench_job *job, const entry *e, int calls)
{
    entry_run(job, e, 1); /* so that the clock does not start on an idle GPU */
    check(cudaEventRecord(start, job->stream));
    entry_run(job, e, calls);
    return stop_and_read(job->stream);
}

double stopwatch_graph(const bench_job *job, const entry *e, int calls)
{
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    check(cudaStreamBeginCapture(job->stream, cudaStreamCaptureModeThreadLocal));
    entry_run(job, e, calls);
    check(cudaStreamEndCapture(job->stream, &graph));
    check(cudaGraphInstantiateWithFlags(&replay, graph, 0));

    check(cudaGraphLaunch(replay, job->stream)); /* the first launch uploads it */
    check(cudaEventRecord(start, job->stream));
    check(cudaGraphLaunch(replay, job->stream));
    const double seconds = stop_and_read(job->stream);

    check(cudaGraphExecDestroy(replay));
    check(cudaGraphDestroy(graph));
    return seconds;
}
