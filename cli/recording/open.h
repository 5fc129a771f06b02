/* Which reader a recording goes to. */
#ifndef CLI_OPEN_H
#define CLI_OPEN_H

#include "recording/recording.h"

#define FORMAT_NAMES "cf32, cf64, ci32, ci16, ci8, cu8, f32, f64, i16, wav, flac, npy or sigmf"

/* `format` may be NULL, to go by the extension. Close the recording even after a failure. */
bool recording_open(recording *r, const char *path, const char *format);

#endif
