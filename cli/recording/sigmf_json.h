/* The JSON of SigMF metadata: loading it within limits, and reading its fields. */
#ifndef CLI_SIGMF_JSON_H
#define CLI_SIGMF_JSON_H

#include "files/input.h"

#include <jansson.h>

/* One JSON object, and the file to blame. */
typedef struct fields {
    const json_t *object;
    const char *file;
} fields;

/* For json_decref(), or NULL after a report. */
json_t *metadata_load(const input *in, file_range range);

/* These two leave the value alone if the field is absent or null. */
bool fields_number(fields f, const char *key, double *value);
bool fields_count(fields f, const char *key, int64_t *count);

/* NULL if the field is no string. */
const char *fields_text(fields f, const char *key);

#endif
