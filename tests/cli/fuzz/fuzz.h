/* What the fuzz targets share. Each is a libFuzzer program. */
#ifndef FUZZ_H
#define FUZZ_H

#include "recording/recording.h"

#include <stddef.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Fills the one file in memory with these bytes, and returns its path. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Reads a recording of known length to its end, and aborts unless it holds the samples that it promised. */
void fuzz_read_through(recording *r);

#endif
