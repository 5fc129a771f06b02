/* A new file that has no name until it is complete, and then takes the place of its target. */
#ifndef CLI_DRAFT_H
#define CLI_DRAFT_H

#include <stdbool.h>

typedef struct draft {
    int descriptor; /* for reading and writing */
    char *target;   /* with symbolic links followed */
    char *name;     /* NULL, except on a file system that has no unnamed files */
} draft;

/* These two return false with errno set, and report nothing. Release the draft even after a failure. */
bool draft_create(draft *d, const char *path);

/* Makes the target hold the draft's bytes, and keep its owner, group, mode, attributes and hard links. `descriptor`
 * then refers to the target, at its end. A failure leaves the target as it was. */
bool draft_commit(draft *d);

/* Frees the strings. The descriptor and any `name` on the disk are the caller's to dispose of. */
void draft_release(draft *d);

#endif
