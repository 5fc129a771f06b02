#include "recording/wav_length.h"

#include "files/element.h"

#include <ctype.h>
#include <string.h>

#define WRAP_BYTES ((int64_t)1 << 32)

enum {
    FIRST_CHUNK = 12,
    NAME_BYTES = 4,
    CHUNK_HEADER_BYTES = 8,
    DS64_DATA_LENGTH = CHUNK_HEADER_BYTES + 8, /* where RF64's first chunk keeps the length that does not fit */
    ID3V1_BYTES = 128
};

typedef struct chunk {
    char name[NAME_BYTES];
    int64_t bytes;
} chunk;

static int64_t peek_length(const input *in, int64_t offset, int bytes)
{
    uint8_t field[8];

    if (!input_peek(in, offset, field, bytes))
        return -1;

    const double length = number_read(field, (element_type){.kind = NUMBER_UNSIGNED, .number_bytes = bytes});

    return length < (double)BRIM_MAX_ELEMENTS ? (int64_t)length : BRIM_MAX_ELEMENTS;
}

static bool peek_chunk(const input *in, int64_t offset, chunk *c)
{
    c->bytes = peek_length(in, offset + NAME_BYTES, 4);
    if (c->bytes < 0 || !input_peek(in, offset, c->name, NAME_BYTES))
        return false;
    for (int i = 0; i < NAME_BYTES; i++)
        if (!isprint((unsigned char)c->name[i]))
            return false;
    return true;
}

/* A byte of padding follows an odd length, though some writers forget it. */
static int64_t skip_padding(const input *in, int64_t end, int64_t length)
{
    char next;

    return end + (length % 2 != 0 && input_peek(in, end, &next, 1) && !isalpha((unsigned char)next));
}

/* Whether nothing but whole chunks, and the tags that music players append, would follow that much data. */
static bool can_end_after(const input *in, int64_t offset, int64_t bytes)
{
    char tag[3];
    chunk c;

    offset = skip_padding(in, offset + bytes, bytes);
    while (offset < in->bytes && peek_chunk(in, offset, &c) && c.bytes <= in->bytes - offset - CHUNK_HEADER_BYTES)
        offset = skip_padding(in, offset + CHUNK_HEADER_BYTES + c.bytes, c.bytes);
    return offset == in->bytes ||
           (offset == in->bytes - ID3V1_BYTES && input_peek(in, offset, tag, sizeof tag) && !memcmp(tag, "TAG", 3));
}

static int64_t true_length(const input *in, const wav_data *data)
{
    const int64_t present = in->bytes - data->offset;

    for (int64_t bytes = data->stated_bytes; bytes <= present; bytes += WRAP_BYTES)
        if (can_end_after(in, data->offset, bytes))
            return bytes;
    return present;
}

bool wav_find_data(const input *in, wav_data *data)
{
    int64_t long_length = -1;
    chunk c;

    for (int64_t at = FIRST_CHUNK; peek_chunk(in, at, &c);
         at = skip_padding(in, at + CHUNK_HEADER_BYTES + c.bytes, c.bytes)) {
        if (memcmp(c.name, "ds64", NAME_BYTES) == 0)
            long_length = peek_length(in, at + DS64_DATA_LENGTH, 8);
        if (memcmp(c.name, "data", NAME_BYTES) == 0) {
            data->offset = at + CHUNK_HEADER_BYTES;
            data->stated_bytes = c.bytes == WRAP_BYTES - 1 && long_length >= 0 ? long_length : c.bytes;
            data->bytes = true_length(in, data);
            return true;
        }
    }
    return false;
}
