#include "files/npy.h"

#include "base/parse.h"
#include "base/report.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_BYTES = sizeof NPY_MAGIC - 1,
    MAX_HEADER_BYTES = 1 << 24, /* far beyond any padding, and harmless to allocate */
    WORD_BYTES = 32,
    HEADER_ALIGNMENT = 64,
    FIXED_TEXT_BYTES = 70, /* the magic, the version, the length and all of the dictionary but the shape */
    BYTES_PER_AXIS = 21
};

/* ---- The header is a Python dictionary ---- */

static bool take(const char **text, const char *token)
{
    while (isspace((unsigned char)**text))
        ++*text;
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    return true;
}

static bool take_string(const char **text, char word[WORD_BYTES])
{
    if (!take(text, "'") && !take(text, "\""))
        return false;

    const char *end = strchr(*text, (*text)[-1]);

    if (!end)
        return false;
    snprintf(word, WORD_BYTES, "%.*s", (int)(end - *text), *text);
    *text = end + 1;
    return true;
}

static bool take_shape(const char **text, npy_header *header)
{
    if (!take(text, "("))
        return false;
    for (header->rank = 0; !take(text, ")"); header->rank++) {
        char *end;

        if (header->rank == MAX_AXES || !isdigit((unsigned char)**text))
            return false;
        errno = 0;
        header->shape[header->rank] = strtoll(*text, &end, 10);
        *text = end + (*end == 'L'); /* Python 2 marked long integers */
        if (errno != 0 || (!take(text, ",") && **text != ')'))
            return false;
    }
    return true;
}

static bool take_truth(const char **text, bool *value)
{
    *value = take(text, "True");
    return *value || take(text, "False");
}

/* Such as "<f4". */
static bool parse_type(const char *descr, element_type *type)
{
    static const struct {
        char name[4];
        element_type type;
    } known[] = {
        {"f2", {NUMBER_FLOAT, 2, false, false}},    {"f4", {NUMBER_FLOAT, 4, false, false}},
        {"f8", {NUMBER_FLOAT, 8, false, false}},    {"c8", {NUMBER_FLOAT, 4, true, false}},
        {"c16", {NUMBER_FLOAT, 8, true, false}},    {"i1", {NUMBER_SIGNED, 1, false, false}},
        {"i2", {NUMBER_SIGNED, 2, false, false}},   {"i4", {NUMBER_SIGNED, 4, false, false}},
        {"i8", {NUMBER_SIGNED, 8, false, false}},   {"u1", {NUMBER_UNSIGNED, 1, false, false}},
        {"u2", {NUMBER_UNSIGNED, 2, false, false}}, {"u4", {NUMBER_UNSIGNED, 4, false, false}},
        {"u8", {NUMBER_UNSIGNED, 8, false, false}}, {"b1", {NUMBER_UNSIGNED, 1, false, false}},
    };
    const char *name = descr + (*descr && strchr("<>|=", *descr));

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(name, known[i].name) == 0) {
            *type = known[i].type;
            type->big_endian = *descr == '>' || (*descr != '<' && HOST_IS_BIG_ENDIAN);
            return true;
        }
    }
    return false;
}

enum { HAS_DESCR = 1, HAS_ORDER = 2, HAS_SHAPE = 4, HAS_ALL = 7 };

/* Returns which key the entry had, or 0 if it is malformed. */
static unsigned take_entry(const char **text, npy_header *header, char descr[WORD_BYTES])
{
    char key[WORD_BYTES];

    if (!take_string(text, key) || !take(text, ":"))
        return 0;
    if (strcmp(key, "descr") == 0 && take_string(text, descr))
        return HAS_DESCR;
    if (strcmp(key, "fortran_order") == 0 && take_truth(text, &header->fortran_order))
        return HAS_ORDER;
    return strcmp(key, "shape") == 0 && take_shape(text, header) ? HAS_SHAPE : 0;
}

