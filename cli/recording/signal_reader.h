/* One real or complex signal out of a recording, in a form that the library loads. */
#ifndef CLI_SIGNAL_READER_H
#define CLI_SIGNAL_READER_H

#include "recording/recording.h"

enum { NO_CHANNEL = -1 };

typedef struct signal_reader {
    recording *source;
    int64_t channel;
    bool is_complex;

    /* What signal_read() gives. */
    brim_precision precision;
    brim_input input;
    double input_zero;

    char *staging; /* NULL where the stored samples need no change */
    int64_t staging_samples;
    bool ended;
} signal_reader;

/* Takes a channel, or with `iq` that one and the next as real and imaginary part. */
bool signal_open(signal_reader *s, recording *source, int64_t channel, bool iq);
void signal_close(signal_reader *s);

/* Makes signal_read() give doubles from now on. */
bool signal_widen(signal_reader *s);

/* Makes `input_zero` 0 from now on, by converting the samples here if need be. */
bool signal_remove_zero(signal_reader *s);

/* Returns how many samples it read, up to `most`; 0 at the end, or -1 after a report. */
int64_t signal_read(signal_reader *s, void *to, int64_t most);

#endif
