/* Members of a tar file, through libarchive. */
#ifndef CLI_ARCHIVE_H
#define CLI_ARCHIVE_H

#include "files/input.h"

/* Opens the one regular member whose name ends in `extension`; none, or several, is a failure. It lies at `range` of
 * `member`, which bears the archive's name. Close the member, even after a failure, before opening another. */
bool archive_open_member(const input *archive, const char *extension, input *member, file_range *range);

#endif
