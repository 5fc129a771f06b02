/* A file that appears whole or not at all: it is written as a draft, of which a failure or a signal leaves nothing.
 * One may be open at a time. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "files/draft.h"

#include <stdio.h>

typedef struct output {
    const char *name; /* for messages */
    FILE *stream;
    bool is_file; /* not standard output, a pipe or a device, which take each byte as it comes */
    bool is_published;
    draft draft;
} output;

/* Whether `path` is a regular file, or would become one. */
bool output_would_be_file(const char *path);

/* "-" is standard output. Keeps `path`. */
bool output_open(output *out, const char *path);

/* Reports errno against the output, and returns false. */
bool output_fail(const output *out);

bool output_write(output *out, const void *data, size_t bytes);

/* Puts what has been written in place of any earlier file. Later writes extend it, and a failure or a signal then cuts
 * it back to the latest call. */
bool output_publish(output *out);

/* Drops what has not been published. Does nothing to a zeroed or closed output. */
void output_close(output *out);

#endif
