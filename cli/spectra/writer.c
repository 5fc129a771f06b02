#include "spectra/writer.h"

#include "base/parse.h"
#include "base/progress.h"
#include "base/report.h"
#include "files/npy.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PICTURE_REFRESH_SECONDS 1.0 /* how fresh a live picture is, against the time spent drawing it */

bool writer_choose_format(const char *path, spectra_format *format)
{
    if (has_extension(path, ".npy"))
        *format = SPECTRA_NPY;
    else if (has_extension(path, ".png"))
        *format = SPECTRA_PNG;
    else if (has_extension(path, ".csv") || strcmp(path, "-") == 0)
        *format = SPECTRA_CSV;
    else
        return FAIL("cannot tell what to write to %s: name it .npy, .csv or .png, or - for CSV on standard output",
                    path);
    return true;
}

/* ---- .npy ---- */

/* A file's header is put right at the end, and a pipe's cannot be. */
static bool write_npy_header(spectra_writer *w)
{
    const int64_t shape[] = {w->out.is_file ? w->rows : w->expected_rows, w->spectra.band.count};
    const int skipped = spectra_is_single(&w->spectra);

    return npy_write_header(&w->out, element_floating(w->spectra.precision, false), 2 - skipped, shape + skipped);
}

static bool write_npy_rows(spectra_writer *w, const spectra_rows *rows)
{
    const int64_t row_bytes = w->spectra.band.count * element_bytes(element_floating(w->spectra.precision, false));

    return (w->rows > 0 || write_npy_header(w)) &&
           output_write(&w->out, rows->values, (size_t)(rows->count * row_bytes));
}

static bool seek(output *out, int whence)
{
    return fseeko(out->stream, 0, whence) == 0 || output_fail(out);
}

/* Once readers can see the file, its rows must be safe before its header counts them. */
static bool publish_npy(spectra_writer *w)
{
    return (!w->out.is_published || output_publish(&w->out)) && seek(&w->out, SEEK_SET) && write_npy_header(w) &&
           seek(&w->out, SEEK_END) && output_publish(&w->out);
}

static bool copy_widened(output *out, int from, int64_t offset, int64_t count)
{
    enum { PIECE = 4096 };
    float narrow[PIECE];
    double wide[PIECE];

    for (int64_t done = 0; done < count; done += PIECE) {
        const size_t length = (size_t)MIN(count - done, PIECE), bytes = length * sizeof *narrow;

        if (pread(from, narrow, bytes, offset + done * (int64_t)sizeof *narrow) != (ssize_t)bytes)
            return output_fail(out);
        for (size_t i = 0; i < length; i++)
            wide[i] = narrow[i];
        if (!output_write(out, wide, length * sizeof *wide))
            return false;
    }
    return true;
}

/* Starts a new draft from the floats in the old one. */
static bool widen_npy(spectra_writer *w)
{
    const int64_t count = w->rows * w->spectra.band.count;

    if (!w->out.is_file)
        return FAIL("later rows need double, and %s has taken the earlier ones as float; write to a file", w->path);
    if (w->out.is_published && !publish_npy(w))
        return false;
    if (fflush(w->out.stream) != 0)
        return output_fail(&w->out);

    const int64_t offset = ftello(w->out.stream) - count * (int64_t)sizeof(float);
    const int old = dup(fileno(w->out.stream));

    output_close(&w->out);
    w->spectra.precision = BRIM_DOUBLE;

    const bool copied =
        output_open(&w->out, w->path) && write_npy_header(w) && copy_widened(&w->out, old, offset, count);

    close(old);
    return copied;
}

/* ---- CSV ---- */

static void print_value(const spectra_writer *w, const spectra_rows *rows, int64_t index)
{
    fprintf(w->out.stream, ",%.*g", w->spectra.precision == BRIM_DOUBLE ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
            spectra_value(&w->spectra, rows, index));
}

static void print_spectrum(const spectra_writer *w, const spectra_rows *rows)
{
    fputs("frequency,density\n", w->out.stream);
    for (int64_t bin = 0; bin < w->spectra.band.count; bin++) {
        fprintf(w->out.stream, "%.*g", DBL_DIG, spectra_frequency(&w->spectra, (double)bin));
        print_value(w, rows, bin);
        fputc('\n', w->out.stream);
    }
}

static void print_heading(const spectra_writer *w)
{
    fputs("time", w->out.stream);
    for (int64_t bin = 0; bin < w->spectra.band.count; bin++)
        fprintf(w->out.stream, ",%.*g", DBL_DIG, spectra_frequency(&w->spectra, (double)bin));
    fputc('\n', w->out.stream);
}

