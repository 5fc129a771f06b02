/* Where rows of spectra go: a .npy file, CSV, or a picture. */
#ifndef CLI_WRITER_H
#define CLI_WRITER_H

#include "spectra/charts.h"

typedef enum spectra_format { SPECTRA_NPY, SPECTRA_CSV, SPECTRA_PNG } spectra_format;

typedef struct spectra_writer {
    /* Set by the caller. */
    spectra spectra;
    const char *path;
    spectra_format format;
    chart_look look;
    int64_t most_peaks;                   /* to find in a single spectrum, which then does not go to standard output */
    bool live;                            /* rows are published as they come, since the input may never end */
    int64_t expected_rows, expected_hops; /* 0 if the length of the input is unknown */

    output out;
    heat_map picture;
    peak_list peaks;
    int64_t rows, published_rows;
    double published_at;
} spectra_writer;

/* Goes by the extension; "-" is CSV on standard output. */
bool writer_choose_format(const char *path, spectra_format *format);

/* Close the writer even after a failure. */
bool writer_open(spectra_writer *w);
void writer_close(spectra_writer *w);

/* The rows have every bin, and are overwritten. */
bool writer_add(spectra_writer *w, const spectra_rows *rows);

/* Makes the precision double, that of the rows so far too. */
bool writer_widen(spectra_writer *w);

/* Makes the output a whole file with every row so far. */
bool writer_publish(spectra_writer *w);

/* Publishes new rows if the writer is live and it is time to. */
bool writer_refresh(spectra_writer *w);

#endif
