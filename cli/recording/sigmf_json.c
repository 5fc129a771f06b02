#include "recording/sigmf_json.h"

#include "base/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Room for a million annotations. Once parsed, a value takes about 100 bytes and an object 250, however short its text.
 */
enum { MAX_BYTES = 1 << 29, MAX_CONTAINERS = 1 << 22, MAX_VALUES = 1 << 24 };

static bool check_counts(const char *text, int64_t bytes, const char *name)
{
    int64_t containers = 0, commas = 0;
    bool quoted = false;

    for (int64_t i = 0; i < bytes && containers <= MAX_CONTAINERS && commas < MAX_VALUES; i++) {
        quoted ^= text[i] == '"';
        containers += !quoted && (text[i] == '{' || text[i] == '[');
        commas += !quoted && text[i] == ',';
        i += text[i] == '\\';
    }
    return (containers <= MAX_CONTAINERS && commas < MAX_VALUES) ||
           FAIL("%s has too much metadata; the limit is 2^22 objects and arrays, and 2^24 values", name);
}

/* Whole numbers stay exact, unless one of them, in any field, is beyond 63 bits. */
static json_t *parse(const char *text, size_t bytes, const char *name)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    const size_t skipped = bytes >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    json_error_t error;
    json_t *metadata = json_loadb(text + skipped, bytes - skipped, JSON_ALLOW_NUL, &error);

    if (!metadata && json_error_code(&error) == json_error_numeric_overflow)
        metadata = json_loadb(text + skipped, bytes - skipped, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    if (!metadata)
        report("", "%s has invalid JSON at line %d, column %d: %s", name, error.line, error.column, error.text);
    return metadata;
}

json_t *metadata_load(const input *in, file_range range)
{
    if (range.bytes > MAX_BYTES) {
        report("", "%s has %" PRId64 " bytes of metadata; the limit is 2^29", in->name, range.bytes);
        return NULL;
    }

    char *text = allocate((size_t)range.bytes, 1);
    const bool is_read = text && input_seek(in, range.offset) && input_read_all(in, text, range.bytes, "metadata") &&
                         check_counts(text, range.bytes, in->name);
    json_t *metadata = is_read ? parse(text, (size_t)range.bytes, in->name) : NULL;

    free(text);
    return metadata;
}

bool fields_number(fields f, const char *key, double *value)
{
    const json_t *field = json_object_get(f.object, key);

    if (!field || json_is_null(field))
        return true;
    *value = json_number_value(field);
    return json_is_number(field) || FAIL("%s: %s is not a number", f.file, key);
}

/* 1e6 and 1000000.0 count too, as far as a double tells one whole number from the next. */
bool fields_count(fields f, const char *key, int64_t *count)
{
    const json_t *field = json_object_get(f.object, key);
    double value = NAN;

    if (!fields_number(f, key, &value))
        return false;
    if (isnan(value))
        return true;
    if (value < 0 || value != floor(value) || value > (json_is_integer(field) ? 0x1p62 : 0x1p53))
        return FAIL("%s: %s is %g, which is not a count from 0 to 2^%d", f.file, key, value,
                    json_is_integer(field) ? 62 : 53);
    *count = json_is_integer(field) ? json_integer_value(field) : (int64_t)value;
    return true;
}

const char *fields_text(fields f, const char *key)
{
    return json_string_value(json_object_get(f.object, key));
}
