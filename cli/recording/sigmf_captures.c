#include "recording/sigmf_captures.h"

#include "base/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define CLOCK_JITTER_SECONDS 0.1 /* of a recorder's time stamps: a capture that is later than this follows a gap */
#define GREATEST_STREAM_INDEX 0x1p60

typedef struct capture_list {
    const json_t *items;
    const char *file;
    int64_t origin; /* the index of the dataset's first sample */
} capture_list;

static fields capture_at(const capture_list *list, size_t index)
{
    return (fields){json_array_get(list->items, index), list->file};
}

static bool read_center(recording *r, const capture_list *list)
{
    for (size_t i = 0; i < json_array_size(list->items); i++) {
        double frequency = r->center;

        if (!fields_number(capture_at(list, i), "core:frequency", &frequency))
            return false;
        if (i > 0 && frequency != r->center) {
            WARN("%s is retuned to %.12g Hz in capture %zu; frequencies are given for the first", list->file, frequency,
                 i);
            break;
        }
        r->center = frequency;
    }
    return true;
}

static bool fail_for_headers(const recording *r)
{
    return FAIL("%s is truncated: it is shorter than its core:header_bytes and core:trailing_bytes", r->file.name);
}

/* Each capture's header lies just before its first sample, and ends a span. */
static bool read_spans(recording *r, const capture_list *list, int64_t offset, int64_t end)
{
    const int64_t unit = recording_sample_bytes(r);
    int64_t previous = 0;

    for (size_t i = 0; i < json_array_size(list->items) && offset <= end; i++) {
        int64_t start = list->origin, header = 0;

        if (!fields_count(capture_at(list, i), "core:sample_start", &start) ||
            !fields_count(capture_at(list, i), "core:header_bytes", &header))
            return false;

        const int64_t before = start - list->origin - r->samples;

        if (start < previous)
            return FAIL("%s: capture %zu starts before the one ahead of it", list->file, i);
        if (before > (end - offset) / unit)
            return FAIL("%s is truncated: it ends before capture %zu, at sample %" PRId64, r->file.name, i, start);
        if (header > end - offset)
            return fail_for_headers(r);
        if (header > 0 && !recording_add_span(r, offset, before * unit))
            return false;
        offset += header > 0 ? before * unit + header : 0;
        previous = start;
    }
    if (offset > end)
        return fail_for_headers(r);
    if ((end - offset) % unit != 0)
        return FAIL("%s is truncated, or has another datatype: it ends inside a sample", r->file.name);
    return recording_add_span(r, offset, end - offset);
}

/* ---- Gaps ---- */

typedef struct time_stamp {
    double whole, fraction; /* seconds; `whole` is NaN where there is no stamp */
    double tolerance;
} time_stamp;

static time_stamp read_time_stamp(fields capture)
{
    const char *text = fields_text(capture, "core:datetime");
    struct tm parts = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) : NULL;

    if (!rest)
        return (time_stamp){NAN, 0, 0};
    return (time_stamp){(double)timegm(&parts), *rest == '.' ? strtod(rest, NULL) : 0,
                        *rest == '.' ? CLOCK_JITTER_SECONDS : 1};
}

/* The samples that the time stamps show to be missing, when `samples` were stored between them. */
static double lost_by_clock(time_stamp from, time_stamp to, int64_t samples, double rate)
{
    const double late = to.whole - from.whole + (to.fraction - from.fraction) - (double)samples / rate;

    return late > fmax(from.tolerance, to.tolerance) ? round(late * rate) : 0;
}

/* core:global_index counts the samples that were lost too. Without it, core:datetime shows the longer gaps. */
static bool read_gaps(recording *r, const capture_list *list)
{
    int64_t previous_start = 0, previous_lead = 0; /* of the global index over the index in the dataset */
    time_stamp previous_stamp = {NAN, 0, 0};
    double total = 0;

    for (size_t i = 0; i < json_array_size(list->items); i++) {
        const time_stamp stamp = read_time_stamp(capture_at(list, i));
        int64_t start = list->origin, index = -1;

        if (!fields_count(capture_at(list, i), "core:sample_start", &start) ||
            !fields_count(capture_at(list, i), "core:global_index", &index))
            return false;

        if (i == 0 && index >= 0)
            previous_lead = index - start;

        double lost = index >= 0 ? (double)((long double)index - start - previous_lead) : 0;

        if (index < 0 && r->rate > 0)
            lost = lost_by_clock(previous_stamp, stamp, start - previous_start, r->rate);
        if (lost < 0)
            return FAIL("%s: core:global_index goes back in capture %zu, so its samples have no time", list->file, i);
        total += lost;
        if (total > GREATEST_STREAM_INDEX)
            return FAIL("%s: the gaps up to capture %zu are beyond the limit of 2^60 samples", list->file, i);
        if (lost > 0 && !recording_add_gap(r, (gap){start - list->origin, (int64_t)lost}))
            return false;
        previous_lead += (int64_t)lost;
        previous_start = start;
        previous_stamp = stamp;
    }
    return true;
}

/* ---- The whole ---- */

/* 0 for a field that is no number. */
static long double exact(const json_t *object, const char *key)
{
    const json_t *field = json_object_get(object, key);

    return json_is_integer(field) ? (long double)json_integer_value(field) : json_number_value(field);
}

/* Nothing else in the metadata tells how long the data was. */
static bool check_annotations(const recording *r, fields metadata, int64_t origin)
{
    const json_t *annotations = json_object_get(metadata.object, "annotations");

    for (size_t i = 0; i < json_array_size(annotations); i++) {
        const json_t *note = json_array_get(annotations, i);
        const long double end = exact(note, "core:sample_start") - origin + exact(note, "core:sample_count");

        if (end > r->samples)
            return FAIL("%s is truncated: it has %" PRId64 " samples, and annotation %zu reaches to %.15Lg",
                        r->file.name, r->samples, i, end);
    }
    return true;
}

bool sigmf_read_captures(recording *r, fields metadata, file_range dataset)
{
    const fields global = {json_object_get(metadata.object, "global"), metadata.file};
    capture_list list = {json_object_get(metadata.object, "captures"), metadata.file, 0};
    int64_t offset = 0, trailing = 0, first = INT64_MAX;

    if (list.items && !json_is_array(list.items))
        return FAIL("%s: captures is not an array", list.file);
    if (!fields_count(global, "core:offset", &offset) || !fields_count(global, "core:trailing_bytes", &trailing) ||
        !fields_count(capture_at(&list, 0), "core:sample_start", &first))
        return false;
    list.origin = first < offset ? 0 : offset; /* some writers count from the file's start, whatever core:offset says */
    return read_center(r, &list) && read_spans(r, &list, dataset.offset, dataset.offset + dataset.bytes - trailing) &&
           read_gaps(r, &list) && check_annotations(r, metadata, offset);
}
