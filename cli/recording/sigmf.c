#include "recording/sigmf.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/tar.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define META_EXTENSION ".sigmf-meta"
#define DATA_EXTENSION ".sigmf-data"
#define JSON_FLAGS (JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL)
#define GREATEST_COUNT 0x1p53 /* JSON numbers are read as doubles, so that 1e6 and 1000000.0 count too */

/* One JSON object, and the file to blame. */
typedef struct fields {
    const json_t *object;
    const char *file;
} fields;

/* These two leave the value alone if the field is absent. */
static bool get_number(fields f, const char *key, double *value)
{
    const json_t *field = json_object_get(f.object, key);

    if (!field || json_is_null(field))
        return true;
    *value = json_number_value(field);
    return json_is_number(field) || FAIL("%s: %s is not a number", f.file, key);
}

static bool get_count(fields f, const char *key, int64_t *count)
{
    double value = (double)*count;

    if (!get_number(f, key, &value))
        return false;
    if (value < 0 || value > GREATEST_COUNT || value != floor(value))
        return FAIL("%s: %s is %g, which is not a count", f.file, key, value);
    *count = (int64_t)value;
    return true;
}

static bool read_global(recording *r, fields global)
{
    const char *datatype = json_string_value(json_object_get(global.object, "core:datatype"));
    element_type type;

    if (!datatype)
        return FAIL("%s gives no core:datatype in its global object", global.file);
    if (!recording_parse_type(datatype, &type))
        return FAIL("%s: unknown core:datatype '%s'", global.file, datatype);
    recording_set_type(r, type);
    if (!get_number(global, "core:sample_rate", &r->rate) || !get_count(global, "core:num_channels", &r->channels))
        return false;
    if (r->rate < 0)
        return FAIL("%s: core:sample_rate is %g, which is negative", global.file, r->rate);
    return (r->channels >= 1 && r->channels <= MAX_CHANNELS) ||
           FAIL("%s: core:num_channels is %" PRId64 ", not from 1 to %d", global.file, r->channels, MAX_CHANNELS);
}

static bool read_center(recording *r, const json_t *captures, const char *name)
{
    for (size_t i = 0; i < json_array_size(captures); i++) {
        double frequency = r->center;

        if (!get_number((fields){json_array_get(captures, i), name}, "core:frequency", &frequency))
            return false;
        if (i > 0 && frequency != r->center) {
            WARN("%s is retuned to %.12g Hz in capture %zu; frequencies are given for the first", name, frequency, i);
            break;
        }
        r->center = frequency;
    }
    return true;
}

/* Each capture's header lies just before its first sample, and ends a span. */
static bool read_spans(recording *r, fields global, const json_t *captures, file_range dataset)
{
    const int64_t unit = recording_sample_bytes(r);
    int64_t origin = 0, trailing = 0, offset = dataset.offset;

    if (!get_count(global, "core:offset", &origin) || !get_count(global, "core:trailing_bytes", &trailing))
        return false;

    const int64_t end = dataset.offset + dataset.bytes - trailing;

    for (size_t i = 0; i < json_array_size(captures) && offset <= end; i++) {
        const fields capture = {json_array_get(captures, i), global.file};
        int64_t start = 0, header = 0;

        if (!get_count(capture, "core:sample_start", &start) || !get_count(capture, "core:header_bytes", &header))
            return false;
        if (start < origin) /* some writers count from the file's start, whatever core:offset says */
            origin = 0;

        const int64_t before = start - origin - r->samples;

        if (before < 0)
            return FAIL("%s: capture %zu starts before the one ahead of it", global.file, i);
        if (before > (end - offset) / unit)
            return FAIL("%s is truncated: it ends before capture %zu, at sample %" PRId64, r->file.name, i, start);
        if (header > 0 && !recording_add_span(r, offset, before * unit))
            return false;
        offset += header > 0 ? before * unit + header : 0;
    }
    if (offset > end)
        return FAIL("%s is truncated: it is shorter than its core:header_bytes and core:trailing_bytes", r->file.name);
    return recording_add_span(r, offset, end - offset);
}

