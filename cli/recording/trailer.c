#include "recording/trailer.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/element.h"
#include "files/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_TRAILER_BYTES = 1 << 26, /* room for cover pictures, against the memory that the end of a pipe may take */
    SEARCH_BYTES = 1 << 16,      /* how far from the end metadata is sought when no length points at it */
    STRAY_BYTES = 8,             /* fewer are the remains of a sample, or of a chunk's header */
    ID3V1_BYTES = 128,
    ID3V2_HEADER_BYTES = 10,
    ID3V2_HAS_FOOTER = 0x10,
    APE_HEADER_BYTES = 32
};

typedef struct bytes_left {
    const uint8_t *next;
    size_t count;
} bytes_left;

static bool starts_with(bytes_left b, const char *text)
{
    return b.count >= strlen(text) && memcmp(b.next, text, strlen(text)) == 0;
}

static bool starts_with_any(bytes_left b, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(b, texts[i]))
            return true;
    return false;
}

static double unsigned_at(const uint8_t *from, int bytes, bool big_endian)
{
    return number_read(from, (element_type){NUMBER_UNSIGNED, bytes, false, big_endian});
}

/* These two give the length that the tag or chunk at the start claims, or 0 if there is none. */
static double tag_length(bytes_left b)
{
    const uint8_t *at = b.next;

    if (b.count >= ID3V2_HEADER_BYTES && starts_with(b, "ID3") && at[3] < ' ') /* 7 bits of the length in each byte */
        return (at[6] << 21 | at[7] << 14 | at[8] << 7 | at[9]) +
               ID3V2_HEADER_BYTES * (at[5] & ID3V2_HAS_FOOTER ? 2 : 1);
    if (b.count >= APE_HEADER_BYTES && starts_with(b, "APETAGEX"))
        return APE_HEADER_BYTES + unsigned_at(at + 12, 4, false);
    return starts_with(b, "TAG") ? ID3V1_BYTES : 0;
}

static double chunk_length(bytes_left b, chunk_layout layout)
{
    const int header = layout.name_bytes + layout.length_bytes;

    if (header == 0 || b.count < (size_t)header)
        return 0;
    for (int i = 0; i < 4 && !layout.length_counts_header; i++) /* the other kind is named by a GUID */
        if (!isprint(b.next[i]))
            return 0;

    const double length = unsigned_at(b.next + layout.name_bytes, layout.length_bytes, layout.big_endian);

    if (layout.length_counts_header)
        return length < header ? 0 : length;
    return header + length;
}

trailer_kind trailer_classify(const uint8_t *bytes, size_t count, chunk_layout layout)
{
    static const char *const recordings[] = {"RIFF", "RIFX", "RF64", "riff", "FORM", ".snd",
                                             "dns.", "caff", "OggS", "fLaC", "data", NPY_MAGIC};
    bool may_pad = true; /* one byte of any value, after an odd length */

    for (bytes_left b = {bytes, count}; b.count >= STRAY_BYTES;) {
        if (starts_with_any(b, recordings, COUNT_OF(recordings)))
            return TRAILER_CHAINED;

        double length = tag_length(b);

        if (length == 0 || length > (double)b.count)
            length = chunk_length(b, layout);

        const bool fits = length > 0 && length <= (double)b.count;
        const size_t step = fits ? (size_t)length : 1;

        if (!fits && *b.next != 0 && !may_pad)
            return TRAILER_UNKNOWN;
        may_pad = fits && step % 2 != 0;
        b = (bytes_left){b.next + step, b.count - step};
    }
    return TRAILER_METADATA;
}

/* What is too long for metadata may still be seen to be another recording. */
static trailer_kind classify_limited(const uint8_t *bytes, int64_t count, chunk_layout layout)
{
    const trailer_kind kind = trailer_classify(bytes, (size_t)count, layout);

    return kind == TRAILER_METADATA && count == MAX_TRAILER_BYTES ? TRAILER_UNKNOWN : kind;
}

static trailer_kind examine_pipe(const input *in, chunk_layout layout)
{
    uint8_t *rest = allocate(MAX_TRAILER_BYTES, 1);
    const int64_t count = rest ? input_read(in, rest, MAX_TRAILER_BYTES, MAX_TRAILER_BYTES) : -1;
    const trailer_kind kind = count < 0 ? TRAILER_UNREADABLE : classify_limited(rest, count, layout);

    free(rest);
    return kind;
}

trailer_kind trailer_examine(const input *in, int64_t offset, chunk_layout layout)
{
    if (input_is_pipe(in))
        return examine_pipe(in, layout);
    if (offset >= in->bytes)
        return TRAILER_METADATA;

    /* Mapped, since the first few bytes mostly decide. */
    const int64_t count = MIN(in->bytes - offset, MAX_TRAILER_BYTES), before = offset % sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, (size_t)(before + count), PROT_READ, MAP_PRIVATE, in->descriptor, offset - before);

    if (pages == MAP_FAILED) {
        report("", "cannot map %s into memory: %s", in->name, strerror(errno));
        return TRAILER_UNREADABLE;
    }

    const trailer_kind kind = classify_limited(pages + before, count, layout);

    munmap(pages, (size_t)(before + count));
    return kind;
}

int64_t trailer_find(const input *in, int64_t offset, chunk_layout layout)
{
    static const char *const usual[] = {"LIST", "id3 ", "ID3", "TAG", "APETAGEX"};
    const int64_t count = MIN(in->bytes - offset, SEARCH_BYTES);
    uint8_t end[SEARCH_BYTES];

    if (count <= 0 || !input_peek(in, in->bytes - count, end, count))
        return in->bytes;
    for (bytes_left b = {end, (size_t)count}; b.count > STRAY_BYTES; b.next++, b.count--)
        if (isalpha(*b.next) && starts_with_any(b, usual, COUNT_OF(usual)) &&
            trailer_classify(b.next, b.count, layout) == TRAILER_METADATA)
            return in->bytes - (int64_t)b.count;
    return in->bytes;
}

bool trailer_accept(trailer_kind kind, const input *in, int64_t samples)
{
    if (kind == TRAILER_CHAINED)
        return FAIL(
            "%s is chained: it holds several recordings, one after another; analyse each, or join their samples",
            in->name);
    if (kind == TRAILER_UNKNOWN)
        return FAIL("%s goes on after the %" PRId64 " samples that its header states, with bytes that are no tag or "
                    "padding: that length is false, or the file is damaged",
                    in->name, samples);
    return kind == TRAILER_METADATA;
}

bool tags_skip(const input *in, int64_t *offset)
{
    uint8_t header[ID3V2_HEADER_BYTES];
    const bytes_left b = {header, sizeof header};

    while (input_peek(in, *offset, header, sizeof header) && starts_with(b, "ID3") && tag_length(b) > 0) {
        if (!input_is_pipe(in))
            *offset += (int64_t)tag_length(b);
        else if (!input_discard(in, (int64_t)tag_length(b)))
            return false;
    }
    return true;
}
