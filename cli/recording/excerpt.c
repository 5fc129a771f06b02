#include "recording/excerpt.h"

#include "base/report.h"

#include <stdlib.h>
#include <sys/param.h>

enum { DISCARD_BYTES = 1 << 18 };

/* The stored samples before that time. */
static int64_t stored_before(const recording *r, int64_t time)
{
    for (const gap *g = r->gaps; g && g < r->gaps + r->gap_count && g->before < time; g++)
        time = MAX(time - g->samples, g->before);
    return r->samples == UNKNOWN_LENGTH ? time : MIN(time, r->samples);
}

/* Counts the gaps from the excerpt's first sample, and drops those outside it. */
static void keep_gaps(recording *r, int64_t end)
{
    const int64_t first = r->excerpt.first, count = r->gap_count;

    r->gap_count = 0;
    for (int64_t i = 0; i < count && r->gaps[i].before < end; i++) {
        const gap g = r->gaps[i];

        if (g.before <= first)
            r->excerpt.start += g.samples;
        else
            r->gaps[r->gap_count++] = (gap){g.before - first, g.samples};
    }
}

static bool seek_in_spans(recording *r, int64_t samples)
{
    for (; r->current_span < r->span_count && samples >= r->spans[r->current_span].samples; r->current_span++)
        samples -= r->spans[r->current_span].samples;
    r->read_from_span = samples;
    return samples == 0 || input_seek(&r->file, r->spans[r->current_span].offset + samples * recording_sample_bytes(r));
}

/* Leaves the samples that it could not pass in `*samples`. */
static bool discard(recording *r, int64_t *samples)
{
    const int64_t most = MAX(DISCARD_BYTES / recording_sample_bytes(r), 1);
    void *dropped = allocate((size_t)most, (size_t)recording_sample_bytes(r));
    int64_t count = dropped ? 1 : -1;

    while (count > 0 && *samples > 0 && (count = recording_read(r, dropped, MIN(most, *samples))) > 0)
        *samples -= count;
    free(dropped);
    return count >= 0;
}

static bool fail_for_start(const recording *r, int64_t samples)
{
    for (int64_t i = 0; i < r->gap_count; i++)
        samples += r->gaps[i].samples;
    return FAIL("--from is past the end of %s, which lasts %.9g %s", r->file.name,
                (double)samples / (r->rate > 0 ? r->rate : 1), r->rate > 0 ? "s" : "samples");
}

static bool skip(recording *r, int64_t first)
{
    int64_t left = first;

    if (first == r->samples)
        return fail_for_start(r, first);
    if (!input_is_pipe(&r->file) && !r->decoder)
        return seek_in_spans(r, first);
    if (!input_is_pipe(&r->file) && r->decoder->seek(r, first))
        return true;
    return discard(r, &left) && (left == 0 || fail_for_start(r, first - left));
}

bool recording_take_excerpt(recording *r, int64_t start, int64_t end)
{
    const int64_t first = stored_before(r, start), last = end == INT64_MAX ? end : stored_before(r, end);

    if (first > 0 && !skip(r, first))
        return false;
    r->excerpt = (excerpt){.first = first, .start = first, .samples = UNKNOWN_LENGTH};
    if (r->samples != UNKNOWN_LENGTH)
        r->excerpt.samples = MIN(last, r->samples) - first;
    /* Reading on to the end checks what lies there. */
    r->excerpt.is_cut_short = last != INT64_MAX && last != r->samples;
    r->excerpt.left = last - first;
    keep_gaps(r, last);
    return true;
}
