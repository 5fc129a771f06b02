#include "spectra/analysis.h"

#include "base/progress.h"
#include "base/report.h"
#include "files/interrupt.h"
#include "spectra/partial_row.h"
#include "spectra/range_guard.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct analysis {
    brim_device *device;
    signal_reader *source;
    const double *window;
    double gain;
    spectra_writer *writer;
    range_guard guard;
    int64_t samples, gaps_passed;
    bool ended;

    /* A gap, or the change to double, ends one pipeline and starts another. */
    brim_pipeline *pipeline;
    int64_t first_sample; /* of this one, counting those that were lost in gaps */
    int64_t submitted;
    int64_t frames_each; /* of its rows */
    bool shares_rows;    /* with another, so they go by way of `partial` */
    partial_row partial;
} analysis;

/* The factor on each bin that makes its power a density. A one-sided bin stands for its mirror image too. */
static double density_scale(const spectra *s, const double *window)
{
    long double energy = 0; /* a double would lose digits over a long window */

    for (int64_t i = 0; i < s->size; i++)
        energy += window[i] * window[i];
    return sqrt((s->two_sided ? 1 : 2) / (spectra_rate(s) * (double)energy));
}

static bool create_pipeline(analysis *a, int64_t frames_each)
{
    const spectra *s = &a->writer->spectra;
    const brim_steps steps = {BRIM_STEPS_INIT,         .input = a->source->input, .input_zero = a->source->input_zero,
                              .hop = s->hop,           .window = {a->window},     .output = BRIM_OUTPUT_POWER,
                              .centered = s->two_sided};
    const brim_fft fft = {BRIM_FFT_INIT,
                          .kind = s->two_sided ? BRIM_C2C : BRIM_R2C,
                          .precision = s->precision,
                          .n = {s->size},
                          .scale = a->gain,
                          .steps = &steps};
    const brim_pipeline_options options = {BRIM_PIPELINE_OPTIONS_INIT, .fold = s->fold,
                                           .fold_frames = frames_each == ALL_FRAMES ? 0 : frames_each};

    brim_pipeline_destroy(a->pipeline);
    a->submitted = 0;
    a->frames_each = frames_each;
    return SUCCEEDED(brim_pipeline_create(&a->pipeline, a->device, &fft, frames_each == 1 ? NULL : &options));
}

/* ---- Results ---- */

