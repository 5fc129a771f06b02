/* Raw samples and .npy need no more than a few lines, so their readers are here too. */
#include "recording/open.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/npy.h"
#include "recording/kiwi.h"
#include "recording/sigmf.h"
#include "recording/sound.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Other programs' names for raw types, as extensions or after --format. Universal Radio Hacker counts the bits of both
 * parts. */
static bool parse_raw_type(const char *name, element_type *type)
{
    static const char *const aliases[][2] = {
        {"cfile", "cf32"},      {"fc32", "cf32"},       {"fc64", "cf64"},      {"sc16", "ci16"},
        {"sc8", "ci8"},         {"complex", "cf32"},    {"complex16s", "ci8"}, {"complex16u", "cu8"},
        {"complex32s", "ci16"}, {"complex32u", "cu16"},
    };
    char lower[16] = "";

    for (size_t i = 0; i + 1 < sizeof lower && name[i]; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(lower, aliases[i][0]) == 0)
            return recording_parse_type(aliases[i][1], type);
    return recording_parse_type(lower, type);
}

/* Of two axes, the longer is time and the other counts channels. */
static bool describe_npy(recording *r)
{
    npy_header header;

    if (!npy_read_header(&r->file, &header))
        return false;
    if (header.rank != 1 && header.rank != 2)
        return FAIL("%s has %d axes; a recording has one, or two with channels", r->file.name, header.rank);
    if (header.data_bytes == 0)
        return FAIL("%s holds no samples", r->file.name);
    if (header.rank == 2) {
        const bool channels_first = header.shape[0] < header.shape[1];

        r->channels = header.shape[!channels_first];
        r->planar = r->channels > 1 && channels_first != header.fortran_order;
    }
    if (r->channels > MAX_CHANNELS)
        return FAIL("%s has %" PRId64 " channels; the limit is %d", r->file.name, r->channels, MAX_CHANNELS);
    if (r->planar && input_is_pipe(&r->file))
        return FAIL("%s holds one channel after another, which cannot be read from a pipe", r->file.name);
    recording_set_type(r, header.type);
    r->zero = 0;
    r->scale = 1;

    const int64_t offset = input_position(&r->file);

    /* Saving to one open file again and again appends whole arrays. */
    if (!input_is_pipe(&r->file) && trailer_examine(&r->file, offset + header.data_bytes, r->chunks) == TRAILER_CHAINED)
        return trailer_accept(TRAILER_CHAINED, &r->file, 0);
    return recording_add_span(r, offset, header.data_bytes);
}

static bool describe_raw(recording *r, element_type type, tuning named)
{
    const int64_t start = input_position(&r->file);

    recording_set_type(r, type);
    if (type.is_complex)
        r->tuning = named;
    return recording_add_span(r, start, input_is_pipe(&r->file) ? UNKNOWN_LENGTH : r->file.bytes - start);
}

/* A name has room for a centre beyond 4.29 GHz, and a chunk has not. */
static bool describe_sound(recording *r, const char *path)
{
    const tuning named = tuning_of_sound_name(path);

    if (!(kiwi_is_format(&r->file) ? kiwi_describe(r) : sound_describe(r)))
        return false;
    if (r->channels != 2)
        r->tuning = (tuning){0};
    else if (named.source)
        r->tuning = named;
    return true;
}

bool recording_open(recording *r, const char *path, const char *format)
{
    const char *dot = strrchr(path, '.');
    tuning named = tuning_of_raw_name(path);
    element_type type;

    if (format)
        named.format = NULL;

    const char *name = format ? format : named.format ? named.format : dot ? dot + 1 : "";

    *r = (recording){.channels = 1};
    if (format ? strncasecmp(format, "sigmf", strlen("sigmf")) == 0 : sigmf_is_named(path))
        return sigmf_open(r, path);
    if (!input_open(&r->file, path))
        return false;
    if (r->file.bytes == 0)
        return FAIL("%s is empty", r->file.name);
    if (strcasecmp(name, "npy") == 0)
        return describe_npy(r);
    return parse_raw_type(name, &type) ? describe_raw(r, type, named) : describe_sound(r, path);
}
