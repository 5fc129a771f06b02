/* The bytes that follow a recording's stated length. libsndfile ignores them, but they show whether that length is
 * true: recorders that are stopped abruptly leave a length of 0, those that pass 4 GiB let it wrap, and cat joins
 * files. */
#ifndef CLI_TRAILER_H
#define CLI_TRAILER_H

#include "files/input.h"

#include <stddef.h>

/* How a container frames what it holds: a name, a length, and the body. */
typedef struct chunk_layout {
    int name_bytes, length_bytes; /* both 0 where there are no chunks */
    bool big_endian;
    bool length_counts_header;
} chunk_layout;

typedef enum trailer_kind {
    TRAILER_METADATA, /* nothing but chunks, the tags that music players append, and padding */
    TRAILER_CHAINED,  /* another recording */
    TRAILER_UNKNOWN,
    TRAILER_UNREADABLE /* after a report */
} trailer_kind;

trailer_kind trailer_classify(const uint8_t *bytes, size_t count, chunk_layout layout);

/* The same for a file from `offset` on, or for the rest of a pipe. */
trailer_kind trailer_examine(const input *in, int64_t offset, chunk_layout layout);

/* Where the metadata at the end of a file starts, from `offset` on; the file's size if there is none. */
int64_t trailer_find(const input *in, int64_t offset, chunk_layout layout);

/* Whether it is metadata. If not, reports what follows the `samples` that the header states. */
bool trailer_accept(trailer_kind kind, const input *in, int64_t samples);

/* Passes the ID3v2 tags at `*offset` of a file, or at the front of a pipe. */
bool tags_skip(const input *in, int64_t *offset);

#endif
