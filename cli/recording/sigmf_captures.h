/* What SigMF's captures and annotations say of the samples: their centre frequency, their place and their time. */
#ifndef CLI_SIGMF_CAPTURES_H
#define CLI_SIGMF_CAPTURES_H

#include "recording/recording.h"
#include "recording/sigmf_json.h"

/* For a recording whose type, channels and rate are set. `dataset` lies in its open file. */
bool sigmf_read_captures(recording *r, fields metadata, file_range dataset);

#endif
