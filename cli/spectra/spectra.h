/* Rows of power spectral density, as they pass from the analysis to a file. */
#ifndef CLI_SPECTRA_H
#define CLI_SPECTRA_H

#include "files/element.h"

#define ALL_FRAMES INT64_MAX

typedef struct bin_range {
    int64_t first, count;
} bin_range;

/* What the rows and their bins stand for. */
typedef struct spectra {
    int64_t size, hop; /* of a frame, in samples */
    bool two_sided;
    brim_precision precision;
    double rate, center; /* in Hz; a rate of 0 is unknown, and counts as 1 */
    bin_range band;      /* the bins that are written */
    int64_t start;       /* the samples before the first that is analysed, counting those that were lost in gaps */
    brim_fold fold;
    int64_t row_frames; /* frames in each row but the last; ALL_FRAMES gives a single spectrum */
} spectra;

typedef struct spectra_rows {
    void *values; /* floats or doubles */
    int64_t count;
    int64_t first_sample; /* counting those that were lost in gaps */
    int64_t frames;
} spectra_rows;

static inline bool spectra_is_single(const spectra *s)
{
    return s->row_frames == ALL_FRAMES;
}

/* The whole frames in a run of samples. */
static inline int64_t spectra_frames(const spectra *s, int64_t samples)
{
    return samples < s->size ? 0 : (samples - s->size) / s->hop + 1;
}

static inline int64_t spectra_bins(const spectra *s)
{
    return s->two_sided ? s->size : s->size / 2 + 1;
}

static inline double spectra_rate(const spectra *s)
{
    return s->rate > 0 ? s->rate : 1;
}

/* `bin` counts from the first of the band. */
static inline double spectra_frequency(const spectra *s, double bin)
{
    const int64_t zero_bin = s->two_sided ? s->size / 2 : 0;

    return s->center + (bin + (double)(s->band.first - zero_bin)) * spectra_rate(s) / (double)s->size;
}

/* Of the middle of a frame, counted from the one that starts at `first_sample`. */
static inline double spectra_time(const spectra *s, int64_t first_sample, double frame)
{
    return ((double)(s->start + first_sample) + frame * (double)s->hop + (double)s->size / 2) / spectra_rate(s);
}

static inline double spectra_value(const spectra *s, const spectra_rows *rows, int64_t index)
{
    return number_at(rows->values, s->precision, index);
}

static inline int64_t spectra_frames_in_row(const spectra *s, const spectra_rows *rows, int64_t row)
{
    return row + 1 < rows->count ? s->row_frames : rows->frames - row * s->row_frames;
}

#endif
