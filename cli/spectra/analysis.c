#include "spectra/analysis.h"

#include "base/progress.h"
#include "base/report.h"

#include <inttypes.h>
#include <math.h>

enum { PIPE_WAIT_MILLISECONDS = 20 }; /* how late a result may be while a pipe is quiet, against idle wake-ups */

typedef struct analysis {
    signal_reader *source;
    spectra_writer *writer;
    brim_pipeline *pipeline;
    int64_t samples, frames;
    bool ended;
} analysis;

/* The factor on each bin that makes its power a density. A one-sided bin stands for its mirror image too. */
static double density_scale(const spectra *s, const double *window)
{
    long double energy = 0; /* a double would lose digits over a long window */

    for (int64_t i = 0; i < s->size; i++)
        energy += window[i] * window[i];
    return sqrt((s->two_sided ? 1 : 2) / (spectra_rate(s) * (double)energy));
}

static bool create_pipeline(analysis *a, brim_device *device, const double *window)
{
    const spectra *s = &a->writer->spectra;
    const brim_steps steps = {BRIM_STEPS_INIT,         .input = a->source->input, .input_zero = a->source->input_zero,
                              .hop = s->hop,           .window = {window},        .output = BRIM_OUTPUT_POWER,
                              .centered = s->two_sided};
    const brim_fft fft = {BRIM_FFT_INIT,
                          .kind = s->two_sided ? BRIM_C2C : BRIM_R2C,
                          .precision = s->precision,
                          .n = {s->size},
                          .scale = a->source->source->scale * density_scale(s, window),
                          .steps = &steps};
    const brim_pipeline_options folding = {BRIM_PIPELINE_OPTIONS_INIT, .fold = s->fold,
                                           .fold_frames = s->row_frames == ALL_FRAMES ? 0 : s->row_frames};

    if (!isfinite(fft.scale))
        return FAIL("this --window leaves nothing of a frame of %" PRId64 " samples", s->size);
    return SUCCEEDED(brim_pipeline_create(&a->pipeline, device, &fft, s->row_frames == 1 ? NULL : &folding));
}

static bool feed(analysis *a)
{
    brim_block block = {BRIM_BLOCK_INIT};

    if (!SUCCEEDED(brim_pipeline_acquire(a->pipeline, &block, BRIM_WAIT)))
        return false;

    const int64_t count = signal_read(a->source, block.data, block.count);

    if (count < 0 || !SUCCEEDED(brim_pipeline_submit(a->pipeline, count)))
        return false;
    a->samples += count;
    a->ended = count == 0;
    return !a->ended || SUCCEEDED(brim_pipeline_finish(a->pipeline));
}

static void halve(void *values, brim_precision precision, int64_t index)
{
    if (precision == BRIM_DOUBLE)
        ((double *)values)[index] /= 2;
    else
        ((float *)values)[index] /= 2;
}

/* Frequency 0 and the Nyquist frequency are their own mirror images. */
static void halve_unpaired_bins(const spectra *s, const brim_block *block)
{
    const int64_t bins = spectra_bins(s);

    for (int64_t row = 0; row < block->count; row++) {
        halve(block->data, s->precision, row * bins);
        if (s->size % 2 == 0)
            halve(block->data, s->precision, row * bins + bins - 1);
    }
}

static bool drain(analysis *a)
{
    brim_block block = {BRIM_BLOCK_INIT};
    brim_status status;

    while ((status = brim_pipeline_receive(a->pipeline, &block, BRIM_WAIT_IF_FULL)) == BRIM_OK) {
        if (!a->writer->spectra.two_sided)
            halve_unpaired_bins(&a->writer->spectra, &block);
        if (!writer_add(a->writer, &(spectra_rows){block.data, block.count, a->frames, block.frames}))
            return false;
        a->frames += block.frames;
    }
    return status == BRIM_NOT_READY || status == BRIM_END || SUCCEEDED(status);
}

bool analysis_check_length(const recording *r, int64_t samples, int64_t size)
{
    return samples == UNKNOWN_LENGTH || samples >= size ||
           FAIL("%s has %" PRId64 " samples, too few for one frame of --size %" PRId64, r->file.name, samples, size);
}

bool analyse(brim_device *device, signal_reader *source, const double *window, spectra_writer *writer)
{
    const recording *r = source->source;
    analysis a = {.source = source, .writer = writer};
    bool sound = create_pipeline(&a, device, window);

    while (sound && !a.ended) {
        progress_show(a.samples, r->samples);
        sound = (!input_is_ready(&r->file, PIPE_WAIT_MILLISECONDS) || feed(&a)) && drain(&a) && writer_refresh(writer);
    }
    brim_pipeline_destroy(a.pipeline);
    progress_erase();
    return sound && analysis_check_length(r, a.samples, writer->spectra.size) && writer_publish(writer);
}
