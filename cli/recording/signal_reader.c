#include "recording/signal_reader.h"

#include "base/parse.h"
#include "base/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { STAGING_BYTES = 1 << 18 }; /* stays in the cache, against the number of reads */

static bool check_choice(const recording *r, int64_t channel, bool iq)
{
    const char *name = r->file.name;

    if (iq && r->type.is_complex)
        return FAIL("--iq pairs two real channels, and %s is complex already", name);
    if (channel == NO_CHANNEL && r->channels > 1 + iq)
        return FAIL("%s has %" PRId64 " channels; choose one with --channel, counted from 0%s", name, r->channels,
                    r->channels == 2 && !r->type.is_complex ? ", or take them as I and Q with --iq" : "");
    if (MAX(channel, 0) >= r->channels - iq)
        return FAIL("%s needs channel %" PRIu64 ", counted from 0, and %s has only %" PRId64, iq ? "--iq" : "--channel",
                    (uint64_t)MAX(channel, 0) + iq, name, r->channels);
    return true;
}

/* Whether the library's load step converts the stored numbers itself. */
static bool find_fused_input(const recording *r, brim_input *found)
{
    static const struct {
        number_kind kind;
        int bytes;
        brim_input input;
    } fused[] = {
        {NUMBER_FLOAT, 4, BRIM_INPUT_FLOATING}, {NUMBER_FLOAT, 8, BRIM_INPUT_FLOATING},
        {NUMBER_SIGNED, 1, BRIM_INPUT_INT8},    {NUMBER_UNSIGNED, 1, BRIM_INPUT_UINT8},
        {NUMBER_SIGNED, 2, BRIM_INPUT_INT16},   {NUMBER_UNSIGNED, 2, BRIM_INPUT_UINT16},
        {NUMBER_SIGNED, 4, BRIM_INPUT_INT32},
    };

    if (!element_has_host_order(r->type) || r->codebook || (r->type.kind == NUMBER_FLOAT && r->zero != 0))
        return false;
    for (size_t i = 0; i < COUNT_OF(fused); i++) {
        if (fused[i].kind == r->type.kind && fused[i].bytes == r->type.number_bytes) {
            *found = fused[i].input;
            return true;
        }
    }
    return false;
}

static bool start_staging(signal_reader *s)
{
    const int64_t unit = recording_sample_bytes(s->source);

    s->input = BRIM_INPUT_FLOATING;
    s->input_zero = 0;
    s->staging_samples = MAX(STAGING_BYTES / unit, 1);
    s->staging = allocate((size_t)s->staging_samples, (size_t)unit);
    return s->staging != NULL;
}

bool signal_open(signal_reader *s, recording *source, int64_t channel, bool iq)
{
    *s = (signal_reader){.source = source,
                         .channel = MAX(channel, 0),
                         .is_complex = iq || source->type.is_complex,
                         .precision = element_precision(source->type)};
    if (!check_choice(source, channel, iq))
        return false;
    if (source->planar) {
        recording_keep_planes(source, s->channel, 1 + iq);
        s->channel = 0;
    }
    if (source->channels == 1 + iq && !source->planar && find_fused_input(source, &s->input)) {
        s->input_zero = source->zero;
        return true;
    }
    return start_staging(s);
}

bool signal_widen(signal_reader *s)
{
    s->precision = BRIM_DOUBLE;
    return s->staging || start_staging(s);
}

bool signal_remove_zero(signal_reader *s)
{
    return s->input_zero == 0 || start_staging(s);
}

void signal_close(signal_reader *s)
{
    free(s->staging);
    s->staging = NULL;
}

static void look_up(void *to, brim_precision precision, int64_t step, number_run from, const recording *r)
{
    const uint8_t *codes = from.first;
    const float *codebook = r->codebook;
    const double zero = r->zero;

    for (int64_t i = 0; i < from.count; i++)
        number_set(to, precision, i * step, codebook[codes[i * from.stride]] - zero);
}

static void convert_staged(const signal_reader *s, char *to, int64_t count)
{
    const recording *r = s->source;
    const int64_t element = element_bytes(r->type), parts = s->is_complex ? 2 : 1;
    const int64_t channel_stride = r->planar ? count * element : element;
    const int64_t part_stride = r->type.is_complex ? r->type.number_bytes : channel_stride;

    for (int64_t part = 0; part < parts; part++) {
        const number_run from = {s->staging + s->channel * channel_stride + part * part_stride,
                                 r->planar ? element : recording_sample_bytes(r), count, r->type};
        char *first = to + part * element_bytes(element_floating(s->precision, false));

        if (r->codebook)
            look_up(first, s->precision, parts, from, r);
        else
            numbers_convert(first, s->precision, parts, from, r->zero);
    }
}

int64_t signal_read(signal_reader *s, void *to, int64_t most)
{
    if (s->ended)
        return 0;
    if (!s->staging)
        return recording_read(s->source, to, most);

    const int64_t sample_bytes = element_bytes(element_floating(s->precision, s->is_complex));
    int64_t done = 0, count;

    do {
        count = recording_read(s->source, s->staging, MIN(most - done, s->staging_samples));
        if (count < 0)
            return -1;
        convert_staged(s, (char *)to + done * sample_bytes, count);
        done += count;
        s->ended = count == 0;
    } while (count > 0 && done < most && input_is_ready(&s->source->file, 0));
    return done;
}
