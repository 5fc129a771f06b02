/* Where a WAV file's samples really end. Recorders that are stopped abruptly leave a length of 0, and those that pass
 * 4 GiB let it wrap. */
#ifndef CLI_WAV_LENGTH_H
#define CLI_WAV_LENGTH_H

#include "files/input.h"

typedef struct wav_data {
    int64_t offset;
    int64_t bytes;
    int64_t stated_bytes;
} wav_data;

/* For a RIFF or RF64 file. Returns false, without a report, if it has no data chunk. */
bool wav_find_data(const input *in, wav_data *data);

#endif
