/* SigMF recordings: JSON metadata beside a file of raw samples. */
#ifndef CLI_SIGMF_H
#define CLI_SIGMF_H

#include "recording/recording.h"

#define SIGMF_META ".sigmf-meta"
#define SIGMF_DATA ".sigmf-data"

bool sigmf_is_named(const char *path);

/* `path` names an archive, the metadata, the samples, or what those two names share. */
bool sigmf_open(recording *r, const char *path);

bool sigmf_open_archive(recording *r, const char *path);

/* These two return text for free(), or NULL after a report. The first is the path of a pair's file with that
 * extension, in capitals if `path` has them; the second, metadata for floats or doubles. */
char *sigmf_partner_of(const char *path, const char *extension);
char *sigmf_compose(element_type type, double rate, double center);

#endif
