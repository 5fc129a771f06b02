#include "spectra/writer.h"

#include "base/parse.h"
#include "base/progress.h"
#include "base/report.h"
#include "files/npy.h"

#include <float.h>
#include <string.h>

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

static bool write_npy_header(spectra_writer *w)
{
    const int64_t shape[] = {w->rows, spectra_bins(&w->spectra)};
    const int skipped = w->spectra.row_frames == ALL_FRAMES;

    return npy_write_header(&w->out, element_floating(w->spectra.precision, false), 2 - skipped, shape + skipped);
}

static bool write_npy_rows(spectra_writer *w, const spectra_rows *rows)
{
    const int64_t row_bytes = spectra_bins(&w->spectra) * element_bytes(element_floating(w->spectra.precision, false));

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
    return (w->published_rows == 0 || output_publish(&w->out)) && seek(&w->out, SEEK_SET) && write_npy_header(w) &&
           seek(&w->out, SEEK_END) && output_publish(&w->out);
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
    for (int64_t bin = 0; bin < spectra_bins(&w->spectra); bin++) {
        fprintf(w->out.stream, "%.*g", DBL_DIG, spectra_frequency(&w->spectra, (double)bin));
        print_value(w, rows, bin);
        fputc('\n', w->out.stream);
    }
}

static void print_heading(const spectra_writer *w)
{
    fputs("time", w->out.stream);
    for (int64_t bin = 0; bin < spectra_bins(&w->spectra); bin++)
        fprintf(w->out.stream, ",%.*g", DBL_DIG, spectra_frequency(&w->spectra, (double)bin));
    fputc('\n', w->out.stream);
}

static void print_rows(const spectra_writer *w, const spectra_rows *rows)
{
    const spectra *s = &w->spectra;
    const int64_t bins = spectra_bins(s);

    if (w->rows == 0)
        print_heading(w);
    for (int64_t row = 0; row < rows->count; row++) {
        const double first = (double)(rows->first_frame + row * s->row_frames);

        fprintf(w->out.stream, "%.*g", DBL_DIG,
                spectra_time(s, first + (double)(spectra_frames_in_row(s, rows, row) - 1) / 2));
        for (int64_t bin = 0; bin < bins; bin++)
            print_value(w, rows, row * bins + bin);
        fputc('\n', w->out.stream);
    }
}

static bool write_csv_rows(const spectra_writer *w, const spectra_rows *rows)
{
    progress_erase(); /* the rows may be going to the same terminal */
    if (w->spectra.row_frames == ALL_FRAMES)
        print_spectrum(w, rows);
    else
        print_rows(w, rows);
    return !ferror(w->out.stream) || output_fail(&w->out);
}

/* ---- Any format ---- */

bool writer_open(spectra_writer *w)
{
    return output_open(&w->out, w->path) && (w->format != SPECTRA_PNG || picture_create(&w->picture, &w->spectra));
}

void writer_close(spectra_writer *w)
{
    output_close(&w->out);
    picture_release(&w->picture);
}

bool writer_add(spectra_writer *w, const spectra_rows *rows)
{
    if (w->format == SPECTRA_PNG)
        picture_add(&w->picture, rows);
    else if (!(w->format == SPECTRA_NPY ? write_npy_rows(w, rows) : write_csv_rows(w, rows)))
        return false;
    w->rows += rows->count;
    return true;
}

/* A picture cannot be extended, so each is a new file. */
static bool publish_picture(spectra_writer *w)
{
    const bool published = (w->out.stream || output_open(&w->out, w->path)) &&
                           picture_write(&w->picture, &w->out, w->levels) && output_publish(&w->out);

    output_close(&w->out);
    return published;
}

bool writer_publish(spectra_writer *w)
{
    bool published;

    if (w->format == SPECTRA_PNG)
        published = publish_picture(w);
    else
        published = w->format == SPECTRA_NPY ? publish_npy(w) : output_publish(&w->out);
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
