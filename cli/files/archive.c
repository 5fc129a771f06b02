#include "files/archive.h"

#include "base/parse.h"
#include "base/report.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_SPARSE_BYTES ((int64_t)1 << 40) /* holes take no room, so a tiny archive could claim any size */

enum { BLOCK_BYTES = 1 << 16 };

/* A member that does not lie in one piece. */
typedef struct member_stream {
    input_stream stream;
    struct archive *reader;
    int64_t bytes;
} member_stream;

static bool fail(struct archive *reader, const char *name)
{
    const char *cause = archive_error_string(reader);

    return FAIL("%s is truncated or damaged: %s", name, cause ? cause : "libarchive gives no cause");
}

static struct archive *open_reader(const input *in)
{
    struct archive *reader = input_seek(in, 0) ? archive_read_new() : NULL;

    if (!reader)
        return NULL;
    archive_read_support_format_tar(reader);
    if (archive_read_open_fd(reader, in->descriptor, BLOCK_BYTES) == ARCHIVE_OK)
        return reader;
    report("", "%s is not an uncompressed tar archive", in->name);
    archive_read_free(reader);
    return NULL;
}

static bool skip_member(struct archive *reader, const input *in, const char *path)
{
    return archive_read_data_skip(reader) == ARCHIVE_OK || FAIL("%s is truncated: it ends inside %s", in->name, path);
}

/* Goes on to the next regular member whose name ends in `extension`. Returns 1, 0 at the end, or -1 after a report. */
static int find_next(struct archive *reader, const input *in, const char *extension, struct archive_entry **entry)
{
    int status;

    /* A warning is about a name that the locale cannot spell. */
    while ((status = archive_read_next_header(reader, entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
        const char *path = archive_entry_pathname(*entry);

        if (!path)
            continue;
        if (archive_entry_filetype(*entry) == AE_IFREG && !archive_entry_hardlink(*entry) &&
            has_extension(path, extension))
            return 1;
        if (!skip_member(reader, in, path))
            return -1;
    }
    if (status == ARCHIVE_EOF)
        return 0;
    fail(reader, in->name);
    return -1;
}

/* Walks the whole archive, which shows any damage before the work starts. Says where the member lies if it does so in
 * one piece, and otherwise gives it an offset of 0. */
static bool locate(const input *in, const char *extension, file_range *range)
{
    struct archive *reader = open_reader(in);
    struct archive_entry *entry;
    int count = 0, found = -1;

    while (reader && count < 2 && (found = find_next(reader, in, extension, &entry)) > 0) {
        const bool has_map = archive_entry_sparse_count(entry) > 0;

        count++;
        *range = (file_range){archive_filter_bytes(reader, 0), archive_entry_size(entry)};
        if (!skip_member(reader, in, archive_entry_pathname(entry))) {
            found = -1;
            break;
        }
        if (has_map || archive_filter_bytes(reader, 0) - range->offset < range->bytes)
            range->offset = 0;
    }
    archive_read_free(reader);
    if (found < 0)
        return false;
    if (count > 1)
        return FAIL("%s holds several %s files; unpack it with tar -xf and name one", in->name, extension);
    return count == 1 || FAIL("%s holds no %s file", in->name, extension);
}

static int64_t read_member(const input *in, void *to, int64_t bytes)
{
    const member_stream *member = (const member_stream *)in->stream;
    const int64_t wanted = MIN(bytes, member->bytes - member->stream.position);
    const int64_t got = archive_read_data(member->reader, to, (size_t)wanted);

    if (got < 0) {
        fail(member->reader, in->name);
        return -1;
    }
    memset((char *)to + got, 0, (size_t)(wanted - got)); /* libarchive leaves out a hole at the end */
    return wanted;
}

static void close_member(input_stream *stream)
{
    archive_read_free(((member_stream *)stream)->reader);
    free(stream);
}

static bool stream_member(input *in, const char *extension, int64_t bytes)
{
    struct archive_entry *entry;

    if (bytes > MAX_SPARSE_BYTES)
        return FAIL("%s claims a sparse member of %" PRId64 " bytes; the limit is 2^40", in->name, bytes);

    member_stream *member = allocate(1, sizeof *member);

    if (!member)
        return false;
    *member = (member_stream){{.read = read_member, .close = close_member}, open_reader(in), bytes};
    in->stream = &member->stream;
    return member->reader && find_next(member->reader, in, extension, &entry) > 0;
}

/* Reading a member where it lies spares a copy. */
bool archive_open_member(const input *archive, const char *extension, input *member, file_range *range)
{
    return locate(archive, extension, range) && input_duplicate(member, archive) &&
           (range->offset > 0 || stream_member(member, extension, range->bytes));
}
