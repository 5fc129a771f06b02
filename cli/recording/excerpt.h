/* Reading only a stretch of a recording. */
#ifndef CLI_EXCERPT_H
#define CLI_EXCERPT_H

#include "recording/recording.h"

/* Keeps what lies from `start` up to `end`, in samples that count those lost in gaps; an `end` of INT64_MAX is none. It
 * comes once, before any reading. Files seek, and anything else is read up to there. */
bool recording_take_excerpt(recording *r, int64_t start, int64_t end);

#endif
