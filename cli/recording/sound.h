/* WAV, FLAC and the other formats of libsndfile. */
#ifndef CLI_SOUND_H
#define CLI_SOUND_H

#include "recording/recording.h"

/* Fills in a recording whose file is open. */
bool sound_describe(recording *r);

/* recording_read() for a recording with a decoder. */
int64_t sound_decode(recording *r, void *to, int64_t most);

/* Does nothing without a decoder. */
void sound_close(recording *r);

#endif
