/* A file or a pipe that is being read. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <stdbool.h>
#include <stdint.h>

enum { UNKNOWN_LENGTH = -1 };
enum { PIPE_WAIT_MILLISECONDS = 20 }; /* how late a result may be while a pipe is quiet, against idle wake-ups */

typedef struct input {
    char *name; /* for messages; NULL while closed */
    int descriptor;
    int64_t bytes;               /* UNKNOWN_LENGTH for a pipe */
    struct input_stream *stream; /* NULL, or what unpacks the bytes that input_read() gives */
} input;

typedef struct input_stream {
    int64_t (*read)(const input *in, void *to, int64_t bytes); /* returns how many, or -1 after a report */
    void (*close)(struct input_stream *stream);
    int64_t position;
} input_stream;

typedef struct file_range {
    int64_t offset, bytes;
} file_range;

/* "-" is standard input. */
bool input_open(input *in, const char *path);

/* The same file, with a shared position. */
bool input_duplicate(input *copy, const input *in);

/* Does nothing to a zeroed or closed input. */
void input_close(input *in);

bool input_is_pipe(const input *in);

/* Whether a read would return within that time. */
bool input_is_ready(const input *in, int milliseconds);

/* Reads up to `bytes`, a multiple of `unit`, and stops early after any whole unit if a pipe has no more yet. Returns
 * the bytes read, or -1 after a report. 0, or a part of a unit, means that the input has ended. */
int64_t input_read(const input *in, void *to, int64_t bytes, int64_t unit);

/* Reads all of `bytes`, or reports that the input ends inside its `part`. */
bool input_read_all(const input *in, void *to, int64_t bytes, const char *part);

/* Reads that many bytes, and drops them. */
bool input_discard(const input *in, int64_t bytes);

/* For files alone, and in a stream only forwards. */
bool input_seek(const input *in, int64_t offset);

/* The offset of the next read; 0 in a pipe. */
int64_t input_position(const input *in);

/* Whether the file has `bytes` bytes at `offset`, which it then copies. Reports nothing, and does not move. A pipe
 * shows only its next bytes, whatever the offset, and only those that have come together. */
bool input_peek(const input *in, int64_t offset, void *to, int64_t bytes);

/* Whether `path` is another name for the same file. */
bool input_is_at(const input *in, const char *path);
bool are_one_file(const char *path, const char *other);

#endif
