#include "files/tar.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/element.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    BLOCK_BYTES = 512,
    NAME_BYTES = 100,
    SIZE_AT = 124,
    SIZE_BYTES = 12,
    TYPE_AT = 156,
    MAGIC_AT = 257,
    TEXT_BYTES = 8192 /* of a long name or of pax records: room for any path */
};

/* What an entry says of the next one, whose name or size does not fit in its header. */
typedef struct overrides {
    char name[TEXT_BYTES];
    int64_t bytes; /* UNKNOWN_LENGTH if not given */
} overrides;

/* Octal, or in GNU's format binary after a set top bit. Negative if it is beyond any file. */
static int64_t header_size(const char *header)
{
    const element_type binary = {.kind = NUMBER_UNSIGNED, .number_bytes = 8, .big_endian = true};
    char digits[SIZE_BYTES + 1] = "";

    if (header[SIZE_AT] & 0x80) {
        const double bytes = number_read(header + SIZE_AT + SIZE_BYTES - binary.number_bytes, binary);

        return bytes < (double)BRIM_MAX_ELEMENTS ? (int64_t)bytes : -1;
    }
    memcpy(digits, header + SIZE_AT, SIZE_BYTES);
    return strtoll(digits, NULL, 8);
}

/* Each record is a line "LENGTH key=value". */
static void read_pax_records(const char *text, overrides *next)
{
    for (const char *key = strchr(text, ' '); key; key = strchr(key + strcspn(key, "\n"), ' ')) {
        if (strncmp(key, " size=", 6) == 0)
            next->bytes = strtoll(key + 6, NULL, 10);
        if (strncmp(key, " path=", 6) == 0)
            snprintf(next->name, sizeof next->name, "%.*s", (int)strcspn(key + 6, "\n"), key + 6);
    }
}

/* Sets `next` from this entry, or clears it if the entry is an ordinary one. */
static void read_overrides(const input *in, char type, file_range body, overrides *next)
{
    char text[TEXT_BYTES] = "";

    if (type != 'x' && type != 'L') {
        next->name[0] = '\0';
        next->bytes = UNKNOWN_LENGTH;
        return;
    }
    input_peek(in, body.offset, text, MIN(body.bytes, TEXT_BYTES - 1));
    if (type == 'x')
        read_pax_records(text, next);
    else
        memcpy(next->name, text, sizeof text);
}

bool tar_find(const input *in, const char *extension, file_range *member)
{
    overrides next = {.bytes = UNKNOWN_LENGTH};
    char header[BLOCK_BYTES];
    int64_t found = 0;

    for (int64_t at = 0; input_peek(in, at, header, BLOCK_BYTES) && header[0] != '\0';) {
        const file_range body = {at + BLOCK_BYTES, next.bytes == UNKNOWN_LENGTH ? header_size(header) : next.bytes};
        const char type = header[TYPE_AT];

        if (memcmp(header + MAGIC_AT, "ustar", 5) != 0)
            return FAIL("%s is not an uncompressed tar archive", in->name);
        if (body.bytes < 0 || body.bytes > in->bytes - body.offset)
            return FAIL("%s is truncated: it ends inside %.*s", in->name, NAME_BYTES, header);
        header[NAME_BYTES] = '\0';
        if ((type == '0' || type == '\0') && has_extension(next.name[0] ? next.name : header, extension)) {
            *member = body;
            found++;
        }
        read_overrides(in, type, body, &next);
        at = body.offset + roundup(body.bytes, BLOCK_BYTES);
    }
    if (found > 1)
        return FAIL("%s holds several %s files; unpack it with tar -xf and name one", in->name, extension);
    return found == 1 || FAIL("%s holds no %s file", in->name, extension);
}
