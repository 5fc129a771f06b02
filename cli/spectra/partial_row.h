/* A row whose frames come from more than one pipeline, and so are combined here. */
#ifndef CLI_PARTIAL_ROW_H
#define CLI_PARTIAL_ROW_H

#include "spectra/writer.h"

typedef struct partial_row {
    double *values; /* for free() */
    int64_t first_sample, frames;
} partial_row;

/* Takes in rows, none of which may run past the end of one of the writer's, and writes each that they complete. */
bool partial_row_add(partial_row *p, const spectra_rows *rows, int64_t frames_each, spectra_writer *writer);

/* Writes the row as it is, unless it has no frames. */
bool partial_row_flush(partial_row *p, spectra_writer *writer);

#endif