static void print_rows(const spectra_writer *w, const spectra_rows *rows)
{
    const spectra *s = &w->spectra;
    const int64_t bins = s->band.count;

    if (w->rows == 0)
        print_heading(w);
    for (int64_t row = 0; row < rows->count; row++) {
        const double first = (double)(row * s->row_frames);

        fprintf(w->out.stream, "%.*g", DBL_DIG,
                spectra_time(s, rows->first_sample, first + (double)(spectra_frames_in_row(s, rows, row) - 1) / 2));
        for (int64_t bin = 0; bin < bins; bin++)
            print_value(w, rows, row * bins + bin);
        fputc('\n', w->out.stream);
    }
}

static bool write_csv_rows(const spectra_writer *w, const spectra_rows *rows)
{
    progress_erase(); /* the rows may be going to the same terminal */
    if (spectra_is_single(&w->spectra))
        print_spectrum(w, rows);
    else
        print_rows(w, rows);
    return !ferror(w->out.stream) || output_fail(&w->out);
}

/* ---- Any format ---- */

static bool is_heat_map(const spectra_writer *w)
{
    return w->format == SPECTRA_PNG && !spectra_is_single(&w->spectra);
}

bool writer_open(spectra_writer *w)
{
    const bool is_file = output_would_be_file(w->path);

    if (w->format == SPECTRA_NPY && !is_file && w->expected_rows == 0 && !spectra_is_single(&w->spectra))
        return FAIL("%s is not a regular file, so its .npy header must come first, and the number of rows is not "
                    "known; write to a file, or write CSV",
                    w->path);
    w->live &= is_file || w->format != SPECTRA_PNG; /* a pipe takes one picture */
    return output_open(&w->out, w->path) &&
           (!is_heat_map(w) || heat_map_create(&w->picture, &w->spectra, w->expected_hops));
}

void writer_close(spectra_writer *w)
{
    output_close(&w->out);
    heat_map_release(&w->picture);
    free(w->peaks.items);
}

static void crop_to_band(const spectra *s, const spectra_rows *rows)
{
    const int64_t number_bytes = element_bytes(element_floating(s->precision, false)), bins = spectra_bins(s);
    char *values = rows->values;

    for (int64_t row = 0; row < rows->count && s->band.count < bins; row++)
        memmove(values + row * s->band.count * number_bytes, values + (row * bins + s->band.first) * number_bytes,
                (size_t)(s->band.count * number_bytes));
}

bool writer_add(spectra_writer *w, const spectra_rows *rows)
{
    bool written = true;

    if (w->most_peaks > 0 && rows->count > 0 && !peaks_find(&w->peaks, &w->spectra, rows, w->most_peaks))
        return false;
    crop_to_band(&w->spectra, rows);
    if (is_heat_map(w))
        heat_map_add(&w->picture, rows);
    else if (w->format == SPECTRA_PNG)
        written = draw_spectrum(&w->out, &w->spectra, rows, &w->peaks, &w->look);
    else if (w->most_peaks <= 0 || strcmp(w->path, "-") != 0)
        written = w->format == SPECTRA_NPY ? write_npy_rows(w, rows) : write_csv_rows(w, rows);
    w->rows += rows->count;
    return written;
}

bool writer_widen(spectra_writer *w)
{
    if (w->format == SPECTRA_NPY && w->rows > 0)
        return widen_npy(w);
    w->spectra.precision = BRIM_DOUBLE;
    return true;
}

/* A picture cannot be extended, so each is a new file. */
static bool publish_heat_map(spectra_writer *w)
{
    const bool published = (w->out.stream || output_open(&w->out, w->path)) &&
                           draw_spectrogram(&w->out, &w->picture, &w->look) && output_publish(&w->out);

    output_close(&w->out);
    return published;
}

bool writer_publish(spectra_writer *w)
{
    bool published;

    if (is_heat_map(w))
        published = publish_heat_map(w);
    else
        published = w->format == SPECTRA_NPY && w->out.is_file ? publish_npy(w) : output_publish(&w->out);
    w->published_rows = w->rows;
    w->published_at = seconds_now();
    return published;
}

bool writer_refresh(spectra_writer *w)
{
    if (!w->live || w->rows == w->published_rows)
        return true;
    return (w->format == SPECTRA_PNG && seconds_now() < w->published_at + PICTURE_REFRESH_SECONDS) || writer_publish(w);
}
