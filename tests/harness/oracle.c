#include "oracle.h"

#include "oracle_r2r.h"

#include <fftw3.h>
#include <math.h>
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

static exact times(exact a, exact b)
{
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static long double power_of(exact value)
{
    return value.re * value.re + value.im * value.im;
}

static exact times_factors(exact value, const scenario_factors *list, int64_t index)
{
    for (const scenario_factor *f = list->factor; f < list->factor + list->count; f++) {
        const int64_t offset = shape_offset(&f->shape, index);

        value = times(value, (exact){factor_number(offset, 0), f->descriptor.flags ? factor_number(offset, 1) : 0});
    }
    return value;
}

/* Element `index` of an array with `modes` modes along an axis is at these one or two indices of the transform. */
static int places_of(const brim_fft *fft, int axis, int64_t modes, int64_t index, int64_t places[2])
{
    const int64_t n = fft->n[axis];

    places[0] = index;
    if (modes == 0 || modes == n || fft->kind == BRIM_R2R || 2 * index < modes)
        return 1;
    places[2 * index == modes] = index + n - modes;
    return 2 * index == modes ? 2 : 1;
}

static bool is_last_of(const brim_fft *fft, brim_kind kind, int axis)
{
    return fft->kind == kind && axis == fft->rank - 1;
}

/* Spreads the element with these indices over the axes from `axis` on. */
static void spread(const scenario *s, const int64_t *index, int axis, int64_t at, exact value, grid *g)
{
    int64_t places[2];

    if (axis == g->rank) {
        g->values[at] = value;
        return;
    }

    const int count = places_of(&s->fft, axis, s->steps.input_modes[axis], index[axis], places);

    for (int i = 0; i < (is_last_of(&s->fft, BRIM_C2R, axis) ? 1 : count); i++)
        spread(s, index, axis + 1, at * g->n[axis] + places[i], (exact){value.re / count, value.im / count}, g);
}

static void load_item(const scenario *s, const exact *in, int64_t first, int64_t elements, grid *g)
{
    const int64_t *length = s->in.count + s->in.rank - g->rank;

    memset(g->values, 0, (size_t)g->points * sizeof(exact));
    for (int64_t j = first; j < first + elements; j++) {
        const long double zero = s->steps.input_zero;
        long double weight = 1;
        int64_t index[BRIM_MAX_RANK] = {0};
        int64_t rest = j;

        for (int i = g->rank - 1; i >= 0; rest /= length[i--]) {
            const bool shifted = s->steps.centered_input && !is_last_of(&s->fft, BRIM_C2R, i);

            index[i] = (rest + (shifted ? length[i] - length[i] / 2 : 0)) % length[i];
            weight *= s->steps.window[i] ? s->steps.window[i][rest % length[i]] : 1;
        }

        const exact value = {(in[j].re - zero) * weight, has_real_input(&s->fft) ? 0 : (in[j].im - zero) * weight};

        spread(s, index, 0, 0, times_factors(value, &s->before, j), g);
    }
}

/* Completes each half row to the spectrum of a real one. Returns the power that the outputs lack for the imaginary
 * parts that this drops. */
static long double complete_rows(grid *g)
{
    const int64_t n = g->n[g->rank - 1];
    long double dropped = 0;

    for (exact *row = g->values; row < g->values + g->points; row += n)
        for (int64_t k = 0; k <= n / 2; k++) {
            if (k == (n - k) % n) {
                dropped += n * row[k].im * row[k].im;
                row[k].im = 0;
            } else {
                row[n - k] = (exact){row[k].re, -row[k].im};
            }
        }
    return dropped;
}

static bool has_complex_factor(const scenario_factors *factors)
{
    bool any = false;

    for (int i = 0; i < factors->count; i++)
        any |= factors->factor[i].descriptor.flags & BRIM_COMPLEX;
    return any;
}

/* Returns the power of any dropped parts of complex products, whose rounding errors reach the parts that are kept. */
static long double transform_item(const scenario *s, grid *g)
{
    if (s->fft.kind == BRIM_R2R) {
        oracle_r2r(&s->fft, s->direct, &g->values->re, 2);
        return 0;
    }
    fftwl_execute(g->leading_axes);

    const long double dropped = s->fft.kind == BRIM_C2R ? complete_rows(g) : 0;

    fftwl_execute(g->last_axis);
    return has_complex_factor(&s->before) ? dropped : 0;
}

/* The sum of the bins that make the element with these indices, over the axes from `axis` on. */
static exact gather(const scenario *s, const int64_t *index, int axis, int64_t at, const grid *g)
{
    int64_t places[2];
    exact sum = {0};

    if (axis == g->rank)
        return g->values[at];
    for (int i = places_of(&s->fft, axis, s->steps.output_modes[axis], index[axis], places) - 1; i >= 0; i--) {
        const exact term = gather(s, index, axis + 1, at * g->n[axis] + places[i], g);

        sum = (exact){sum.re + term.re, sum.im + term.im};
    }
    return sum;
}

static exact finish_bin(const scenario *s, exact value, int64_t bin, int64_t place)
{
    const long double scale = s->fft.scale != 0 ? s->fft.scale : 1;

    value = (exact){value.re * scale, has_real_result(&s->fft) ? 0 : value.im * scale};
    if (s->steps.spectrum)
        value = times(value, (exact){real_at(s->fft.precision, s->steps.spectrum, 2 * bin),
                                     real_at(s->fft.precision, s->steps.spectrum, 2 * bin + 1)});
    value = times_factors(value, &s->after, place);
    return s->steps.output == BRIM_OUTPUT_VALUES ? value : (exact){power_of(value), 0};
}

/* Returns the sum of the power of the bins that it kept. */
static long double store_item(const scenario *s, const grid *g, exact *out, int64_t first, int64_t elements)
{
    long double kept = 0;
    const int64_t *length = s->out.count + s->out.rank - g->rank;

    for (int64_t bin = 0; bin < elements; bin++) {
        int64_t index[BRIM_MAX_RANK] = {0};
        int64_t to = first;
        int64_t rest = bin;
        int64_t stride = 1;

        for (int i = g->rank - 1; i >= 0; rest /= length[i], stride *= length[i--]) {
            const bool shifted = s->steps.centered && !is_last_of(&s->fft, BRIM_R2C, i);

            index[i] = rest % length[i];
            to += (rest + (shifted ? length[i] / 2 : 0)) % length[i] * stride;
        }

        const exact value = gather(s, index, 0, 0, g);

        kept += power_of(value);
        out[to] = finish_bin(s, value, bin, to);
    }
    return kept;
}

double oracle_transform(const scenario *s, const exact *in, exact *out)
{
    grid *g = grid_for(&s->fft);
    int64_t items = 1;
    long double all = 0;
    long double kept = 0;

    for (int i = 0; i < s->in.rank - g->rank; i++)
        items *= s->in.count[i];

    const int64_t inputs = shape_elements(&s->in) / items;
    const int64_t outputs = shape_elements(&s->out) / items;

    for (int64_t item = 0; item < items; item++) {
        load_item(s, in, item * inputs, inputs, g);

        const long double dropped = transform_item(s, g);

        all += dropped;
        kept += store_item(s, g, out, item * outputs, outputs);
        for (int64_t i = 0; i < g->points && (has_modes(s) || dropped > 0); i++)
            all += power_of(g->values[i]);
    }
    return all > 0 ? fmax(1, sqrt((double)(all / g->points / (kept / outputs)))) : 1;
}
