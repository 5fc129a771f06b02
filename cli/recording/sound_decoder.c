#include "recording/sound_decoder.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/interrupt.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    PIPE_SAMPLES = 4096,        /* a decoder waits for all that it is asked for: delay against the number of calls */
    READ_AHEAD_BYTES = 1 << 16, /* more than any decoder reads beyond its last sample */
    SIGNATURE_BYTES = 8,
    VOC_HEADER_BYTES = 64,     /* at most */
    PARTIAL_BLOCK_BYTES = 4096 /* by which a decoder may miss the end of its last block */
};

typedef struct sound_decoder {
    decoder base;
    sound_file *sound;
    int64_t header_end; /* no later than this in the file */
    int64_t decoded;
} sound_decoder;

/* Whether a stream's header starts here. Only the first stream of a file is decoded. */
static bool is_signature(const uint8_t *bytes)
{
    static const char signatures[][SIGNATURE_BYTES + 1] = {"OggS\0\2\0\0", "fLaC\0\0\0\x22", "fLaC\x80\0\0\x22",
                                                           "\0Xing\0\0\0", "\0Info\0\0\0",   "NIST_1A\n"};

    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(bytes, signatures[i], SIGNATURE_BYTES) == 0)
            return true;
    return false;
}

/* A decoder reads ahead, so where it stopped is known only roughly. */
static bool has_second_stream(const sound_decoder *d)
{
    const input *in = d->sound->file;
    uint8_t piece[READ_AHEAD_BYTES];
    bool seen_own = false;

    for (int64_t at = MAX(d->sound->position - READ_AHEAD_BYTES, d->sound->start); at + SIGNATURE_BYTES <= in->bytes;) {
        const int64_t count = MIN(in->bytes - at, READ_AHEAD_BYTES);

        if (!input_peek(in, at, piece, count))
            break;
        for (int64_t i = 0; i + SIGNATURE_BYTES <= count; i++, at++) {
            if (!is_signature(piece + i))
                continue;
            if (seen_own || at >= d->header_end)
                return true;
            seen_own = true;
        }
    }
    return false;
}

/* What a decoder has left of a pipe may start anywhere in a stream, so any page of Ogg counts. */
static trailer_kind examine_rest_of_ogg_pipe(const input *in)
{
    char piece[READ_AHEAD_BYTES];
    const int64_t count = input_read(in, piece, sizeof piece, sizeof piece);

    if (count < 0)
        return TRAILER_UNREADABLE;
    return memmem(piece, (size_t)count, "OggS", 4) ? TRAILER_CHAINED : TRAILER_METADATA;
}

static trailer_kind examine_rest(const sound_decoder *d, const input *in)
{
    const sound_file *sound = d->sound;

    if (sound->container == SF_FORMAT_OGG && input_is_pipe(in))
        return examine_rest_of_ogg_pipe(in);
    if (sound->chunks.name_bytes == 0 && has_second_stream(d))
        return TRAILER_CHAINED;

    const bool has_whole_blocks =
        sound->log.block_bytes > 0 && sound->log.data_chunk_bytes % sound->log.block_bytes == 0;

    if (input_is_pipe(in) ? sound->chunks.name_bytes == 0
                          : !has_whole_blocks && sound->end - sound->position < PARTIAL_BLOCK_BYTES)
        return TRAILER_METADATA;
    return trailer_examine(in, sound->position, sound->chunks);
}

/* A decoder of blocks makes up those that it lacks. Most files are checked beforehand, but a pipe cannot be. */
static bool is_inventing(const sound_file *sound)
{
    return (sound->container == SF_FORMAT_SDS || (input_is_pipe(sound->file) && sound->chunks.name_bytes > 0)) &&
           sound_log_read(sound->handle).short_read;
}

/* Why decoding stopped too soon, or NULL if it did not. */
static const char *damage(const sound_decoder *d, const recording *r)
{
    const sound_file *sound = d->sound;
    const sound_log log = sound_log_read(sound->handle);
    const bool is_known = r->samples != UNKNOWN_LENGTH;

    if (sound->read_error != 0)
        return strerror(sound->read_error);
    if (sf_error(sound->handle) != SF_ERR_NO_ERROR && d->decoded != r->samples) /* else it stumbled over padding */
        return sf_strerror(sound->handle);
    if (log.losses > sound->log.losses || is_inventing(sound) ||
        (log.is_full && sound->container == SF_FORMAT_OGG && !is_known && !input_is_pipe(&r->file)))
        return "a part of it is missing";
    return d->decoded < r->samples ? "its header promises more" : NULL;
}

