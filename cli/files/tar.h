/* Finds members of an uncompressed tar file, which are then read where they lie. */
#ifndef CLI_TAR_H
#define CLI_TAR_H

#include "files/input.h"

/* Finds the one regular member whose name ends in `extension`. None, or several, is a failure. */
bool tar_find(const input *in, const char *extension, file_range *member);

#endif
