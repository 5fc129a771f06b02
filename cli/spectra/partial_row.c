#include "spectra/partial_row.h"

#include "base/report.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* NaN wins in a maximum too, so that it shows. */
static void combine(partial_row *p, const spectra *s, const spectra_rows *rows, int64_t row, int64_t frames)
{
    const int64_t bins = spectra_bins(s);
    const double share = (double)frames / (double)(p->frames + frames);

    for (int64_t bin = 0; bin < bins; bin++) {
        const double value = spectra_value(s, rows, row * bins + bin);
        double *held = &p->values[bin];

        if (p->frames > 0 && s->fold == BRIM_FOLD_MEAN)
            *held = *held * (1 - share) + value * share;
        else if (p->frames == 0 || value > *held || isnan(value))
            *held = value;
    }
    p->frames += frames;
}

bool partial_row_add(partial_row *p, const spectra_rows *rows, int64_t frames_each, spectra_writer *writer)
{
    const spectra *s = &writer->spectra;

    if (!p->values && !(p->values = allocate((size_t)spectra_bins(s), sizeof *p->values)))
        return false;
    for (int64_t row = 0; row < rows->count; row++) {
        if (p->frames == 0)
            p->first_sample = rows->first_sample + row * frames_each * s->hop;
        combine(p, s, rows, row, MIN(frames_each, rows->frames - row * frames_each));
        if (p->frames == s->row_frames && !partial_row_flush(p, writer))
            return false;
    }
    return true;
}

bool partial_row_flush(partial_row *p, spectra_writer *writer)
{
    const spectra_rows row = {p->values, 1, p->first_sample, p->frames};

    if (p->frames == 0)
        return true;
    for (int64_t bin = 0; writer->spectra.precision == BRIM_FLOAT && bin < spectra_bins(&writer->spectra); bin++) {
        const float narrow = (float)p->values[bin];

        memcpy((float *)p->values + bin, &narrow, sizeof narrow);
    }
    p->frames = 0;
    return writer_add(writer, &row);
}
