/* libsndfile reads every header. Where it finds samples of a fixed width, we take them from the place that it names:
 * that is faster, serves a pipe as its bytes come, and can pass a false length. */
#include "recording/sound.h"

#include "base/parse.h"
#include "base/report.h"
#include "recording/sound_decoder.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#define WRAP_BYTES ((int64_t)1 << 32)

enum { W64_CHUNK_HEADER_BYTES = 24, CODES = 256 };

/* Those that store their samples in one piece, a sample of each channel in turn. */
static const struct container {
    int format;
    chunk_layout chunks;
} interleaved_containers[] = {
    {SF_FORMAT_WAV, {4, 4, false, false}},  {SF_FORMAT_WAVEX, {4, 4, false, false}},
    {SF_FORMAT_RF64, {4, 4, false, false}}, {SF_FORMAT_W64, {16, 8, false, true}},
    {SF_FORMAT_AIFF, {4, 4, true, false}},  {SF_FORMAT_CAF, {4, 8, true, false}},
    {SF_FORMAT_AU, {0, 0, false, false}},
};

static const struct encoding {
    int format;
    number_kind kind;
    int bytes;
} fixed_width_encodings[] = {
    {SF_FORMAT_PCM_U8, NUMBER_UNSIGNED, 1}, {SF_FORMAT_PCM_S8, NUMBER_SIGNED, 1}, {SF_FORMAT_PCM_16, NUMBER_SIGNED, 2},
    {SF_FORMAT_PCM_24, NUMBER_SIGNED, 3},   {SF_FORMAT_PCM_32, NUMBER_SIGNED, 4}, {SF_FORMAT_FLOAT, NUMBER_FLOAT, 4},
    {SF_FORMAT_DOUBLE, NUMBER_FLOAT, 8},    {SF_FORMAT_ULAW, NUMBER_UNSIGNED, 1}, {SF_FORMAT_ALAW, NUMBER_UNSIGNED, 1},
};

static const struct container *find_container(int format)
{
    for (size_t i = 0; i < COUNT_OF(interleaved_containers); i++)
        if (interleaved_containers[i].format == format)
            return &interleaved_containers[i];
    return NULL;
}

static const struct encoding *find_encoding(int format)
{
    for (size_t i = 0; i < COUNT_OF(fixed_width_encodings); i++)
        if (fixed_width_encodings[i].format == format)
            return &fixed_width_encodings[i];
    return NULL;
}

static bool is_wav(const sound_file *sound)
{
    return sound->container == SF_FORMAT_WAV || sound->container == SF_FORMAT_WAVEX ||
           sound->container == SF_FORMAT_RF64;
}

/* ---- What a sample is ---- */

/* Has libsndfile expand each byte of mu-law or A-law once. */
static bool fill_codebook(recording *r, int encoding)
{
    SF_INFO info = {.samplerate = 1, .channels = 1, .format = SF_FORMAT_RAW | encoding};
    uint8_t codes[CODES];
    int ends[2];

    for (int code = 0; code < CODES; code++)
        codes[code] = (uint8_t)code;
    r->codebook = allocate(CODES, sizeof *r->codebook);
    if (!r->codebook || pipe(ends) != 0)
        return FAIL("cannot expand the samples of %s", r->file.name);

    SNDFILE *raw = write(ends[1], codes, CODES) == CODES ? sf_open_fd(ends[0], SFM_READ, &info, SF_FALSE) : NULL;
    const bool filled = raw && sf_read_float(raw, r->codebook, CODES) == CODES;

    sf_close(raw);
    close(ends[0]);
    close(ends[1]);
    return filled || FAIL("cannot expand the samples of %s", r->file.name);
}

