/* Plain loops that compilers vectorise. Each is inlined where its precision and kind are constants. */
#include "pipeline/host_fold.h"

#include "core/integers.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* Totals of this many bins stay in L1 while the frames pass. */
enum { TILE_BINS = 512 };

/* value * 2^exponent. The exponent is 0 unless the squares of double bins leave double's range. */
typedef struct total {
    double value;
    int exponent;
} total;

/* Some neighbouring bins of some frames. */
typedef struct tile {
    int64_t first; /* of its bins, counted through all of the step's frames */
    int64_t bins;
    int64_t frames;
} tile;

INLINE double part_at(const device_fold *fold, int64_t index, brim_precision precision)
{
    return precision == BRIM_DOUBLE ? ((const double *)fold->spectra)[index] : ((const float *)fold->spectra)[index];
}

INLINE double power_at(const device_fold *fold, int64_t bin, double scale, brim_precision precision)
{
    const double re = part_at(fold, 2 * bin, precision) * scale;
    const double im = part_at(fold, 2 * bin + 1, precision) * scale;

    return re * re + im * im;
}

/* A NaN stays in a maximum, as it does in a sum. */
INLINE double combine(double so_far, double value, brim_fold kind)
{
    if (kind == BRIM_FOLD_MEAN)
        return so_far + value;

    const double larger = value > so_far ? value : so_far;

    return isnan(value) ? value : larger;
}

/* Two frames at a time, which halves the traffic to `totals`. */
INLINE void add_frames_as(double *restrict totals, const device_fold *fold, tile t, brim_fold kind,
                          brim_precision precision)
{
    for (; t.frames >= 2; t.frames -= 2, t.first += 2 * fold->bins)
        for (int64_t i = 0; i < t.bins; i++)
            totals[i] = combine(totals[i],
                                combine(power_at(fold, t.first + i, 1, precision),
                                        power_at(fold, t.first + fold->bins + i, 1, precision), kind),
                                kind);
    for (int64_t i = 0; t.frames > 0 && i < t.bins; i++)
        totals[i] = combine(totals[i], power_at(fold, t.first + i, 1, precision), kind);
}

static void add_frames(double *totals, const device_fold *fold, tile t)
{
    if (fold->kind == BRIM_FOLD_MEAN && fold->precision == BRIM_FLOAT)
        add_frames_as(totals, fold, t, BRIM_FOLD_MEAN, BRIM_FLOAT);
    else if (fold->kind == BRIM_FOLD_MEAN)
        add_frames_as(totals, fold, t, BRIM_FOLD_MEAN, BRIM_DOUBLE);
    else if (fold->precision == BRIM_FLOAT)
        add_frames_as(totals, fold, t, BRIM_FOLD_MAX, BRIM_FLOAT);
    else
        add_frames_as(totals, fold, t, BRIM_FOLD_MAX, BRIM_DOUBLE);
}

/* The tile's total for its bin `i`: the plain one, or else that of the frames scaled into range. */
static total total_in_range(const device_fold *fold, tile t, int64_t i, double plain)
{
    if (fold->precision == BRIM_FLOAT || (plain > 1 / FOLD_SAFE_POWER && plain < FOLD_SAFE_POWER))
        return (total){plain, 0};

    const int shift = plain < 1 ? FOLD_SHIFT : -FOLD_SHIFT;
    const double scale = ldexp(1, shift);
    total scaled = {0, -2 * shift};

    for (int64_t frame = 0; frame < t.frames; frame++)
        scaled.value =
            combine(scaled.value, power_at(fold, t.first + frame * fold->bins + i, scale, BRIM_DOUBLE), fold->kind);
    return scaled;
}

static double value_at_exponent(total t, int exponent)
{
    return t.exponent == exponent ? t.value : ldexp(t.value, t.exponent - exponent);
}

static total merge(total a, total b, brim_fold kind)
{
    const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;

    return (total){combine(value_at_exponent(a, exponent), value_at_exponent(b, exponent), kind), exponent};
}

static void store_result(const device_fold *fold, total t, int64_t index)
{
    const double result =
        fold->decibels ? 10 * log10(t.value) + t.exponent * (10 * M_LN2 / M_LN10) : value_at_exponent(t, 0);

    if (fold->precision == BRIM_DOUBLE)
        ((double *)fold->rows)[index] = result;
    else
        ((float *)fold->rows)[index] = (float)result;
}

/* The step's frames are summed apart from the carry, so rounding errors grow with the blocks and not the frames. */
static void fold_tile(const device_fold *fold, int64_t group, int64_t first_bin)
{
    const int64_t start = group * fold->group - fold->carried;
    const int64_t first_frame = max64(start, 0);
    const tile t = {.first = first_frame * fold->bins + first_bin,
                    .bins = min64(TILE_BINS, fold->bins - first_bin),
                    .frames = min64(start + fold->group, fold->frames) - first_frame};
    const bool finished = group < fold_rows(fold);
    const double weight = fold_weight(fold);
    double totals[TILE_BINS];

    memset(totals, 0, (size_t)t.bins * sizeof *totals);
    add_frames(totals, fold, t);
    for (int64_t i = 0; i < t.bins; i++) {
        total sum = total_in_range(fold, t, i, totals[i]);

        if (start < 0)
            sum = merge(sum, ((const total *)fold->carry_in)[first_bin + i], fold->kind);
        if (finished)
            store_result(fold, (total){sum.value * weight, sum.exponent}, group * fold->bins + first_bin + i);
        else
            ((total *)fold->carry_out)[first_bin + i] = sum;
    }
}

void host_fold(const device_fold *fold)
{
    const int64_t groups = fold_groups(fold);
    const device_fold own = *fold; /* which no store can change, so that the loops keep it in registers */

    for (int64_t group = 0; group < groups; group++)
        for (int64_t first_bin = 0; first_bin < fold->bins; first_bin += TILE_BINS)
            fold_tile(&own, group, first_bin);
}
