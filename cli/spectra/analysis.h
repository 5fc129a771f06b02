/* Streams a signal through a pipeline that turns its frames into power spectral density. */
#ifndef CLI_ANALYSIS_H
#define CLI_ANALYSIS_H

#include "recording/signal_reader.h"
#include "spectra/writer.h"

/* Refuses a recording that is known to be shorter than a frame. */
bool analysis_check_length(const recording *r, int64_t samples, int64_t size);

/* Sends every row that the writer's `spectra` describes to it, and publishes them. */
bool analyse(brim_device *device, signal_reader *source, const double *window, spectra_writer *writer);

#endif
