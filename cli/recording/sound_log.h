/* What libsndfile has found out about a file, and tells only in its log. It reads on regardless, with wrong values. */
#ifndef CLI_SOUND_LOG_H
#define CLI_SOUND_LOG_H

#include <sndfile.h>
#include <stdbool.h>
#include <stdint.h>

/* A number that the log lacks is 0. */
typedef struct sound_log {
    /* From the format chunk of WAV, RF64 and W64. */
    int64_t block_bytes, sample_bits;
    int extensible_encoding; /* an SF_FORMAT_ subtype other than integers; libsndfile overlooks it in W64 */

    int64_t data_chunk_bytes; /* as stated; libsndfile reads W64 to the end of the file */
    int64_t missed_length;    /* a stated length that the file falls short of */
    int64_t whole_length;     /* that RIFF, FORM or W64's riff states */
    int losses;               /* how often a decoder met a hole, or an end that came too soon */
    bool short_read;
    bool is_full;            /* so that later findings are missing */
    int64_t voc_block_bytes; /* of the first block; libsndfile takes the headers of any others for samples */
} sound_log;

/* `sound` is NULL for the latest file that failed to open. */
sound_log sound_log_read(SNDFILE *sound);

sound_log sound_log_parse(const char *text);

#endif
