/* Sound whose samples come through libsndfile's decoders. */
#ifndef CLI_SOUND_DECODER_H
#define CLI_SOUND_DECODER_H

#include "recording/recording.h"
#include "recording/sound_file.h"

/* Takes over `sound` if it succeeds. */
bool sound_start_decoder(recording *r, sound_file *sound);

#endif
