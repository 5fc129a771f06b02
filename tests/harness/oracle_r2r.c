#include "oracle_r2r.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

typedef struct definition {
    fftwl_r2r_kind fftw;
    brim_r2r inverse;
    /* For DCTs and DSTs, the angle is pi (2j + j_shift) (2k + k_shift) / (4 (n + n_shift)). */
    int j_shift, k_shift, n_shift;
    bool halves_first, halves_last;
} definition;

static const definition DEFINITIONS[] = {[BRIM_DCT1] = {FFTW_REDFT00, BRIM_DCT1, 0, 0, -1, true, true},
                                         [BRIM_DCT2] = {FFTW_REDFT10, BRIM_DCT3, 1, 0, 0, false, false},
                                         [BRIM_DCT3] = {FFTW_REDFT01, BRIM_DCT2, 0, 1, 0, true, false},
                                         [BRIM_DCT4] = {FFTW_REDFT11, BRIM_DCT4, 1, 1, 0, false, false},
                                         [BRIM_DST1] = {FFTW_RODFT00, BRIM_DST1, 2, 2, 1, false, false},
                                         [BRIM_DST2] = {FFTW_RODFT10, BRIM_DST3, 1, 2, 0, false, false},
                                         [BRIM_DST3] = {FFTW_RODFT01, BRIM_DST2, 2, 1, 0, false, true},
                                         [BRIM_DST4] = {FFTW_RODFT11, BRIM_DST4, 1, 1, 0, false, false},
                                         [BRIM_R2HC] = {.fftw = FFTW_R2HC, .inverse = BRIM_HC2R},
                                         [BRIM_HC2R] = {.fftw = FFTW_HC2R, .inverse = BRIM_R2HC},
                                         [BRIM_DHT] = {.fftw = FFTW_DHT, .inverse = BRIM_DHT}};

/* One kind and length. Planning costs more than a small transform, so each axis keeps its latest. */
typedef struct line {
    brim_r2r kind;
    int64_t n;
    long double *in;
    long double *out;
    fftwl_plan plan;
    int64_t period;       /* of the angles, which is a multiple of 4 */
    long double *cosines; /* over one period, or NULL until a direct sum needs them */
} line;

static void prepare_line(line *l, brim_r2r kind, int64_t n)
{
    if (l->kind == kind && l->n == n)
        return;
    fftwl_destroy_plan(l->plan);
    free(l->in);
    free(l->cosines);
    *l = (line){kind, n, must_allocate(2 * (size_t)n, sizeof *l->in), .period = 8 * (n + DEFINITIONS[kind].n_shift)};
    l->out = l->in + n;
    l->plan = fftwl_plan_r2r_1d((int)n, l->in, l->out, DEFINITIONS[kind].fftw, FFTW_ESTIMATE);
}

static long double cosine(const line *l, int64_t angle)
{
    return l->cosines[angle % l->period];
}

static long double sine(const line *l, int64_t angle)
{
    return cosine(l, angle + 3 * (l->period / 4));
}

static bool is_halved(const definition *d, int64_t j, int64_t n)
{
    return (d->halves_first && j == 0) || (d->halves_last && j == n - 1);
}

/* What input j is multiplied by in output k. */
static long double weight_of(const line *l, int64_t j, int64_t k)
{
    const definition *d = &DEFINITIONS[l->kind];
    const int64_t angle = l->kind < BRIM_R2HC ? (2 * j + d->j_shift) * (2 * k + d->k_shift) : 8 * j * k;

    switch (l->kind) {
    case BRIM_R2HC:
        return 2 * k <= l->n ? cosine(l, angle) : sine(l, angle);
    case BRIM_HC2R:
        return (2 * j % l->n == 0 ? 1 : 2) * (2 * j <= l->n ? cosine(l, angle) : sine(l, angle));
    case BRIM_DHT:
        return cosine(l, angle) + sine(l, angle);
    default:
        return (is_halved(d, j, l->n) ? 1 : 2) * (l->kind < BRIM_DST1 ? cosine(l, angle) : sine(l, angle));
    }
}

static void sum_directly(line *l)
{
    if (!l->cosines) {
        l->cosines = must_allocate((size_t)l->period, sizeof *l->cosines);
        for (int64_t i = 0; i < l->period; i++)
            l->cosines[i] = cosl(2 * acosl(-1) * (long double)i / (long double)l->period);
    }
    for (int64_t k = 0; k < l->n; k++) {
        long double sum = 0;

        for (int64_t j = 0; j < l->n; j++)
            sum += l->in[j] * weight_of(l, j, k);
        l->out[k] = sum;
    }
}

static void transform_line(line *l, bool orthogonal, bool direct, long double *values, int64_t stride)
{
    const definition *d = &DEFINITIONS[l->kind];

    for (int64_t j = 0; j < l->n; j++)
        l->in[j] = values[j * stride] * (orthogonal && is_halved(d, j, l->n) ? sqrtl(2) : 1);
    if (direct)
        sum_directly(l);
    else
        fftwl_execute(l->plan);
    for (int64_t k = 0; k < l->n; k++)
        values[k * stride] = l->out[k] / (orthogonal && is_halved(&DEFINITIONS[d->inverse], k, l->n) ? sqrtl(2) : 1);
}

void oracle_r2r(const brim_fft *fft, bool direct, long double *values, int64_t stride)
{
    static line lines[BRIM_MAX_RANK];
    int64_t end = stride;

    for (int i = 0; i < fft->rank; i++)
        end *= fft->n[i];
    for (int64_t i = fft->rank - 1, gap = stride; i >= 0; gap *= fft->n[i--]) {
        prepare_line(&lines[i], fft->direction == BRIM_INVERSE ? DEFINITIONS[fft->r2r[i]].inverse : fft->r2r[i],
                     fft->n[i]);
        for (int64_t outer = 0; outer < end; outer += gap * fft->n[i])
            for (int64_t inner = 0; inner < gap; inner += stride)
                transform_line(&lines[i], fft->flags & BRIM_ORTHOGONAL, direct, values + outer + inner, gap);
    }
}
