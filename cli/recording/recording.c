#include "recording/recording.h"

#include "base/report.h"
#include "files/interrupt.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool recording_parse_type(const char *name, element_type *type)
{
    static const char kinds[] = {[NUMBER_FLOAT] = 'f', [NUMBER_SIGNED] = 'i', [NUMBER_UNSIGNED] = 'u'};
    const bool is_complex = *name == 'c';
    char *order;

    name += is_complex || *name == 'r';

    const char *kind = memchr(kinds, *name == 's' ? 'i' : *name, sizeof kinds);

    if (!kind || name[1] < '1' || name[1] > '9')
        return false;

    const long bits = strtol(name + 1, &order, 10);
    const bool known_size = *kind == 'f' ? bits == 16 || bits == 32 || bits == 64 : bits <= 32 && bits % 8 == 0;
    const char *end = order + (*order == '_');

    if (!known_size || (*order && strcmp(end, "le") != 0 && strcmp(end, "be") != 0))
        return false;
    *type = (element_type){(number_kind)(kind - kinds), (int)bits / 8, is_complex, strcmp(end, "be") == 0};
    return true;
}

void recording_set_type(recording *r, element_type type)
{
    const double half_range = ldexp(1, 8 * type.number_bytes - 1);

    r->type = type;
    r->is_bounded = type.kind != NUMBER_FLOAT;
    r->zero = type.kind == NUMBER_UNSIGNED ? half_range - 0.5 : 0;
    r->scale = type.kind == NUMBER_FLOAT ? 1 : 1 / half_range;
}

int64_t recording_sample_bytes(const recording *r)
{
    return r->channels * element_bytes(r->type);
}

static void warn_of_remainder(const recording *r, int64_t bytes)
{
    const int64_t unit = recording_sample_bytes(r);

    if (bytes % unit != 0 && !interrupt_has_come())
        WARN("%s is truncated, or has another format: its last sample has %" PRId64 " of %" PRId64
             " bytes, and is left out",
             r->file.name, bytes % unit, unit);
}

bool recording_add_span(recording *r, int64_t offset, int64_t bytes)
{
    span *spans = reallocarray(r->spans, (size_t)r->span_count + 1, sizeof *spans);

    if (!spans)
        return FAIL("out of memory");
    r->spans = spans;
    if (bytes == UNKNOWN_LENGTH) {
        r->samples = UNKNOWN_LENGTH;
        spans[r->span_count++] = (span){offset, UNKNOWN_LENGTH};
        return true;
    }
    warn_of_remainder(r, bytes);
    spans[r->span_count] = (span){offset, bytes / recording_sample_bytes(r)};
    r->samples += spans[r->span_count++].samples;
    return true;
}

bool recording_add_gap(recording *r, gap lost)
{
    gap *gaps = reallocarray(r->gaps, (size_t)r->gap_count + 1, sizeof *gaps);

    if (!gaps)
        return FAIL("out of memory");
    r->gaps = gaps;
    gaps[r->gap_count++] = lost;
    return true;
}

void recording_keep_planes(recording *r, int64_t first, int64_t count)
{
    r->spans[0].offset += first * r->samples * element_bytes(r->type);
    r->channels = count;
    r->planar = count > 1;
}

static int64_t read_planes(const recording *r, const span *s, char *to, int64_t count)
{
    const int64_t unit = element_bytes(r->type);

    for (int64_t channel = 0; channel < r->channels; channel++)
        if (!input_seek(&r->file, s->offset + (channel * s->samples + r->read_from_span) * unit) ||
            !input_read_all(&r->file, to + channel * count * unit, count * unit, "samples"))
            return -1;
    return count;
}

static int64_t read_interleaved(const recording *r, const span *s, void *to, int64_t count)
{
    const int64_t unit = recording_sample_bytes(r);

    if (r->read_from_span == 0 && !input_is_pipe(&r->file) && !input_seek(&r->file, s->offset))
        return -1;

    const int64_t bytes = input_read(&r->file, to, count * unit, unit);

    if (bytes < 0)
        return -1;
    if (s->samples == UNKNOWN_LENGTH) {
        warn_of_remainder(r, bytes);
    } else if (bytes < unit && !interrupt_has_come()) {
        report("", "%s is truncated: it ends after %" PRId64 " of %" PRId64 " samples", r->file.name, r->read_from_span,
               s->samples);
        return -1;
    }
    return bytes / unit;
}

/* A file's false length is found beforehand, but a pipe's shows only here. */
static bool check_end_of_pipe(const recording *r)
{
    const trailer_kind rest = trailer_examine(&r->file, 0, r->chunks);

    return interrupt_has_come() || trailer_accept(rest, &r->file, r->samples);
}

static int64_t read_spans(recording *r, void *to, int64_t most)
{
    while (r->current_span < r->span_count && r->read_from_span == r->spans[r->current_span].samples) {
        r->current_span++;
        r->read_from_span = 0;
        if (input_is_pipe(&r->file))
            return check_end_of_pipe(r) ? 0 : -1;
    }
    if (r->current_span == r->span_count)
        return 0;

    const span *s = &r->spans[r->current_span];
    const int64_t wanted = s->samples == UNKNOWN_LENGTH ? most : MIN(most, s->samples - r->read_from_span);
    const int64_t count = r->planar ? read_planes(r, s, to, wanted) : read_interleaved(r, s, to, wanted);

    r->read_from_span += count;
    return count;
}

int64_t recording_read(recording *r, void *to, int64_t most)
{
    if (r->excerpt.is_cut_short && (most = MIN(most, r->excerpt.left)) == 0)
        return 0;

    const int64_t count = r->decoder ? r->decoder->read(r, to, most) : read_spans(r, to, most);

    r->excerpt.left -= MAX(count, 0);
    return count;
}

void recording_close(recording *r)
{
    if (r->decoder)
        r->decoder->close(r->decoder);
    input_close(&r->file);
    free(r->codebook);
    free(r->gaps);
    free(r->spans);
    *r = (recording){0};
}