static bool set_type(recording *r, const sound_file *sound, const struct encoding *encoding)
{
    const bool swapped = sf_command(sound->handle, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
    const int64_t bits = sound->log.sample_bits, block_bytes = sound->log.block_bytes;

    if (bits > 0 && block_bytes / r->channels > howmany(MIN(bits, INT32_MAX), 8))
        return FAIL("%s holds %" PRId64 "-bit samples in blocks of %" PRId64 " bytes each, and does not say which of "
                    "those bits count; save it again as packed 24-bit or as 32-bit samples",
                    r->file.name, bits, block_bytes / r->channels);
    recording_set_type(r, (element_type){encoding->kind, encoding->bytes, false, swapped != HOST_IS_BIG_ENDIAN});
    r->zero = ceil(r->zero); /* silence in 8-bit sound is 128 */
    if (encoding->format != SF_FORMAT_ULAW && encoding->format != SF_FORMAT_ALAW)
        return true;
    r->zero = 0;
    r->scale = 1;
    return fill_codebook(r, encoding->format);
}

/* ---- Where the samples end ---- */

/* Of whole samples. In a file, libsndfile has cut it down to what is there, except for W64. */
static int64_t stated_bytes(const sound_file *sound, int64_t unit)
{
    const int64_t chunk = sound->log.data_chunk_bytes;
    const int64_t samples = sound->container == SF_FORMAT_W64 && chunk > 0
                                ? MAX(chunk - W64_CHUNK_HEADER_BYTES, 0) / unit
                                : sound->info.frames;

    return MIN(samples, BRIM_MAX_ELEMENTS / unit) * unit;
}

static bool add_recovered_span(recording *r, int64_t offset, int64_t bytes, int64_t stated)
{
    WARN("%s states a false length of %" PRId64 " bytes%s; using the %" PRId64 " that it holds", r->file.name, stated,
         bytes < stated ? " and may be truncated" : "", bytes);
    return recording_add_span(r, offset, bytes);
}

/* For samples that run to the end of the file: their length is true, too long, or missing. */
static bool add_span_to_end(recording *r, const sound_file *sound, int64_t stated)
{
    const int64_t offset = sound->position, found = trailer_find(&r->file, offset, sound->chunks) - offset;
    const int64_t unit = recording_sample_bytes(r);

    if (sound->log.missed_length == 0)
        return recording_add_span(r, offset, MAX(MIN(found, stated), 0) / unit * unit);
    return (is_wav(sound) || sound_file_check_whole(sound)) &&
           add_recovered_span(r, offset, MAX(found, 0), sound->log.missed_length);
}

static bool add_span_of_file(recording *r, const sound_file *sound, int64_t stated)
{
    const input *in = &r->file;
    const int64_t unit = recording_sample_bytes(r), offset = sound->position, present = in->bytes - offset;

    if (present - stated < unit)
        return add_span_to_end(r, sound, stated);

    const int64_t unwrapped = roundup(stated + (present - stated) / WRAP_BYTES * WRAP_BYTES, unit);
    const int64_t bytes = unwrapped <= present ? unwrapped : stated;
    const trailer_kind rest = trailer_examine(in, offset + bytes, sound->chunks);

    if (rest == TRAILER_METADATA && bytes > stated)
        return add_recovered_span(r, offset, bytes, stated);

    /* A length that misses most of the file was never filled in. One that misses a little might as well be true. */
    const bool is_placeholder = stated < present / 2 || stated >= LEAST_PLACEHOLDER_BYTES;

    if (rest == TRAILER_UNKNOWN ? is_placeholder : rest == TRAILER_METADATA && stated == 0)
        return add_recovered_span(r, offset, trailer_find(in, offset + stated, sound->chunks) - offset, stated);
    return trailer_accept(rest, in, stated / unit) && recording_add_span(r, offset, stated);
}

static bool add_span(recording *r, const sound_file *sound)
{
    const int64_t stated = stated_bytes(sound, recording_sample_bytes(r));
    uint8_t first[8];

    if (!input_is_pipe(&r->file))
        return add_span_of_file(r, sound, stated);
    r->chunks = sound->chunks;
    if (stated > 0 && stated < LEAST_PLACEHOLDER_BYTES)
        return recording_add_span(r, 0, stated);

    /* Unable to go back to its header, a writer may repeat it. */
    if (input_peek(&r->file, 0, first, sizeof first) &&
        trailer_classify(first, sizeof first, r->chunks) == TRAILER_CHAINED)
        return trailer_accept(TRAILER_CHAINED, &r->file, 0);
    return recording_add_span(r, 0, UNKNOWN_LENGTH);
}

/* ---- Opening ---- */

static tuning read_auxi(const sound_file *sound)
{
    uint8_t start[AUXI_BYTES];
    SF_CHUNK_INFO chunk = {.id = "auxi", .id_size = 4};
    const SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(sound->handle, &chunk);

    if (!found || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR || chunk.datalen < sizeof start)
        return (tuning){0};
    chunk.data = start;
    chunk.datalen = sizeof start;
    return sf_get_chunk_data(found, &chunk) == SF_ERR_NO_ERROR ? tuning_of_auxi(start) : (tuning){0};
}

static bool describe(recording *r, sound_file *sound)
{
    const struct container *container = find_container(sound->container);
    const struct encoding *encoding = find_encoding(sound->encoding);

    r->channels = sound->info.channels;
    r->rate = sound->info.samplerate;
    if (is_wav(sound) && !input_is_pipe(&r->file))
        r->tuning = read_auxi(sound);
    if (container) {
        sound->chunks = container->chunks;
        sound->chunks.big_endian |= is_wav(sound) && (sound->info.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
    }

    /* libsndfile reads past the header of these two, without noticing that it cannot go back. */
    if (input_is_pipe(&r->file) && (sound->container == SF_FORMAT_RF64 || sound->container == SF_FORMAT_CAF))
        return FAIL("%s is %s, which cannot be read from a pipe; name the file", r->file.name,
                    is_wav(sound) ? "RF64" : "CAF");
    if (container && encoding)
        return set_type(r, sound, encoding) && add_span(r, sound);
    return sound_start_decoder(r, sound);
}

bool sound_describe(recording *r)
{
    sound_file *sound = sound_file_open(&r->file);
    const bool described = sound && describe(r, sound);

    if (!r->decoder)
        sound_file_close(sound);
    return described;
}
