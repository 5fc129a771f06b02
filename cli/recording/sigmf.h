/* SigMF recordings: JSON metadata beside a file of raw samples. */
#ifndef CLI_SIGMF_H
#define CLI_SIGMF_H

#include "recording/recording.h"

#include <jansson.h>

/* `path` names the metadata, the samples, or what the two names share. */
bool sigmf_open(recording *r, const char *path);

/* Fills in a recording whose file of samples is open. `name` is the metadata's, for messages. */
bool sigmf_describe(recording *r, const json_t *metadata, const char *name);

#endif
