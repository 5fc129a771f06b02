/* A sound file whose header libsndfile has read. Tags around a file mislead libsndfile in most formats, so it is shown
 * only the part between them. */
#ifndef CLI_SOUND_FILE_H
#define CLI_SOUND_FILE_H

#include "recording/sound_log.h"
#include "recording/trailer.h"

/* A program that writes to a pipe cannot know the length, and states 0 or about the greatest that fits. */
#define LEAST_PLACEHOLDER_BYTES 0x7e000000

typedef struct sound_file {
    SNDFILE *handle;
    SF_INFO info;
    int container, encoding; /* libsndfile's SF_FORMAT_ type and subtype */
    sound_log log;           /* as it was after the header */
    chunk_layout chunks;

    const input *file;
    int64_t start, end, position; /* in a file: the part that libsndfile sees, and where it will read next */
    int read_error;
} sound_file;

/* Returns NULL after a report. Keeps `in`. */
sound_file *sound_file_open(const input *in);

/* Reads the header again, of a file that is taken to end at `end`. */
bool sound_file_shorten(sound_file *sound, int64_t end);

/* NULL does nothing. */
void sound_file_close(sound_file *sound);

/* Refuses a file that is shorter than a length in its header, unless that is a placeholder. */
bool sound_file_check_whole(const sound_file *sound);

#endif
