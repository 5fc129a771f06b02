/* SigMF recordings: JSON metadata beside a file of raw samples. */
#ifndef CLI_SIGMF_H
#define CLI_SIGMF_H

#include "recording/recording.h"

bool sigmf_is_named(const char *path);

/* `path` names an archive, the metadata, the samples, or what those two names share. */
bool sigmf_open(recording *r, const char *path);

bool sigmf_open_archive(recording *r, const char *path);

#endif