static bool parse_dictionary(const char *name, const char *text, npy_header *header)
{
    char descr[WORD_BYTES] = "";
    unsigned found = 0;
    bool ok = take(&text, "{");

    while (ok && !take(&text, "}")) {
        const unsigned key = take_entry(&text, header, descr);

        found |= key;
        ok = key != 0 && (take(&text, ",") || *text == '}');
    }
    if (!ok && *text == '[' && !(found & HAS_DESCR))
        return FAIL("%s holds records with named fields; save one field as a plain array", name);
    if (!ok)
        return FAIL("%s has a malformed .npy header, at \"%.20s\"", name, text);
    if (found != HAS_ALL)
        return FAIL("%s has a .npy header that lacks descr, fortran_order or shape", name);
    return parse_type(descr, &header->type) ||
           FAIL("%s has the dtype '%s'; use integers, or real or complex floats of up to 64 bits", name, descr);
}

/* ---- Reading and writing ---- */

/* Returns the length of the dictionary, or -1 after a report. */
static int64_t read_preamble(const input *in)
{
    uint8_t start[MAGIC_BYTES + 2], length[4];

    if (!input_read_all(in, start, sizeof start, ".npy header"))
        return -1;

    const int version = start[MAGIC_BYTES];
    const element_type length_type = {.kind = NUMBER_UNSIGNED, .number_bytes = version == 1 ? 2 : 4};

    if (memcmp(start, NPY_MAGIC, MAGIC_BYTES) != 0)
        report("", "%s is not a .npy file: it does not start like one", in->name);
    else if (version < 1 || version > 3)
        report("", "%s is a .npy file of version %d; versions 1 to 3 are known", in->name, version);
    else if (input_read_all(in, length, length_type.number_bytes, ".npy header"))
        return (int64_t)number_read(length, length_type);
    return -1;
}

static bool measure_data(const input *in, npy_header *header)
{
    int64_t bytes = element_bytes(header->type);
    bool empty = false;

    /* Empty axes are left out, so that every stride of an empty array fits too. */
    for (int axis = 0; axis < header->rank; axis++) {
        empty |= header->shape[axis] == 0;
        if (header->shape[axis] != 0 && __builtin_mul_overflow(bytes, header->shape[axis], &bytes))
            return FAIL("%s has a shape whose size overflows 64 bits", in->name);
    }
    header->data_bytes = empty ? 0 : bytes;

    const int64_t present = in->bytes - input_position(in);

    return input_is_pipe(in) || present >= header->data_bytes ||
           FAIL("%s is truncated: its shape needs %" PRId64 " bytes of data, and it has %" PRId64, in->name,
                header->data_bytes, present);
}

bool npy_read_header(const input *in, npy_header *header)
{
    const int64_t length = read_preamble(in);

    if (length < 0)
        return false;
    if (length > MAX_HEADER_BYTES)
        return FAIL("%s claims a .npy header of %" PRId64 " bytes; the limit is 2^24", in->name, length);

    char *text = allocate((size_t)length + 1, 1);
    const bool parsed =
        text && input_read_all(in, text, length, ".npy header") && parse_dictionary(in->name, text, header);

    free(text);
    return parsed && measure_data(in, header);
}

bool npy_write_header(output *out, element_type type, int rank, const int64_t *shape)
{
    const int total =
        (FIXED_TEXT_BYTES + rank * BYTES_PER_AXIS + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT;
    const int length = total - MAGIC_BYTES - 4;
    int written = fprintf(out->stream, NPY_MAGIC "%c%c%c%c{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", 1, 0,
                          length & 255, length >> 8, type.big_endian ? '>' : '<', type.is_complex ? 'c' : 'f',
                          (int)element_bytes(type));

    for (int axis = 0; axis < rank; axis++)
        written += fprintf(out->stream, "%" PRId64 ", ", shape[axis]);
    fprintf(out->stream, "%-*s\n", total - written - 1, "), }");
    return !ferror(out->stream) || output_fail(out);
}
