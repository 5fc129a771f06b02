/* Raw samples and .npy need no more than a few lines, so their readers are here too. */
#include "recording/open.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/npy.h"
#include "recording/sigmf.h"
#include "recording/sound.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Other programs' names for formats, as extensions or after --format. */
static const char *usual_name(const char *name)
{
    static const char *const aliases[][2] = {
        {"cfile", "cf32"}, {"fc32", "cf32"}, {"fc64", "cf64"},        {"cs32", "ci32"},        {"cs16", "ci16"},
        {"sc16", "ci16"},  {"cs8", "ci8"},   {"sc8", "ci8"},          {"s32", "i32"},          {"s16", "i16"},
        {"s8", "i8"},      {"wave", "wav"},  {"sigmf-meta", "sigmf"}, {"sigmf-data", "sigmf"}, {"rf64", "wav"},
        {"w64", "wav"},    {"flac", "wav"},  {"aiff", "wav"},         {"aif", "wav"},          {"ogg", "wav"},
    };

    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcasecmp(name, aliases[i][0]) == 0)
            return aliases[i][1];
    return name;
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

static bool describe_raw(recording *r, element_type type)
{
    const int64_t start = input_position(&r->file);

    recording_set_type(r, type);
    return recording_add_span(r, start, input_is_pipe(&r->file) ? UNKNOWN_LENGTH : r->file.bytes - start);
}

bool recording_open(recording *r, const char *path, const char *format)
{
    const char *dot = strrchr(path, '.');
    const char *name = usual_name(format ? format : dot ? dot + 1 : "");
    char lower[16] = "";
    element_type type;

    *r = (recording){.channels = 1};
    for (size_t i = 0; i + 1 < sizeof lower && name[i]; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    if (strcmp(lower, "sigmf") == 0)
        return sigmf_open(r, path);
    if (!input_open(&r->file, path))
        return false;
    if (r->file.bytes == 0)
        return FAIL("%s is empty", r->file.name);
    if (strcmp(lower, "wav") == 0)
        return sound_describe(r);
    if (strcmp(lower, "npy") == 0)
        return describe_npy(r);
    if (recording_parse_type(lower, &type))
        return describe_raw(r, type);
    if (format)
        return FAIL("unknown --format '%s'; use " FORMAT_NAMES, format);
    return FAIL("cannot tell the format of %s from its name; give --format: " FORMAT_NAMES, r->file.name);
}
