#include "recording/kiwi.h"

#include "base/report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* Offsets in the file's header, and in that of a block: a kiwi chunk of 10 bytes and the start of a data chunk. */
enum { CHANNELS_AT = 22, RATE_AT = 24, BITS_AT = 34, FIRST_BLOCK_AT = 36 };
enum { DATA_AT = 18, LENGTH_AT = 22, BLOCK_HEADER_BYTES = 26 };

static const char stamp_header[] = {'k', 'i', 'w', 'i', 10, 0, 0, 0};

static int64_t unsigned_at(const uint8_t *bytes, int count)
{
    return (int64_t)number_read(bytes, (element_type){.kind = NUMBER_UNSIGNED, .number_bytes = count});
}

bool kiwi_is_format(const input *in)
{
    char start[FIRST_BLOCK_AT + sizeof stamp_header];

    return input_peek(in, 0, start, sizeof start) && memcmp(start, "RIFF", 4) == 0 &&
           memcmp(start + FIRST_BLOCK_AT, stamp_header, sizeof stamp_header) == 0;
}

static bool add_blocks(recording *r)
{
    const input *in = &r->file;
    uint8_t header[BLOCK_HEADER_BYTES];
    int64_t at = FIRST_BLOCK_AT;

    while (input_peek(in, at, header, sizeof header)) {
        const int64_t bytes = unsigned_at(header + LENGTH_AT, 4), unit = recording_sample_bytes(r);

        if (memcmp(header, stamp_header, sizeof stamp_header) != 0 || memcmp(header + DATA_AT, "data", 4) != 0 ||
            bytes % unit != 0)
            return FAIL("%s is damaged: it has no block of KiwiSDR's at byte %" PRId64, in->name, at);
        at += BLOCK_HEADER_BYTES;
        if (!recording_add_span(r, at, MIN(bytes, (in->bytes - at) / unit * unit)))
            return false;
        at += bytes;
    }
    if (at != in->bytes)
        WARN("%s is truncated: it ends inside a block", in->name);
    return true;
}

bool kiwi_describe(recording *r)
{
    uint8_t header[FIRST_BLOCK_AT];

    if (input_is_pipe(&r->file))
        return FAIL("%s is KiwiSDR's WAV, which cannot be read from a pipe; name the file", r->file.name);
    if (!input_seek(&r->file, 0) || !input_read_all(&r->file, header, sizeof header, "header"))
        return false;
    r->channels = unsigned_at(header + CHANNELS_AT, 2);
    r->rate = (double)unsigned_at(header + RATE_AT, 4);
    if (unsigned_at(header + BITS_AT, 2) != 16 || r->channels < 1 || r->channels > 2)
        return FAIL("%s has KiwiSDR's time stamps, but not its one or two channels of 16 bits", r->file.name);
    if (r->channels == 2)
        r->tuning.source = "time stamps";
    recording_set_type(r, (element_type){.kind = NUMBER_SIGNED, .number_bytes = 2});
    return add_blocks(r);
}
