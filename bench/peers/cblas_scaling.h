/* Scaling through CBLAS. Include it after the header of the library that is to provide the functions. */
#ifndef BENCH_CBLAS_SCALING_H
#define BENCH_CBLAS_SCALING_H

#include "contender.h"

static inline void scale_with_cblas(const bench_job *job)
{
    const brim_scaling *s = &job->c->scaling;
    const int count = (int)s->count;
    if (s->precision == BRIM_DOUBLE) {
        if (s->kind == BRIM_REAL_BY_REAL)
            cblas_dscal(count, s->alpha[0], job->out, 1);
        else if (s->kind == BRIM_COMPLEX_BY_REAL)
            cblas_zdscal(count, s->alpha[0], job->out, 1);
        else
            cblas_zscal(count, s->alpha, job->out, 1);
    } else {
        const float alpha[2] = {(float)s->alpha[0], (float)s->alpha[1]};
        if (s->kind == BRIM_REAL_BY_REAL)
            cblas_sscal(count, alpha[0], job->out, 1);
        else if (s->kind == BRIM_COMPLEX_BY_REAL)
            cblas_csscal(count, alpha[0], job->out, 1);
        else
            cblas_cscal(count, alpha, job->out, 1);
    }
}

static inline bool cblas_can_do(const bench_case *c)
{
    return c->is_scaling && c->scaling.count <= INT32_MAX;
}

#endif
