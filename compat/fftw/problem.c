#include "problem.h"

#include "r2r_kinds.h"

#include <string.h>

static dimension lone_point(brim_kind kind)
{
    return (dimension){.n = 1, .r2r = kind == BRIM_R2R ? BRIM_DHT : 0};
}

void problem_begin(problem *p, brim_kind kind, int sign, unsigned flags)
{
    memset(p, 0, offsetof(problem, dimensions));
    p->scale = 1;
    p->kind = kind;
    p->direction = kind != BRIM_C2C ? BRIM_USUAL_DIRECTION : sign == FFTW_FORWARD ? BRIM_FORWARD : BRIM_INVERSE;
    p->flags = flags;
    p->threads = FFTW(planner_nthreads)();
    p->rank = p->count = 1;
    p->dimensions[0] = lone_point(kind);
}

static void append(problem *p, dimension d)
{
    if (p->count == MOST_DIMENSIONS)
        p->fault = "more than 2^48 points";
    else
        p->dimensions[p->count++] = d;
}

static void append_axis(problem *p, dimension axis)
{
    /* An axis of one point does nothing, unless it is the last, which real transforms halve. */
    if (p->dimensions[p->count - 1].n == 1)
        p->count--;
    append(p, axis);
    p->rank = p->count;
}

void problem_add_axis(problem *p, iodim64 axis, const r2r_kind *kind)
{
    if (axis.n < 1) {
        p->fault = "a length below 1";
    } else if (kind && (unsigned)*kind > FFTW_RODFT11) {
        p->fault = "an unknown real-to-real kind";
    } else if (axis.n > 1) {
        append_axis(p, (dimension){axis.n, axis.is, axis.os, kind ? r2r_kinds[*kind].ours : 0});
    } else if (kind && *kind == FFTW_REDFT00) {
        p->fault = "FFTW_REDFT00 of one point";
    } else if (kind) {
        p->scale *= r2r_kinds[*kind].lone_factor;
    } else if (p->kind != BRIM_C2C) {
        append_axis(p, lone_point(p->kind));
    }
}

static bool is_product(int64_t product, int64_t a, int64_t b)
{
    return !__builtin_mul_overflow(a, b, &a) && a == product;
}

/* Makes one dimension of two, if `outer` steps over just the whole of `inner`. */
static bool merge(dimension inner, dimension outer, dimension *both)
{
    if (!is_product(outer.in_stride, inner.n, inner.in_stride) ||
        !is_product(outer.out_stride, inner.n, inner.out_stride) || __builtin_mul_overflow(inner.n, outer.n, &inner.n))
        return false;
    *both = inner;
    return true;
}

void problem_add_batch(problem *p, iodim64 batch)
{
    const dimension d = {batch.n, batch.is, batch.os, 0};
    dimension *last = &p->dimensions[p->count - 1];

    if (d.n < 0)
        p->fault = "a negative number of transforms";
    else if (d.n != 1 && !(p->count > p->rank && (merge(d, *last, last) || merge(*last, d, last))))
        append(p, d);
}

void problem_split_rank(problem *p, problem *leading)
{
    const problem whole = *p;
    const int extra = whole.rank - BRIM_MAX_RANK;
    const bool on_input = whole.kind == BRIM_C2R;
    const bool split = whole.flags & (on_input ? BRIM_SPLIT_INPUT : BRIM_SPLIT_OUTPUT);

    problem_begin(leading, whole.kind == BRIM_R2R ? BRIM_R2R : BRIM_C2C,
                  on_input || whole.direction == BRIM_INVERSE ? FFTW_BACKWARD : FFTW_FORWARD,
                  split ? BRIM_SPLIT_INPUT | BRIM_SPLIT_OUTPUT : 0);
    p->rank = p->count = BRIM_MAX_RANK;
    memcpy(p->dimensions, whole.dimensions + extra, BRIM_MAX_RANK * sizeof(dimension));
    for (int i = 0; i < whole.count; i++) {
        const dimension d = whole.dimensions[i];
        const int64_t stride = on_input ? d.in_stride : d.out_stride;
        const bool halved = i == whole.rank - 1 && leading->kind != whole.kind;

        if (i < extra)
            append_axis(leading, (dimension){d.n, stride, stride, d.r2r});
        else
            problem_add_batch(leading, (iodim64){halved ? d.n / 2 + 1 : d.n, stride, stride});
        if (i < extra || i >= whole.rank)
            problem_add_batch(p, (iodim64){d.n, d.in_stride, d.out_stride});
    }
}

brim_status problem_plan(const problem *p, brim_device *device, brim_plan **plan)
{
    brim_layout layout = {BRIM_LAYOUT_INIT, .batch_rank = p->count - p->rank};
    brim_fft fft = {BRIM_FFT_INIT,   .kind = p->kind,   .direction = p->direction, .precision = PRECISION,
                    .rank = p->rank, .scale = p->scale, .flags = p->flags,         .layout = &layout};

    for (int i = 0; i < p->rank; i++) {
        fft.n[i] = p->dimensions[i].n;
        fft.r2r[i] = (brim_r2r)p->dimensions[i].r2r;
        layout.in_stride[i] = p->dimensions[i].in_stride;
        layout.out_stride[i] = p->dimensions[i].out_stride;
    }
    for (int i = 0; i < layout.batch_rank && i < BRIM_MAX_RANK; i++) { /* more are refused */
        layout.batch[i] = p->dimensions[p->rank + i].n;
        layout.batch_in_stride[i] = p->dimensions[p->rank + i].in_stride;
        layout.batch_out_stride[i] = p->dimensions[p->rank + i].out_stride;
    }

    const brim_status status = brim_device_set_threads(device, p->threads);

    return status == BRIM_OK ? brim_plan_fft(plan, device, &fft) : status;
}

span problem_span(const problem *p, bool of_output)
{
    const bool is_halved = p->kind == (of_output ? BRIM_R2C : BRIM_C2R);
    const bool is_split = p->flags & (of_output ? BRIM_SPLIT_OUTPUT : BRIM_SPLIT_INPUT);
    const int numbers = (p->kind == BRIM_C2C || is_halved) && !is_split ? 2 : 1;
    span s = {0, numbers};

    for (int i = 0; i < p->count; i++) {
        const dimension d = p->dimensions[i];

        if (d.n == 0)
            return (span){0, 0};

        const int64_t reach =
            (is_halved && i == p->rank - 1 ? d.n / 2 : d.n - 1) * (of_output ? d.out_stride : d.in_stride) * numbers;

        *(reach < 0 ? &s.first : &s.end) += reach;
    }
    return s;
}

real *copy_span(void *to, const real *array, span s)
{
    return (real *)memcpy(to, array + s.first, span_bytes(s)) - s.first;
}
