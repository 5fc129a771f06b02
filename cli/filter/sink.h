/* Where a signal goes: .npy, WAV, SigMF or raw samples, by the name. */
#ifndef CLI_SINK_H
#define CLI_SINK_H

#include "files/element.h"
#include "files/input.h"
#include "files/output.h"

#include <sndfile.h>

typedef struct sink {
    /* Set by the caller. */
    const char *path;
    element_type given;  /* of what sink_write() gets: floats or doubles */
    double rate, center; /* in Hz; a rate of 0 is unknown */
    int64_t expected;    /* samples, or UNKNOWN_LENGTH */

    const struct sink_format *format;
    element_type stored;
    int64_t samples;
    output out;
    char *data_path; /* of a SigMF pair */
    SNDFILE *sound;
    struct archive *archive;
} sink;

/* Refuses to replace `source`. Close the sink even after a failure. */
bool sink_open(sink *s, const input *source);
void sink_close(sink *s);

bool sink_write(sink *s, const void *samples, int64_t count);

bool sink_publish(sink *s);

#endif
