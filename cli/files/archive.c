#include "files/archive.h"

#include "base/parse.h"
#include "base/report.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define MAX_PACKED_BYTES ((int64_t)1 << 40) /* holes take no room, so a tiny archive could claim any size */

enum { BLOCK_BYTES = 1 << 16, MAX_ENTRIES = 1 << 16 };

/* A member that libarchive must unpack. */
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
    archive_read_support_format_zip(reader);
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_xz(reader);
    if (archive_read_open_fd(reader, in->descriptor, BLOCK_BYTES) == ARCHIVE_OK)
        return reader;
    report("", "%s is not a tar, tar.gz, tar.xz or zip archive, or is damaged", in->name);
    archive_read_free(reader);
    return NULL;
}

/* Returns 1, 0 at the end, or -1 after a report. */
static int next_entry(struct archive *reader, const input *in, struct archive_entry **entry)
{
    const int status = archive_read_next_header(reader, entry);

    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) /* which is about a name that the locale cannot spell */
        return 1;
    if (status == ARCHIVE_EOF)
        return 0;
    fail(reader, in->name);
    return -1;
}

static bool add_member(archive_index *index, archive_member member)
{
    archive_member *members = reallocarray(index->members, (size_t)index->count + 1, sizeof *members);

    if (!members)
        return FAIL("out of memory");
    index->members = members;
    member.path = allocate_text("%s", member.path);
    members[index->count++] = member;
    return member.path != NULL;
}

static bool pass_entry(archive_index *index, struct archive *reader, struct archive_entry *entry, int64_t position)
{
    const char *path = archive_entry_pathname(entry), *name = index->file->name;
    const bool is_plain = archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE &&
                          (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
                          archive_entry_sparse_count(entry) == 0;
    archive_member member = {(char *)path, position, {archive_filter_bytes(reader, 0), archive_entry_size(entry)}};

    if (position == MAX_ENTRIES)
        return FAIL("%s has too many members; the limit is %d", name, MAX_ENTRIES);
    if (archive_read_data_skip(reader) != ARCHIVE_OK)
        return FAIL("%s is truncated or damaged: it ends inside %s", name, path ? path : "a member");
    if (!is_plain || archive_filter_bytes(reader, 0) - member.range.offset < member.range.bytes)
        member.range.offset = 0;
    return !path || archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) ||
           strncmp(file_name_of(path), "._", 2) == 0 || add_member(index, member);
}

bool archive_index_read(archive_index *index, const input *file)
{
    struct archive *reader = open_reader(file);
    struct archive_entry *entry;
    int found = -1;

    *index = (archive_index){.file = file};
    for (int64_t position = 0; reader && (found = next_entry(reader, file, &entry)) > 0; position++)
        if (!pass_entry(index, reader, entry, position))
            break;
    archive_read_free(reader);
    return found == 0;
}

void archive_index_release(archive_index *index)
{
    for (int64_t i = 0; i < index->count; i++)
        free(index->members[i].path);
    free(index->members);
}

static bool find_member(const archive_index *index, const char *name, const archive_member **found)
{
    *found = NULL;
    for (const archive_member *m = index->members; m && m < index->members + index->count; m++) {
        if (*name == '.' ? !has_extension(m->path, name) : strcasecmp(file_name_of(m->path), name) != 0)
            continue;
        if (*found)
            return FAIL("%s holds several %s files; unpack it and name one", index->file->name, name);
        *found = m;
    }
    return *found || FAIL("%s holds no %s file", index->file->name, name);
}

static int64_t read_member(const input *in, void *to, int64_t bytes)
{
    const member_stream *member = (const member_stream *)in->stream;
    const int64_t wanted = MIN(bytes, member->bytes - member->stream.position);
    const int64_t got = archive_read_data(member->reader, to, (size_t)wanted);

    /* A zip file's checksum is compared only by a read that finds the end. */
    if (got < 0 ||
        (member->stream.position + wanted == member->bytes && archive_read_data(member->reader, &(char){0}, 1) < 0)) {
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

static bool stream_member(input *in, const archive_member *wanted)
{
    struct archive_entry *entry;

    if (wanted->range.bytes > MAX_PACKED_BYTES)
        return FAIL("%s claims a sparse or compressed member of %" PRId64 " bytes; the limit is 2^40", in->name,
                    wanted->range.bytes);

    member_stream *member = allocate(1, sizeof *member);

    if (!member)
        return false;
    *member = (member_stream){{.read = read_member, .close = close_member}, open_reader(in), wanted->range.bytes};
    in->stream = &member->stream;

    int found = member->reader ? 1 : -1;

    for (int64_t position = 0; found > 0 && position <= wanted->position; position++)
        found = next_entry(member->reader, in, &entry);
    return found > 0 || (found == 0 && FAIL("%s changed while it was read", in->name));
}

/* Reading a member where it lies spares a copy. */
bool archive_open_member(const archive_index *index, const char *name, input *member, file_range *range)
{
    const archive_member *found;

    if (!find_member(index, name, &found))
        return false;
    *range = found->range;
    return input_duplicate(member, index->file) && (range->offset > 0 || stream_member(member, found));
}
