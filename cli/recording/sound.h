/* WAV, FLAC and the other formats of libsndfile. */
#ifndef CLI_SOUND_H
#define CLI_SOUND_H

#include "recording/recording.h"

/* Fills in a recording whose file is open. */
bool sound_describe(recording *r);

#endif
