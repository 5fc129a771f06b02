/* Members of a tar file, compressed or not, or of a zip file, through libarchive. */
#ifndef CLI_ARCHIVE_H
#define CLI_ARCHIVE_H

#include "files/input.h"

typedef struct archive_member {
    char *path;
    int64_t position; /* among all entries */
    file_range range; /* with an offset of 0 unless it lies in the file as it is, in one piece */
} archive_member;

/* The regular files, without those in which macOS keeps the attributes of others. */
typedef struct archive_index {
    const input *file;
    archive_member *members;
    int64_t count;
} archive_index;

/* Walks the whole archive, which shows any damage before the work starts. Keeps `file`. Release the index even after a
 * failure. */
bool archive_index_read(archive_index *index, const input *file);
void archive_index_release(archive_index *index);

/* Opens the one member whose file name is `name` or, where that starts with a dot, ends in it, whatever the case; none,
 * or several, is a failure. It lies at `range` of `member`, which bears the archive's name. Close the member, even
 * after a failure, before opening another. */
bool archive_open_member(const archive_index *index, const char *name, input *member, file_range *range);

#endif
