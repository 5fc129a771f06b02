#include "oracle.h"

#include "oracle_r2r.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

/* A packed complex array of the transform's full size, with its plans. */
typedef struct grid {
    int rank;
    int sign;
    int64_t n[BRIM_MAX_RANK];
    int64_t points;
    exact *values;
    fftwl_plan leading_axes;
    fftwl_plan last_axis;
} grid;

static fftwl_plan plan_axes(const grid *g, int first, int end)
{
    fftwl_iodim64 transformed[BRIM_MAX_RANK];
    fftwl_iodim64 looped[BRIM_MAX_RANK];
    fftwl_complex *values = (fftwl_complex *)g->values;
    int64_t stride = 1;
    int loops = 0;

    for (int i = g->rank - 1; i >= 0; stride *= g->n[i--]) {
        *(i >= first && i < end ? &transformed[i - first] : &looped[loops++]) =
            (fftwl_iodim64){g->n[i], stride, stride};
    }
    return fftwl_plan_guru64_dft(end - first, transformed, loops, looped, values, values, g->sign, FFTW_ESTIMATE);
}

/* Planning costs more than a small transform, and sweeps ask for one size several times running. */
static grid *grid_for(const brim_fft *fft)
{
    static grid last;

    if (last.rank == fft->rank && last.sign == fft->direction && memcmp(last.n, fft->n, sizeof last.n) == 0)
        return &last;

    const grid old = last;

    last = (grid){.rank = fft->rank, .sign = fft->direction, .points = 1};
    memcpy(last.n, fft->n, sizeof last.n);
    for (int i = 0; i < last.rank; i++)
        last.points *= last.n[i];
    free(old.values);
    last.values = must_allocate((size_t)last.points, sizeof(exact));
    last.leading_axes = plan_axes(&last, 0, last.rank - 1);
    last.last_axis = plan_axes(&last, last.rank - 1, last.rank);
    fftwl_destroy_plan(old.leading_axes); /* only now, so that FFTW shares its tables between the two directions */
    fftwl_destroy_plan(old.last_axis);
    return &last;
}

static void load_item(const scenario *s, const exact *in, int64_t elements, grid *g)
{
    const int64_t *length = s->in.count + s->in.rank - g->rank;

    memset(g->values, 0, (size_t)g->points * sizeof(exact));
    for (int64_t j = 0; j < elements; j++) {
        const long double zero = s->steps.input_zero;
        long double weight = 1;
        int64_t at = 0;
        int64_t rest = j;
        int64_t stride = 1;

        for (int i = g->rank - 1; i >= 0; rest /= length[i], stride *= g->n[i--]) {
            at += rest % length[i] * stride;
            weight *= s->steps.window[i] ? s->steps.window[i][rest % length[i]] : 1;
        }
        g->values[at] = (exact){(in[j].re - zero) * weight, has_real_input(&s->fft) ? 0 : (in[j].im - zero) * weight};
    }
}

/* Completes each half row to the spectrum of a real one. */
static void complete_rows(grid *g)
{
    const int64_t n = g->n[g->rank - 1];

    for (exact *row = g->values; row < g->values + g->points; row += n)
        for (int64_t k = 0; k <= n / 2; k++) {
            if (k == (n - k) % n)
                row[k].im = 0;
            else
                row[n - k] = (exact){row[k].re, -row[k].im};
        }
}

static void transform_item(const scenario *s, grid *g)
{
    if (s->fft.kind == BRIM_R2R) {
        oracle_r2r(&s->fft, s->direct, &g->values->re, 2);
        return;
    }
    fftwl_execute(g->leading_axes);
    if (s->fft.kind == BRIM_C2R)
        complete_rows(g);
    fftwl_execute(g->last_axis);
}

static exact finish_bin(const scenario *s, exact value, int64_t bin)
{
    const long double scale = s->fft.scale != 0 ? s->fft.scale : 1;

    value = (exact){value.re * scale, has_real_result(&s->fft) ? 0 : value.im * scale};
    if (s->steps.spectrum) {
        const long double re = real_at(s->fft.precision, s->steps.spectrum, 2 * bin);
        const long double im = real_at(s->fft.precision, s->steps.spectrum, 2 * bin + 1);

        value = (exact){value.re * re - value.im * im, value.re * im + value.im * re};
    }
    return s->steps.output == BRIM_OUTPUT_VALUES ? value : (exact){value.re * value.re + value.im * value.im, 0};
}

static void store_item(const scenario *s, const grid *g, exact *out, int64_t elements)
{
    const int64_t *length = s->out.count + s->out.rank - g->rank;
    const int last = g->rank - 1;

    for (int64_t bin = 0; bin < elements; bin++) {
        int64_t to = 0;
        int64_t rest = bin;
        int64_t stride = 1;

        for (int i = last; i >= 0; rest /= length[i], stride *= length[i--]) {
            const bool shifted = s->steps.centered && !(s->fft.kind == BRIM_R2C && i == last);

            to += (rest + (shifted ? length[i] / 2 : 0)) % length[i] * stride;
        }
        out[to] = finish_bin(s, g->values[bin / length[last] * g->n[last] + bin % length[last]], bin);
    }
}

void oracle_transform(const scenario *s, const exact *in, exact *out)
{
    grid *g = grid_for(&s->fft);
    int64_t items = 1;

    for (int i = 0; i < s->in.rank - g->rank; i++)
        items *= s->in.count[i];

    const int64_t inputs = shape_elements(&s->in) / items;
    const int64_t outputs = shape_elements(&s->out) / items;

    for (int64_t item = 0; item < items; item++) {
        load_item(s, in + item * inputs, inputs, g);
        transform_item(s, g);
        store_item(s, g, out + item * outputs, outputs);
    }
}
