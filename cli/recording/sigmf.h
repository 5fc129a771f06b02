/* SigMF recordings: JSON metadata beside a file of raw samples. */
#ifndef CLI_SIGMF_H
#define CLI_SIGMF_H

#include "recording/recording.h"

/* `path` names an archive, the metadata, the samples, or what those two names share. */
bool sigmf_open(recording *r, const char *path);

/* Fills in a recording whose open file is an archive. */
bool sigmf_describe_archive(recording *r);

#endif
