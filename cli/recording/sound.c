#include "recording/sound.h"

#include "base/parse.h"
#include "base/report.h"
#include "recording/wav_length.h"

#include <inttypes.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>

/* A program that writes WAV to a pipe cannot know the length, and states 0 or about the greatest that fits. */
#define LEAST_PLACEHOLDER_BYTES 0x7ff00000

struct decoder {
    SNDFILE *sound;
    int64_t decoded;
};

static const struct {
    int encoding;
    element_type type;
} plain_encodings[] = {
    {SF_FORMAT_PCM_U8, {NUMBER_UNSIGNED, 1, false, false}}, {SF_FORMAT_PCM_S8, {NUMBER_SIGNED, 1, false, false}},
    {SF_FORMAT_PCM_16, {NUMBER_SIGNED, 2, false, false}},   {SF_FORMAT_PCM_24, {NUMBER_SIGNED, 3, false, false}},
    {SF_FORMAT_PCM_32, {NUMBER_SIGNED, 4, false, false}},   {SF_FORMAT_FLOAT, {NUMBER_FLOAT, 4, false, false}},
    {SF_FORMAT_DOUBLE, {NUMBER_FLOAT, 8, false, false}},
};

static const element_type *plain_type(const SF_INFO *info)
{
    for (size_t i = 0; i < COUNT_OF(plain_encodings); i++)
        if (plain_encodings[i].encoding == (info->format & SF_FORMAT_SUBMASK))
            return &plain_encodings[i].type;
    return NULL;
}

static bool is_little_endian_wav(const SF_INFO *info)
{
    const int container = info->format & SF_FORMAT_TYPEMASK;

    return (container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64) &&
           (info->format & SF_FORMAT_ENDMASK) != SF_ENDIAN_BIG;
}

/* libsndfile believes a false length, so it reads the header of a plain WAV file and we take the samples from there. */
static bool describe_plain_wav(recording *r, const SF_INFO *info)
{
    wav_data data;

    sound_close(r);
    if (input_is_pipe(&r->file) && (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RF64) /* it reads past the header */
        return FAIL("%s is RF64, which cannot be read from a pipe; name the file", r->file.name);
    if (input_is_pipe(&r->file)) {
        const bool stated = info->frames > 0 && info->frames < LEAST_PLACEHOLDER_BYTES / recording_sample_bytes(r);

        return recording_add_span(r, 0, stated ? info->frames * recording_sample_bytes(r) : UNKNOWN_LENGTH);
    }
    if (!wav_find_data(&r->file, &data))
        return FAIL("%s is truncated or damaged: its chunks lead to no samples", r->file.name);
    if (data.bytes != data.stated_bytes)
        WARN("%s states a false length of %" PRId64 " bytes%s; using the %" PRId64 " that it holds", r->file.name,
             data.stated_bytes, data.bytes < data.stated_bytes ? " and may be truncated" : "", data.bytes);
    return recording_add_span(r, data.offset, data.bytes);
}

bool sound_describe(recording *r)
{
    SF_INFO info = {0};

    r->decoder = allocate(1, sizeof *r->decoder);
    if (!r->decoder)
        return false;
    r->decoder->sound = sf_open_fd(r->file.descriptor, SFM_READ, &info, SF_FALSE);
    if (!r->decoder->sound)
        return FAIL("cannot read %s as sound: %s", r->file.name, sf_strerror(NULL));

    const element_type *plain = plain_type(&info);

    r->channels = info.channels;
    r->rate = info.samplerate;
    recording_set_type(r, plain ? *plain : element_floating(BRIM_FLOAT, false));
    r->zero = ceil(r->zero); /* silence in 8-bit WAV is 128 */
    if (plain && is_little_endian_wav(&info))
        return describe_plain_wav(r, &info);

    /* The stored integers are asked for unscaled, so that --zero and --scale mean the same in every format. */
    if (plain)
        sf_command(r->decoder->sound, SFC_SET_NORM_FLOAT, NULL, SF_FALSE);
    r->zero = 0;
    r->type = element_floating(element_precision(r->type), false);
    r->samples = input_is_pipe(&r->file) || info.frames == SF_COUNT_MAX ? UNKNOWN_LENGTH : info.frames;
    return true;
}

int64_t sound_decode(recording *r, void *to, int64_t most)
{
    SNDFILE *sound = r->decoder->sound;
    const int64_t count =
        element_precision(r->type) == BRIM_DOUBLE ? sf_readf_double(sound, to, most) : sf_readf_float(sound, to, most);

    r->decoder->decoded += count;
    if (sf_error(sound) == SF_ERR_NO_ERROR && (count > 0 || r->decoder->decoded >= r->samples))
        return count;
    report("", "%s is truncated or damaged after %" PRId64 " samples: %s", r->file.name, r->decoder->decoded,
           sf_error(sound) == SF_ERR_NO_ERROR ? "its header promises more" : sf_strerror(sound));
    return -1;
}

void sound_close(recording *r)
{
    if (r->decoder && r->decoder->sound)
        sf_close(r->decoder->sound);
    free(r->decoder);
    r->decoder = NULL;
}
