#include <mkl.h>

#include "cblas_scaling.h"

#include <err.h>
#include <stdlib.h>

static void check(MKL_LONG status)
{
    if (status != DFTI_NO_ERROR)
        errx(EXIT_FAILURE, "MKL: %s", DftiErrorMessage(status));
}

static void set_layout(DFTI_DESCRIPTOR_HANDLE plan, const brim_fft *fft, bool output)
{
    MKL_LONG strides[1 + BRIM_MAX_RANK] = {0}; /* an offset comes first */
    for (int axis = 0; axis < fft->rank; axis++)
        strides[1 + axis] = axis_stride(fft, axis, output);
    const bool spectrum = output == (fft->direction == BRIM_FORWARD);
    check(DftiSetValue(plan, spectrum ? DFTI_BWD_STRIDES : DFTI_FWD_STRIDES, strides));
    check(DftiSetValue(plan, spectrum ? DFTI_BWD_DISTANCE : DFTI_FWD_DISTANCE, (MKL_LONG)item_pitch(fft, output)));
}

static void *plan_transform(const bench_case *c)
{
    const brim_fft *fft = &c->fft;
    const enum DFTI_CONFIG_VALUE precision = fft->precision == BRIM_DOUBLE ? DFTI_DOUBLE : DFTI_SINGLE;
    const enum DFTI_CONFIG_VALUE domain = fft->kind == BRIM_C2C ? DFTI_COMPLEX : DFTI_REAL;
    DFTI_DESCRIPTOR_HANDLE plan = NULL;
    const MKL_LONG status = fft->rank == 1 ? DftiCreateDescriptor(&plan, precision, domain, 1, (MKL_LONG)fft->n[0])
                                           : DftiCreateDescriptor(&plan, precision, domain, fft->rank, fft->n);
    if (status != DFTI_NO_ERROR)
        return NULL;
    check(DftiSetValue(plan, DFTI_PLACEMENT, c->in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE));
    check(DftiSetValue(plan, DFTI_NUMBER_OF_TRANSFORMS, (MKL_LONG)fft->batch));
    if (domain == DFTI_REAL)
        check(DftiSetValue(plan, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX));
    set_layout(plan, fft, false);
    set_layout(plan, fft, true);
    if (DftiCommitDescriptor(plan) == DFTI_NO_ERROR)
        return plan;
    check(DftiFreeDescriptor(&plan));
    return NULL;
}

static void *prepare(const bench_job *job)
{
    mkl_set_num_threads(job->threads);
    if (cblas_can_do(job->c))
        return job->out;
    return is_usual_transform(job->c) && !is_narrow(job->c) && job->c->fft.kind != BRIM_R2R ? plan_transform(job->c)
                                                                                            : NULL;
}

static void run(const bench_job *job, void *plan)
{
    if (job->c->is_scaling)
        scale_with_cblas(job);
    else if (job->c->fft.direction == BRIM_FORWARD)
        check(DftiComputeForward(plan, job->in, job->out));
    else
        check(DftiComputeBackward(plan, job->in, job->out));
}

static void release(const bench_job *job, void *prepared)
{
    DFTI_DESCRIPTOR_HANDLE plan = prepared;
    if (!job->c->is_scaling)
        check(DftiFreeDescriptor(&plan));
}

const contender bench_peer = {"MKL", prepare, run, release, NULL};
