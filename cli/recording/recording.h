/* A recording as it is stored: what its samples are, where they lie, and how to read them in order. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "files/element.h"
#include "files/input.h"
#include "recording/trailer.h"
#include "recording/tuning.h"

#define RAW_TYPE_NAMES "cf32, cf64, ci32, ci16, ci8, cu8, f32, f64 or i16"

enum { MAX_CHANNELS = 1 << 16 };

/* Samples that lie together in the file. */
typedef struct span {
    int64_t offset;
    int64_t samples; /* of each channel; UNKNOWN_LENGTH runs to the end of a pipe */
} span;

/* Samples that were lost before they could be stored. */
typedef struct gap {
    int64_t before; /* the stored sample that follows them */
    int64_t samples;
} gap;

/* The stretch that is read. */
typedef struct excerpt {
    int64_t first;   /* stored samples before it */
    int64_t start;   /* the same, with those that were lost in gaps */
    int64_t samples; /* or UNKNOWN_LENGTH */
    bool is_cut_short;
    int64_t left; /* to read, if it is */
} excerpt;

typedef struct recording {
    input file;
    element_type type;
    bool is_bounded; /* the numbers are, or were decoded from, integers: all finite, and none very small or large */
    float *codebook; /* NULL, or the number that each stored byte stands for, as in mu-law */
    int64_t channels;
    double zero, scale;  /* a stored number x stands for (x - zero) * scale */
    double rate, center; /* in Hz; 0 where the file does not say */
    bool rate_is_blank;  /* the file has a field for it, with no rate in it */
    tuning tuning;       /* what else shows it to be I/Q from a radio; the two above do not include it */
    int64_t samples;     /* of each channel, or UNKNOWN_LENGTH */
    gap *gaps;           /* in order */
    int64_t gap_count;
    excerpt excerpt; /* once that is taken, the gaps are those within it, and count from its first sample */

    /* The samples come from a decoder, or else straight from the spans. */
    struct decoder *decoder;
    span *spans;
    int64_t span_count;
    bool planar;         /* the one span holds a channel after another, instead of a sample of each in turn */
    chunk_layout chunks; /* of what may follow the span in a pipe */

    int64_t current_span, read_from_span;
} recording;

typedef struct decoder {
    int64_t (*read)(recording *r, void *to, int64_t most); /* as recording_read() */
    bool (*seek)(recording *r, int64_t sample);            /* false, with no report, if it cannot */
    void (*close)(struct decoder *self);
} decoder;

/* Does nothing to a zeroed recording. */
void recording_close(recording *r);

/* Makes a planar recording one of `count` channels, those from `first` on, so that the others are never read. */
void recording_keep_planes(recording *r, int64_t first, int64_t count);

/* Bytes of one sample of every channel. */
int64_t recording_sample_bytes(const recording *r);

/* Reads up to `most` samples of every channel, arranged as they are stored. Returns how many, 0 at the end, or -1 after
 * a report. */
int64_t recording_read(recording *r, void *to, int64_t most);

/* ---- For the readers of each format ---- */

/* A datatype as SigMF spells it, where the leading r and the trailing _le are optional, or as SoX and FFmpeg do:
 * "cf32", "ri16_be", "u8", "cs8", "s16le". */
bool recording_parse_type(const char *name, element_type *type);

/* Sets the type, with the zero and the scale that map an integer's range to -1..1. */
void recording_set_type(recording *r, element_type type);

/* Appends the whole samples among `bytes` bytes, which may be UNKNOWN_LENGTH, and warns about a remainder. */
bool recording_add_span(recording *r, int64_t offset, int64_t bytes);

bool recording_add_gap(recording *r, gap lost);

#endif
