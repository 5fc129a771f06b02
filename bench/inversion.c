/* Along an axis of n = kept * folds, the inverse at the points j = residue + folds * i is a transform of length `kept`
 * of the output folded onto itself: bin k = kept * a + b adds to cell b, turned by exp(2 pi i k residue / n). */
#include "inversion.h"

#include "input.h"
#include "support.h"

#include <complex.h>
#include <err.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    SAMPLE_POINTS = 16384, /* more steadies the estimate and takes longer */
    LEAST_PROBES = 4,      /* rounding differs a little by residue, so a lone item is probed at several */
    MOST_POINTS = 65536,   /* beyond this the long-double transform of the cells takes longer than the benchmark */
    MOST_RESIDUES = 32,    /* different ones, each with a table of terms */
    TABLE_TERMS = 262144,  /* in those tables together: each costs a sine */
    CHANCE_FACTOR = 4,     /* an estimate from a handful of points stays within this of the truth */
    CELL_TILE = 64,        /* cells summed together, to use whole cache lines */
    TERM_TILE = 8          /* terms summed together: more would evict one another at power-of-two strides */
};

/* A bin of one item, as a multiple of `kept` (a term) or what remains (a cell), with its turn. */
typedef struct place {
    int64_t offset;
    int64_t last_bin;
    long double re, im;
} place;

/* A probe is one item at one residue. */
typedef struct inversion {
    const bench_case *c;
    const brim_fft *fft;
    const void *output;
    int64_t kept[BRIM_MAX_RANK], folds[BRIM_MAX_RANK];
    int64_t probes, cells, terms, residues;
    place *term_tables;
    long double complex *sums; /* for each probe, its cells */
} inversion;

static int64_t residue_of(const inversion *v, int64_t probe, int axis)
{
    return (int64_t)(mix_bits((uint64_t)(probe % v->residues * BRIM_MAX_RANK + axis)) % (uint64_t)v->folds[axis]);
}

static place place_of(const inversion *v, int64_t probe, int64_t index, bool is_term)
{
    const brim_fft *fft = v->fft;
    place p = {0};
    long double turns = 0;
    for (int axis = fft->rank - 1; axis >= 0; axis--) {
        const int64_t count = is_term ? v->folds[axis] : v->kept[axis];
        const int64_t bin = index % count * (is_term ? v->kept[axis] : 1);
        index /= count;
        turns += (long double)(bin * residue_of(v, probe, axis) % fft->n[axis]) / (long double)fft->n[axis];
        p.offset += bin * axis_stride(fft, axis, true);
        if (axis == fft->rank - 1)
            p.last_bin = bin;
    }
    sincosl(-2 * M_PIl * fft->direction * (turns - roundl(turns)), &p.im, &p.re);
    return p;
}

static void make_terms(const void *context, int64_t first, int64_t end)
{
    const inversion *v = context;
    for (int64_t i = first; i < end; i++)
        v->term_tables[i] = place_of(v, i / v->terms, i % v->terms, true);
}

static long double complex sum_terms(const inversion *v, const place *cell, const place *terms, int64_t count)
{
    const brim_kind kind = v->fft->kind;
    const number_type type = v->c->numbers;
    const int64_t n = v->fft->n[v->fft->rank - 1];
    long double sum_re = 0;
    long double sum_im = 0;
    for (const place *term = terms; term < terms + count; term++) {
        const int64_t at = cell->offset + term->offset;
        const int64_t bin = cell->last_bin + term->last_bin;
        if (kind == BRIM_R2C && 2 * bin > n)
            continue;
        /* An inner bin of R2C stands for its mirror image too. */
        const double weight = kind == BRIM_R2C && bin > 0 && 2 * bin < n ? 2 : 1;
        const double re = weight * number_at(v->output, type, kind == BRIM_C2R ? at : 2 * at);
        const double im = kind == BRIM_C2R ? 0 : weight * number_at(v->output, type, 2 * at + 1);
        sum_re += re * term->re - im * term->im;
        sum_im += re * term->im + im * term->re;
    }
    return sum_re + sum_im * I;
}

static void fold_tile(const inversion *v, int64_t first, int64_t count)
{
    const int64_t probe = first / v->cells;
    const place *terms = v->term_tables + probe % v->residues * v->terms;
    long double complex *sums = v->sums + first;
    place cells[CELL_TILE];
    for (int64_t i = 0; i < count; i++) {
        cells[i] = place_of(v, probe, first % v->cells + i, false);
        cells[i].offset += probe % v->fft->batch * item_pitch(v->fft, true);
        sums[i] = 0;
    }
    const int64_t step = count == 1 ? v->terms : TERM_TILE;
    for (int64_t t = 0; t < v->terms; t += step)
        for (int64_t i = 0; i < count; i++)
            sums[i] += sum_terms(v, &cells[i], terms + t, MIN(step, v->terms - t));
    for (int64_t i = 0; i < count; i++)
        sums[i] *= cells[i].re + cells[i].im * I;
}

