#include "r2r_reference.h"

#include "fftw_kinds.h"
#include "input.h"
#include "support.h"

#include <err.h>
#include <stdlib.h>

typedef struct reference {
    const bench_case *c;
    long double *numbers;
    int axis;
    fftwl_plan line; /* one transform along that axis */
} reference;

static void fill_range(const void *context, int64_t first, int64_t end)
{
    const reference *r = context;
    for (int64_t i = first; i < end; i++)
        r->numbers[i] = input_number(r->c, i);
}

static void transform_lines(const void *context, int64_t first, int64_t end)
{
    const reference *r = context;
    const int64_t stride = axis_stride(&r->c->fft, r->axis, true);
    for (int64_t i = first; i < end; i++) {
        long double *line = r->numbers + i / stride * stride * r->c->fft.n[r->axis] + i % stride;
        fftwl_execute_r2r(r->line, line, line);
    }
}

long double *r2r_reference(const bench_case *c)
{
    const brim_fft *fft = &c->fft;
    const int64_t count = fft->batch * item_pitch(fft, true);
    reference r = {.c = c, .numbers = resize(NULL, (size_t)count, sizeof *r.numbers)};

    in_parallel(count, fill_range, &r);
    for (; r.axis < fft->rank; r.axis++) {
        const int64_t stride = axis_stride(fft, r.axis, true);
        r.line = fftwl_plan_guru64_r2r(1, &(fftwl_iodim64){fft->n[r.axis], stride, stride}, 0, NULL, r.numbers,
                                       r.numbers, &fftw_kinds[fft->r2r[r.axis]], FFTW_ESTIMATE | FFTW_UNALIGNED);
        if (!r.line)
            errx(EXIT_FAILURE, "%s: FFTW cannot plan the reference", c->name);
        in_parallel(count / fft->n[r.axis], transform_lines, &r);
        fftwl_destroy_plan(r.line);
    }
    return r.numbers;
}
