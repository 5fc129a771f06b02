#include "recording/sigmf.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/archive.h"
#include "recording/sigmf_captures.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_RATE 1e-18
#define GREATEST_HERTZ 1e18

/* We know no extension, and one that is not optional may change what the samples mean. */
static bool check_extensions(fields global)
{
    const json_t *extensions = json_object_get(global.object, "core:extensions");

    for (size_t i = 0; i < json_array_size(extensions); i++) {
        const fields extension = {json_array_get(extensions, i), global.file};
        const char *name = fields_text(extension, "name");

        if (json_is_false(json_object_get(extension.object, "optional")))
            return FAIL("%s requires the extension '%s', which is not supported", global.file, name ? name : "");
    }
    return true;
}

static bool read_global(recording *r, fields global)
{
    const char *datatype = fields_text(global, "core:datatype");
    element_type type;

    if (!datatype)
        return FAIL("%s gives no core:datatype in its global object", global.file);
    if (!recording_parse_type(datatype, &type))
        return FAIL("%s: unknown core:datatype '%s'", global.file, datatype);
    recording_set_type(r, type);
    if (!check_extensions(global) || !fields_number(global, "core:sample_rate", &r->rate) ||
        !fields_count(global, "core:num_channels", &r->channels))
        return false;
    if (r->rate != 0 && (r->rate < LEAST_RATE || r->rate > GREATEST_HERTZ))
        return FAIL("%s: core:sample_rate is %g, not from %g to %g", global.file, r->rate, LEAST_RATE, GREATEST_HERTZ);
    r->rate_is_blank = r->rate == 0 && json_object_get(global.object, "core:sample_rate");
    return (r->channels >= 1 && r->channels <= MAX_CHANNELS) ||
           FAIL("%s: core:num_channels is %" PRId64 ", not from 1 to %d", global.file, r->channels, MAX_CHANNELS);
}

static fields global_of(const json_t *metadata, const char *name)
{
    return (fields){json_object_get(metadata, "global"), name};
}

/* `name` is that of the metadata, and `dataset` lies in the recording's open file. */
static bool describe(recording *r, const json_t *metadata, const char *name, file_range dataset)
{
    return read_global(r, global_of(metadata, name)) && sigmf_read_captures(r, (fields){metadata, name}, dataset) &&
           (fabs(r->center) <= GREATEST_HERTZ ||
            FAIL("%s: core:frequency is %g, beyond the limit of %g", name, r->center, GREATEST_HERTZ));
}

/* The specification lets a core:dataset that exists overrule the mark. */
static bool check_has_samples(fields global)
{
    return !json_is_true(json_object_get(global.object, "core:metadata_only")) || fields_text(global, "core:dataset") ||
           FAIL("%s is marked core:metadata_only, so it has no samples", global.file);
}

static bool require_file(const input *in)
{
    return !input_is_pipe(in) ||
           FAIL("%s is not a regular file; pipe in the samples alone, with their datatype as --format", in->name);
}

static bool describe_archive(recording *r, const archive_index *index)
{
    const char *name = index->file->name;
    input meta = {0};
    file_range range;
    json_t *metadata = archive_open_member(index, SIGMF_META, &meta, &range) ? metadata_load(&meta, range) : NULL;

    input_close(&meta);

    const char *dataset = fields_text(global_of(metadata, name), "core:dataset");
    const bool described = metadata && check_has_samples(global_of(metadata, name)) &&
                           archive_open_member(index, dataset ? dataset : SIGMF_DATA, &r->file, &range) &&
                           describe(r, metadata, name, range);

    json_decref(metadata);
    return described;
}

bool sigmf_open_archive(recording *r, const char *path)
{
    input archive;
    archive_index index = {0};
    const bool opened = input_open(&archive, path) && require_file(&archive) && archive_index_read(&index, &archive) &&
                        describe_archive(r, &index);

    archive_index_release(&index);
    input_close(&archive);
    return opened;
}

char *sigmf_partner_of(const char *path, const char *extension)
{
    const bool extended = has_extension(path, SIGMF_META) || has_extension(path, SIGMF_DATA);
    const int stem = (int)(strlen(path) - (extended ? strlen(extension) : 0));
    char *partner = allocate_text("%.*s%s", stem, path, extension);

    for (int i = stem; partner && extended && partner[i]; i++)
        partner[i] = (char)(isupper((unsigned char)path[i]) ? toupper(partner[i]) : partner[i]);
    return partner;
}

static bool open_samples(recording *r, const json_t *metadata, const char *meta_path)
{
    const fields global = global_of(metadata, meta_path);
    const char *dataset = fields_text(global, "core:dataset");

    if (!check_has_samples(global))
        return false;
    if (dataset && strchr(dataset, '/'))
        return FAIL("%s: core:dataset '%s' must be a file in the same folder", meta_path, dataset);

    char *path = dataset ? allocate_text("%.*s%s", (int)(file_name_of(meta_path) - meta_path), meta_path, dataset)
                         : sigmf_partner_of(meta_path, SIGMF_DATA);
    const bool opened = path && input_open(&r->file, path) && require_file(&r->file);

    free(path);
    return opened;
}

static bool open_pair(recording *r, const char *meta_path)
{
    input meta;

    if (!input_open(&meta, meta_path))
        return false;

    json_t *metadata = require_file(&meta) ? metadata_load(&meta, (file_range){0, meta.bytes}) : NULL;
    const bool opened = metadata && open_samples(r, metadata, meta_path) &&
                        describe(r, metadata, meta_path, (file_range){0, r->file.bytes});

    json_decref(metadata);
    input_close(&meta);
    return opened;
}

static bool names_archive(const char *path)
{
    return has_extension(path, ".sigmf") || has_extension(path, ".sigmf.gz") || has_extension(path, ".sigmf.xz") ||
           has_extension(path, ".sigmf.zip");
}

bool sigmf_is_named(const char *path)
{
    return names_archive(path) || has_extension(path, SIGMF_META) || has_extension(path, SIGMF_DATA);
}

bool sigmf_open(recording *r, const char *path)
{
    if (names_archive(path) || strcmp(path, "-") == 0)
        return sigmf_open_archive(r, path);

    char *meta_path = sigmf_partner_of(path, SIGMF_META);
    const bool opened = meta_path && open_pair(r, meta_path);

    free(meta_path);
    return opened;
}

/* Jansson leaves out each field that is NULL. */
char *sigmf_compose(element_type type, double rate, double center)
{
    char datatype[sizeof "cf64_le"];

    (void)snprintf(datatype, sizeof datatype, "%cf%d_%s", type.is_complex ? 'c' : 'r', type.number_bytes == 8 ? 64 : 32,
                   type.big_endian ? "be" : "le");

    json_t *metadata =
        json_pack("{s:{s:s,s:s,s:o*},s:[{s:i,s:o*}],s:[]}", "global", "core:version", "1.2.0", "core:datatype",
                  datatype, "core:sample_rate", rate > 0 ? json_real(rate) : NULL, "captures", "core:sample_start", 0,
                  "core:frequency", center != 0 ? json_real(center) : NULL, "annotations");
    char *text = json_dumps(metadata, JSON_INDENT(2));

    json_decref(metadata);
    if (!text)
        report("", "out of memory");
    return text;
}
