/* Streams a signal through a pipeline that turns its frames into power spectral density. */
#ifndef CLI_ANALYSIS_H
#define CLI_ANALYSIS_H

#include "recording/signal_reader.h"
#include "spectra/writer.h"

/* Refuses a recording that is known to be shorter than a frame. */
bool analysis_check_length(const recording *r, int64_t samples, int64_t size);

/* For a recording of known length: the rows that it will give, and the hops that it lasts, gaps included. */
int64_t analysis_count_rows(const recording *r, const spectra *s);
int64_t analysis_count_hops(const recording *r, const spectra *s);

/* Sends every row that the writer's `spectra` describes to it, and publishes them. No frame or row spans a gap in the
 * recording. It goes over to double at the first samples whose power float cannot hold. */
bool analyse(brim_device *device, signal_reader *source, const double *window, spectra_writer *writer);

#endif