static void fold_range(const void *context, int64_t first, int64_t end)
{
    const inversion *v = context;
    while (first < end) {
        const int64_t count = MIN(MIN(CELL_TILE, end - first), v->cells - first % v->cells);
        fold_tile(v, first, count);
        first += count;
    }
}

static void transform_cells(const inversion *v)
{
    fftwl_iodim64 axes[BRIM_MAX_RANK];
    int64_t stride = 1;
    for (int axis = v->fft->rank - 1; axis >= 0; stride *= v->kept[axis--])
        axes[axis] = (fftwl_iodim64){v->kept[axis], stride, stride};
    fftwl_plan plan = fftwl_plan_guru64_dft(v->fft->rank, axes, 1, &(fftwl_iodim64){v->probes, v->cells, v->cells},
                                            v->sums, v->sums, -v->fft->direction, FFTW_ESTIMATE);
    if (!plan)
        errx(EXIT_FAILURE, "%s: FFTW cannot plan the reference", v->c->name);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

/* The input at a cell's point. C2R's input holds half of the points, and the others are their mirror images. */
static long double complex input_at(const inversion *v, int64_t probe, int64_t cell)
{
    const brim_fft *fft = v->fft;
    int64_t at = probe % fft->batch * item_pitch(fft, false);
    bool mirrored = false;
    for (int axis = fft->rank - 1; axis >= 0; cell /= v->kept[axis--]) {
        const int64_t j = residue_of(v, probe, axis) + v->folds[axis] * (cell % v->kept[axis]);
        if (axis == fft->rank - 1)
            mirrored = fft->kind == BRIM_C2R && 2 * j > fft->n[axis];
        at += (mirrored && j ? fft->n[axis] - j : j) * axis_stride(fft, axis, false);
    }
    if (fft->kind == BRIM_R2C)
        return input_number(v->c, at);
    return input_number(v->c, 2 * at) + (mirrored ? -I : I) * input_number(v->c, 2 * at + 1);
}

static double compare_with_input(const inversion *v)
{
    long double wrong = 0;
    long double whole = 0;
    for (int64_t i = 0; i < v->probes * v->cells; i++) {
        const long double complex exact = input_at(v, i / v->cells, i % v->cells) * (long double)(v->cells * v->terms);
        const long double complex difference = (v->fft->kind == BRIM_R2C ? creall(v->sums[i]) : v->sums[i]) - exact;
        wrong += creall(difference * conjl(difference));
        whole += creall(exact * conjl(exact));
    }
    return wrong == 0 ? 0 : (double)sqrtl(wrong / whole);
}

/* The nearest divisor of n from `wanted` on, up or down as `step` says. */
static int64_t divisor_from(int64_t n, int64_t wanted, int step)
{
    int64_t divisor = MIN(wanted, n);
    while (n % divisor != 0)
        divisor += step;
    return divisor;
}

/* About SAMPLE_POINTS points, spread over the batch: at least that many if `step` is 1, at most if it is -1. */
static inversion choose_points(const bench_case *c, const void *output, int step)
{
    inversion v = {c, &c->fft, output, .probes = MAX(c->fft.batch, LEAST_PROBES), .cells = 1, .terms = 1};
    for (int axis = c->fft.rank - 1; axis >= 0; axis--) {
        v.kept[axis] = divisor_from(c->fft.n[axis], howmany(SAMPLE_POINTS, v.probes * v.cells), step);
        v.folds[axis] = c->fft.n[axis] / v.kept[axis];
        v.cells *= v.kept[axis];
        v.terms *= v.folds[axis];
    }
    v.residues = MIN(MOST_RESIDUES, howmany(TABLE_TERMS, v.terms));
    return v;
}

static double measure(inversion v)
{
    const int64_t table_entries = MIN(v.probes, v.residues) * v.terms;
    v.term_tables = resize(NULL, (size_t)table_entries, sizeof *v.term_tables);
    v.sums = resize(NULL, (size_t)(v.probes * v.cells), sizeof *v.sums);

    in_parallel(table_entries, make_terms, &v);
    in_parallel(v.probes * v.cells, fold_range, &v);
    transform_cells(&v);
    const double error = compare_with_input(&v);

    free(v.term_tables);
    free(v.sums);
    return error;
}

double inversion_error(const bench_case *c, const void *output)
{
    inversion dense = choose_points(c, output, 1);
    if (dense.cells == 1 || dense.probes * dense.cells <= MOST_POINTS)
        return measure(dense);

    /* A large prime allows only all of an item's points or very few. Then the first items give the figure, and a few
     * points of every item, too few for a steady figure, still show a wrong result. */
    dense.probes = howmany(SAMPLE_POINTS, dense.cells);
    const double steady = measure(dense);
    const double everywhere = measure(choose_points(c, output, -1));
    return everywhere <= CHANCE_FACTOR * steady ? steady : everywhere;
}