static bool check_end(const sound_decoder *d, const recording *r)
{
    if (interrupt_has_come())
        return true;

    const char *cause = damage(d, r);
    const trailer_kind rest = examine_rest(d, &r->file);

    if (cause && rest != TRAILER_CHAINED && rest != TRAILER_UNREADABLE)
        return FAIL("%s is truncated or damaged after %" PRId64 " samples: %s", r->file.name, d->decoded, cause);
    return trailer_accept(rest, &r->file, d->decoded);
}

static int64_t decode(recording *r, void *to, int64_t most)
{
    sound_decoder *d = (sound_decoder *)r->decoder;
    SNDFILE *handle = d->sound->handle;

    /* Asked for more than the stated length, a decoder would go past it, and hide what follows. */
    const int64_t wanted =
        MIN(input_is_pipe(&r->file) ? MIN(most, PIPE_SAMPLES) : most, d->sound->info.frames - d->decoded);
    const int64_t count = element_precision(r->type) == BRIM_DOUBLE ? sf_readf_double(handle, to, wanted)
                                                                    : sf_readf_float(handle, to, wanted);

    if (is_inventing(d->sound))
        return check_end(d, r) ? 0 : -1;
    d->decoded += count;
    return (count > 0 && sf_error(handle) == SF_ERR_NO_ERROR) || check_end(d, r) ? count : -1;
}

/* Only FLAC is sure to give the same samples as when it is read through: lossy decoders carry a history. */
static bool seek(recording *r, int64_t sample)
{
    sound_decoder *d = (sound_decoder *)r->decoder;

    if (d->sound->container != SF_FORMAT_FLAC || r->samples == UNKNOWN_LENGTH ||
        sf_seek(d->sound->handle, sample, SEEK_SET) != sample)
        return false;
    d->decoded = sample;
    return true;
}

static void close_decoder(decoder *base)
{
    sound_file_close(((sound_decoder *)base)->sound);
    free(base);
}

/* FLAC's integers are asked for as they are stored, so that --zero and --scale mean what they do in WAV. */
static void choose_type(recording *r, const sound_file *sound)
{
    const int encoding = sound->encoding;
    const bool is_wide = encoding == SF_FORMAT_PCM_32 || encoding == SF_FORMAT_ALAC_32 || encoding == SF_FORMAT_DOUBLE;

    recording_set_type(r, element_floating(is_wide ? BRIM_DOUBLE : BRIM_FLOAT, false));
    if (sound->container == SF_FORMAT_FLAC && !is_wide) {
        sf_command(sound->handle, SFC_SET_NORM_FLOAT, NULL, SF_FALSE);
        r->scale = ldexp(1, encoding == SF_FORMAT_PCM_24 ? -23 : encoding == SF_FORMAT_PCM_16 ? -15 : -7);
    }
    r->is_bounded = encoding != SF_FORMAT_FLOAT && encoding != SF_FORMAT_DOUBLE;
}

/* Many decoders read on to the end of the file, whatever lies there. */
static bool leave_out_trailer(sound_file *sound)
{
    const input *in = sound->file;
    const int64_t stated = sound->log.whole_length;
    const int header = sound->chunks.length_counts_header ? 0 : sound->chunks.name_bytes + sound->chunks.length_bytes;
    int64_t end = trailer_find(in, sound->start, (chunk_layout){0});

    if (sound->chunks.name_bytes > 0)
        end = stated > 0 && stated < in->bytes ? sound->start + header + stated : in->bytes;
    if (end >= in->bytes)
        return true;

    const trailer_kind rest = trailer_examine(in, end, sound->chunks);

    return rest == TRAILER_UNKNOWN || (trailer_accept(rest, in, 0) && sound_file_shorten(sound, end));
}

bool sound_start_decoder(recording *r, sound_file *sound)
{
    if (!input_is_pipe(&r->file) && !(leave_out_trailer(sound) && sound_file_check_whole(sound)))
        return false;

    const int64_t frames = sound->info.frames;

    if (sound->log.voc_block_bytes > 0 &&
        llabs(sound->end - sound->start - sound->log.voc_block_bytes) > VOC_HEADER_BYTES)
        return FAIL("%s is VOC in several blocks, or truncated, which libsndfile misreads; convert it to WAV",
                    r->file.name);
    if (frames == 0)
        return FAIL("%s states a length of 0, and its encoding cannot be read without one", r->file.name);

    sound_decoder *d = allocate(1, sizeof *d);

    if (!d)
        return false;
    choose_type(r, sound);
    *d = (sound_decoder){{decode, seek, close_decoder}, sound, sound->position, 0};
    r->decoder = &d->base;
    r->samples = input_is_pipe(&r->file) || frames == SF_COUNT_MAX ? UNKNOWN_LENGTH : frames;
    return true;
}
