#include "files/input.h"

#include "base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 }; /* slack for a radio that cannot wait, against the kernel's limit for a user */
enum { DISCARD_BYTES = 1 << 16 };

static bool fail_to_read(const char *name)
{
    return FAIL("cannot read %s: %s", name, strerror(errno));
}

static bool measure(input *in)
{
    struct stat status;

    if (in->descriptor < 0 || fstat(in->descriptor, &status) != 0)
        return fail_to_read(in->name);
    if (S_ISDIR(status.st_mode))
        return FAIL("cannot read %s: it is a directory", in->name);
    if (isatty(in->descriptor))
        return FAIL("%s is a terminal; pipe samples into it, or name a file", in->name);
    if (S_ISFIFO(status.st_mode))
        fcntl(in->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    in->bytes = S_ISREG(status.st_mode) ? status.st_size : UNKNOWN_LENGTH;
    return true;
}

bool input_open(input *in, const char *path)
{
    const bool standard = strcmp(path, "-") == 0;

    *in = (input){.name = allocate_text("%s", standard ? "standard input" : path)};
    if (!in->name)
        return false;
    in->descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (measure(in))
        return true;
    input_close(in);
    return false;
}

bool input_duplicate(input *copy, const input *in)
{
    *copy = (input){.name = allocate_text("%s", in->name), .bytes = in->bytes};
    return copy->name && ((copy->descriptor = dup(in->descriptor)) >= 0 || fail_to_read(in->name));
}

void input_close(input *in)
{
    if (in->stream)
        in->stream->close(in->stream);
    if (in->name && in->descriptor >= 0)
        close(in->descriptor);
    free(in->name);
    *in = (input){0};
}

bool input_is_pipe(const input *in)
{
    return in->bytes == UNKNOWN_LENGTH;
}

bool input_is_ready(const input *in, int milliseconds)
{
    return !input_is_pipe(in) || poll(&(struct pollfd){.fd = in->descriptor, .events = POLLIN}, 1, milliseconds) > 0;
}

static int64_t read_some(const input *in, void *to, int64_t bytes)
{
    const int64_t got = in->stream ? in->stream->read(in, to, bytes) : read(in->descriptor, to, (size_t)bytes);

    if (in->stream)
        in->stream->position += got;
    else if (got < 0)
        fail_to_read(in->name);
    return got;
}

int64_t input_read(const input *in, void *to, int64_t bytes, int64_t unit)
{
    int64_t done = 0;

    while (done < bytes && (done == 0 || done % unit != 0 || input_is_ready(in, 0))) {
        const int64_t got = read_some(in, (char *)to + done, bytes - done);

        if (got <= 0)
            return got < 0 ? -1 : done;
        done += got;
    }
    return done;
}

bool input_read_all(const input *in, void *to, int64_t bytes, const char *part)
{
    const int64_t got = input_read(in, to, bytes, bytes);

    return got == bytes || (got >= 0 && FAIL("%s is truncated: it ends inside its %s", in->name, part));
}

bool input_discard(const input *in, int64_t bytes)
{
    char dropped[DISCARD_BYTES];

    for (; bytes > 0; bytes -= DISCARD_BYTES)
        if (!input_read_all(in, dropped, MIN(bytes, DISCARD_BYTES), "data"))
            return false;
    return true;
}

bool input_seek(const input *in, int64_t offset)
{
    if (in->stream)
        return input_discard(in, offset - in->stream->position);
    return lseek(in->descriptor, offset, SEEK_SET) >= 0 || fail_to_read(in->name);
}

int64_t input_position(const input *in)
{
    return input_is_pipe(in) ? 0 : lseek(in->descriptor, 0, SEEK_CUR);
}

static bool peek_pipe(const input *in, void *to, int64_t bytes)
{
    int copy[2];

    if (pipe(copy) != 0)
        return false;

    const bool seen =
        tee(in->descriptor, copy[1], (size_t)bytes, 0) == bytes && read(copy[0], to, (size_t)bytes) == bytes;

    close(copy[0]);
    close(copy[1]);
    return seen;
}

bool input_peek(const input *in, int64_t offset, void *to, int64_t bytes)
{
    return input_is_pipe(in) ? peek_pipe(in, to, bytes) : pread(in->descriptor, to, (size_t)bytes, offset) == bytes;
}

static bool is_at(const struct stat *ours, const char *path)
{
    struct stat other;

    return stat(path, &other) == 0 && ours->st_dev == other.st_dev && ours->st_ino == other.st_ino;
}

bool input_is_at(const input *in, const char *path)
{
    struct stat ours;

    return fstat(in->descriptor, &ours) == 0 && is_at(&ours, path);
}

bool are_one_file(const char *path, const char *other)
{
    struct stat ours;

    return stat(path, &ours) == 0 && is_at(&ours, other);
}
