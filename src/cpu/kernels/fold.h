/* A pipeline's fold, as plain loops that compilers vectorise. */
#ifndef BRIM_CPU_KERNELS_FOLD_H
#define BRIM_CPU_KERNELS_FOLD_H

#include "core/fold.h"
#include "core/integers.h"
#include "cpu/kernels/vector.h"

#include <math.h>
#include <string.h>

/* Totals of this many bins stay in L1 while the frames pass. */
enum { RANGE_BINS = 512 };

/* value * 2^exponent, as the totals of double bins are carried. Those of float bins are plain doubles. */
typedef struct wide_total {
    double value;
    int exponent;
} wide_total;

/* Some neighbouring bins of one group's frames in this step. */
typedef struct bin_range {
    int64_t first_bin;
    int64_t bins;
    int64_t first; /* that bin of its first frame, counted through all of the step's frames */
    int64_t frames;
    bool continues; /* a group that was carried */
    int64_t row;    /* that it finishes, or -1 */
} bin_range;

INLINE double part_at(const device_fold *fold, int64_t index)
{
    return ((const real *)fold->spectra)[index];
}

INLINE double power_at(const device_fold *fold, int64_t bin, double scale)
{
    const double re = part_at(fold, 2 * bin) * scale;
    const double im = part_at(fold, 2 * bin + 1) * scale;

    return re * re + im * im;
}

/* A NaN stays in a maximum, as it does in a sum. */
INLINE double fold_in(double so_far, double value, brim_fold kind)
{
    if (kind == BRIM_FOLD_MEAN)
        return so_far + value;

    const double larger = value > so_far ? value : so_far;

    return isnan(value) ? value : larger;
}

INLINE double square_at(const device_fold *fold, int64_t index)
{
    return part_at(fold, index) * part_at(fold, index);
}

/* The two parts of a bin are summed apart, so that vectors need no shuffles, and four frames go at a time, which spares
 * most of the traffic to the sums. */
INLINE void sum_frames(double *restrict totals, const device_fold *fold, bin_range t)
{
    const int64_t row = 2 * fold->bins;
    double sums[2 * RANGE_BINS];
    int64_t at = 2 * t.first;

    memset(sums, 0, 2 * (size_t)t.bins * sizeof *sums);
    for (; t.frames >= 4; t.frames -= 4, at += 4 * row)
        for (int64_t i = 0; i < 2 * t.bins; i++)
            sums[i] += (square_at(fold, at + i) + square_at(fold, at + row + i)) +
                       (square_at(fold, at + 2 * row + i) + square_at(fold, at + 3 * row + i));
    for (; t.frames > 0; t.frames--, at += row)
        for (int64_t i = 0; i < 2 * t.bins; i++)
            sums[i] += square_at(fold, at + i);
    for (int64_t i = 0; i < t.bins; i++)
        totals[i] = sums[2 * i] + sums[2 * i + 1];
}

INLINE void find_maxima(double *restrict totals, const device_fold *fold, bin_range t)
{
    memset(totals, 0, (size_t)t.bins * sizeof *totals);
    for (; t.frames > 0; t.frames--, t.first += fold->bins)
        for (int64_t i = 0; i < t.bins; i++)
            totals[i] = fold_in(totals[i], power_at(fold, t.first + i, 1), BRIM_FOLD_MAX);
}

/* The range's total for its bin `i`: the plain one, or else that of the frames scaled into range. */
INLINE wide_total total_in_range(const device_fold *fold, bin_range t, int64_t i, double plain)
{
    if (plain > 1 / FOLD_SAFE_POWER && plain < FOLD_SAFE_POWER)
        return (wide_total){plain, 0};

    const int shift = plain < 1 ? FOLD_SHIFT : -FOLD_SHIFT;
    const double scale = ldexp(1, shift);
    wide_total scaled = {0, -2 * shift};

    for (int64_t frame = 0; frame < t.frames; frame++)
        scaled.value = fold_in(scaled.value, power_at(fold, t.first + frame * fold->bins + i, scale), fold->kind);
    return scaled;
}

INLINE double value_at_exponent(wide_total t, int exponent)
{
    return t.exponent == exponent ? t.value : ldexp(t.value, t.exponent - exponent);
}

INLINE wide_total merge_totals(wide_total a, wide_total b, brim_fold kind)
{
    const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;

    return (wide_total){fold_in(value_at_exponent(a, exponent), value_at_exponent(b, exponent), kind), exponent};
}

INLINE void finish_double_bins(const device_fold *fold, bin_range t, const double *totals)
{
    const double weight = fold_weight(fold);

    for (int64_t i = 0; i < t.bins; i++) {
        wide_total sum = total_in_range(fold, t, i, totals[i]);

        if (t.continues)
            sum = merge_totals(sum, ((const wide_total *)fold->carry_in)[t.first_bin + i], fold->kind);
        if (t.row < 0) {
            ((wide_total *)fold->carry_out)[t.first_bin + i] = sum;
            continue;
        }
        sum.value *= weight;
        ((double *)fold->rows)[t.row * fold->bins + t.first_bin + i] =
            fold->decibels ? 10 * log10(sum.value) + sum.exponent * (10 * M_LN2 / M_LN10) : value_at_exponent(sum, 0);
    }
}

INLINE void finish_float_bins(const device_fold *fold, bin_range t, double *totals)
{
    const double weight = fold_weight(fold);

    for (int64_t i = 0; t.continues && i < t.bins; i++)
        totals[i] = fold_in(totals[i], ((const double *)fold->carry_in)[t.first_bin + i], fold->kind);
    if (t.row < 0) {
        memcpy((double *)fold->carry_out + t.first_bin, totals, (size_t)t.bins * sizeof *totals);
        return;
    }
    for (int64_t i = 0; i < t.bins; i++)
        ((float *)fold->rows)[t.row * fold->bins + t.first_bin + i] =
            (float)(fold->decibels ? 10 / M_LN10 * log(totals[i] * weight) : totals[i] * weight);
}

/* The step's frames are summed apart from the carry, so rounding errors grow with the blocks and not the frames. */
static void fold_range(const device_fold *fold, int64_t group, int64_t first_bin)
{
    const int64_t start = group * fold->group - fold->carried;
    const int64_t first_frame = max64(start, 0);
    const bin_range t = {.first_bin = first_bin,
                         .bins = min64(RANGE_BINS, fold->bins - first_bin),
                         .first = first_frame * fold->bins + first_bin,
                         .frames = min64(start + fold->group, fold->frames) - first_frame,
                         .continues = start < 0,
                         .row = group < fold_rows(fold) ? group : -1};
    double totals[RANGE_BINS];

    if (fold->kind == BRIM_FOLD_MEAN)
        sum_frames(totals, fold, t);
    else
        find_maxima(totals, fold, t);
    BY_PRECISION(finish_float_bins, finish_double_bins)(fold, t, totals);
}

static void fold_frames(const device_fold *fold)
{
    const int64_t groups = fold_groups(fold);
    const device_fold own = *fold; /* which no store can change, so that the loops keep it in registers */

    for (int64_t group = 0; group < groups; group++)
        for (int64_t first_bin = 0; first_bin < fold->bins; first_bin += RANGE_BINS)
            fold_range(&own, group, first_bin);
}

#endif
