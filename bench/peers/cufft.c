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
    static const cufftType types[][3] = {
        [BRIM_FLOAT] = {[BRIM_C2C] = CUFFT_C2C, [BRIM_R2C] = CUFFT_R2C, [BRIM_C2R] = CUFFT_C2R},
        [BRIM_DOUBLE] = {[BRIM_C2C] = CUFFT_Z2Z, [BRIM_R2C] = CUFFT_D2Z, [BRIM_C2R] = CUFFT_Z2D},
    };
    static cufftHandle plan; /* one case is prepared at a time */
    if (!is_usual_transform(job->c))
        return NULL;
    const brim_fft *fft = &job->c->fft;
    long long n[BRIM_MAX_RANK];
    for (int axis = 0; axis < fft->rank; axis++)
        n[axis] = fft->n[axis];

    size_t workspace;
    check(cufftCreate(&plan));
    if (cufftMakePlanMany64(plan, fft->rank, n, NULL, 1, 0, NULL, 1, 0, types[fft->precision][fft->kind], fft->batch,
                            &workspace) != CUFFT_SUCCESS) {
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

const contender bench_peer = {"cuFFT", prepare, run, release};
