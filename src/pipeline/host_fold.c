/* Plain loops that compilers vectorise. Each is inlined where its precision and kind are constants. */
#include "pipeline/host_fold.h"

#include "core/integers.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* Totals of this many bins stay in L1 while the frames pass. */
enum { TILE_BINS = 1024 };

INLINE double number_at(const void *array, int64_t index, brim_precision precision)
{
    return precision == BRIM_DOUBLE ? ((const double *)array)[index] : ((const float *)array)[index];
}

/* A NaN stays in a maximum, as it does in a sum. */
INLINE double combine(double total, double value, brim_fold kind)
{
    if (kind == BRIM_FOLD_MEAN)
        return total + value;

    const double larger = value > total ? value : total;

    return isnan(value) ? value : larger;
}

/* Two frames at a time, which halves the traffic to `totals`. */
INLINE void add_frames_as(double *restrict totals, int64_t count, const device_fold *fold, int64_t first,
                          int64_t frames, brim_fold kind, brim_precision precision)
{
    const void *power = fold->power;
    const int64_t bins = fold->bins;

    for (; frames >= 2; frames -= 2, first += 2 * bins)
        for (int64_t i = 0; i < count; i++)
            totals[i] = combine(
                totals[i],
                combine(number_at(power, first + i, precision), number_at(power, first + bins + i, precision), kind),
                kind);
    for (int64_t i = 0; frames > 0 && i < count; i++)
        totals[i] = combine(totals[i], number_at(power, first + i, precision), kind);
}

static void add_frames(double *totals, int64_t count, const device_fold *fold, int64_t first, int64_t frames)
{
    if (fold->kind == BRIM_FOLD_MEAN && fold->precision == BRIM_FLOAT)
        add_frames_as(totals, count, fold, first, frames, BRIM_FOLD_MEAN, BRIM_FLOAT);
    else if (fold->kind == BRIM_FOLD_MEAN)
        add_frames_as(totals, count, fold, first, frames, BRIM_FOLD_MEAN, BRIM_DOUBLE);
    else if (fold->precision == BRIM_FLOAT)
        add_frames_as(totals, count, fold, first, frames, BRIM_FOLD_MAX, BRIM_FLOAT);
    else
        add_frames_as(totals, count, fold, first, frames, BRIM_FOLD_MAX, BRIM_DOUBLE);
}

static void store_row(const device_fold *fold, const double *totals, int64_t count, int64_t first)
{
    const double weight = fold_weight(fold);

    for (int64_t i = 0; i < count; i++) {
        if (fold->precision == BRIM_DOUBLE)
            ((double *)fold->rows)[first + i] = totals[i] * weight;
        else
            ((float *)fold->rows)[first + i] = (float)(totals[i] * weight);
    }
}

/* The step's frames are summed apart from the carry, so rounding errors grow with the blocks and not the frames. */
static void fold_tile(const device_fold *fold, int64_t group, int64_t first_bin)
{
    const int64_t count = min64(TILE_BINS, fold->bins - first_bin);
    const int64_t start = group * fold->group - fold->carried;
    const int64_t first_frame = max64(start, 0);
    double totals[TILE_BINS];

    memset(totals, 0, (size_t)count * sizeof *totals);
    add_frames(totals, count, fold, first_frame * fold->bins + first_bin,
               min64(start + fold->group, fold->frames) - first_frame);
    for (int64_t i = 0; start < 0 && i < count; i++)
        totals[i] = combine(totals[i], fold->carry_in[first_bin + i], fold->kind);
    if (group < fold_rows(fold))
        store_row(fold, totals, count, group * fold->bins + first_bin);
    else
        memcpy(fold->carry_out + first_bin, totals, (size_t)count * sizeof *totals);
}

void host_fold(const device_fold *fold)
{
    const int64_t groups = fold_groups(fold);

    for (int64_t group = 0; group < groups; group++)
        for (int64_t first_bin = 0; first_bin < fold->bins; first_bin += TILE_BINS)
            fold_tile(fold, group, first_bin);
}

void power_to_decibels(void *power, int64_t count, brim_precision precision)
{
    double *wide = power;
    float *narrow = power;

    for (int64_t i = 0; i < count; i++) {
        if (precision == BRIM_DOUBLE)
            wide[i] = 10 * log10(wide[i]);
        else
            narrow[i] = 10 * log10f(narrow[i]);
    }
}
