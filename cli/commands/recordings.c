/* The commands that turn a recording into spectra: spectrogram and psd. */
#include "commands/commands.h"

#include "base/report.h"
#include "spectra/analysis.h"
#include "spectra/window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DEFAULT_SIZE = 256 };

/* Where the two commands differ. The defaults are SciPy's. */
typedef struct method {
    const char *window;
    int64_t overlap_divisor;
    int64_t row_frames;
} method;

static bool choose_frames(spectra *s, const options *o, const method *m)
{
    s->size = o->sizes.count > 0 ? o->sizes.items[0] : DEFAULT_SIZE;
    if (o->sizes.count > 1 || s->size < 1 || s->size > BRIM_MAX_LENGTH)
        return FAIL("--size must be one number from 1 to 2^36: the samples in a frame");
    if (o->overlap >= s->size)
        return FAIL("--overlap %" PRId64 " must be less than --size %" PRId64, o->overlap, s->size);
    s->hop = s->size - (o->overlap == ABSENT ? s->size / m->overlap_divisor : o->overlap);
    s->fold = o->max_hold ? BRIM_FOLD_MAX : BRIM_FOLD_MEAN;
    s->row_frames = o->every == ABSENT ? m->row_frames : o->every;
    return true;
}

static double given_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

static bool open_recording(recording *r, const options *o)
{
    if (!recording_open(r, o->operands[1], o->format))
        return false;
    r->zero = given_or(o->zero, r->zero);
    r->scale = given_or(o->scale, r->scale);
    r->rate = given_or(o->rate, r->rate);
    r->center = given_or(o->center, r->rate > 0 ? r->center : 0);
    if (r->center != 0 && r->rate == 0)
        return FAIL("--center needs --rate, since %s does not give its sample rate", r->file.name);
    return !input_is_at(&r->file, o->operands[2]) ||
           FAIL("%s is the recording itself; write the spectra to another file", o->operands[2]);
}

static bool open_writer(spectra_writer *w, const signal_reader *source, const options *o)
{
    const recording *r = source->source;
    spectra *s = &w->spectra;

    s->two_sided = source->is_complex;
    s->precision = source->precision;
    s->rate = r->rate;
    s->center = r->center;
    w->live = o->every != ABSENT && input_is_pipe(&r->file);

    /* The pipeline averages what a pixel would, which spares moving every frame's spectrum. */
    if (w->format == SPECTRA_PNG && s->row_frames == 1 && r->samples > s->size)
        s->row_frames = picture_row_frames((r->samples - s->size) / s->hop + 1);
    return writer_open(w);
}

static bool run(const options *o, const method *m)
{
    const interval levels = {o->levels[0], o->levels[1]};
    spectra_writer writer = {.path = o->operands[2], .levels = isnan(levels.low) ? NULL : &levels};
    recording r = {0};
    signal_reader source = {0};
    brim_device *device = NULL;
    double *window = NULL;

    if (choose_frames(&writer.spectra, o, m) && writer_choose_format(writer.path, &writer.format) &&
        open_recording(&r, o) && signal_open(&source, &r, o->channel, o->iq) &&
        analysis_check_length(&r, r.samples, writer.spectra.size))
        window = window_create(o->window ? o->window : m->window, writer.spectra.size);

    const bool done = window && open_writer(&writer, &source, o) && SUCCEEDED(brim_device_open(&device, o->device)) &&
                      analyse(device, &source, window, &writer);

    brim_device_close(device);
    writer_close(&writer);
    free(window);
    signal_close(&source);
    recording_close(&r);
    return done;
}

bool command_spectrogram(const options *o)
{
    return run(o, &(method){"tukey:0.25", 8, 1});
}

bool command_psd(const options *o)
{
    return run(o, &(method){"hann", 2, ALL_FRAMES});
}
