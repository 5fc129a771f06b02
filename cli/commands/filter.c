/* The command that cuts one signal out of a recording. */
#include "commands/commands.h"

#include "base/report.h"
#include "commands/source.h"
#include "files/interrupt.h"
#include "filter/stream.h"
#include "filter/taps.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

/* A complex band moves to 0 Hz. A real one stays, and may reach past either end. */
static bool place_band(const signal_reader *source, const options *o, pass_band *band, double *shift)
{
    const recording *r = source->source;
    const double rate = r->rate > 0 ? r->rate : 1, slack = 1e-9;
    const double low = (o->band[0] - r->center) / rate, high = (o->band[1] - r->center) / rate;

    if (source->is_complex ? low < -0.5 - slack || high > 0.5 + slack : low >= 0.5 || high <= 0)
        return FAIL("--band reaches outside the frequencies of %s, which run from %.12g to %.12g%s", r->file.name,
                    r->center - (source->is_complex ? rate / 2 : 0), r->center + rate / 2,
                    r->rate > 0 ? "" : " without --rate");
    *band = source->is_complex ? (pass_band){(low - high) / 2, (high - low) / 2}
                               : (pass_band){fmax(low, 0), fmin(high, 0.5)};
    *shift = source->is_complex ? -(low + high) / 2 : 0;
    return true;
}

static bool choose_filter(fir_filter *filter, const signal_reader *source, const options *o)
{
    const bool has_band = !isnan(o->band[0]);
    pass_band band = {0, 0};

    filter->decimation = o->decimate == ABSENT ? 1 : o->decimate;
    if (!has_band && !o->taps)
        return FAIL("filter needs --band LOW,HIGH or --taps FILE");
    if (has_band && !place_band(source, o, &band, &filter->shift))
        return false;
    if (filter->decimation > band_greatest_decimation(band))
        return FAIL("--decimate %" PRId64 " %s; the largest that would not is %" PRId64, filter->decimation,
                    has_band ? "would alias this band" : "would pass the limit", band_greatest_decimation(band));
    if (!o->taps)
        return taps_design(&filter->taps, band, filter->decimation);
    return taps_load(&filter->taps, o->taps) && (source->is_complex || !filter->taps.type.is_complex ||
                                                 FAIL("%s has complex taps, and the signal is real", o->taps));
}

static bool open_sink(sink *to, const fir_filter *filter, const signal_reader *source, const options *o)
{
    const recording *r = source->source;
    const int64_t samples = r->excerpt.samples;

    if (r->gap_count > 0)
        return FAIL("%s has a gap after %" PRId64 " samples, which a filter cannot cross; choose a stretch with --from "
                    "and --to",
                    r->file.name, r->excerpt.first + r->gaps[0].before);
    *to = (sink){.path = o->operands[2],
                 .given = element_floating(source->precision, source->is_complex),
                 .rate = r->rate / (double)filter->decimation,
                 .center = source->is_complex && !isnan(o->band[0]) && r->rate > 0 ? (o->band[0] + o->band[1]) / 2
                                                                                   : r->center,
                 .expected = samples == UNKNOWN_LENGTH ? samples : howmany(samples, filter->decimation)};
    if (!sink_open(to, &r->file))
        return false;
    if (input_is_pipe(&r->file))
        interrupt_ends_pipe(r->file.descriptor);
    return true;
}

bool command_filter(const options *o)
{
    recording r = {0};
    signal_reader source = {0};
    fir_filter filter = {0};
    sink to = {0};
    brim_device *device = NULL;
    const bool done = source_open(&r, &source, o) && choose_filter(&filter, &source, o) &&
                      open_sink(&to, &filter, &source, o) && SUCCEEDED(brim_device_open(&device, o->device)) &&
                      filter_stream(device, &filter, &source, &to) && sink_publish(&to);

    brim_device_close(device);
    sink_close(&to);
    array_release(&filter.taps);
    signal_close(&source);
    recording_close(&r);
    return done;
}
