/* The commands that turn a recording into spectra: spectrogram and psd. */
#include "commands/commands.h"

#include "base/report.h"
#include "commands/source.h"
#include "files/interrupt.h"
#include "spectra/analysis.h"
#include "spectra/window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DEFAULT_SIZE = 256 };

/* Memory for a frame is taken before its samples are read, so a larger one needs a file that could hold it. */
enum { MAX_UNPROVEN_SIZE = 1 << 24 };

/* Where the two commands differ. The defaults are SciPy's. */
typedef struct method {
    const char *window;
    portion overlap;
    int64_t row_frames;
} method;

static bool choose_frames(spectra *s, const options *o, const method *m)
{
    s->size = o->sizes.count > 0 ? o->sizes.items[0] : DEFAULT_SIZE;
    if (o->sizes.count > 1 || s->size < 1 || s->size > BRIM_MAX_LENGTH)
        return FAIL("--size must be one number from 1 to 2^36: the samples in a frame");

    const portion asked = isnan(o->overlap.amount) ? m->overlap : o->overlap;
    const double overlap = asked.is_percent ? floor(asked.amount * (double)s->size / 100) : asked.amount;

    if (overlap >= (double)s->size)
        return FAIL("--overlap %.0f must be less than --size %" PRId64, overlap, s->size);
    s->hop = s->size - (int64_t)overlap;
    s->fold = o->max_hold ? BRIM_FOLD_MAX : BRIM_FOLD_MEAN;
    s->row_frames = o->every == ABSENT ? m->row_frames : o->every;
    return true;
}

/* A bin on the band's very edge is in it, whatever rounding does to either. */
static bool choose_band(spectra *s, const options *o)
{
    const double last = (double)spectra_bins(s) - 1, lowest = spectra_frequency(s, 0), slack = 1e-6;
    const double per_hertz = (double)s->size / spectra_rate(s);
    const double from = fmax(ceil((o->band[0] - lowest) * per_hertz - slack), 0);
    const double to = fmin(floor((o->band[1] - lowest) * per_hertz + slack), last);

    if (to < from)
        return FAIL("--band holds no bin: they lie from %.12g to %.12g, %.6g apart", lowest, spectra_frequency(s, last),
                    1 / per_hertz);
    s->band = (bin_range){(int64_t)from, (int64_t)(to - from) + 1};
    return true;
}

static bool check_size(const recording *r, int64_t size)
{
    return analysis_check_length(r, r->excerpt.samples, size) &&
           (size <= MAX_UNPROVEN_SIZE || size <= r->file.bytes ||
            FAIL("--size %" PRId64
                 " is beyond the limit of 2^24 for a pipe, or for a file of fewer bytes than that size",
                 size));
}

static bool open_writer(spectra_writer *w, const signal_reader *source, const options *o)
{
    const recording *r = source->source;
    spectra *s = &w->spectra;

    s->two_sided = source->is_complex;
    s->precision = source->precision;
    s->rate = r->rate;
    s->center = r->center;
    s->start = r->excerpt.start;
    w->look = (chart_look){r->file.name, {o->levels[0], o->levels[1]}};
    w->live = o->every != ABSENT && input_is_pipe(&r->file);
    if (!choose_band(s, o))
        return false;
    if (r->excerpt.samples != UNKNOWN_LENGTH) {
        w->expected_hops = analysis_count_hops(r, s);
        if (w->format == SPECTRA_PNG && s->row_frames == 1) /* the pipeline averages faster than the picture would */
            s->row_frames = heat_map_row_frames(s, w->expected_hops);
        w->expected_rows = analysis_count_rows(r, s);
    }
    if (!writer_open(w))
        return false;
    if (input_is_pipe(&r->file))
        interrupt_ends_pipe(r->file.descriptor);
    return true;
}

static bool check_writable(const spectra_writer *w, const options *o)
{
    if (w->most_peaks > 0 && !spectra_is_single(&w->spectra))
        return FAIL("--peaks needs a single spectrum, so it cannot go with --every");
    if (o->max_hold && o->every == ABSENT && w->spectra.row_frames == 1 && w->format != SPECTRA_PNG)
        return FAIL("a table has every frame, so --max-hold would hold nothing; use psd --max-hold --every N");
    return true;
}

static bool run(const options *o, const method *m)
{
    spectra_writer writer = {.path = o->operands[2], .most_peaks = o->peaks};
    recording r = {0};
    signal_reader source = {0};
    brim_device *device = NULL;
    double *window = NULL;

    if (choose_frames(&writer.spectra, o, m) && writer_choose_format(writer.path, &writer.format) &&
        check_writable(&writer, o) && source_open(&r, &source, o) && check_size(&r, writer.spectra.size))
        window = window_create(o->window ? o->window : m->window, writer.spectra.size);

    const bool done = window && open_writer(&writer, &source, o) && SUCCEEDED(brim_device_open(&device, o->device)) &&
                      analyse(device, &source, window, &writer);

    if (done && writer.most_peaks > 0)
        peaks_print(stdout, &writer.peaks, &writer.spectra);
    brim_device_close(device);
    writer_close(&writer);
    free(window);
    signal_close(&source);
    recording_close(&r);
    return done;
}

bool command_spectrogram(const options *o)
{
    return run(o, &(method){"tukey:0.25", {12.5, true}, 1});
}

bool command_psd(const options *o)
{
    return run(o, &(method){"hann", {50, true}, ALL_FRAMES});
}
