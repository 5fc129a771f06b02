/* Streams a signal through an FIR filter, and takes out the filter's delay. */
#ifndef CLI_FILTER_STREAM_H
#define CLI_FILTER_STREAM_H

#include "array/array.h"
#include "filter/sink.h"
#include "recording/signal_reader.h"

typedef struct fir_filter {
    array taps; /* doubles; complex only for a complex signal */
    int64_t decimation;
    double shift; /* in cycles a sample, before the taps */
} fir_filter;

/* Output k has the middle tap, or the earlier of two, on input k * decimation, for as long as there is such an input.
 * Zeros stand in before the first and after the last. */
bool filter_stream(brim_device *device, const fir_filter *filter, signal_reader *source, sink *to);

#endif
