#include "contender.h"

#include <cufftXt.h>
#include <err.h>
#include <stdlib.h>

static void check(cufftResult status)
{
    if (status != CUFFT_SUCCESS)
        errx(EXIT_FAILURE, "cuFFT failed with status %d", status);
}

static void release(const bench_job *job, void *prepared)
{
    (void)job;
    check(cufftDestroy(*(cufftHandle *)prepared));
}

static void *prepare(const bench_job *job)
{
    static const struct {
        cudaDataType real, pair;
    } types[] = {
        [NUMBER_FLOAT] = {CUDA_R_32F, CUDA_C_32F},
        [NUMBER_DOUBLE] = {CUDA_R_64F, CUDA_C_64F},
        [NUMBER_HALF] = {CUDA_R_16F, CUDA_C_16F},
        [NUMBER_BFLOAT16] = {CUDA_R_16BF, CUDA_C_16BF},
    };
    static cufftHandle plan; /* one case is prepared at a time */
    if (!is_usual_transform(job->c) || job->c->fft.kind == BRIM_R2R)
        return NULL;
    const brim_fft *fft = &job->c->fft;
    long long n[BRIM_MAX_RANK];
    for (int axis = 0; axis < fft->rank; axis++)
        n[axis] = fft->n[axis];

    const cudaDataType real = types[job->c->numbers].real;
    const cudaDataType pair = types[job->c->numbers].pair;
    size_t workspace;
    check(cufftCreate(&plan));
    if (cufftXtMakePlanMany(plan, fft->rank, n, NULL, 1, 0, fft->kind == BRIM_R2C ? real : pair, NULL, 1, 0,
                            fft->kind == BRIM_C2R ? real : pair, fft->batch, &workspace, pair) != CUFFT_SUCCESS) {
        release(job, &plan);
        return NULL;
    }
    check(cufftSetStream(plan, job->stream));
    return &plan;
}

static void run(const bench_job *job, void *prepared)
{
    check(cufftXtExec(*(cufftHandle *)prepared, job->in, job->out, job->c->fft.direction));
}

const contender bench_peer = {"cuFFT", prepare, run, release, NULL};
