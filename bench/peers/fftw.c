#include "contender.h"
#include "fftw_kinds.h"

#include <stdlib.h>
#include <string.h>

/* FFTW_MEASURE takes minutes on the largest cases, and gains little after this long. */
#define PLANNING_SECONDS 2.0

#ifdef __x86_64__
/* FFTW has no setting to match --avx2, but it asks the processor through these, which a module can replace. */
BRIM_API int fftw_have_simd_avx512(void)
{
    const char *isa = getenv("BRIMSTONE_ISA");
    return __builtin_cpu_supports("avx512f") && !(isa && strcmp(isa, "avx2") == 0);
}
BRIM_API int fftwf_have_simd_avx512(void) __attribute__((alias("fftw_have_simd_avx512")));
#endif

typedef struct guru_layout {
    fftw_iodim64 axes[BRIM_MAX_RANK];
    fftw_iodim64 batch;
    fftw_r2r_kind kinds[BRIM_MAX_RANK];
} guru_layout;

static guru_layout layout_of(const brim_fft *fft)
{
    guru_layout layout = {.batch = {fft->batch, item_pitch(fft, false), item_pitch(fft, true)}};
    for (int axis = 0; axis < fft->rank; axis++) {
        layout.kinds[axis] = fftw_kinds[fft->r2r[axis]];
        layout.axes[axis] = (fftw_iodim64){fft->n[axis], axis_stride(fft, axis, false), axis_stride(fft, axis, true)};
    }
    return layout;
}

/* FFTW has the same functions under a prefix for each precision. */
#define DEFINE_PLANNER(prefix)                                                                                         \
    static void *plan_with_##prefix(const bench_job *job)                                                              \
    {                                                                                                                  \
        const brim_fft *fft = &job->c->fft;                                                                            \
        const guru_layout l = layout_of(fft);                                                                          \
        prefix##_init_threads();                                                                                       \
        prefix##_plan_with_nthreads(job->threads);                                                                     \
        prefix##_set_timelimit(PLANNING_SECONDS);                                                                      \
        if (fft->kind == BRIM_R2R)                                                                                     \
            return prefix##_plan_guru64_r2r(fft->rank, l.axes, 1, &l.batch, job->in, job->out, l.kinds, FFTW_MEASURE); \
        if (fft->kind == BRIM_R2C)                                                                                     \
            return prefix##_plan_guru64_dft_r2c(fft->rank, l.axes, 1, &l.batch, job->in, job->out, FFTW_MEASURE);      \
        if (fft->kind == BRIM_C2R)                                                                                     \
            return prefix##_plan_guru64_dft_c2r(fft->rank, l.axes, 1, &l.batch, job->in, job->out, FFTW_MEASURE);      \
        return prefix##_plan_guru64_dft(fft->rank, l.axes, 1, &l.batch, job->in, job->out, fft->direction,             \
                                        FFTW_MEASURE);                                                                 \
    }
DEFINE_PLANNER(fftw)
DEFINE_PLANNER(fftwf)

static void *prepare(const bench_job *job)
{
    if (!is_usual_transform(job->c) || is_narrow(job->c))
        return NULL;
    return job->c->fft.precision == BRIM_DOUBLE ? plan_with_fftw(job) : plan_with_fftwf(job);
}

static void run(const bench_job *job, void *plan)
{
    if (job->c->fft.precision == BRIM_DOUBLE)
        fftw_execute(plan);
    else
        fftwf_execute(plan);
}

static void release(const bench_job *job, void *plan)
{
    if (job->c->fft.precision == BRIM_DOUBLE)
        fftw_destroy_plan(plan);
    else
        fftwf_destroy_plan(plan);
}

/* It lists the vector extensions that were compiled in. */
static const char *version(void)
{
    return fftw_version;
}

const contender bench_peer = {"FFTW", prepare, run, release, version};
