/* Which reader a recording goes to. */
#ifndef CLI_OPEN_H
#define CLI_OPEN_H

#include "recording/recording.h"

/* `format` may be NULL, to go by the file's name. Whatever is not named as raw samples, .npy or SigMF is left for
 * libsndfile to recognise. Close the recording even after a failure. */
bool recording_open(recording *r, const char *path, const char *format);

#endif
