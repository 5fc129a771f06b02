/* A recording as it is stored: what its samples are, where they lie, and how to read them in order. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "files/element.h"
#include "files/input.h"

#define FORMAT_NAMES "cf32, cf64, ci32, ci16, ci8, cu8, f32, f64, i16, wav, flac, npy or sigmf"

enum { MAX_CHANNELS = 1 << 16 };

/* Samples that lie together in the file. */
typedef struct span {
    int64_t offset;
    int64_t samples; /* of each channel; UNKNOWN_LENGTH runs to the end of a pipe */
} span;

typedef struct recording {
    input file;
    element_type type;
    int64_t channels;
    double zero, scale;  /* a stored number x stands for (x - zero) * scale */
    double rate, center; /* in Hz; 0 where the file does not say */
    int64_t samples;     /* of each channel, or UNKNOWN_LENGTH */

    /* The samples come from a decoder, or else straight from the spans. */
    struct decoder *decoder;
    span *spans;
    int64_t span_count;
    bool planar; /* the one span holds a channel after another, instead of a sample of each in turn */

    int64_t current_span, read_from_span;
} recording;

/* `format` may be NULL, to go by the extension. Close the recording even after a failure. */
bool recording_open(recording *r, const char *path, const char *format);
void recording_close(recording *r);

/* Bytes of one sample of every channel. */
int64_t recording_sample_bytes(const recording *r);

/* Reads up to `most` samples of every channel, arranged as they are stored. Returns how many, 0 at the end, or -1 after
 * a report. */
int64_t recording_read(recording *r, void *to, int64_t most);

/* ---- For the readers of each format ---- */

/* A datatype as SigMF spells it, where the leading r and the trailing _le are optional: "cf32", "ri16_be", "u8". */
bool recording_parse_type(const char *name, element_type *type);

/* Sets the type, with the zero and the scale that map an integer's range to -1..1. */
void recording_set_type(recording *r, element_type type);

/* Appends the whole samples among `bytes` bytes, which may be UNKNOWN_LENGTH, and warns about a remainder. */
bool recording_add_span(recording *r, int64_t offset, int64_t bytes);

#endif
