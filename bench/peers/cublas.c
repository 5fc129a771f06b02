#include "contender.h"

#include <cublas_v2.h>
#include <err.h>
#include <stdlib.h>

static void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        errx(EXIT_FAILURE, "cuBLAS: %s", cublasGetStatusString(status));
}

static void *prepare(const bench_job *job)
{
    static cublasHandle_t handle; /* slow to create, so it serves every case */
    if (!job->c->is_scaling || job->c->scaling.count > INT32_MAX)
        return NULL;
    if (!handle)
        check(cublasCreate(&handle));
    check(cublasSetStream(handle, job->stream));
    return handle;
}

static cublasStatus_t scale(cublasHandle_t handle, const brim_scaling *s, void *x)
{
    const int count = (int)s->count;
    if (s->precision == BRIM_DOUBLE) {
        const cuDoubleComplex alpha = {s->alpha[0], s->alpha[1]};
        if (s->kind == BRIM_COMPLEX_BY_COMPLEX)
            return cublasZscal(handle, count, &alpha, x, 1);
        return s->kind == BRIM_REAL_BY_REAL ? cublasDscal(handle, count, &alpha.x, x, 1)
                                            : cublasZdscal(handle, count, &alpha.x, x, 1);
    }
    const cuComplex alpha = {(float)s->alpha[0], (float)s->alpha[1]};
    if (s->kind == BRIM_COMPLEX_BY_COMPLEX)
        return cublasCscal(handle, count, &alpha, x, 1);
    return s->kind == BRIM_REAL_BY_REAL ? cublasSscal(handle, count, &alpha.x, x, 1)
                                        : cublasCsscal(handle, count, &alpha.x, x, 1);
}

static void run(const bench_job *job, void *handle)
{
    check(scale(handle, &job->c->scaling, job->out));
}

const contender bench_peer = {"cuBLAS", prepare, run, NULL, NULL};