/* `name` is that of the metadata, and `dataset` lies in the recording's open file. */
static bool describe(recording *r, const json_t *metadata, const char *name, file_range dataset)
{
    const fields global = {json_object_get(metadata, "global"), name};
    const json_t *captures = json_object_get(metadata, "captures");

    if (captures && !json_is_array(captures))
        return FAIL("%s: captures is not an array", name);
    return read_global(r, global) && read_center(r, captures, name) && read_spans(r, global, captures, dataset);
}

static bool require_file(const input *in)
{
    return !input_is_pipe(in) ||
           FAIL("%s is not a regular file; pipe in the samples alone, with their datatype as --format", in->name);
}

static json_t *load_metadata(const input *in, file_range range)
{
    char *text = require_file(in) ? allocate((size_t)range.bytes, 1) : NULL;
    json_t *metadata = NULL;
    json_error_t error;

    if (text && input_seek(in, range.offset) && input_read_all(in, text, range.bytes, "metadata")) {
        metadata = json_loadb(text, (size_t)range.bytes, JSON_FLAGS, &error);
        if (!metadata)
            report("", "%s has invalid JSON at line %d, column %d: %s", in->name, error.line, error.column, error.text);
    }
    free(text);
    return metadata;
}

bool sigmf_describe_archive(recording *r)
{
    file_range text, dataset;

    if (!tar_find(&r->file, META_EXTENSION, &text) || !tar_find(&r->file, DATA_EXTENSION, &dataset))
        return false;

    json_t *metadata = load_metadata(&r->file, text);
    const bool described = metadata && describe(r, metadata, r->file.name, dataset);

    json_decref(metadata);
    return described;
}

static bool open_samples(recording *r, const json_t *metadata, const char *meta_path)
{
    const json_t *global = json_object_get(metadata, "global");
    const char *dataset = json_string_value(json_object_get(global, "core:dataset"));
    const char *slash = strrchr(meta_path, '/');
    const int stem = (int)(strlen(meta_path) - strlen(META_EXTENSION));

    if (json_is_true(json_object_get(global, "core:metadata_only")))
        return FAIL("%s is marked core:metadata_only, so it has no samples", meta_path);
    if (dataset && strchr(dataset, '/'))
        return FAIL("%s: core:dataset '%s' must be a file in the same folder", meta_path, dataset);

    char *path = dataset ? allocate_text("%.*s%s", slash ? (int)(slash + 1 - meta_path) : 0, meta_path, dataset)
                         : allocate_text("%.*s" DATA_EXTENSION, stem, meta_path);
    const bool opened = path && input_open(&r->file, path) && require_file(&r->file);

    free(path);
    return opened;
}

static bool open_pair(recording *r, const char *meta_path)
{
    input meta;

    if (!input_open(&meta, meta_path))
        return false;

    json_t *metadata = load_metadata(&meta, (file_range){0, meta.bytes});
    const bool opened = metadata && open_samples(r, metadata, meta_path) &&
                        describe(r, metadata, meta_path, (file_range){0, r->file.bytes});

    json_decref(metadata);
    input_close(&meta);
    return opened;
}

bool sigmf_open(recording *r, const char *path)
{
    if (has_extension(path, ".sigmf") || strcmp(path, "-") == 0)
        return input_open(&r->file, path) && require_file(&r->file) && sigmf_describe_archive(r);

    const bool extended = has_extension(path, META_EXTENSION) || has_extension(path, DATA_EXTENSION);
    const int stem = (int)(strlen(path) - (extended ? strlen(META_EXTENSION) : 0));
    char *meta_path = allocate_text("%.*s" META_EXTENSION, stem, path);
    const bool opened = meta_path && open_pair(r, meta_path);

    free(meta_path);
    return opened;
}