static void halve(void *values, brim_precision precision, int64_t index)
{
    number_set(values, precision, index, number_at(values, precision, index) / 2);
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

/* An interrupt leaves a live output with whole rows, unless it would then have none. */
static bool drops_unfinished_row(const analysis *a, int64_t rows_to_come)
{
    return a->writer->live && interrupt_has_come() && a->writer->rows + rows_to_come > 0;
}

static bool drain(analysis *a)
{
    brim_block block = {BRIM_BLOCK_INIT};
    brim_status status;

    while ((status = brim_pipeline_receive(a->pipeline, &block, BRIM_WAIT_IF_FULL)) == BRIM_OK) {
        if (a->ended && block.frames % a->frames_each != 0 && drops_unfinished_row(a, block.count - 1))
            block.frames = --block.count * a->frames_each;
        if (!a->writer->spectra.two_sided)
            halve_unpaired_bins(&a->writer->spectra, &block);

        const spectra_rows rows = {block.data, block.count, a->first_sample + block.first_sample, block.frames};

        if (!(a->shares_rows ? partial_row_add(&a->partial, &rows, a->frames_each, a->writer)
                             : writer_add(a->writer, &rows)))
            return false;
    }
    return status == BRIM_NOT_READY || status == BRIM_END || SUCCEEDED(status);
}

static bool finish_pipeline(analysis *a)
{
    return SUCCEEDED(brim_pipeline_finish(a->pipeline)) && drain(a);
}

/* ---- Samples ---- */

static bool submit(analysis *a, int64_t count)
{
    a->submitted += count;
    return SUCCEEDED(brim_pipeline_submit(a->pipeline, count));
}

/* The samples at the end of those submitted that the next frame starts with. */
static int64_t pending_samples(const analysis *a)
{
    const spectra *s = &a->writer->spectra;

    return a->submitted - spectra_frames(s, a->submitted) * s->hop;
}

static bool submit_doubles(analysis *a, const double *samples, int64_t count)
{
    const int64_t parts = a->source->is_complex ? 2 : 1;
    brim_block block = {BRIM_BLOCK_INIT};

    for (int64_t done = 0, length; done < count; done += length) {
        if (!drain(a) || !SUCCEEDED(brim_pipeline_acquire(a->pipeline, &block, BRIM_WAIT)))
            return false;
        length = MIN(count - done, block.count);
        memcpy(block.data, samples + done * parts, (size_t)(length * parts) * sizeof *samples);
        if (!submit(a, length))
            return false;
    }
    return true;
}

static bool widen(analysis *a)
{
    return signal_widen(a->source) && writer_widen(a->writer);
}

/* `samples` fill the acquired block. The new pipeline starts at the first frame that the old one has not completed; if
 * that is inside a row, it gives single frames, since its own rows would be out of step. */
static bool continue_in_double(analysis *a, const float *samples, int64_t count)
{
    const spectra *s = &a->writer->spectra;
    const int64_t pending = pending_samples(a), frames = spectra_frames(s, a->submitted);
    double *wide = guard_widen(&a->guard, pending, samples, count);

    a->shares_rows |= frames % s->row_frames != 0;

    bool ok = wide && submit(a, 0) && finish_pipeline(a) && widen(a);

    guard_release(&a->guard);
    a->first_sample += frames * s->hop;
    ok = ok && create_pipeline(a, a->shares_rows && !spectra_is_single(s) ? 1 : s->row_frames) &&
         submit_doubles(a, wide, pending + count);
    free(wide);
    return ok;
}

static bool fail_for_range(const analysis *a, const char *which)
{
    return FAIL("the power of %s is too %s for a double; bring it into range with --scale",
                a->source->source->file.name, which);
}

/* One such sample would make every bin of a single spectrum NaN, unless no frame holds it. */
static bool check_finite(analysis *a)
{
    const spectra *s = &a->writer->spectra;
    const int64_t position = a->guard.first_non_finite, framed = a->samples - pending_samples(a) + s->size - s->hop;

    if (position < 0 || !spectra_is_single(s) || a->submitted < s->size || position >= framed)
        return true;
    return FAIL("sample %" PRId64
                " of %s, counted from 0, is NaN or infinite; a spectrogram shows where such samples lie",
                a->source->source->excerpt.first + position, a->source->source->file.name);
}

static bool feed(analysis *a, int64_t most)
{
    brim_block block = {BRIM_BLOCK_INIT};

    if (!SUCCEEDED(brim_pipeline_acquire(a->pipeline, &block, BRIM_WAIT)))
        return false;

    const int64_t count = signal_read(a->source, block.data, MIN(block.count, most));

    if (count < 0)
        return false;
    a->samples += count;
    a->ended = count == 0;
    if (guard_admits(&a->guard, block.data, count)) {
        guard_keep(&a->guard, block.data, count);
        return submit(a, count) && check_finite(a);
    }
    if (a->writer->spectra.precision == BRIM_DOUBLE)
        return fail_for_range(a, "great");
    return continue_in_double(a, block.data, count) && check_finite(a);
}

static bool cross_gap(analysis *a, const gap *lost)
{
    const spectra *s = &a->writer->spectra;

    a->shares_rows |= spectra_is_single(s);
    if (!finish_pipeline(a) || (!spectra_is_single(s) && !partial_row_flush(&a->partial, a->writer)))
        return false;
    a->first_sample += a->submitted + lost->samples;
    a->gaps_passed++;
    a->guard.first_non_finite = -1; /* no frame held it */
    return create_pipeline(a, a->frames_each);
}

static bool advance(analysis *a)
{
    const recording *r = a->source->source;
    const gap *next = a->gaps_passed < r->gap_count ? &r->gaps[a->gaps_passed] : NULL;

    if (next && next->before == a->samples)
        return cross_gap(a, next);
    return !input_is_ready(&r->file, PIPE_WAIT_MILLISECONDS) || feed(a, next ? next->before - a->samples : INT64_MAX);
}

/* ---- The whole ---- */

bool analysis_check_length(const recording *r, int64_t samples, int64_t size)
{
    return samples == UNKNOWN_LENGTH || samples >= size ||
           FAIL("%s has %" PRId64 " samples%s, too few for one frame of --size %" PRId64, r->file.name, samples,
                r->excerpt.first > 0 || r->excerpt.is_cut_short ? " between --from and --to" : "", size);
}

int64_t analysis_count_rows(const recording *r, const spectra *s)
{
    int64_t rows = 0;

    for (int64_t i = 0, start = 0, end; i <= r->gap_count; i++, start = end) {
        end = i < r->gap_count ? r->gaps[i].before : r->excerpt.samples;

        const int64_t frames = spectra_frames(s, end - start);

        rows += frames / s->row_frames + (frames % s->row_frames != 0);
    }
    return spectra_is_single(s) ? MIN(rows, 1) : rows;
}

int64_t analysis_count_hops(const recording *r, const spectra *s)
{
    int64_t samples = r->excerpt.samples;

    for (int64_t i = 0; i < r->gap_count; i++)
        samples += r->gaps[i].samples;
    return spectra_frames(s, samples);
}

static bool begin(analysis *a)
{
    const spectra *s = &a->writer->spectra;
    const recording *r = a->source->source;
    const double density = density_scale(s, a->window);

    if (!isfinite(density))
        return FAIL("this --window leaves nothing of a frame of %" PRId64 " samples", s->size);
    a->gain = r->scale * density;
    if (s->precision == BRIM_FLOAT && range_is_exceeded(s, r, a->gain) && !widen(a))
        return false;
    if (range_is_exceeded(s, r, a->gain))
        return fail_for_range(a, a->gain < 1 ? "small" : "great");
    return guard_create(&a->guard, s, r) && create_pipeline(a, s->row_frames);
}

static bool end(analysis *a)
{
    const recording *r = a->source->source;
    spectra_writer *w = a->writer;

    if (guard_is_too_quiet(&a->guard) && w->spectra.precision == BRIM_DOUBLE)
        return fail_for_range(a, "small");
    return analysis_check_length(r, a->samples, w->spectra.size) && finish_pipeline(a) &&
           (drops_unfinished_row(a, 0) || partial_row_flush(&a->partial, w)) &&
           (w->rows > 0 || FAIL("%s has too few samples between its gaps for one frame of --size %" PRId64,
                                r->file.name, w->spectra.size)) &&
           writer_publish(w);
}

bool analyse(brim_device *device, signal_reader *source, const double *window, spectra_writer *writer)
{
    analysis a = {.device = device, .source = source, .window = window, .writer = writer};
    bool ok = begin(&a);

    while (ok && !a.ended) {
        progress_show(a.samples, source->source->excerpt.samples);
        ok = advance(&a) && drain(&a) && writer_refresh(writer);
    }
    ok = ok && end(&a);
    progress_erase();
    brim_pipeline_destroy(a.pipeline);
    guard_release(&a.guard);
    free(a.partial.values);
    return ok;
}
